import { expect, test } from '@jest/globals';
import type { ProjectBrief } from '../../src/contracts/project-brief.ts';
import type { EndReport } from '../../src/contracts/turn.ts';
import { DAY_MS, NO_SPEND } from '../../src/contracts/usage.ts';
import { reviewPause } from '../../src/workflows/thread/rules/budget.ts';
import * as turns from '../../src/workflows/thread/rules/turns.ts';
import { shopOn } from '../support/shop.ts';
import { aThread } from './ruled-thread.ts';
import { prompt, RULES, signal } from './signals.ts';

const SHOP: ProjectBrief = { ...shopOn('files'), worktrees: true };

function inProject(settings: Partial<ProjectBrief> = {}) {
  const thread = aThread();
  const say = (text: string, changed: Partial<ProjectBrief> = {}) =>
    thread.send(
      prompt(text, { rules: { ...RULES, project: { ...SHOP, ...settings, ...changed } } }),
    );
  const report = (fields: Partial<EndReport>) =>
    turns.reported(thread.state, thread.state.turn!, thread.order(), {
      kind: 'ended',
      ending: 'finished',
      ...fields,
    });
  const spend = (cost: number | undefined, fields: Partial<EndReport> = {}) =>
    report({ sessionId: 'S1', folder: '/f', spend: { ...NO_SPEND, turns: 1, cost }, ...fields });
  say('first');
  thread.begin();
  return { ...thread, say, report, spend };
}

test('a project’s thread waits for the host that has its files, and says so once', () => {
  const { state, letters } = inProject();
  turns.hostLost(state, state.turn!);
  turns.hostLost(state, state.turn!);
  expect(state).toMatchObject({ host: 'files', lostHost: undefined, turn: { due: true } });
  expect(letters()).toEqual([expect.stringContaining('files, which is not answering')]);
});

test('a thread takes new settings, but keeps its place until a reset', () => {
  const thread = inProject({ subfolder: 'web' });
  thread.spend(0.1);
  thread.say('second', { subfolder: 'api', model: 'm2' });
  thread.begin();
  expect(thread.order()).toMatchObject({ project: { subfolder: 'web' }, choices: { model: 'm2' } });
  thread.end();
  thread.send(signal('reset'));
  thread.say('third', { subfolder: 'api' });
  thread.begin();
  expect(thread.order().project?.subfolder).toBe('api');
});

test('a thread stays in a project that is closed, and keeps its folder for another agent', () => {
  const thread = inProject({ model: 'm1' });
  thread.spend(0.1);
  thread.send(signal('use', { agent: 'other' }));
  thread.send(prompt('second'));
  thread.begin();
  expect(thread.order()).toMatchObject({ agent: 'other', project: SHOP, folder: '/f' });
  expect(thread.order().choices).toEqual({});
});

test.each([
  ['allow', undefined],
  ['ask', 'ask'],
  ['deny', 'deny'],
] as const)('a closed project’s permissions of %s become %s', (permissions, after) => {
  const thread = inProject({ permissions });
  expect(thread.order().project?.permissions).toBe(permissions);
  thread.spend(0.1);
  thread.send(prompt('second'));
  thread.begin();
  expect(thread.order().project).toEqual({ ...SHOP, permissions: after });
});

test('a thread is named once', () => {
  const thread = inProject();
  thread.spend(0.1, { name: 'One' });
  thread.say('second');
  thread.begin();
  expect(thread.order().wantsName).toBe(false);
  thread.spend(0.1, { name: 'Two' });
  expect(thread.state.title).toBe('One');
});

test('a thread’s budget holds messages until it is raised, and a reset is no way round it', () => {
  const thread = inProject({ threadBudget: 1 });
  thread.spend(1.2);
  thread.send(signal('reset'));
  thread.say('second');
  expect(thread.begin()).toBeUndefined();
  const { key } = thread.state.pause!;
  thread.send(signal('raise', { key }));
  expect(thread.send(signal('raise', { key }))).toBe('That pause has already ended.');
  expect(thread.begin()).toEqual(['second']);
  expect(thread.order().allowance).toBeCloseTo(1);
});

test('a turn that the budget stopped is continued, and not asked for again', () => {
  const thread = inProject({ threadBudget: 1 });
  thread.say('second');
  thread.spend(1, { ending: 'stopped', overBudget: 'stopped' });
  thread.begin();
  thread.say('third', { threadBudget: 5 });
  expect(thread.begin()).toEqual([expect.stringContaining('Continue'), 'second', 'third']);
});

test('a daily pause keeps the prompt that met it, and ends with the day', () => {
  const { state, ...thread } = inProject({ dailyBudget: 2 });
  thread.report({ overBudget: 'unstarted', spentToday: 2 });
  const began = Date.parse(state.daily!.day);
  turns.begin(state, 'id', began);
  reviewPause(state, began + DAY_MS - 1);
  expect(state).toMatchObject({ opened: false, pause: { budget: 'daily', raiseTo: 4 } });
  reviewPause(state, began + DAY_MS);
  turns.begin(state, 'id', began + DAY_MS);
  expect(state.turn?.prompts).toMatchObject([{ text: 'first' }]);
});

test('a budget that cannot be enforced says so once', () => {
  const thread = inProject({ threadBudget: 1 });
  thread.spend(undefined);
  thread.say('second');
  thread.begin();
  thread.spend(undefined);
  expect(thread.letters()).toEqual([expect.stringContaining('cannot be enforced')]);
});
