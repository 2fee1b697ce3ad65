import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { ChatError } from '../../chat/chat.ts';
import type { ChatEvent, MessageEvent, Sender } from '../../chat/events.ts';
import type { CommandListing, Inbox, Listener, Presence } from '../../chat/listener.ts';
import type { ThreadRef } from '../../chat/places.ts';
import { plain } from '../../chat/post.ts';
import { typedCommand } from '../../commands/catalog.ts';
import { BOT, threadRef } from './places.ts';
import type { NewMessage, Store } from './store.ts';
import { NOTICES, textOf, type WebMessage } from './wire.ts';

/** Turns what the admin does on the page into events. */
export class WebListener implements Listener {
  readonly #store: Store;
  readonly #sender: Sender;
  readonly #log: Logger;
  readonly #closing = new AbortController();
  #inbox: Inbox | undefined;
  commands: readonly CommandListing[] = [];

  constructor(store: Store, sender: Sender, log: Logger) {
    this.#store = store;
    this.#sender = sender;
    this.#log = log;
  }

  async start(inbox: Inbox, commands: readonly CommandListing[]): Promise<Presence> {
    this.#inbox = inbox;
    this.commands = commands.flatMap(
      (command) =>
        command.subcommands?.map((sub) => ({ ...sub, name: `${command.name} ${sub.name}` })) ??
        command,
    );
    inbox.connected();
    return { botName: BOT.name, places: ['the console'], warnings: [] };
  }

  get problem(): string | undefined {
    return this.#inbox ? undefined : 'is not listening';
  }

  /** A message reaches the inbox in the same tick in which it is stored. */
  get aliveAt(): number {
    return Date.now();
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  async *missed(since: number): AsyncGenerator<MessageEvent[]> {
    const events = this.#store.owed(since).map((message) => this.#toEvent(message));
    yield* Map.groupBy(events, ({ thread }) => thread.id).values();
  }

  async missedIn({ id }: ThreadRef, since: number): Promise<MessageEvent[]> {
    const owed = this.#store.owed(since).filter(({ thread }) => thread === id);
    return owed.map((message) => this.#toEvent(message));
  }

  /** Stores a message, once for each id, and returns its thread. It does not wait for Temporal. */
  say(said: { id: string; thread?: string; text: string } & Pick<NewMessage, 'files'>): string {
    const { id, text, files } = said;
    const opens = said.thread === undefined || said.thread === NOTICES;
    const thread = opens ? (typedCommand(text) ? NOTICES : id) : (said.thread ?? id);
    const isNew = this.#store.add({ id, thread, author: 'person', post: plain(text), files });
    if (isNew) {
      this.#receive(this.#toEvent(this.#find(id)))
        .then(() => this.#store.settle(id))
        .catch((err: unknown) => this.#log.info({ err }, 'A message waits for the next start'));
    }
    return thread;
  }

  // No catch-up finds the events below, so each resolves only once Temporal has it.

  /** Edits one of the admin's messages or, with no `text`, deletes it. */
  async revise(messageId: string, text: string | undefined): Promise<void> {
    const { author, thread } = this.#find(messageId);
    if (author !== 'person') throw new ChatError('rejected', 'Only your own messages can change.');
    await this.#receive({ kind: 'revision', ...now(), messageId, thread: threadRef(thread), text });
    this.#store.revise(messageId, text === undefined ? undefined : plain(text));
  }

  async click(messageId: string, buttonId: string, value: string | undefined): Promise<void> {
    const message = this.#find(messageId);
    const place = threadRef(message.thread);
    await this.#receive({
      kind: 'click',
      ...now(),
      ...this.#answering(message),
      place,
      thread: message.thread === NOTICES ? undefined : place,
      buttonId,
      value,
    });
  }

  async deleteThread(id: string): Promise<void> {
    if (id === NOTICES) throw new ChatError('rejected', 'Notices cannot be deleted.');
    await this.#receive({ kind: 'deletion', ...now(), thread: threadRef(id) });
    this.#store.deleteThread(id);
  }

  async #receive(event: ChatEvent): Promise<void> {
    if (!this.#inbox) throw new ChatError('unavailable', 'longthread is not running.');
    await this.#inbox.receive(event);
  }

  #find(id: string): WebMessage {
    const message = this.#store.message(id);
    if (!message?.post) throw new ChatError('message-gone', 'That message was deleted.');
    return message;
  }

  #toEvent(message: WebMessage): MessageEvent {
    const { id, at, thread, post, files } = message;
    const opensThread = thread === id || thread === NOTICES;
    return {
      kind: 'message',
      id,
      at,
      ...this.#answering(message),
      message: { channelId: NOTICES, id },
      thread: threadRef(opensThread ? id : thread),
      opensThread,
      text: textOf(post),
      mentions: [],
      attachments: files,
      addressee: 'bot',
    };
  }

  #answering({ id, thread, author }: WebMessage): Pick<MessageEvent, 'sender' | 'respond'> {
    return {
      sender: this.#sender,
      respond: async (post, { file, replace } = {}) => {
        if (replace && author === 'answer' && !file) return this.#store.revise(id, post);
        this.#store.add({
          id: randomUUID(),
          thread,
          author: 'answer',
          post,
          files: file && [file],
        });
      },
    };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#inbox = undefined;
    this.#closing.abort();
  }
}

function now(): { id: string; at: number } {
  return { id: randomUUID(), at: Date.now() };
}
