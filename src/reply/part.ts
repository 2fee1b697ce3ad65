import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { failedAs, type Chat } from '../chat/chat.ts';
import { persist } from '../chat/persist.ts';
import type { ThreadRef } from '../chat/places.ts';
import type { Draft, Post } from '../chat/post.ts';
import { FORMS, type Form } from './fallbacks.ts';
import type { ReplyEntry } from './journal.ts';

export type PartEntry = Extract<ReplyEntry, { part: number }>;

/** What the parts of one reply share. */
export interface PartContext {
  chat: Chat;
  thread: ThreadRef;
  key: string;
  log: Logger;
  /** Ends all writes. */
  signal: AbortSignal;
  append(entry: PartEntry): void;
  /** Whether a message is some part's already. Two parts can have the very same text. */
  owns(messageId: string): boolean;
}

/** One message of a reply, and what is known of how it stands in the chat. */
export class Part {
  readonly #index: number;
  readonly #context: PartContext;
  #id: string | undefined;
  /** Undefined while it is not known what the message shows. */
  #shown: Post | undefined;
  /** Posts that left with no answer, so that any one of them may be in the chat. */
  #doubts: { post: Post; at: number }[] = [];
  /** A message that is posted anew needs a new key, or it would be taken for a repeat. */
  #deletions = 0;

  constructor(index: number, context: PartContext) {
    this.#index = index;
    this.#context = context;
  }

  get id(): string | undefined {
    return this.#id;
  }

  get shown(): Post | undefined {
    return this.#shown;
  }

  get mayExist(): boolean {
    return this.#id !== undefined || this.#doubts.length > 0;
  }

  get #key(): string {
    return `${this.#context.key}:${this.#index}:${this.#deletions}`;
  }

  apply(entry: PartEntry): void {
    if (entry.kind === 'settled') return;
    if (entry.kind === 'posting') {
      if (!isDeepStrictEqual(this.#doubts.at(-1)?.post, entry.post)) this.#doubts.push(entry);
      return;
    }
    this.#id = entry.kind === 'posted' ? entry.id : undefined;
    this.#shown = undefined;
    this.#doubts = [];
    if (entry.kind === 'gone') this.#deletions += 1;
  }

  /** Finds out whether a post that got no answer arrived. */
  async resolveDoubts(): Promise<void> {
    const { chat, thread, signal } = this.#context;
    for (const { post, at } of this.#doubts) {
      const id = await persist(() => chat.findPost(thread, this.#key, post, at), signal);
      if (id !== undefined && !this.#context.owns(id)) {
        return this.#record({ kind: 'posted', part: this.#index, id });
      }
    }
    this.#doubts = [];
  }

  /** Posts or edits once. A deleted message is posted anew only if it is the reply's `newest`. */
  async write(draft: Draft, newest: boolean): Promise<void> {
    for (const form of FORMS) {
      try {
        return await this.#send(draft, form);
      } catch (error) {
        if (failedAs(error, 'message-gone') && this.#id !== undefined) {
          if (newest) return this.#record({ kind: 'gone', part: this.#index });
          break;
        }
        if (!failedAs(error, 'rejected')) throw error;
        this.#context.log.warn({ err: error, part: this.#index }, 'The chat rejected a message');
      }
    }
    // No more can be done for this state, so it counts as shown.
    this.#shown = draft.render();
  }

  async remove(): Promise<void> {
    const { chat, thread, signal, log } = this.#context;
    const id = this.#id;
    if (id === undefined) return;
    try {
      await persist(() => chat.remove(thread, id), signal);
    } catch (error) {
      if (!failedAs(error, 'message-gone') && !failedAs(error, 'rejected')) throw error;
      log.debug({ err: error, part: this.#index }, 'Could not remove a message');
    }
    this.#record({ kind: 'gone', part: this.#index });
  }

  async #send(source: Draft, form: Form): Promise<void> {
    const { chat, thread, signal } = this.#context;
    const id = this.#id;
    let wanted: Post | undefined;
    const draft: Draft = {
      get urgent() {
        return source.urgent;
      },
      render: () => {
        // The reply may have been abandoned while this write waited for the rate limit.
        signal.throwIfAborted();
        wanted = source.render();
        const post = form(wanted, chat.format);
        if (!id) this.#record({ kind: 'posting', part: this.#index, post, at: Date.now() });
        return post;
      },
    };
    if (id) {
      await persist(() => chat.edit(thread, id, draft), signal);
      this.#shown = wanted;
      return;
    }
    const earlier = this.#doubts.length;
    try {
      const posted = await persist(() => chat.post(thread, this.#key, draft), signal);
      // After tries with different drafts, the message may show any of them.
      const certain = this.#doubts.length === 1;
      this.#record({ kind: 'posted', part: this.#index, id: posted });
      if (certain) this.#shown = wanted;
    } catch (error) {
      if (failedAs(error, 'rejected') && this.#doubts.length === earlier + 1) this.#doubts.pop();
      throw error;
    }
  }

  #record(entry: PartEntry): void {
    this.#context.append(entry);
    this.apply(entry);
  }
}
