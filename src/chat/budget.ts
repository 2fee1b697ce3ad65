export type Priority = 'urgent' | 'normal' | 'low';

export interface RateLimit {
  /** The most writes in any window of `perMs`. */
  limit: number;
  perMs: number;
  /** How many of them are kept for urgent writes. */
  reserve: number;
}

interface Waiter {
  lane: string;
  priority: () => Priority;
  admit: () => void;
}

const RANK: Record<Priority, number> = { urgent: 0, normal: 1, low: 2 };
/** Writes reach the platform closer together than they left, so the window is a little longer. */
const JITTER_MS = 250;
/** How often a waiter that could go if it were urgent is asked whether it has become so. */
const RECHECK_MS = 20;
const MAX_SLOWDOWN = 8;
const RECOVERY_MS = 30_000;

/** One of a platform's rate limits, shared fairly between lanes (threads). */
export class Budget {
  readonly #limit: number;
  readonly #unreserved: number;
  readonly #windowMs: number;
  /** The times of the last `limit` writes, oldest first. */
  readonly #spent: number[] = [];
  /** In the order of their turns: a lane that is served goes to the back. */
  readonly #lanes = new Map<string, Waiter[]>();
  #pausedUntil = -Infinity;
  #slowdown = 1;
  #timer: NodeJS.Timeout | undefined;

  constructor({ limit, perMs, reserve }: RateLimit) {
    if (reserve >= limit) throw new RangeError('A budget must reserve less than its limit.');
    this.#limit = limit;
    this.#unreserved = limit - reserve;
    this.#windowMs = perMs + Math.min(JITTER_MS, perMs / 10);
  }

  /** Whether a new budget would behave the same, so that this one can be dropped. */
  get idle(): boolean {
    const now = performance.now();
    return this.#lanes.size === 0 && this.#roomAt(1) <= now && this.#slowdownAt(now) === 1;
  }

  /** Resolves when one write may leave. `priority` is read anew each time that one is chosen. */
  take(lane: string, priority: () => Priority): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.#lanes.getOrInsert(lane, []).push({ lane, priority, admit: resolve });
    this.#serve();
    return promise;
  }

  /** Takes an urgent write's slot if there is one right now. */
  tryTake(): boolean {
    const now = performance.now();
    if (this.#opensAt('urgent', now) > now) return false;
    this.#spend(now);
    return true;
  }

  /** Sits out a 429. Someone else shares the limit, so writes that can wait slow down for a while. */
  pause(ms: number): void {
    const now = performance.now();
    // Writes that were in flight together fail together, which is one piece of news.
    if (now >= this.#pausedUntil) {
      this.#slowdown = Math.min(MAX_SLOWDOWN, this.#slowdownAt(now) * 1.5);
    }
    this.#pausedUntil = Math.max(this.#pausedUntil, now + ms);
    this.#serve();
  }

  #serve(): void {
    clearTimeout(this.#timer);
    for (let next = this.#next(); next; next = this.#next()) {
      const now = performance.now();
      const opensAt = this.#opensAt(next.priority(), now);
      if (opensAt > now) {
        const recheckAt = Math.max(now + RECHECK_MS, this.#opensAt('urgent', now));
        this.#timer = setTimeout(
          () => this.#serve(),
          Math.ceil(Math.min(opensAt, recheckAt) - now),
        );
        return;
      }
      this.#spend(now);
      this.#admit(next);
    }
  }

  #next(): Waiter | undefined {
    let best: Waiter | undefined;
    for (const waiter of this.#lanes.values().flatMap((waiters) => waiters)) {
      if (!best || RANK[waiter.priority()] < RANK[best.priority()]) best = waiter;
    }
    return best;
  }

  #admit(waiter: Waiter): void {
    const rest = this.#lanes.get(waiter.lane)?.filter((other) => other !== waiter) ?? [];
    this.#lanes.delete(waiter.lane);
    if (rest.length > 0) this.#lanes.set(waiter.lane, rest);
    waiter.admit();
  }

  #spend(now: number): void {
    if (this.#spent.push(now) > this.#limit) this.#spent.shift();
  }

  #opensAt(priority: Priority, now: number): number {
    if (priority === 'urgent') return Math.max(this.#pausedUntil, this.#roomAt(this.#limit));
    const spacing = (this.#windowMs / this.#unreserved) * this.#slowdownAt(now);
    const spacedAt = (this.#spent.at(-1) ?? -Infinity) + spacing;
    return Math.max(this.#pausedUntil, this.#roomAt(this.#unreserved), spacedAt);
  }

  /** From when the window holds fewer than `slots` writes. */
  #roomAt(slots: number): number {
    return (this.#spent.at(-slots) ?? -Infinity) + this.#windowMs;
  }

  #slowdownAt(now: number): number {
    return now < this.#pausedUntil + RECOVERY_MS ? this.#slowdown : 1;
  }
}
