import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { WAIT_LIMITS } from '../../src/contracts/waits.ts';
import { wakeDue } from '../../src/workflows/thread/rules/waits.ts';
import { summary } from '../../src/workflows/thread/summary.ts';
import { aRunningThread } from './ruled-thread.ts';
import { prompt, question, signal } from './signals.ts';

type Thread = ReturnType<typeof aRunningThread>;

const HOUR = 3_600_000;
const LIMIT = { worked: true, others: ['other'] };

function wait(thread: Thread, id: string, ms = HOUR, kind: 'time' | 'event' = 'time') {
  const asked = { id, kind, note: id, until: Date.now() + ms };
  return thread.send(signal('wait', { turnId: thread.state.turn?.id, wait: asked }));
}

function aParkedThread(limit = LIMIT) {
  const thread = aRunningThread();
  thread.end([], limit);
  return { ...thread, waitId: thread.state.parked!.id };
}

test('waits wake the thread once each, soonest first, however late the timer is', async () => {
  const hours = fc.uniqueArray(fc.integer({ min: 1, max: 700 }), { maxLength: 5 });
  await fc.assert(
    fc.property(hours, fc.array(fc.nat(700)), (delays, looks) => {
      const thread = aRunningThread();
      for (const delay of [...delays, ...delays]) wait(thread, `${delay}`, delay * HOUR);
      thread.end();
      for (const look of [...looks, 701]) wakeDue(thread.state, Date.now() + look * HOUR);
      expect(thread.drain().flat().map(Number)).toEqual(delays.toSorted((a, b) => a - b));
      expect(summary(thread.state)).toMatchObject({ state: 'idle', waits: [] });
    }),
    { seed: 1 },
  );
});

test('a wait past the limit is refused each time that it is asked for', () => {
  const thread = aRunningThread();
  for (let count = 0; count < WAIT_LIMITS.perThread; count++) wait(thread, `${count}`);
  expect([wait(thread, 'more'), wait(thread, 'more')]).toEqual([
    expect.stringContaining('already has 5 waits'),
    expect.stringContaining('already has 5 waits'),
  ]);
});

test('an agent cannot wake itself for ever, and may again once a person has written', () => {
  const thread = aRunningThread();
  for (let count = 0; count < WAIT_LIMITS.unattended; count++) {
    expect(wait(thread, `${count}`, 0)).toBeUndefined();
    thread.end();
    wakeDue(thread.state, Date.now());
    thread.begin();
  }
  expect(wait(thread, 'more')).toContain('since a person last wrote');
  thread.send(prompt('go on'));
  expect(wait(thread, 'more')).toBeUndefined();
});

test('calls to a spent URL change nothing, and make the thread forget no message', () => {
  const thread = aRunningThread();
  wait(thread, 'ci', HOUR, 'event');
  const first = signal('happened', { waitId: 'ci', body: 'green' });
  expect([thread.send(first), thread.send(first)]).toEqual([undefined, undefined]);
  for (let count = 0; count < 400; count++) {
    expect(thread.send(signal('happened', { waitId: 'ci', body: 'red' }))).toContain('over');
  }
  thread.send(prompt('from the gap', { at: Date.now() - 60_000 }));
  expect(thread.state.waiting).toMatchObject([
    { woken: { body: 'green' } },
    { text: 'from the gap' },
  ]);
});

test('a turn that was stopped begins no wait', () => {
  const thread = aRunningThread();
  thread.send(signal('cancel'));
  expect(wait(thread, 'later')).toContain('stopped');
});

test('half-done work goes on by itself after a limit, before what came since', () => {
  const thread = aParkedThread();
  thread.send(prompt('second'));
  expect(summary(thread.state)).toMatchObject({ state: 'waiting', waiting: 2 });
  wakeDue(thread.state, Date.now() + HOUR);
  expect(thread.drain()).toEqual([['first'], ['second']]);
});

test('tries come less and less often, and then end', () => {
  const thread = aParkedThread();
  const minutes = [];
  while (thread.state.parked) {
    minutes.push(Math.round((thread.state.parked.until - Date.now()) / 60_000));
    wakeDue(thread.state, Infinity);
    thread.begin();
    thread.end([], LIMIT);
  }
  expect(minutes).toEqual([1, 2, 4, 8, 16, 32, 60, 60, 60, 60, 60, 60]);
  expect(thread.letters().at(-1)).toContain('still at its limit');
  expect(thread.state.waiting).toEqual([]);
});

test.each([
  ['/use', signal('use', { agent: 'other' })],
  ['another model', signal('choose', { agent: 'scripted', list: 'model', value: 'm', name: 'm' })],
  ['Send now', signal('hurry')],
])('%s ends the wait for a limit, and keeps the work', (_, sent) => {
  const thread = aParkedThread();
  thread.send(sent);
  expect(thread.state).toMatchObject({ parked: undefined, waiting: [{ text: 'first' }] });
});

test('Cancel drops the parked work and keeps later messages', () => {
  const thread = aParkedThread();
  thread.send(prompt('second'));
  thread.send(signal('unwait', { waitId: thread.waitId }));
  expect(thread.send(signal('unpark', { waitId: thread.waitId }))).toContain('over');
  expect(thread.drain()).toEqual([['second']]);
});

test('neither a reply nor a message answers an approval', () => {
  const thread = aRunningThread();
  thread.ask(question('Q1'));
  expect(thread.send(signal('reply', { questionId: 'Q1', pick: '1' }))).toContain('closed');
  thread.send(prompt('yes'));
  expect(thread.state.turn?.questions[0]?.answer).toBeUndefined();
});

test('a wait that has been cancelled is not promised again', () => {
  const thread = aRunningThread();
  wait(thread, 'later');
  thread.send(signal('unwait', { waitId: 'later' }));
  expect(wait(thread, 'later')).toContain('already ended');
});

test('a job that gets further with each try is not given up on', () => {
  const thread = aParkedThread();
  for (let tries = 0; tries < 20; tries++) {
    expect(thread.send(signal('hurry'))).toBe('Sending now.');
    thread.begin();
    thread.end([], { ...LIMIT, ranTool: true });
    wakeDue(thread.state, Date.now() + 61_000);
    thread.begin();
    thread.end([], { ...LIMIT, ranTool: true });
  }
  expect(thread.state.parked).toBeDefined();
});
