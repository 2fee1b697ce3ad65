import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { ThreadState } from '../../src/contracts/thread-state.ts';
import { receive } from '../../src/workflows/thread/rules/receive.ts';
import * as turns from '../../src/workflows/thread/rules/turns.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';
import { newThread, prompt, question, signal } from './signals.ts';
import { ENDED, stage } from './stage.ts';

let env: TestWorkflowEnvironment;
// The server then asks for a new run every few turns, instead of every few hundred.
const SHORT_HISTORIES = ['--dynamic-config-value', 'limit.historyCount.suggestContinueAsNew=40'];
beforeAll(async () => void (env = await startTemporal(SHORT_HISTORIES)));
afterAll(() => env.teardown());

test('the state of a thread is no larger after 5,000 turns than after 500', () => {
  const state = ThreadState.parse(newThread('T1'));
  const sizes = [];
  for (let n = 1; n <= 5_000; n++) {
    const id = `${n}`.padStart(4, '0');
    receive(state, prompt(id, { at: 1e12 + 2 * n }), 1e12);
    turns.begin(state, id, n);
    const turn = state.turn!;
    turns.reported(state, turn, turns.order(state, turn), {
      kind: 'asking',
      questions: [question(id, 0)],
    });
    receive(state, signal('decision', { pick: 'allow', at: 1e12 + 2 * n + 1 }), 1e12);
    turns.reported(state, turn, turns.order(state, turn), ENDED, Date.now());
    state.outbox = [];
    sizes.push(JSON.stringify(state).length);
  }
  expect(state.session?.id).toBe('S1');
  expect(sizes[4_999]).toBe(sizes[499]);
});

test('a busy thread continues as new, also in mid-turn, and loses or repeats no prompt', async () => {
  await using t = await stage(env);
  t.play.answerAtOnce = true;
  const sent = Array.from({ length: 30 }, (_, n) => `m${n}`);
  const ran = new Map<string, string[]>();
  for (const text of sent) {
    await t.send(prompt(text));
    await t.send(prompt('m0'));
    while (![...ran.values()].flat().includes(text)) {
      const { order } = await t.next();
      ran.set(
        order.id,
        order.prompts.map((each) => each.text),
      );
    }
  }
  expect([...ran.values()].flat()).toEqual(sent);
  expect((await t.handle.describe()).historyLength).toBeLessThan(100);
});

test('a slow reaction puts off the next run, but holds no card back', async () => {
  await using t = await stage(env);
  const limit = Promise.withResolvers<void>();
  using _lift = { [Symbol.dispose]: limit.resolve };
  t.play.reactionsWaitFor = limit.promise;
  await t.send(prompt('a'));
  const running = await t.next();
  await t.send(prompt('b'));
  await until(() => t.chat.includes('+👀 b'));
  const { runId } = await t.handle.describe();
  await until(async () => {
    await t.send(prompt('a'));
    return (await t.handle.describe()).historyLength > 60;
  });

  running.resolve({ kind: 'asking', questions: [question('q1')] });
  await until(() => t.chat.includes('post q1'));
  limit.resolve();
  await until(async () => (await t.handle.describe()).runId !== runId);
  expect(t.chat).toEqual(['+👀 b', 'post q1']);
});
