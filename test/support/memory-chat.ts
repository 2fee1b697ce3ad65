import { ChatError, type Chat, type ChatFormat, type PastMessage } from '../../src/chat/chat.ts';
import type { MessageRef, ThreadRef } from '../../src/chat/places.ts';
import type { Block, Draft, Post, Upload } from '../../src/chat/post.ts';

export const THREAD: ThreadRef = {
  platform: 'memory',
  id: 'thread',
  channelId: 'channel',
  rootId: 'root',
  isDirect: false,
};

export function wordsOf(block: Block): string {
  if (block.kind === 'line')
    return block.parts.map((part) => (typeof part === 'string' ? part : `<@${part.id}>`)).join('');
  return block.kind === 'step' ? `[${block.state}] ${block.title}` : block.text;
}

/** Counts UTF-16 units, as Discord does. */
export const BY_LENGTH: ChatFormat = {
  capacity: 2000,
  maxBlocks: 50,
  drawsTables: false,
  uploadBytes: 2 ** 20,
  measure: (block) => wordsOf(block).length + 1,
};

/** Counts UTF-8 bytes after escaping, as Slack does. */
export const BY_BYTES: ChatFormat = {
  capacity: 4000,
  maxBlocks: 10,
  drawsTables: true,
  uploadBytes: 2 ** 20,
  measure: (block) => Buffer.byteLength(wordsOf(block).replaceAll(/[<>&]/g, '&amp;')) + 1,
};

export function fits(format: ChatFormat, blocks: Block[]): boolean {
  const size = blocks.reduce((sum, block) => sum + format.measure(block), 0);
  return size <= format.capacity && blocks.length <= format.maxBlocks;
}

export interface Call {
  method: string;
  urgent?: boolean;
  post?: Post;
  messageId?: string;
  emoji?: string;
}

/** A Chat in memory, for unit tests. Its hooks delay calls and make them fail. */
export class MemoryChat implements Chat {
  readonly format: ChatFormat;
  messages: { id: string; key: string; thread: ThreadRef; at: number; post: Post }[] = [];
  /** The calls that took effect. */
  readonly calls: Call[] = [];
  readonly titles = new Map<string, string>();
  readonly uploads = new Map<string, { thread: ThreadRef; file: Upload; caption?: string }>();
  readonly working = new Set<string>();
  /** Runs while a call waits for its turn, before its draft is rendered. */
  queue: (method: string) => unknown = () => undefined;
  /** Runs once a call has left. If it throws, the call has no effect. */
  before: (call: Call) => unknown = () => undefined;
  /** Runs after a call's effect. If it throws, the answer is lost. */
  after: (call: Call) => unknown = () => undefined;
  readonly #reactions = new Map<string, Set<string>>();
  readonly #postedKeys = new Map<string, string>();
  #nextId = 1;

  constructor(format = BY_LENGTH) {
    this.format = format;
  }

  get posts(): Post[] {
    return this.messages.map(({ post }) => post);
  }

  /** Each message's words. */
  get texts(): string[] {
    return this.posts.map(({ blocks }) => blocks.map(wordsOf).join('\n'));
  }

  reactionsOn(message: MessageRef): string[] {
    return [...this.#reactionsOf(message)];
  }

  /** Forgets what only a process knows: which keys it has posted. */
  restart(): void {
    this.#postedKeys.clear();
  }

  openThread(thread: ThreadRef, title: string): Promise<void> {
    return this.#call({ method: 'openThread' }, () => {
      this.titles.getOrInsert(thread.id, title);
    });
  }

  post(thread: ThreadRef, key: string, draft: Draft): Promise<string> {
    return this.#write({ method: 'post' }, draft, (post) =>
      this.#postedKeys.getOrInsertComputed(key, () => {
        const id = `m${this.#nextId++}`;
        this.messages.push({ id, key, thread, at: Date.now(), post });
        return id;
      }),
    );
  }

  findPost(_: ThreadRef, key: string, post: Post, since: number): Promise<string | undefined> {
    const same = (other: Post) => JSON.stringify(other) === JSON.stringify(post);
    return this.#call(
      { method: 'findPost' },
      () =>
        this.messages.find((each) => each.key === key && each.at >= since && same(each.post))?.id,
    );
  }

  edit(_: ThreadRef, messageId: string, draft: Draft): Promise<void> {
    return this.#write({ method: 'edit', messageId }, draft, (post) => {
      this.#find(messageId).post = post;
    });
  }

  upload(thread: ThreadRef, key: string, file: Upload, caption?: string): Promise<void> {
    return this.#call({ method: 'upload' }, () => {
      this.uploads.getOrInsert(key, { thread, file, caption });
    });
  }

  renameThread(thread: ThreadRef, title: string): Promise<void> {
    return this.#call({ method: 'renameThread' }, () => void this.titles.set(thread.id, title));
  }

  remove(_: ThreadRef, messageId: string): Promise<void> {
    return this.#call({ method: 'remove', messageId }, () => {
      this.messages.splice(this.messages.indexOf(this.#find(messageId)), 1);
    });
  }

  setWorking(thread: ThreadRef, working: boolean): Promise<void> {
    return this.#call({ method: 'setWorking' }, () => {
      this.working[working ? 'add' : 'delete'](thread.id);
    });
  }

  react(message: MessageRef, emoji: string): Promise<void> {
    return this.#call({ method: 'react', messageId: message.id, emoji }, () => {
      this.#reactionsOf(message).add(emoji);
    });
  }

  unreact(message: MessageRef, emoji: string): Promise<void> {
    return this.#call({ method: 'unreact', messageId: message.id, emoji }, () => {
      this.#reactionsOf(message).delete(emoji);
    });
  }

  ownReactions(_: ThreadRef, message: MessageRef): Promise<string[]> {
    return this.#call({ method: 'ownReactions' }, () => this.reactionsOn(message));
  }

  async *history(thread: ThreadRef): AsyncIterable<PastMessage> {
    const author = { id: 'bot', name: 'bot', displayName: 'Bot', isBot: true };
    for (const { id, at, post, thread: home } of this.messages.toReversed()) {
      if (home.id !== thread.id) continue;
      const text = post.blocks.map(wordsOf).join('\n');
      const buttonIds = post.buttons?.map((button) => button.id) ?? [];
      yield { id, at, author, isOwn: true, text, buttonIds };
    }
  }

  async #write<T>(call: Call, draft: Draft, effect: (post: Post) => T): Promise<T> {
    await this.queue(call.method);
    const { urgent } = draft;
    const post = structuredClone(draft.render());
    return this.#perform({ ...call, urgent, post }, () => {
      if (!post.blocks.some((block) => wordsOf(block).trim()) || !fits(this.format, post.blocks)) {
        throw new ChatError('rejected', 'The message is empty or too large.');
      }
      return effect(post);
    });
  }

  async #call<T>(call: Call, effect: () => T): Promise<T> {
    await this.queue(call.method);
    return this.#perform(call, effect);
  }

  async #perform<T>(call: Call, effect: () => T): Promise<T> {
    await this.before(call);
    const result = effect();
    this.calls.push(call);
    await this.after(call);
    return result;
  }

  #find(messageId: string) {
    const message = this.messages.find(({ id }) => id === messageId);
    if (!message) throw new ChatError('message-gone', 'The message was deleted.');
    return message;
  }

  #reactionsOf(message: MessageRef): Set<string> {
    return this.#reactions.getOrInsert(message.id, new Set());
  }
}
