import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ApplicationFailure } from '@temporalio/common';
import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { HOST_LEAVING } from '../../src/contracts/activities.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';
import { prompt, question, RULES, signal } from './signals.ts';
import { ENDED, stage, type Attachment } from './stage.ts';

let env: TestWorkflowEnvironment;
beforeAll(async () => void (env = await startTemporal()));
afterAll(() => env.teardown());

const texts = ({ order }: Attachment) => order.prompts.map(({ text }) => text);

test('messages that arrive during a turn are marked, and join into the next turn of the same session', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const first = await t.next();
  expect(first.order).toMatchObject({ title: 'A title', begun: false });
  for (const text of ['b', 'c', 'b']) await t.send(prompt(text));
  await until(() => expect(t.chat).toEqual(['+👀 b', '+👀 c']));
  await until(async () =>
    expect((await t.handle.describe()).memo).toMatchObject({ state: 'working', host: 'first' }),
  );

  first.resolve(ENDED);
  const second = await t.next();
  expect(texts(second)).toEqual(['b', 'c']);
  expect(second.order.sessionId).toBe('S1');
  expect(second.order.title).toBeUndefined();
  second.resolve(ENDED);
  await until(async () =>
    expect((await t.handle.describe()).memo).toMatchObject({ state: 'idle' }),
  );
  expect(await t.threads.list('test')).toEqual([t.thread]);
});

test('a reset reaches the host while the turn runs, then ends the session and takes back the marks', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const running = await t.next();
  await t.send(prompt('b'));
  await until(() => t.chat.includes('+👀 b'));

  const reset = signal('reset');
  expect(await t.threads.request(t.thread, reset)).toMatchObject({
    text: expect.stringMatching(/Dropped 1/),
  });
  expect(await t.threads.request(t.thread, reset)).toEqual({ kind: 'applied', text: undefined });
  const stop = await t.next();
  expect(stop.order).toMatchObject({ id: running.order.id, stoppedBy: 'Alice' });
  for (const each of [running, stop]) each.resolve(ENDED);
  await until(() => expect(t.chat).toEqual(expect.arrayContaining(['-👀 b', 'close session'])));

  await t.send(prompt('c'));
  expect((await t.next()).order.sessionId).toBeUndefined();
});

test('signals that are stored before the first task count in their order', async () => {
  const at = Date.now();
  const early = [prompt('a', { at }), signal('reset', { at }), prompt('b', { at: at + 1 })];
  await using t = await stage(env, RULES, early);
  expect(texts(await t.next())).toEqual(['b']);
});

test('a question gets a card, holds no activity while it waits, and its answer goes to the host', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  (await t.next()).resolve({ kind: 'asking', sessionId: 'S1', questions: [question('q1')] });
  await until(async () => {
    expect(t.chat).toEqual(['post q1']);
    const { raw, memo } = await t.handle.describe();
    expect([raw.pendingActivities, memo?.state]).toEqual([[], 'asking']);
  });

  await t.send(signal('decision', { questionId: 'q1', pick: '1' }));
  const answered = await t.next();
  expect(answered.order.questions[0]?.answer).toMatchObject({
    choice: { id: 'go' },
    by: { id: 'U1' },
  });
  answered.resolve(ENDED);
  await until(() => expect(t.chat).toEqual(['post q1', 'edit message-1']));
});

test('a turn that ends while its question is open wakes the workflow, which closes the card', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const first = await t.next();
  first.resolve({ kind: 'asking', questions: [question('q1')] });
  await until(() => t.chat.includes('post q1'));
  await t.send(signal('wake', { turnId: first.order.id }));
  (await t.next()).resolve(ENDED);
  await until(() => t.chat.includes('edit message-1'));
});

test('a host that lets go is given the same turn again, marked as begun', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const first = await t.next();
  first.reject(ApplicationFailure.create({ type: HOST_LEAVING }));
  expect((await t.next()).order).toMatchObject({ id: first.order.id, begun: true, moved: false });
});

test('a thread passes over a full host, and leaves one that does not answer', async () => {
  const rules = { ...RULES, hostTimeoutMs: 1_000 };
  await using t = await stage(env, rules);
  t.play.offers = [undefined, 'dead', 'first'];
  await t.send(prompt('a', { rules }));
  expect((await t.next()).order).toMatchObject({ moved: true, begun: false });
});

test('an order that reaches another worker goes on to the host, and has not begun', async () => {
  await using t = await stage(env);
  t.play.nearest = 'second';
  await t.send(prompt('a'));
  expect(await t.next()).toMatchObject({ host: 'first', order: { begun: false, moved: false } });
});

