import { createHash } from 'node:crypto';
import type { Logger } from 'pino';
import type { Upload } from '../chat/post.ts';
import type { Display } from './display.ts';
import type { TurnPage } from './journal.ts';

const MAX_FILES = 20;
/** A chat that takes text but fails every upload must not hold a turn for good. */
const RETRY_MS = 120_000;

/** The files that one turn posts: in order, and each once, across processes too. */
export class Uploads {
  readonly #display: Display;
  readonly #page: TurnPage;
  readonly #log: Logger;
  readonly #halted: AbortSignal;
  readonly #posted: Set<string>;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    display: Display,
    { page, log }: { page: TurnPage; log: Logger },
    halted: AbortSignal,
  ) {
    this.#halted = halted;
    this.#display = display;
    this.#page = page;
    this.#log = log;
    this.#posted = new Set(page.past.flatMap((note) => (note.kind === 'uploaded' ? note.key : [])));
  }

  /** Resolves when each file so far has been posted, or has failed. */
  get settled(): Promise<unknown> {
    return this.#queue;
  }

  /** Rejects with the reason, in words for the agent. */
  send(file: Upload, caption?: string): Promise<void> {
    const sending = this.#queue.then(() => this.#post(file, caption));
    this.#queue = Promise.allSettled([sending]);
    return sending;
  }

  /** An image in the answer. The agent does not wait for it, so the thread is told of a failure. */
  show(image: Upload): void {
    const step = { kind: 'tool', id: keyOf(image), title: image.name, activity: 'other' } as const;
    this.#display.add({ ...step, state: 'done' });
    this.#queue = this.send(image).catch((error: unknown) => {
      this.#log.warn({ err: error }, 'An image was not posted');
      const why = Error.isError(error) ? error.message : '';
      this.#display.add({ kind: 'note', text: `${image.name} was not posted. ${why}` });
    });
  }

  async #post(file: Upload, caption: string | undefined): Promise<void> {
    const key = keyOf(file);
    if (this.#posted.has(key)) return;
    if (this.#posted.size >= MAX_FILES) {
      throw new Error(`One turn posts at most ${MAX_FILES} files. Put the rest in an archive.`);
    }
    const signal = AbortSignal.any([this.#halted, AbortSignal.timeout(RETRY_MS)]);
    await this.#display.upload(key, file, caption, signal);
    this.#posted.add(key);
    this.#page.note({ kind: 'uploaded', key });
  }
}

function keyOf({ name, data }: Upload): string {
  return createHash('sha256').update(`${name}\0`).update(data).digest('base64url');
}
