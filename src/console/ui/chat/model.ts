import type { CommandListing } from '../../../chat/listener.ts';
import { wait } from '../../../chat/wait.ts';
import { readChanges } from '../../../gateways/web/wire.ts';
import type {
  Change,
  MessagePage,
  Overview,
  WebMessage,
  WebThread,
} from '../../../gateways/web/wire.ts';
import { call, get } from '../api.ts';

const RETRY_MS = 1_000;
/** The server writes every 10 s, even with nothing to say. */
const SILENCE_MS = 25_000;

interface History {
  messages: Map<string, { revision: number; message: WebMessage }>;
  /** Unknown until its first page is here. */
  hasEarlier?: boolean;
  /** The position down to which its pages have been read. */
  oldest: number;
}

/** The page's copy of the chat: every thread, and the messages of those that were opened. */
export class ChatModel extends EventTarget {
  readonly threads = new Map<string, WebThread>();
  commands: readonly CommandListing[] = [];
  connection: 'connecting' | 'live' | 'lost' = 'connecting';
  readonly #histories = new Map<string, History>();
  #revision: number | undefined;

  /** Keeps the copy up to date until `signal` aborts, through any number of restarts. */
  async follow(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      // A browser has six connections to a server for all its tabs, so a hidden one holds none.
      if (document.hidden) {
        await new Promise((shown) =>
          document.addEventListener('visibilitychange', shown, { once: true }),
        );
        continue;
      }
      await this.#readStream(signal).catch((error: unknown) => console.debug(error));
      if (document.hidden) continue;
      this.connection = 'lost';
      this.#changed();
      await wait(RETRY_MS, signal);
    }
  }

  /** Oldest first. Undefined until `load` has been through. */
  history(
    thread: string,
  ): { messages: WebMessage[]; hasEarlier: boolean; oldest: number } | undefined {
    const history = this.#histories.get(thread);
    if (history?.hasEarlier === undefined) return undefined;
    const messages = Array.from(history.messages.values(), ({ message }) => message)
      .filter(({ post, position }) => post && position >= history.oldest)
      .sort((a, b) => a.position - b.position);
    return { messages, hasEarlier: history.hasEarlier, oldest: history.oldest };
  }

  /** Gets the latest page of a thread, or the one before a position. */
  async load(thread: string, before?: number): Promise<void> {
    const history: History = this.#histories.get(thread) ?? { messages: new Map(), oldest: 0 };
    this.#histories.set(thread, history);
    const query = before === undefined ? '' : `?before=${before}`;
    const page = await get<MessagePage>(`chat/threads/${encodeURIComponent(thread)}${query}`);
    history.hasEarlier = page.hasEarlier;
    history.oldest = page.hasEarlier ? (page.messages.at(-1)?.message.position ?? 0) : 0;
    this.#apply(page.messages);
  }

  async #readStream(signal: AbortSignal): Promise<void> {
    const ended = new AbortController();
    const end = (): void => ended.abort();
    const either = AbortSignal.any([signal, ended.signal]);
    document.addEventListener('visibilitychange', end, { signal: either });
    let silence = setTimeout(end, SILENCE_MS);
    try {
      if (this.#revision === undefined) {
        const overview = await get<Overview>('chat', either);
        this.#revision = overview.revision;
        this.commands = overview.commands;
        this.#apply(overview.threads);
      }
      const response = await call(`chat/changes?after=${this.#revision}`, { signal: either });
      for await (const changes of readChanges(response)) {
        clearTimeout(silence);
        silence = setTimeout(end, SILENCE_MS);
        this.#revision = changes.at(-1)?.revision ?? this.#revision;
        this.connection = 'live';
        this.#apply(changes);
      }
    } finally {
      clearTimeout(silence);
      end();
    }
  }

  #apply(changes: Change[]): void {
    for (const change of changes) {
      if ('thread' in change) {
        this.threads.set(change.thread.id, change.thread);
        continue;
      }
      // A page and the stream can arrive in either order.
      const { id, thread } = change.message;
      const known = this.#histories.get(thread)?.messages;
      if (change.revision > (known?.get(id)?.revision ?? 0)) known?.set(id, change);
    }
    this.#changed();
  }

  #changed(): void {
    this.dispatchEvent(new Event('change'));
  }
}
