import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { ChatError } from '../../src/chat/chat.ts';
import { persist } from '../../src/chat/persist.ts';

const away = () => Promise.reject(new ChatError('unavailable', 'Bad gateway.'));
beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('a write is repeated with growing, bounded waits until it works', async () => {
  const times = [];
  const result = persist(async () => (times.push(Date.now()) < 12 ? away() : 'id'));
  await jest.runAllTimersAsync();
  expect(await result).toBe('id');
  const waits = times.slice(1).map((time, n) => time - times[n]);
  expect(waits[3]).toBeGreaterThan(waits[0] * 4);
  expect(Math.max(...waits)).toBeLessThanOrEqual(15_000);
});

test('any other error is passed on at once', async () => {
  const error = new ChatError('rejected', 'Too long.');
  await expect(persist(() => Promise.reject(error))).rejects.toBe(error);
});

test('an abort ends the wait', async () => {
  const controller = new AbortController();
  const result = persist(away, controller.signal);
  await jest.advanceTimersByTimeAsync(1000);
  controller.abort(new Error('Shutting down.'));
  await expect(result).rejects.toThrow('Shutting down.');
  expect(jest.getTimerCount()).toBe(0);
});
