import { hash } from 'node:crypto';
import { ChatError, type Chat, type ChatFormat, type PastMessage } from '../../chat/chat.ts';
import { wait } from '../../chat/wait.ts';
import type { Attachment, MessageRef, Person, ThreadRef } from '../../chat/places.ts';
import { plain, type Draft, type Upload } from '../../chat/post.ts';
import { tooLarge } from '../download.ts';
import { BOT, linkTo, threadRef } from './places.ts';
import type { Store } from './store.ts';
import { NOTICES, textOf, UPLOAD_LIMITS } from './wire.ts';

/** Twenty updates a second read as smooth, and more would only cost writes. */
const FRAME_MS = 50;
const HISTORY_PAGE = 100;

export class WebChat implements Chat {
  /** A message is stored and parsed whole at each update, so its size bounds that work. */
  readonly format: ChatFormat = {
    capacity: 12_000,
    maxBlocks: 100,
    measure: (block) => textOf({ blocks: [block] }).length + 1,
    drawsTables: true,
    uploadBytes: UPLOAD_LIMITS.megabytes * 2 ** 20,
  };
  readonly #store: Store;
  readonly #admin: Person;

  constructor(store: Store, admin: Person) {
    this.#store = store;
    this.#admin = admin;
  }

  channel(): ThreadRef {
    return threadRef(NOTICES);
  }

  threadUnder(_channelId: string, messageId: string): ThreadRef {
    return threadRef(messageId);
  }

  async direct(): Promise<ThreadRef> {
    return this.channel();
  }

  async openThread(thread: ThreadRef, title: string): Promise<void> {
    this.#store.setTitle(thread.id, title, 'if-unnamed');
  }

  async renameThread(thread: ThreadRef, title: string): Promise<void> {
    this.#store.setTitle(thread.id, title, 'always');
  }

  async post(thread: ThreadRef, key: string, draft: Draft): Promise<string> {
    const id = postId(thread, key);
    this.#store.add({ id, thread: thread.id, author: 'bot', post: draft.render() });
    return id;
  }

  async upload(thread: ThreadRef, key: string, file: Upload, caption?: string): Promise<void> {
    const post = caption ? plain(caption) : { blocks: [] };
    this.#store.add({
      id: postId(thread, key),
      thread: thread.id,
      author: 'bot',
      post,
      files: [file],
    });
  }

  async findPost(thread: ThreadRef, key: string): Promise<string | undefined> {
    return this.#store.message(postId(thread, key))?.id;
  }

  async edit(_thread: ThreadRef, messageId: string, draft: Draft): Promise<void> {
    if (!draft.urgent) await wait(FRAME_MS);
    this.#store.revise(messageId, draft.render());
  }

  async remove(_thread: ThreadRef, messageId: string): Promise<void> {
    this.#store.revise(messageId, undefined);
  }

  async setWorking(thread: ThreadRef, working: boolean): Promise<void> {
    this.#store.setWorking(thread.id, working);
  }

  async react({ id }: MessageRef, emoji: string): Promise<void> {
    this.#store.setReactions(id, [...new Set([...this.#reactions(id), emoji])]);
  }

  async unreact({ id }: MessageRef, emoji: string): Promise<void> {
    const others = this.#reactions(id).filter((other) => other !== emoji);
    this.#store.setReactions(id, others);
  }

  async ownReactions(_thread: ThreadRef, { id }: MessageRef): Promise<string[]> {
    return this.#reactions(id);
  }

  async download(
    { attachment }: { attachment: Attachment },
    { maxBytes }: { maxBytes: number },
  ): Promise<Uint8Array> {
    if (attachment.bytes > maxBytes) throw tooLarge(maxBytes);
    const data = this.#store.file(attachment.id);
    if (!data) throw new ChatError('message-gone', 'The file is gone.');
    return data;
  }

  async *history(thread: ThreadRef): AsyncGenerator<PastMessage> {
    let before = Number.MAX_SAFE_INTEGER;
    for (let page; (page = this.#store.page(thread.id, before, HISTORY_PAGE)).length > 0;) {
      for (const { message } of page) {
        const { id, at, author, post, files } = message;
        before = message.position;
        if (author === 'answer') continue;
        const isOwn = author === 'bot';
        yield {
          id,
          at,
          author: isOwn ? BOT : this.#admin,
          isOwn,
          text: textOf(post),
          mentionsBot: !isOwn,
          // A file needs the login, so the link is to its thread.
          files: files.map(({ name }) => ({ name, url: linkTo(thread) })),
          buttonIds: post?.buttons?.map((button) => button.id) ?? [],
        };
      }
    }
  }

  #reactions(id: string): string[] {
    return this.#store.message(id)?.reactions ?? [];
  }
}

/** A post's id follows from its key, so a repeat finds the first copy, in any process. */
function postId(thread: ThreadRef, key: string): string {
  return hash('sha256', `${thread.id} ${key}`).slice(0, 32);
}
