import { isDeepStrictEqual } from 'node:util';
import type { Draft, Post } from '../chat/post.ts';
import { Part, type PartContext, type PartEntry } from './part.ts';

/** The index of a message that follows all others, however many they become. */
export const POSTSCRIPT = Number.MAX_SAFE_INTEGER;

interface PacerOptions extends Omit<PartContext, 'owns'> {
  ready: Promise<unknown>;
  /** What a part should show now, or undefined if it should not be in the chat. */
  wanted: (index: number, mayExist: boolean) => Post | undefined;
  /** Whether the reply is at a point that someone is waiting for. */
  urgent: () => boolean;
  onRender: (post: Post) => void;
  onError: (error: unknown) => void;
}

/** Brings the chat up to date with a reply: in order, one write at a time, always the newest. */
export class Pacer {
  readonly #options: PacerOptions;
  readonly #context: PartContext;
  readonly #parts = new Map<number, Part>();
  readonly #stale = new Set<number>();
  /** Those who wait for the next pass over the stale parts, and for the present one. */
  #waiting: (() => void)[] = [];
  #served: (() => void)[] = [];
  #running = false;

  constructor(options: PacerOptions) {
    this.#options = options;
    this.#context = {
      ...options,
      owns: (id) => this.#parts.values().some((part) => part.id === id),
    };
    options.signal.addEventListener('abort', () => {
      for (const resolve of [...this.#served, ...this.#waiting]) resolve();
    });
  }

  /** Takes in what an earlier process did. */
  replay(entry: PartEntry): void {
    this.#part(entry.part).apply(entry);
    if (entry.kind === 'settled') this.#stale.delete(entry.part);
    else this.#stale.add(entry.part);
  }

  markStale(indexes: Iterable<number>): void {
    for (const index of indexes) this.#stale.add(index);
  }

  start(): void {
    if (this.#running || this.#options.signal.aborted) return;
    this.#running = true;
    this.#run().catch(this.#options.onError);
  }

  /** Resolves once all that is stale now is in the chat, or never will be. */
  flush(): Promise<void> {
    if (this.#options.signal.aborted) return Promise.resolve();
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#waiting.push(resolve);
    this.start();
    return promise;
  }

  async #run(): Promise<void> {
    await this.#options.ready;
    while (this.#stale.size > 0 || this.#waiting.length > 0) {
      this.#served = this.#waiting;
      this.#waiting = [];
      for (let index = this.#staleAfter(-1); index < Infinity; index = this.#staleAfter(index)) {
        await this.#update(index);
      }
      for (const resolve of this.#served.splice(0)) resolve();
    }
    this.#running = false;
  }

  async #update(index: number): Promise<void> {
    const part = this.#part(index);
    for (let written = false; ; written = true) {
      this.#options.signal.throwIfAborted();
      if (part.mayExist && part.id === undefined) await part.resolveDoubts();
      const wanted = this.#options.wanted(index, part.mayExist);
      const current = wanted ? isDeepStrictEqual(wanted, part.shown) : !part.mayExist;
      if (current) {
        this.#stale.delete(index);
        if (!wanted?.live) this.#options.append({ kind: 'settled', part: index });
        return;
      }
      // A live part may never stop changing. Any other is completed before the next is begun.
      if (written && wanted?.live && part.shown) return;
      if (wanted) await part.write(this.#draft(index, wanted), this.#isNewest(index));
      else await part.remove();
    }
  }

  #draft(index: number, fallback: Post): Draft {
    const isUrgent = (): boolean =>
      this.#options.urgent() ||
      this.#waiting.length + this.#served.length > 0 ||
      // A new message is urgent, and so is whatever it waits behind.
      this.#stale.values().some((stale) => stale >= index && !this.#parts.get(stale)?.id);
    return {
      get urgent() {
        return isUrgent();
      },
      render: () => {
        const post = this.#options.wanted(index, true) ?? fallback;
        this.#options.onRender(post);
        return post;
      },
    };
  }

  #isNewest(index: number): boolean {
    return !this.#parts
      .entries()
      .some(([other, part]) => other > index && other !== POSTSCRIPT && part.mayExist);
  }

  #staleAfter(index: number): number {
    return this.#stale
      .values()
      .reduce((least, stale) => (stale > index ? Math.min(least, stale) : least), Infinity);
  }

  #part(index: number): Part {
    return this.#parts.getOrInsertComputed(index, () => new Part(index, this.#context));
  }
}
