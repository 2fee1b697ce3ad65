import { randomUUID } from 'node:crypto';
import { wait } from '../../../src/chat/wait.ts';
import type { Post } from '../../../src/chat/post.ts';
import { NOTICES, readChanges, textOf, type WebMessage } from '../../../src/gateways/web/wire.ts';
import type { SayOptions, SeenMessage, Simulator } from '../simulator.ts';
import { logIn, messageForm, type ConsoleApi } from './api.ts';

const RETRY_MS = 100;

function lacking(what: string): () => never {
  return () => {
    throw new Error(`The browser chat has no ${what}. Declare what this conversation needs.`);
  };
}

/**
 * Nothing is simulated here: this acts as the page does, on the real console's API. The browser
 * chat has one person, so alice and bob are both the admin.
 */
export class WebDriver implements Simulator {
  readonly platform = 'web';
  readonly settings = {};
  readonly channels = { main: NOTICES, other: NOTICES };
  readonly users = { alice: 'admin', bob: 'admin', mallory: '-', otherBot: '--', bot: 'bot' };
  readonly team = { id: 'team', mention: '@team' };
  readonly calls = [];

  readonly #messages = new Map<string, WebMessage>();
  readonly #files = new Map<string, Uint8Array>();
  readonly #pinged = new Map<string, Set<string>>();
  /** The post behind each copy that was handed out, so that a stale button can be pressed. */
  readonly #posts = new WeakMap<SeenMessage, Post | undefined>();
  readonly #forms = new Map<string, FormData>();
  readonly #listeners = new Set<(message: SeenMessage) => void>();
  readonly #closing = new AbortController();
  readonly #following: Promise<void>;
  #api: ConsoleApi | undefined;
  #outbox: Promise<unknown> = Promise.resolve();
  #refusal: unknown;

  /** `link` gives the console's link, once there is one. */
  constructor(link: () => string) {
    this.#following = this.#follow(link);
  }

  mention(userId: string): string {
    return userId === this.users.bot ? '' : `@${userId}`;
  }

  say(text: string, { user = 'admin', thread, files = [], quote }: SayOptions = {}): SeenMessage {
    if (user !== 'admin' || quote) lacking('other people, and no quotes')();
    const id = randomUUID();
    const uploads = files.map(
      ({ name, data, contentType: type }) => new File([Buffer.from(data)], name, { type }),
    );
    this.#forms.set(id, messageForm({ id, thread, text }, uploads));
    const blank = { buttons: [], menu: [], reactions: [], pinged: [] };
    const seen = { ...blank, id, thread: thread ?? id, author: user, text, files };
    this.redeliver(seen);
    return seen;
  }

  redeliver({ id }: SeenMessage): void {
    void this.#send('POST', 'messages', this.#forms.get(id));
  }

  edit({ id }: SeenMessage, text: string): void {
    void this.#send('PUT', `messages/${id}`, JSON.stringify({ text }));
  }

  delete({ id }: SeenMessage): void {
    void this.#send('DELETE', `messages/${id}`);
  }

  deleteThread(thread: string): void {
    void this.#send('DELETE', `threads/${thread}`);
  }

  click(message: SeenMessage, label: string): Promise<void> {
    return this.fill(message, label, undefined);
  }

  fill(message: SeenMessage, label: string, value: string | undefined): Promise<void> {
    const button = this.#posts.get(message)?.buttons?.find((each) => each.label === label);
    return this.#click(message, button?.id, value);
  }

