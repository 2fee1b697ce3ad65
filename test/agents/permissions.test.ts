import { describe, expect, test } from '@jest/globals';
import { present } from '../../src/agents/permissions.ts';
import { createMask } from '../../src/config/mask.ts';
import { found } from '../support/until.ts';
import { prompt, SECRET, startRig } from './rig.ts';

const selected = (optionId: string) => ({ outcome: { outcome: 'selected', optionId } });
const cancelled = { outcome: { outcome: 'cancelled' } };

/** Runs a script whose first request a person answers. */
async function answered(script: string, choice: string | undefined, agent = {}) {
  await using rig = await startRig({ agent });
  using lease = await rig.acquire();
  const turn = prompt(lease.session, script);
  const question = await found(() => turn.asked[0]);
  question.answer(choice);
  await turn.outcome;
  const response = rig.scripted.events('permission')[0]?.response;
  return { request: question.request, response, text: turn.text() };
}

describe('a permission request', () => {
  test('shows the masked command, and never offers "always"', async () => {
    const { request, response } = await answered(`!ask deploy ${SECRET}`, 'allow');
    expect(request).toMatchObject({
      title: 'deploy [masked]',
      detail: { text: 'deploy [masked]', language: 'sh' },
      choices: [{ effect: 'allow' }, { effect: 'deny' }],
    });
    expect(response).toEqual(selected('go'));
  });

  test.each([
    ['deny', selected('no')],
    [undefined, cancelled],
    ['always', cancelled],
  ])('that gets the answer %s runs nothing', async (choice, expected) => {
    expect((await answered('!ask make', choice)).response).toEqual(expected);
  });

  test('that is a question goes to a person, even under "allow"', async () => {
    const { request, text } = await answered('!choose a|b|c', 'answer-2', { permissions: 'allow' });
    expect(request.choices.map(({ label }) => label)).toEqual(['a', 'b', 'c', 'Skip']);
    expect(text).toBe('chose: b');
    expect((await answered('!choose a|b', 'deny')).response).toEqual(cancelled);
  });

  test.each([
    ['allow', 'ran: make'],
    ['deny', 'denied: make'],
  ] as const)('is answered by the policy "%s", which is reported', async (permissions, text) => {
    await using rig = await startRig({ agent: { permissions } });
    const decided = [`${permissions}: make`];
    expect(await rig.say('!ask make')).toMatchObject({ text, asked: [], decided });
  });

  test('is withdrawn and answered as cancelled when its turn is stopped', async () => {
    await using rig = await startRig();
    using lease = await rig.acquire();
    const turn = prompt(lease.session, '!ask-both a|b');
    await found(() => turn.asked[1]);
    turn.stop();
    turn.asked[0]?.answer('allow');
    await turn.outcome;
    expect(turn.asked.map(({ signal }) => signal.aborted)).toEqual([true, true]);
    const responses = rig.scripted.events('permission').map(({ response }) => response);
    expect(responses).toEqual([cancelled, cancelled]);
  });

  test("may be one of Cursor's own", async () => {
    const plan = await answered('!request cursor/create_plan {"plan":"Do it"}', 'allow');
    expect(plan.request.detail?.text).toBe('Do it');
    expect(JSON.parse(plan.text)).toEqual({ outcome: { outcome: 'accepted' } });

    const options = ['x', 'y'].map((id) => ({ id, label: id }));
    const params = JSON.stringify({ questions: [{ id: 'q', prompt: 'Which?', options }] });
    const { text } = await answered(`!request cursor/ask_question ${params}`, 'answer-2');
    expect(JSON.parse(text).outcome).toEqual({
      outcome: 'answered',
      answers: [{ questionId: 'q', selectedOptionIds: ['y'] }],
    });
  });
});

describe('what is shown', () => {
  const shown = (call: object) =>
    present({ toolCall: { toolCallId: 'x', ...call }, options: [] }, createMask([SECRET])).request;
  const shell = (rawInput: object, more = {}) => shown({ kind: 'execute', rawInput, ...more });
  const edit = (oldText: string, newText: string) =>
    shown({ kind: 'edit', content: [{ type: 'diff', path: 'a.txt', oldText, newText }] });

  test('is a unified diff for an edit, and a quoted line for a list of arguments', () => {
    expect(edit('a\nb\n', 'a\nc\n').detail).toEqual({
      text: '--- a.txt\n+++ a.txt\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n',
      language: 'diff',
    });
    expect(shell({ command: ['sh', '-c', 'ls; pwd'], cwd: '/srv' }).detail?.text).toBe(
      `# in "/srv"\nsh -c 'ls; pwd'`,
    );
  });

  test('has the same fingerprint for the same command in other words', () => {
    const first = shell({ command: 'ls', cwd: '/', description: 'List' }, { title: 'List' });
    const second = shell({ description: 'Look', cwd: '/', command: 'ls' }, { toolCallId: 'y' });
    expect(first.fingerprint).toBe(second.fingerprint);
  });

  test('has another fingerprint for any other action', () => {
    const requests = [
      shell({ command: 'ls' }),
      shell({ command: 'ls', cwd: '/' }),
      shell({ command: `echo ${SECRET}` }),
      shell({ command: 'echo [masked]' }),
      shown({ kind: 'execute', title: 'ls' }),
      shown({ kind: 'execute', title: 'rm' }),
      shown({ title: 'get_issue', rawInput: { id: 1 } }),
      shown({ title: 'delete_issue', rawInput: { id: 1 } }),
      shown({ title: 'delete_issue', rawInput: { id: 1, _meta: 1 } }),
      edit('a', 'b'),
      edit('a', 'c'),
    ];
    expect(new Set(requests.map(({ fingerprint }) => fingerprint)).size).toBe(requests.length);
  });
});
