import { setTimeout as sleep } from 'node:timers/promises';

/**
 * Waits until `check` passes, and returns its value. It fails by throwing, as `expect` does, or by
 * returning false or null. A check that only asserts passes by returning nothing, so use `found`
 * to wait for a value.
 */
export async function until<T>(check: () => T | Promise<T>, timeoutMs = 30_000): Promise<T> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const value = await check();
      if (value === false || value === null) throw new Error(`Never came true: ${String(check)}`);
      return value;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(15);
  }
}

/** Waits until `find` returns something, and returns that. */
export function found<T>(find: () => T | undefined, timeoutMs?: number): Promise<T> {
  return until(() => {
    const value = find();
    if (value === undefined) throw new Error(`Never found: ${String(find)}`);
    return value;
  }, timeoutMs);
}
