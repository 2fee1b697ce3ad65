import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { pino } from 'pino';
import { ChatError } from '../../src/chat/chat.ts';
import { wait } from '../../src/chat/wait.ts';
import { MOODS, STALL_FACES, StatusReactions } from '../../src/reply/reactions.ts';
import { MemoryChat, THREAD } from '../support/memory-chat.ts';
import { settled } from './reply-rig.ts';

const earlier = { channelId: 'c', id: '1' };
const last = { channelId: 'c', id: '2' };
const SETTINGS = {
  enabled: true,
  remove_after_reply: false,
  emojis: {
    queued: '👀',
    thinking: '🤔',
    tool: '🔥',
    coding: '👨‍💻',
    web: '⚡',
    done: '🆗',
    error: '😱',
  },
  timing: {
    debounce_ms: 700,
    stall_soft_ms: 10_000,
    stall_hard_ms: 30_000,
    done_hold_ms: 1500,
    error_hold_ms: 2500,
  },
};
const tool = (activity, state = 'running') => ({ kind: 'tool', id: 't', activity, state });

let chat: MemoryChat;
beforeEach(() => {
  jest.useFakeTimers();
  chat = new MemoryChat();
});
afterEach(() => void jest.useRealTimers());

function reactions(settings = {}) {
  return new StatusReactions({
    chat,
    thread: THREAD,
    messages: [earlier, last],
    settings: { ...SETTINGS, ...settings },
    log: pino({ level: 'silent' }),
  });
}
async function after(ms) {
  await jest.advanceTimersByTimeAsync(ms);
  return chat.reactionsOn(last);
}

test('the last message follows the turn, and no message keeps the queued emoji', async () => {
  await chat.react(earlier, '👀');
  const status = reactions();
  status.start();
  expect(await after(0)).toEqual(['👀']);
  for (const [update, emoji] of [
    [{ kind: 'thought' }, '🤔'],
    [tool('coding'), '👨‍💻'],
    [tool('web'), '⚡'],
    [tool('other'), '🔥'],
    [tool('other', 'done'), '🤔'],
  ]) {
    status.add(update);
    expect(await after(700)).toEqual([emoji]);
  }
  await status.finish('done');
  expect(chat.reactionsOn(last)).toEqual(['🆗', expect.stringMatching(MOODS.join('|'))]);
  expect(chat.reactionsOn(earlier)).toEqual([]);
  expect(jest.getTimerCount()).toBe(0);
});

test('silence is a stall, unless a tool runs or the turn waits', async () => {
  const status = reactions();
  status.start();
  expect(await after(10_000)).toEqual([STALL_FACES.soft]);
  expect(await after(20_000)).toEqual([STALL_FACES.hard]);
  status.add(tool('other'));
  expect(await after(60_000)).toEqual(['🔥']);
  status.add(tool('other', 'done'));
  status.waiting(true);
  expect(await after(60_000)).toEqual(['🤔']);
  status.waiting(false);
  expect(await after(10_000)).toEqual([STALL_FACES.soft]);
  await status.finish('stopped');
  expect(chat.reactionsOn(last)).toEqual([]);
});

test('states that pass while a call waits are skipped', async () => {
  chat.queue = () => wait(5000);
  const status = reactions();
  status.start();
  for (const activity of ['coding', 'web', 'other']) {
    status.add(tool(activity));
    await after(1000);
  }
  await settled(status.finish('error'));
  const added = chat.calls.filter(({ method }) => method === 'react');
  expect(added.map(({ emoji }) => emoji)).toEqual(['👀', '😱']);
});

test('the result can be removed after a hold', async () => {
  const finished = reactions({ remove_after_reply: true }).finish('error');
  expect(await after(2499)).toEqual(['😱']);
  await settled(finished);
  expect(chat.reactionsOn(last)).toEqual([]);
});

test('after a restart nothing sticks and the mood is not doubled', async () => {
  for (const emoji of ['🔥', '🆗', MOODS[2]]) await chat.react(last, emoji);
  const status = reactions();
  await status.recover();
  await status.finish('done');
  expect(chat.reactionsOn(last)).toEqual(['🆗', MOODS[2]]);
});

test('a reaction whose answer was lost is still removed', async () => {
  chat.after = ({ method }) =>
    method === 'react' && Promise.reject(new ChatError('unavailable', 'Reset.'));
  const status = reactions();
  status.add({ kind: 'thought' });
  await after(9000);
  await settled(status.finish('stopped'));
  expect(chat.reactionsOn(last)).toEqual([]);
});

test.each(['unavailable', 'unreachable'])('a chat that is %s never fails a turn', async (kind) => {
  chat.before = () => Promise.reject(new ChatError(kind, 'No.'));
  const status = reactions();
  const outcome = Promise.all([status.recover(), status.finish('done')]);
  await expect(settled(outcome)).resolves.toHaveLength(2);
});

test('nothing is called when reactions are off, or once they are abandoned', async () => {
  const abandoned = reactions();
  abandoned.abandon();
  for (const status of [reactions({ enabled: false }), abandoned]) {
    status.start();
    await status.recover();
    await status.finish('done');
  }
  expect(chat.calls).toEqual([]);
});
