import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import type { DatabaseSync, SQLOutputValue, SQLTagStore } from 'node:sqlite';
import { ChatError } from '../../chat/chat.ts';
import type { Attachment } from '../../chat/places.ts';
import type { Post, Upload } from '../../chat/post.ts';
import { flushing, openDatabase, transact } from './database.ts';
import {
  NOTICES,
  type Change,
  type MessageChange,
  type WebMessage,
  type WebThread,
} from './wire.ts';

type Row = Record<string, SQLOutputValue>;

export interface NewMessage extends Pick<WebMessage, 'id' | 'thread' | 'author'> {
  post: Post;
  files?: (Upload & { contentType?: string })[];
}

/** The browser chat's threads, messages and files. It fires `change` after each write. */
export class Store extends EventTarget implements Disposable {
  readonly #db: DatabaseSync;
  readonly #sql: SQLTagStore;
  #revision: number;

  constructor(stateDir: string) {
    super();
    // Each open page listens.
    setMaxListeners(0, this);
    this.#db = openDatabase(stateDir);
    this.#sql = this.#db.createTagStore();
    const latest = this.#sql.get`SELECT max(
      (SELECT ifnull(max(revision), 0) FROM threads), (SELECT ifnull(max(revision), 0) FROM messages)
    ) AS revision`;
    this.#revision = Number(latest?.revision);
    // A turn that goes on after a restart says so again.
    for (const { id } of this.#sql.all`SELECT id FROM threads WHERE working`) {
      this.setWorking(String(id), false);
    }
  }

  get revision(): number {
    return this.#revision;
  }

  /** Adds a message, and its thread if that is new. Returns false if it was there already. */
  add({ id, thread, author, post, files = [] }: NewMessage): boolean {
    if (this.#sql.get`SELECT 1 FROM threads WHERE id = ${thread} AND deleted`) {
      throw new ChatError('unreachable', 'This thread was deleted. Start a new one.');
    }
    if (this.#sql.get`SELECT 1 FROM messages WHERE id = ${id}`) return false;
    const at = Date.now();
    const isOwed = author === 'person';
    const uploads = files.map(({ name, contentType, data }) => {
      const isVoice = contentType?.startsWith('audio/') ?? false;
      const file: Attachment = { id: randomUUID(), name, contentType, bytes: data.length, isVoice };
      return { file, data };
    });
    using _ = isOwed ? flushing(this.#db) : undefined;
    this.#write(() => {
      this.#sql.run`INSERT INTO threads (id, revision, title, at)
        VALUES (${thread}, ${++this.#revision}, ${thread === NOTICES ? 'Notices' : ''}, ${at})
        ON CONFLICT DO UPDATE SET revision = excluded.revision, at = excluded.at`;
      this.#sql.run`INSERT INTO messages (id, thread, revision, at, author, post, files, owed)
        VALUES (${id}, ${thread}, ${++this.#revision}, ${at}, ${author}, ${JSON.stringify(post)},
          ${JSON.stringify(uploads.map(({ file }) => file))}, ${Number(isOwed)})`;
      for (const { file, data } of uploads) {
        this.#sql.run`INSERT INTO files VALUES (${file.id}, ${id}, ${data})`;
      }
    });
    return true;
  }

  /** With no `post`, deletes the message. Its row stays, to tell readers who were away. */
  revise(id: string, post: Post | undefined): void {
    const before = this.message(id);
    if (!before?.post) throw new ChatError('message-gone', 'That message was deleted.');
    this.#write(() => {
      this.#sql.run`UPDATE messages
        SET post = ${post ? JSON.stringify(post) : null}, revision = ${++this.#revision} WHERE id = ${id}`;
      if (before.post?.notify || post?.notify) {
        this.#sql
          .run`UPDATE threads SET revision = ${++this.#revision} WHERE id = ${before.thread}`;
      }
      if (post) return;
      this.#sql.run`UPDATE messages SET files = '[]', owed = 0 WHERE id = ${id}`;
      this.#sql.run`DELETE FROM files WHERE message = ${id}`;
    });
  }

  setReactions(id: string, reactions: string[]): void {
    this.#write(() => {
      this.#sql.run`UPDATE messages
        SET reactions = ${JSON.stringify(reactions)}, revision = ${++this.#revision} WHERE id = ${id}`;
    });
  }

