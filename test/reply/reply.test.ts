import { afterEach, beforeEach, describe, expect, jest, test } from '@jest/globals';
import { ChatError } from '../../src/chat/chat.ts';
import { wait } from '../../src/chat/wait.ts';
import { NOT_SHOWN } from '../../src/reply/wording.ts';
import { MemoryChat } from '../support/memory-chat.ts';
import { replyIn, settled, STOP } from './reply-rig.ts';

const FINISHED = { kind: 'finished' } as const;
const text = (text) => ({ kind: 'text', text }) as const;
const tool = (state) => ({ kind: 'tool', id: '1', title: 'ls', activity: 'other', state }) as const;
const fail = (kind) => Promise.reject(new ChatError(kind, 'No.'));

let chat: MemoryChat;
beforeEach(() => {
  jest.useFakeTimers();
  chat = new MemoryChat();
});
afterEach(() => void jest.useRealTimers());

async function showing(...updates) {
  const reply = replyIn(chat);
  for (const update of updates) reply.add(update);
  await reply.flush();
  return reply;
}

describe('pacing', () => {
  test('the first text goes out with no timer, and the Stop button goes at the end', async () => {
    const reply = replyIn(chat);
    reply.add(text('one'));
    await jest.advanceTimersByTimeAsync(0);
    const blocks = [{ kind: 'markdown', text: 'one' }];
    expect(chat.posts).toEqual([{ blocks, buttons: [STOP], live: true }]);
    await reply.finish(FINISHED);
    expect(chat.posts).toEqual([{ blocks }]);
    expect(jest.getTimerCount()).toBe(0);
  });

  test('each write has the newest state, and only first and final ones are urgent', async () => {
    chat.queue = () => wait(1000);
    const reply = replyIn(chat);
    for (const burst of [[tool('running')], ['a', 'b'].map(text), ['c', 'd'].map(text)]) {
      for (const update of burst) {
        reply.add(update);
        await jest.advanceTimersByTimeAsync(100);
      }
      await jest.runAllTimersAsync();
    }
    reply.add(tool('running'));
    await jest.runAllTimersAsync();
    await settled(reply.finish(FINISHED));
    expect(chat.calls.map(({ urgent, post }) => [urgent, post.blocks[1]?.text])).toEqual([
      [true, undefined],
      [true, 'ab'],
      [false, 'abcd'],
      [true, 'abcd'],
    ]);
  });

  test('a quiet turn gets a note with a Stop button, which the answer replaces', async () => {
    const reply = replyIn(chat);
    await jest.advanceTimersByTimeAsync(3000);
    expect(chat.posts).toMatchObject([{ blocks: [{ text: 'Working…' }], buttons: [STOP] }]);
    reply.add(text('Hi'));
    await reply.finish(FINISHED);
    expect(chat.texts).toEqual(['Hi']);
  });

  test('after a break the Stop button stays until the next message takes it', async () => {
    const reply = replyIn(chat);
    await jest.advanceTimersByTimeAsync(3000);
    for (const update of [{ kind: 'break' }, text('a'), { kind: 'break' }, text('b')]) {
      reply.add(update);
      await reply.flush();
      expect(chat.posts.findIndex((post) => post.buttons)).toBe(chat.posts.length - 1);
    }
    expect(chat.texts).toEqual(['a', 'b']);
  });

  test('a tool in a finished message still changes', async () => {
    const reply = await showing(tool('running'), text('word '.repeat(1000)));
    reply.add(tool('done'));
    await reply.flush();
    expect(chat.calls.map(({ method }) => method)).toEqual(['post', 'post', 'post', 'edit']);
    expect(chat.texts[0]).toMatch(/^\[done\] ls/);
  });

  test('nothing is written before the thread is open, or after being abandoned', async () => {
    const { promise, resolve } = Promise.withResolvers();
    chat.queue = () => wait(1000);
    const reply = replyIn(chat, [], { ready: promise });
    reply.add(text('Hi'));
    await jest.runAllTimersAsync();
    resolve(undefined);
    await jest.advanceTimersByTimeAsync(500);
    reply.abandon();
    await settled(reply.flush());
    expect(chat.calls).toEqual([]);
    expect(reply.lost.aborted).toBe(false);
  });
});

