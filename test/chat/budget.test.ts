import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Budget } from '../../src/chat/budget.ts';

const DISCORD = { limit: 5, perMs: 5000, reserve: 1 };
beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

/** Writes as fast as the budget allows, and returns the gaps between writes. */
async function stream(budget, writes) {
  const times = [];
  while (times.length < writes) {
    await budget.take('a', () => 'normal');
    times.push(performance.now());
  }
  return times.slice(1).map((time, n) => time - times[n]);
}

test('one thread edits every 1.5 s or sooner, and its final text goes at once', async () => {
  const budget = new Budget(DISCORD);
  const run = stream(budget, 20).then((gaps) => ({ gaps, final: budget.tryTake() }));
  await jest.runAllTimersAsync();
  const { gaps, final } = await run;
  expect(Math.max(...gaps)).toBeLessThanOrEqual(1500);
  expect(Math.min(...gaps)).toBeGreaterThan(1250);
  expect(final).toBe(true);
});

test('lanes take turns, and low writes go last', async () => {
  const budget = new Budget(DISCORD);
  const order = [];
  budget.tryTake();
  void budget.take('low', () => 'low').then(() => order.push('low'));
  for (const lane of 'aaabc') void budget.take(lane, () => 'normal').then(() => order.push(lane));
  await jest.runAllTimersAsync();
  expect(order).toEqual(['a', 'b', 'c', 'a', 'a', 'low']);
});

test('a waiter that turns urgent goes promptly, and leaves no timer', async () => {
  const budget = new Budget(DISCORD);
  budget.tryTake();
  let priority = 'normal';
  const admitted = jest.fn();
  void budget.take('a', () => priority).then(admitted);
  await jest.advanceTimersByTimeAsync(100);
  expect(admitted).not.toHaveBeenCalled();
  priority = 'urgent';
  await jest.advanceTimersByTimeAsync(20);
  expect(admitted).toHaveBeenCalled();
  expect(jest.getTimerCount()).toBe(0);
  expect(budget.idle).toBe(false);
  jest.advanceTimersByTime(6000);
  expect(budget.idle).toBe(true);
});

test('a 429 stops all writes, then slows them for a while', async () => {
  const budget = new Budget(DISCORD);
  budget.pause(2000);
  expect(budget.tryTake()).toBe(false);
  const run = stream(budget, 30);
  await jest.runAllTimersAsync();
  const gaps = await run;
  expect(gaps[0]).toBeGreaterThan(1500);
  expect(gaps.at(-1)).toBeLessThan(1500);
});

test('no window ever holds more than the limit, and every write goes', async () => {
  const write = fc.tuple(fc.nat(2000), fc.nat(3), fc.constantFrom('urgent', 'normal', 'low'));
  await fc.assert(
    fc.asyncProperty(fc.array(write, { maxLength: 25, size: 'max' }), async (writes) => {
      const budget = new Budget(DISCORD);
      const times = [];
      for (const [delay, lane, priority] of writes) {
        void budget.take(`${lane}`, () => priority).then(() => times.push(performance.now()));
        await jest.advanceTimersByTimeAsync(delay);
      }
      await jest.runAllTimersAsync();
      expect(times).toHaveLength(writes.length);
      expect(times.filter((time, n) => time - times[n - 5] <= 5000)).toEqual([]);
    }),
    { seed: 5, numRuns: 20 },
  );
});
