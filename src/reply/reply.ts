import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { ChatError, failedAs, type Chat } from '../chat/chat.ts';
import type { ThreadRef } from '../chat/places.ts';
import { plain, type Banner, type Button, type Post } from '../chat/post.ts';
import type { ReplyEntry, ReplyJournal } from './journal.ts';
import { Layout, type LayoutOptions } from './layout.ts';
import { Pacer, POSTSCRIPT } from './pacer.ts';
import type { Ending, Update } from './updates.ts';
import { pingNotice, WORKING } from './wording.ts';

export interface ReplyOptions extends LayoutOptions {
  chat: Chat;
  thread: ThreadRef;
  /** Unique to the turn, and the same in any process that goes on with it. */
  key: string;
  /** Writes wait for this, as the thread is being opened. If it rejects, the thread is lost. */
  ready: Promise<unknown> | undefined;
  stopButton: Button;
  banner?: Omit<Banner, 'facts'> & { facts: (ending?: Ending) => string[] };
  journal: ReplyJournal;
  log: Logger;
}

/** How long a reply may show nothing before it offers a Stop button all the same. */
const QUIET_MS = 3000;

/** One turn's messages in the chat. Given a journal's past, it goes on in the same messages. */
export class Reply {
  readonly #options: ReplyOptions;
  readonly #layout: Layout;
  readonly #pacer: Pacer;
  readonly #lost = new AbortController();
  readonly #stopped = new AbortController();
  readonly #quietTimer: NodeJS.Timeout;
  #quietTooLong = false;
  #textSent = false;
  #notify: string | undefined;
  /** The banner's facts, and the live message that they were taken for. */
  #facts: string[] = [];
  #factsFor: Post | undefined;

  constructor(options: ReplyOptions) {
    const { chat, thread, key, log, journal } = options;
    this.#options = options;
    this.#layout = new Layout(chat.format, options);
    this.#pacer = new Pacer({
      chat,
      thread,
      key,
      log,
      signal: this.#stopped.signal,
      ready: Promise.resolve(options.ready).catch((error: unknown) => this.#lose(error)),
      append: (entry) => {
        this.#stopped.signal.throwIfAborted();
        journal.append(entry);
      },
      wanted: (index, mayExist) => this.#wanted(index, mayExist),
      urgent: () => this.ending !== undefined || (this.#layout.hasText && !this.#textSent),
      onRender: ({ blocks }) => {
        this.#textSent ||= blocks.some((block) => block.kind === 'markdown');
      },
      onError: (error) => this.#lose(error),
    });
    this.#quietTimer = setTimeout(() => {
      this.#quietTooLong = true;
      this.#pacer.markStale([this.#layout.lastIndex]);
      this.#pacer.start();
    }, QUIET_MS);
    for (const entry of journal.past) this.#apply(entry);
    this.#pacer.start();
  }

  /** Aborted with a `ChatError` when the thread cannot be written to. Nothing waits after that. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** Set by `finish`, in this process or an earlier one. */
  get ending(): Ending | undefined {
    return this.#layout.ending;
  }

  /** Whether some text, tool call or plan is shown. */
  get hasAnswer(): boolean {
    return this.#layout.hasAnswer;
  }

  /** Whether the reply went past `REPLY_LIMIT`, said so, and takes nothing more. */
  get overflowed(): boolean {
    return this.#layout.overflowed;
  }

  /** Also after `finish`, as some agents send their last words after their result. */
  add(update: Update): void {
    if (update.kind === 'thought' || (this.overflowed && update.kind !== 'tool')) return;
    this.#record({ kind: 'update', update });
  }

  /** Resolves when the chat shows all that was added so far. */
  flush(): Promise<void> {
    return this.#pacer.flush();
  }

  /** Resolves when the final state is in the chat. Pings `notify`. The first ending stands. */
  finish(ending: Ending, notify?: string): Promise<void> {
    const facts = this.#options.banner?.facts(ending);
    if (!this.ending) this.#record({ kind: 'ending', ending, notify, facts });
    return this.flush();
  }

  /** Stops all writes, to the chat and to the journal, and leaves the rest to another process. */
  abandon(): void {
    clearTimeout(this.#quietTimer);
    this.#stopped.abort();
  }

  #record(entry: ReplyEntry): void {
    if (this.#stopped.signal.aborted && !this.lost.aborted) return;
    this.#options.journal.append(entry);
    this.#apply(entry);
    this.#pacer.start();
  }

  #apply(entry: ReplyEntry): void {
    if (entry.kind === 'update') {
      this.#layout.add(entry.update);
    } else if (entry.kind === 'ending') {
      this.#layout.end(entry.ending);
      this.#notify = entry.notify;
      this.#facts = entry.facts ?? [];
      if (entry.notify) this.#pacer.markStale([POSTSCRIPT]);
    } else {
      this.#pacer.replay(entry);
    }
    this.#pacer.markStale(this.#layout.takeChanged());
    if (this.ending || this.hasAnswer) clearTimeout(this.#quietTimer);
  }

  #wanted(index: number, mayExist: boolean): Post | undefined {
    const { ending, hasAnswer } = this;
    // An edit pings nobody, so the ping is a message of its own.
    if (index === POSTSCRIPT && ending && this.#notify) {
      return { ...plain(pingNotice(ending, hasAnswer)), notify: [this.#notify] };
    }
    const blocks = this.#layout.blocks(index);
    if (ending || index !== this.#layout.lastIndex) {
      return blocks.length > 0 ? this.#bannered({ blocks }, index) : undefined;
    }
    if (blocks.length === 0) {
      if (!this.#quietTooLong && !mayExist) return undefined;
      blocks.push({ kind: 'note', text: WORKING });
    }
    return this.#bannered({ blocks, buttons: [this.#options.stopButton], live: true }, index);
  }

  #bannered(post: Post, index: number): Post {
    const { banner } = this.#options;
    if (!banner) return post;
    // Facts change only with the message, or the passing of time alone would cause writes.
    if (post.live && !isDeepStrictEqual(post, this.#factsFor)) {
      this.#facts = banner.facts();
      this.#factsFor = post;
    }
    const facts = index === this.#layout.lastIndex ? this.#facts : [];
    return { ...post, banner: { ...banner, facts } };
  }

  #lose(cause: unknown): void {
    if (this.#stopped.signal.aborted) return;
    const reason = cause instanceof Error ? cause.message : String(cause);
    const known = failedAs(cause, 'unreachable');
    this.#options.log.warn({ err: cause }, 'A reply cannot reach its thread');
    this.abandon();
    this.#lost.abort(known ? cause : new ChatError('unreachable', reason, { cause }));
  }
}
