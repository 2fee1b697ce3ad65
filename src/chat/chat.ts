import type { Hub } from './hub.ts';
import type { Attachment, MessageRef, Person, ThreadRef } from './places.ts';
import type { Block, Draft, Post, Upload } from './post.ts';

/**
 * The way out to one platform. It needs no socket, so any worker can hold one.
 *
 * Each call waits for its share of the rate limit and sits out a 429. It rejects with a
 * {@link ChatError}, and is safe to repeat after one.
 */
export interface Chat {
  readonly format: ChatFormat;
  /** Present where the bot can make channels. */
  readonly hub?: Hub;

  /** A channel itself, as a place to post at its top level. */
  channel(channelId: string): ThreadRef;
  /** The thread under a channel's message, whether or not it has been opened. */
  threadUnder(channelId: string, messageId: string): ThreadRef;
  /** The bot's DM with a person, as a place to post. */
  direct(userId: string): Promise<ThreadRef>;

  /** Makes the thread under its first message, unless it exists. */
  openThread(thread: ThreadRef, title: string): Promise<void>;

  /** Present where threads have names. Best effort: it never waits long for a rate limit. */
  renameThread?(thread: ThreadRef, title: string): Promise<void>;

  /**
   * Posts a message and returns its id. `key` is unique to the message: a call that repeats a
   * failed one in this process leaves a single copy, which may still show the earlier draft.
   */
  post(thread: ThreadRef, key: string, draft: Draft): Promise<string>;
  /** The message that a `post` made after `since` (epoch ms), if it did, in any process. */
  findPost(thread: ThreadRef, key: string, post: Post, since: number): Promise<string | undefined>;
  edit(thread: ThreadRef, messageId: string, draft: Draft): Promise<void>;
  /**
   * Posts a file of at most `format.uploadBytes`, with a plain caption. A repeat of `key` leaves one
   * copy: in the console always, on Discord for a few minutes, and on Slack within one process.
   */
  upload(thread: ThreadRef, key: string, file: Upload, caption?: string): Promise<void>;
  remove(thread: ThreadRef, messageId: string): Promise<void>;

  /** Shows or ends the platform's own sign that the bot is at work. Lasts until it is ended. */
  setWorking(thread: ThreadRef, working: boolean): Promise<void>;

  /** `emoji` is Unicode. A reaction that is already there, or already gone, is no error. */
  react(message: MessageRef, emoji: string): Promise<void>;
  unreact(message: MessageRef, emoji: string): Promise<void>;
  /** The bot's own reactions on a message, as Unicode. */
  ownReactions(thread: ThreadRef, message: MessageRef): Promise<string[]>;

  /**
   * A file's bytes, from the platform's own hosts and by a link that is fresh. A file that is too
   * large, gone or not readable by the bot gives a `ChatError` whose message says so.
   */
  download(
    source: { thread: ThreadRef; message: MessageRef; attachment: Attachment },
    limits: { maxBytes: number; signal: AbortSignal },
  ): Promise<Uint8Array>;

  /** What was said in a thread, newest first, down to and including its first message. */
  history(thread: ThreadRef): AsyncIterable<PastMessage>;
}

/** Finds a platform's Chat. Throws if that platform is not configured. */
export type Chats = (platform: string) => Chat;

/** What fits in one message. A post fits if the sizes of its blocks add up to `capacity` or less. */
export interface ChatFormat {
  /** Leaves room for buttons and for one person in `notify`. */
  readonly capacity: number;
  readonly maxBlocks: number;
  /** A block's size as sent, with its escapes and its separator, in the unit of `capacity`. */
  measure(block: Block): number;
  /** Whether the platform draws Markdown tables itself. */
  readonly drawsTables: boolean;
  /** The largest file that can be sent. */
  readonly uploadBytes: number;
}

export interface PastMessage {
  id: string;
  /** Epoch milliseconds. */
  at: number;
  author: Person;
  isOwn: boolean;
  /** Plain text or ordinary Markdown, free of the platform's markup and of the bot's mention. */
  text: string;
  mentionsBot: boolean;
  /** Links that people can open, with no token in them. */
  files: { name: string; url: string }[];
  buttonIds: string[];
}

export type ChatErrorKind =
  /** The network or the platform failed. The write may or may not have happened; try again. */
  | 'unavailable'
  /** The thread is deleted or locked, or the bot may not write there. */
  | 'unreachable'
  /** The message was deleted. */
  | 'message-gone'
  /** The platform will never take this content. */
  | 'rejected';

/** A failed call to a platform. The message names the cause and, where there is one, the fix. */
export class ChatError extends Error {
  override readonly name = 'ChatError';
  readonly kind: ChatErrorKind;

  constructor(kind: ChatErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}

export function failedAs(error: unknown, kind: ChatErrorKind): error is ChatError {
  return error instanceof ChatError && error.kind === kind;
}
