import type { Attachment, Mention, MessageRef, Person, ThreadRef } from './places.ts';
import type { Post, Upload } from './post.ts';

/** Something that happened on a platform, in no platform's format. Expect each one twice. */
export type ChatEvent = MessageEvent | RevisionEvent | CommandEvent | ClickEvent | DeletionEvent;

interface BaseEvent {
  /** The same each time that this event is delivered, live or from history. */
  id: string;
  /** When it happened, by the platform's clock, in epoch milliseconds. */
  at: number;
}

export interface Sender extends Person {
  /** A guest or someone from another workspace, who is let in only by name. */
  isOutsider: boolean;
}

interface PersonEvent extends BaseEvent {
  sender: Sender;
  /** Answers the sender: privately where the platform can, else beside what they wrote. */
  respond(post: Post, extras?: ResponseExtras): Promise<void>;
}

export interface ResponseExtras {
  file?: Upload;
  /** After a click in an earlier answer: take that one's place, where the platform can. */
  replace?: boolean;
}

/** A use of the platform's own controls. The listener has acknowledged it. */
interface ControlEvent extends PersonEvent {
  /** Where it was used: the thread or, at channel level, the channel itself. */
  place: ThreadRef;
  /** Absent at channel level. */
  thread?: ThreadRef;
}

/** A message from a person or from another bot. The bot's own and system messages are left out. */
export interface MessageEvent extends PersonEvent {
  kind: 'message';
  message: MessageRef;
  /** The thread that holds the message or, at channel level, the one that it would open. */
  thread: ThreadRef;
  /** Whether the message is at channel level, so that its thread is still to be opened. */
  opensThread: boolean;
  /** Plain text, less the bot's own mention. Other mentions read `@name (id)`. */
  text: string;
  /** Everyone that `text` mentions. */
  mentions: Mention[];
  attachments: Attachment[];
  server?: CommandEvent['server'];
  /** `bot`: it mentions this bot or one of its roles. `other`: it opens with another's mention. */
  addressee: 'bot' | 'other' | 'nobody';
  /** The message that it replies to, forwards or shares. */
  quote?: { author: string; text: string };
  /** Why the bot could not answer here, with the fix, such as a missing permission. */
  obstacle?: string;
}

/** A message was edited or, with no `text`, deleted. */
export interface RevisionEvent extends BaseEvent {
  kind: 'revision';
  messageId: string;
  thread: ThreadRef;
  text?: string;
}

/** One of the platform's own slash commands. */
export interface CommandEvent extends ControlEvent {
  kind: 'command';
  name: string;
  /** Its options by name where the platform asks for each, or else the text that follows it. */
  input: Record<string, string> | string;
  /** Where the platform has servers: this one, and whether the sender administers it. */
  server?: { id: string; isAdmin: boolean };
  /** Everyone that `input` mentions, where each reads `@name (id)`. */
  mentions: Mention[];
}

/** A press of one of our buttons, a pick from a menu, or a form that was filled in. */
export interface ClickEvent extends ControlEvent {
  kind: 'click';
  buttonId: string;
  /** What was picked or typed. */
  value?: string;
}

/** A thread was deleted. */
interface DeletionEvent extends BaseEvent {
  kind: 'deletion';
  thread: ThreadRef;
}
