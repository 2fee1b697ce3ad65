import { setTimeout as sleep } from 'node:timers/promises';
import { isPromise } from 'node:util/types';

type Passed<T> = Exclude<T, false | null | undefined>;

/** A check is repeated less often as a wait grows long, which leaves the CPU to what is awaited. */
const pauseAfter = (waitedMs: number) => Math.min(15 + waitedMs / 50, 100);

/** Scripts that run outside jest have no `expect`. */
const assertionCount = () => (globalThis as any).expect?.getState().assertionCalls;

/**
 * Waits until `check` returns something truthy, and returns that. A check that calls `expect` may
 * return nothing instead: it passes once it no longer throws.
 */
export async function until<T>(
  check: () => T | Promise<T>,
  timeoutMs = 30_000,
): Promise<Passed<T>> {
  const startedAt = Date.now();
  for (;;) {
    const isLastTry = Date.now() - startedAt > timeoutMs;
    try {
      const before = assertionCount();
      const result = check();
      // Other tests assert too while this one awaits, so a plain check is judged at once.
      const value = isPromise(result) ? await result : result;
      if (value || (value === undefined && assertionCount() !== before)) return value as Passed<T>;
    } catch (error) {
      if (isLastTry) throw error;
    }
    if (isLastTry) throw new Error(`Never came true: ${String(check)}`);
    await sleep(pauseAfter(Date.now() - startedAt));
  }
}

/** Waits until `find` returns something, be it 0 or an empty text, and returns that. */
export async function found<T>(find: () => T | undefined, timeoutMs?: number): Promise<T> {
  const [value] = await until(() => {
    const candidate = find();
    if (candidate === undefined) throw new Error(`Never found: ${String(find)}`);
    return [candidate] as const;
  }, timeoutMs);
  return value;
}