  setTitle(thread: string, title: string, when: 'always' | 'if-unnamed'): void {
    this.#write(() => {
      this.#sql.run`UPDATE threads SET title = ${title}, revision = ${++this.#revision}
        WHERE id = ${thread} AND (title = '' OR ${when} = 'always') AND NOT deleted`;
    });
  }

  setWorking(thread: string, working: boolean): void {
    this.#write(() => {
      this.#sql.run`UPDATE threads
        SET working = ${Number(working)}, revision = ${++this.#revision} WHERE id = ${thread}`;
    });
  }

  deleteThread(thread: string): void {
    this.#write(() => {
      this.#sql.run`DELETE FROM messages WHERE thread = ${thread}`;
      this.#sql.run`UPDATE threads
        SET deleted = 1, title = '', revision = ${++this.#revision} WHERE id = ${thread}`;
    });
  }

  /** Notes that Temporal has a person's message, so that no catch-up offers it again. */
  settle(id: string): void {
    this.#sql.run`UPDATE messages SET owed = 0 WHERE id = ${id}`;
  }

  /** People's messages after `since` that Temporal may lack, oldest first. */
  owed(since: number): WebMessage[] {
    return this.#sql.all`SELECT * FROM messages WHERE owed AND at > ${since} ORDER BY at, position`
      .map(toMessage)
      .map(({ message }) => message);
  }

  message(id: string): WebMessage | undefined {
    const row = this.#sql.get`SELECT * FROM messages WHERE id = ${id}`;
    return row && toMessage(row).message;
  }

  /** A thread's messages before a position, newest first. */
  page(thread: string, before: number, limit: number): MessageChange[] {
    return this.#sql.all`SELECT * FROM messages
      WHERE thread = ${thread} AND position < ${before} AND post IS NOT NULL
      ORDER BY position DESC LIMIT ${limit}`.map(toMessage);
  }

  file(id: string): Uint8Array<ArrayBuffer> | undefined {
    const data = this.#sql.get`SELECT data FROM files WHERE id = ${id}`?.data;
    return data instanceof Uint8Array ? data : undefined;
  }

  /** Threads that changed after a revision. A negative limit is none. */
  threads(after = 0, limit = -1): Change[] {
    return this.#sql.all`SELECT *,
      EXISTS (SELECT 1 FROM messages WHERE thread = threads.id AND asks = 1) AS asks
      FROM threads WHERE revision > ${after} ORDER BY revision LIMIT ${limit}`.map(toThread);
  }

  /** The first of the threads and messages that changed after a revision, as they stand now. */
  changes(after: number, limit: number): Change[] {
    const messages = this.#sql.all`SELECT * FROM messages
      WHERE revision > ${after} ORDER BY revision LIMIT ${limit}`.map(toMessage);
    return [...this.threads(after, limit), ...messages]
      .sort((a, b) => a.revision - b.revision)
      .slice(0, limit);
  }

  #write(write: () => void): void {
    const before = this.#revision;
    transact(this.#db, write);
    // A revision that no row took would be given out again after a restart.
    if (this.changes(before, 1).length === 0) this.#revision = before;
    else this.dispatchEvent(new Event('change'));
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}

function toMessage(row: Row): MessageChange {
  const message: WebMessage = {
    id: String(row.id),
    thread: String(row.thread),
    position: Number(row.position),
    at: Number(row.at),
    author: row.author as WebMessage['author'],
    post: row.post === null ? undefined : (JSON.parse(String(row.post)) as Post),
    files: JSON.parse(String(row.files)) as Attachment[],
    reactions: JSON.parse(String(row.reactions)) as string[],
  };
  return { revision: Number(row.revision), message };
}

function toThread({ id, revision, title, at, deleted, asks, working }: Row): Change {
  const busy = asks ? 'asking' : working ? 'working' : 'idle';
  const state: WebThread['state'] = deleted ? 'deleted' : busy;
  return {
    revision: Number(revision),
    thread: { id: String(id), title: String(title), at: Number(at), state },
  };
}
