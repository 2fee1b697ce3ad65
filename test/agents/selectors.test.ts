import { expect, test } from '@jest/globals';
import { AgentError } from '../../src/agents/errors.ts';
import { PRESETS } from '../../src/config/presets.ts';
import { until } from '../support/until.ts';
import { prompt, SECRET, startRig } from './rig.ts';

const offering = (style: string, ...more: string[]) => ({
  faults: ['--selectors', style, ...more],
});
const update = (fields: object) => `!update ${JSON.stringify(fields)}`;

function modesUpdate(values: string[]) {
  const options = values.map((value) => ({ value, name: value }));
  const mode = { type: 'select', id: 'mode', name: 'Mode', currentValue: values[0], options };
  return update({ sessionUpdate: 'config_option_update', configOptions: [mode] });
}

test.each(['config', 'legacy', 'prompt'])(
  'a model can be picked from an agent that takes it by %s',
  async (style) => {
    await using rig = await startRig(offering(style));
    using lease = await rig.acquire();
    const { session } = lease;
    const [models] = session.selectors;
    expect(models).toMatchObject({ kind: 'model', current: 'model-1' });
    expect(models?.options).toHaveLength(40);
    expect(models?.options[6]).toEqual({ value: 'model-7', name: 'model-7' });
    expect(models?.options[7]?.description).toHaveLength(300);

    await session.select('model', 'model-33');
    expect(session.selectors[0]?.current).toBe('model-33');
    expect(rig.scripted.events('pick')).toMatchObject([{ value: 'model-33', via: style }]);
    expect((await rig.say('!picks', 'a', session.id)).text).toBe('picks: model-33 default');
  },
);

test('a mode that would stop the agent from asking is neither offered nor taken', async () => {
  await using rig = await startRig(offering('config'));
  using lease = await rig.acquire('a', undefined, { choices: { mode: 'yolo' } });
  expect(lease.notes).toEqual([expect.stringContaining('`yolo`. It is not on offer')]);
  await expect(lease.session.select('mode', 'yolo')).rejects.toBeInstanceOf(AgentError);
  expect(rig.scripted.events('pick')).toEqual([]);
});

const COPILOT = 'https://agentclientprotocol.com/protocol/session-modes#';
test.each([
  ['no preset', ['build', 'kiro_default'], ['bypassPermissions', 'auto_edit', 'Full Access']],
  ['claude', ['default', 'plan'], ['acceptEdits', 'auto', 'dontAsk', 'of-tomorrow']],
  ['codex', ['read-only'], ['workspace-write', 'agent', 'agent-full-access']],
  ['copilot', [`${COPILOT}agent`, `${COPILOT}plan`], [`${COPILOT}autopilot`]],
])('%s: only `allow` offers the modes that do not ask', async (preset, asking, trusting) => {
  for (const permissions of ['deny', 'allow'] as const) {
    await using rig = await startRig({ agent: { preset: PRESETS[preset], permissions } });
    using lease = await rig.acquire();
    await prompt(lease.session, modesUpdate([...asking, ...trusting])).outcome;
    expect(lease.session.selectors[0]?.options.map(({ value }) => value)).toEqual(
      permissions === 'allow' ? [...asking, ...trusting] : asking,
    );
  }
});

test("selectors follow the agent's own changes, and are masked", async () => {
  await using rig = await startRig();
  using lease = await rig.acquire();
  expect(lease.session.selectors).toEqual([]);
  const change = update({ sessionUpdate: 'current_mode_update', currentModeId: SECRET });
  await prompt(lease.session, `${modesUpdate(['plan', SECRET])}\n${change}`).outcome;
  expect(lease.session.selectors).toMatchObject([{ kind: 'mode', current: '[masked]' }]);
  expect(JSON.stringify(lease.session.selectors)).not.toContain(SECRET);
});

test('choices are made again in a new process, and cost nothing while they hold', async () => {
  await using rig = await startRig(offering('config'));
  const choices = { model: 'model-2', mode: 'plan' };
  const { id } = await rig.say('hello');
  for (let turn = 0; turn < 3; turn++) (await rig.acquire('a', id, { choices }))[Symbol.dispose]();
  expect(rig.scripted.events('pick')).toHaveLength(2);

  await rig.pool.close('a');
  using lease = await rig.acquire('a', id, { choices });
  expect(lease).toMatchObject({ origin: 'reloaded', notes: [] });
  expect((await rig.say('!picks', 'a', id)).text).toBe('picks: model-2 plan');
});

test('a choice that the agent refuses is a note, and the turn goes on', async () => {
  await using rig = await startRig(offering('config', '--refuse-pick', 'model-2'));
  using lease = await rig.acquire('a', undefined, { choices: { model: 'model-2', mode: 'plan' } });
  expect(lease.notes).toEqual([expect.stringContaining('No access to model-2')]);
  expect((await rig.say('!picks', 'a', lease.session.id)).text).toBe('picks: model-1 plan');
});

test('a thread can give up while its choices are being made', async () => {
  await using rig = await startRig(offering('config', '--hold', 'session/set_config_option'));
  const { id } = await rig.say('hello');
  const signal = AbortSignal.timeout(50);
  const acquiring = rig.acquire('a', id, { signal, choices: { model: 'model-2' } });
  await expect(acquiring).rejects.toBeInstanceOf(AgentError);
  expect(rig.pool.stats.busy).toBe(0);
});

test('a `/model` prompt never cuts into a turn, and a prompt waits for it', async () => {
  await using rig = await startRig(offering('prompt'));
  using lease = await rig.acquire();
  const { session } = lease;
  const turn = prompt(session, '!gate go');
  await expect(session.select('model', 'model-2')).rejects.toThrow('busy');
  await expect(session.select('mode', 'plan')).rejects.toThrow('no way to change it');
  rig.scripted.open('go');
  await turn.outcome;

  const picking = session.select('model', 'model-2');
  await until(() => rig.scripted.events('pick').length > 0);
  const next = prompt(session, '!picks');
  expect(await Promise.all([picking, next.outcome])).toEqual([undefined, { kind: 'finished' }]);
  expect([turn.text(), next.text()]).toEqual(['', 'picks: model-2 default']);
});
