import { LRUCache } from 'lru-cache';
import { LIMITS } from '../contracts/limits.ts';

const MINUTE_MS = 60_000;

/** Counts each person's prompts by when they were written, so that a catch-up is no flood. */
export class PromptRate {
  readonly #minutes = new LRUCache<string, number>({ max: 10_000 });

  /** `first-excess` comes once a minute, so that a flood is refused only once in words. */
  count(senderId: string, at: number): 'fine' | 'first-excess' | 'excess' {
    const key = `${senderId}:${Math.floor(at / MINUTE_MS)}`;
    const count = (this.#minutes.get(key) ?? 0) + 1;
    this.#minutes.set(key, count);
    if (count <= LIMITS.promptsPerUserPerMinute) return 'fine';
    return count === LIMITS.promptsPerUserPerMinute + 1 ? 'first-excess' : 'excess';
  }
}
