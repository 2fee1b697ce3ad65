import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { ChatError } from '../../src/chat/chat.ts';
import { wait } from '../../src/chat/wait.ts';
import { BY_LENGTH, MemoryChat } from '../support/memory-chat.ts';
import { updates } from './arbitraries.ts';
import { replyIn, settled } from './reply-rig.ts';

const format = { ...BY_LENGTH, capacity: 400 };
beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

test('kills and chat faults at any point change nothing in how the thread ends up', async () => {
  const ending = fc.constantFrom({ kind: 'finished' }, { kind: 'stopped', by: 'Ann' });
  const dice = fc.array(fc.nat(99), { minLength: 300, maxLength: 300 });
  await fc.assert(
    fc.asyncProperty(updates, ending, fc.noShrink(dice), async (all, ending, rolls) => {
      const calm = new MemoryChat(format);
      const reference = replyIn(calm);
      for (const update of all) reference.add(update);
      await reference.finish(ending, 'ann');

      const chat = new MemoryChat(format);
      const disk = [];
      let turn = 0;
      const roll = () => rolls[turn++] ?? 99;
      let reply = replyIn(chat, disk);
      let killed = false;
      const trouble = () => {
        const rolled = roll();
        if (rolled < 12) {
          reply.abandon();
          killed = true;
        }
        if (rolled < 25) throw new ChatError('unavailable', 'Connection reset.');
      };
      chat.queue = () => wait(roll());
      chat.before = trouble;
      chat.after = async () => {
        await wait(roll());
        trouble();
      };
      const pass = async (ms) => {
        await jest.advanceTimersByTimeAsync(ms);
        if (!killed && roll() >= 8) return false;
        reply.abandon();
        await jest.runAllTimersAsync();
        chat.restart();
        killed = false;
        reply = replyIn(chat, disk);
        return true;
      };

      await pass(roll() * 50);
      for (const update of all) {
        reply.add(update);
        await pass(roll() * 3);
      }
      do void reply.finish(ending, 'ann');
      while (await pass(600_000));
      expect(chat.posts).toEqual(calm.posts);

      const calls = chat.calls.length;
      const next = replyIn(chat, disk);
      await settled(next.flush());
      expect(next.ending).toEqual(ending);
      expect(chat.calls).toHaveLength(calls);
    }),
    { seed: 4, numRuns: 25 },
  );
});

test('a reply goes on in its live message and leaves finished ones alone', async () => {
  const chat = new MemoryChat(format);
  const disk = [];
  const first = replyIn(chat, disk);
  first.add({ kind: 'text', text: 'word '.repeat(200) });
  await first.flush();
  first.abandon();
  chat.calls.length = 0;

  const second = replyIn(chat, disk);
  second.add({ kind: 'text', text: 'end' });
  await second.finish({ kind: 'finished' });
  expect(chat.calls).toMatchObject([{ method: 'edit', messageId: 'm3' }]);
  expect(chat.texts.join('')).toBe(`${'word '.repeat(200)}end`);
});