  pick(message: SeenMessage, label: string): Promise<void> {
    const menu = this.#posts.get(message)?.menu;
    return this.#click(
      message,
      menu?.id,
      menu?.options.find((each) => each.label === label)?.value,
    );
  }

  async command(line: string, { values = {}, ...options }: Parameters<Simulator['command']>[1]) {
    const typed = Object.entries(values).map(([name, value]) => `${name}:${value}`);
    this.say([line, ...typed].join(' '), options);
    await this.#outbox;
  }

  messages(thread: string): SeenMessage[] {
    return this.#seen((message) => message.thread === thread && message.author !== 'answer');
  }

  privateMessages(): SeenMessage[] {
    return this.#seen(({ author }) => author === 'answer');
  }

  privateTexts(): string[] {
    return this.privateMessages().map(({ text }) => text);
  }

  channelMessages(): SeenMessage[] {
    return this.messages(NOTICES);
  }

  directMessages(): SeenMessage[] {
    return this.messages(NOTICES);
  }

  onWrite(listener: (message: SeenMessage) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Its links do not expire. */
  expireLinks(): void {}

  backfill = lacking('past that the bot has not seen');
  fail = lacking('outages of its own');
  dropSockets = lacking('sockets');
  freezeSockets = lacking('sockets');
  setWritable = lacking('permissions');

  #click({ id: message }: SeenMessage, id?: string, value?: string): Promise<void> {
    if (!id) throw new Error('The message has no such button or menu.');
    return this.#send('POST', `messages/${message}/clicks`, JSON.stringify({ id, value }));
  }

  /** Requests leave in order, and wait while the bot is away. The next read reports a refusal. */
  #send(method: string, path: string, body?: FormData | string): Promise<void> {
    const { signal } = this.#closing;
    const sent = this.#outbox.then(async () => {
      for (; !signal.aborted; await wait(RETRY_MS, signal)) {
        const response = await this.#api?.(`chat/${path}`, { method, body, signal }).catch(
          () => undefined,
        );
        if (!response || response.status === 503) continue;
        const answer = await response.text();
        if (!response.ok) this.#refusal = new Error(`${method} ${path}: ${answer}`);
        return;
      }
    });
    this.#outbox = sent;
    return sent;
  }

  async #follow(link: () => string): Promise<void> {
    const { signal } = this.#closing;
    let after = 0;
    for (await wait(0); !signal.aborted; await wait(RETRY_MS, signal)) {
      try {
        if (!link()) continue;
        const api = (this.#api = await logIn(link()));
        const stream = await api(`chat/changes?after=${after}`, { signal });
        for await (const changes of readChanges(stream)) {
          for (const change of changes) {
            if ('message' in change) await this.#take(change.message, api);
            after = change.revision;
          }
        }
      } catch {
        // The bot is away.
      }
      // Its port may go to another program, so it is not called until it is back.
      this.#api = undefined;
    }
  }

  async #take(message: WebMessage, api: ConsoleApi): Promise<void> {
    for (const { id } of message.files.filter((file) => !this.#files.has(file.id))) {
      this.#files.set(id, await (await api(`chat/files/${id}`)).bytes());
    }
    this.#messages.set(message.id, message);
    this.#pinged.set(
      message.id,
      new Set([...(this.#pinged.get(message.id) ?? []), ...(message.post?.notify ?? [])]),
    );
    if (message.author === 'person') return;
    for (const listener of this.#listeners) listener(this.#toSeen(message));
  }

  #seen(isWanted: (message: WebMessage) => boolean): SeenMessage[] {
    if (this.#refusal) throw this.#refusal;
    return [...this.#messages.values()]
      .filter((message) => message.post && isWanted(message))
      .sort((a, b) => a.position - b.position)
      .map((message) => this.#toSeen(message));
  }

  #toSeen({ id, thread, author, post, files, reactions }: WebMessage): SeenMessage {
    const blocks = (post?.blocks ?? []).map((block) =>
      block.kind === 'code' ? `\`\`\`\n${block.text}\n\`\`\`` : textOf({ blocks: [block] }),
    );
    const seen = {
      id,
      thread,
      author: author === 'person' ? this.users.alice : this.users.bot,
      text: blocks.join('\n'),
      buttons: post?.buttons?.map(({ label }) => label) ?? [],
      menu: post?.menu?.options.map(({ label }) => label) ?? [],
      files: files.map((file) => ({ name: file.name, data: this.#files.get(file.id)! })),
      reactions,
      pinged: [...this.#pinged.get(id)!],
    };
    this.#posts.set(seen, post);
    return seen;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await this.#following;
  }
}