test('a typed approval never answers a question whose card has not gone out', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const typedAt = Date.now();
  const unseen = { ...question('q1', typedAt - 1_000), shownAt: undefined };
  (await t.next()).resolve({ kind: 'asking', questions: [unseen] });
  await until(() => t.chat.includes('post q1'));
  const approve = (at: number) =>
    t.threads.request(t.thread, signal('decision', { pick: 'allow', at }));
  expect(await approve(typedAt - 1)).toMatchObject({ text: expect.stringMatching(/^Nothing/) });
  expect(await approve(Date.now())).toMatchObject({ text: 'Approved.' });
});

test('an idle thread continues as new, and still knows its session and its events', async () => {
  const rules = { ...RULES, idleMs: 500 };
  await using t = await stage(env, rules);
  await t.send(prompt('a', { rules }));
  (await t.next()).resolve(ENDED);
  await until(async () => {
    const { memo, historyLength } = await t.handle.describe();
    expect(memo).toMatchObject({ state: 'sleeping', title: 'A title' });
    expect(historyLength).toBeLessThan(6);
  });

  for (const text of ['a', 'b']) await t.send(prompt(text));
  const next = await t.next();
  expect([texts(next), next.order.sessionId]).toEqual([['b'], 'S1']);
});

test('a history of over 1,000 events starts afresh, but not in mid-turn', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const running = await t.next();
  const length = async () => (await t.handle.describe()).historyLength;
  while ((await length()) < 1_050)
    await Promise.all(Array.from({ length: 25 }, () => t.send(prompt('a'))));
  expect(t.attachments).toHaveLength(1);
  running.resolve(ENDED);
  await until(async () => (await length()) < 10);
});

test('a sleeping thread is listed as idle after a turn, however short', async () => {
  const rules = { ...RULES, idleMs: 500 };
  await using t = await stage(env, rules);
  t.play.answerAtOnce = true;
  await t.send(prompt('a', { rules }));
  const listed = async () => (await t.handle.describe()).memo?.state;
  await until(async () => (await listed()) === 'sleeping');
  await t.send(prompt('b'));
  await until(async () => (await listed()) === 'idle');
});

test('a malformed signal is dropped, and the thread goes on', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  const first = await t.next();
  await t.handle.signal('reset', { kind: 'reset' });
  await t.handle.signal('decision');
  first.resolve(ENDED);
  await t.send(prompt('b'));
  expect((await t.next()).order.sessionId).toBe('S1');
});

test('a deleted thread ends its workflow, and a late copy of its first message starts no other', async () => {
  await using t = await stage(env);
  t.play.answerAtOnce = true;
  await t.send(prompt('a'));
  await t.next();
  await t.send(signal('deleted'));
  await t.handle.result();
  await t.send(prompt('a'));
  expect((await t.handle.describe()).status.name).toBe('COMPLETED');
  expect(t.chat).toContain('close session');
});

test('a terminated thread has no status', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  await t.next();
  await until(async () => expect((await t.threads.status(t.thread))?.state).toBe('working'));
  await t.handle.terminate();
  await until(async () => expect(await t.threads.status(t.thread)).toBeUndefined());
});

test('a host that leaves in a first turn names its session, and an inquiry leaves the turn alone', async () => {
  await using t = await stage(env);
  await t.send(prompt('a'));
  (await t.next()).reject(ApplicationFailure.create({ type: HOST_LEAVING, details: ['S7'] }));
  expect((await t.next()).order.sessionId).toBe('S7');

  const finding = await t.threads.inquire(t.thread, { list: 'model' });
  expect(finding).toEqual({ kind: 'nothing', reason: 'asked about S7' });
  expect(t.attachments).toHaveLength(2);
  expect(await t.threads.inquire({ ...t.thread, id: 'other' }, { list: 'model' })).toBeUndefined();
});

test.each(['sleeps', 'is deleted'])('a workspace is released when its thread %s', async (fate) => {
  const home = { kind: 'root', folder: 'shop' } as const;
  const project = { name: 'shop', channelId: 'C1', home, host: 'first', worktrees: true };
  const rules = { ...RULES, project, idleMs: fate === 'sleeps' ? 500 : RULES.idleMs };
  await using scene = await stage(env, rules);
  await scene.send(prompt('hello', { rules }));
  const turn = await scene.next();
  expect(scene.chat).not.toContain('release shop');
  turn.resolve(ENDED);
  scene.play.answerAtOnce = true;
  if (fate === 'is deleted') await scene.send(signal('deleted'));
  await until(() => scene.chat.includes('release shop'));
});