describe('endings', () => {
  test.each([
    [FINISHED, 'gave no answer'],
    [{ kind: 'refused' }, 'refused'],
    [{ kind: 'token-limit' }, 'token limit'],
    [{ kind: 'request-limit' }, 'limit of requests'],
    [{ kind: 'failed', reason: 'It crashed.' }, 'It crashed.'],
  ])('%j is said in words, in place of the note', async (ending, words) => {
    const reply = replyIn(chat);
    reply.add(text(' \n'));
    await jest.advanceTimersByTimeAsync(3000);
    await reply.finish(ending);
    expect(chat.texts).toEqual([expect.stringContaining(words)]);
    expect(reply.hasAnswer).toBe(false);
  });

  test('a stop says by whom, leaves nothing running, and is not undone', async () => {
    const reply = await showing(tool('running'));
    await reply.finish({ kind: 'stopped', by: 'Ann' });
    await reply.finish(FINISHED);
    expect(chat.texts).toEqual(['[failed] ls\nStopped by Ann.']);
  });

  test.each(['abc', ''])('text that comes late joins %j', async (early) => {
    const reply = await showing(text(early));
    await reply.finish(FINISHED);
    reply.add(text('def'));
    await reply.flush();
    expect(chat.posts).toEqual([{ blocks: [{ kind: 'markdown', text: `${early}def` }] }]);
  });

  test('the ping is a new message', async () => {
    await (await showing(text('Hi'))).finish(FINISHED, 'ann');
    expect(chat.calls.filter(({ post }) => post.notify)).toMatchObject([
      { method: 'post', post: { notify: ['ann'] } },
    ]);
    expect(chat.texts).toEqual(['Hi', 'Done.']);
  });
});

describe('faults', () => {
  test('a post whose answer is lost leaves one copy, with the newest text', async () => {
    chat.after = () => chat.calls.length === 1 && fail('unavailable');
    const reply = replyIn(chat);
    reply.add(text('a'));
    await jest.advanceTimersByTimeAsync(0);
    reply.add(text('b'));
    await settled(reply.flush());
    expect(chat.texts).toEqual(['ab']);
  });

  test('later parts wait for one that fails for a while', async () => {
    let failures = 3;
    chat.before = () => chat.calls.length === 1 && failures-- > 0 && fail('unavailable');
    const parts = ['a', 'b', 'c', 'd'].map((letter) => `${letter.repeat(1500)}\n\n`);
    const reply = replyIn(chat);
    reply.add(text(parts.join('')));
    await settled(reply.finish(FINISHED));
    expect(chat.texts).toEqual(parts);
  });

  test('a deleted message is posted anew only if it is still growing', async () => {
    const reply = await showing(tool('running'), { kind: 'break' }, text('a'));
    chat.messages = [];
    reply.add(tool('done'));
    reply.add(text('b'));
    await reply.finish(FINISHED);
    expect(chat.texts).toEqual(['ab']);
  });

  test.each([
    [['markdown'], [{ kind: 'text', text: '**Hi**' }]],
    [['markdown', 'text'], [{ kind: 'note', text: NOT_SHOWN }]],
    [['markdown', 'text', 'note'], undefined],
  ])('a chat that rejects %j gets something simpler', async (kinds, blocks) => {
    chat.before = ({ post }) => kinds.includes(post?.blocks[0].kind) && fail('rejected');
    await (await showing(text('**Hi**'))).finish(FINISHED);
    expect(chat.posts[0]?.blocks).toEqual(blocks);
  });

  test('a thread that is gone, or never opens, ends the reply', async () => {
    chat.before = () => fail('unreachable');
    for (const ready of [undefined, Promise.reject(new Error('No.'))]) {
      const reply = replyIn(chat, [], { ready });
      await reply.finish(FINISHED);
      expect(reply.lost.reason).toMatchObject({ kind: 'unreachable', message: 'No.' });
    }
    // Jest counts pending ticks as timers.
    await jest.advanceTimersByTimeAsync(0);
    expect(jest.getTimerCount()).toBe(0);
  });
});
