// Agents that cannot be run without an account, played by the scripted agent from their reports.
// Kiro's session locks are in reload.test.ts, and Cursor's questions in permissions.test.ts.
import { describe, expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { startRig } from './rig.ts';

describe('Kiro', () => {
  const agent = { preset: PRESETS.kiro };

  test.each([
    ['second', 'legacy', 'legacy'],
    ['third', 'config-only', 'config'],
  ])('takes a model and a mode on its %s engine', async (_, style, via) => {
    await using rig = await startRig({ agent, faults: ['--selectors', style] });
    const choices = { model: 'model-2', mode: 'plan' };
    using lease = await rig.acquire('a', undefined, { choices });
    expect(lease.notes).toEqual([]);
    expect(rig.scripted.events('pick').map((pick) => pick.via)).toEqual([via, via]);
  });

  test('is not held up by messages of its own that we do not know', async () => {
    await using rig = await startRig({ agent });
    const notice = { jsonrpc: '2.0', method: '_kiro.dev/commands/available', params: {} };
    const turn = await rig.say(
      `!stdout ${JSON.stringify(notice)}\\n\n!request _kiro/auth/getAccessToken {}`,
    );
    expect(turn.outcome).toEqual({ kind: 'finished' });
    expect(JSON.parse(turn.text).error.code).toBe(-32601);
  });

  test('is stopped by the end of its input, so that it can drop its lock', async () => {
    await using rig = await startRig({ agent });
    await rig.say('hello');
    await rig.pool.close('a');
    expect(rig.scripted.events('told-to-exit')).toMatchObject([{ cause: 'end of input' }]);
  });
});

test.each([
  ['cursor', 'CURSOR_API_KEY', 'cursor_login'],
  ['antigravity', 'GEMINI_API_KEY', 'gemini-api-key'],
])(
  '%s is asked to authenticate only with a key, as it would wait for a browser',
  async (name, key, methodId) => {
    const options = { agent: { preset: PRESETS[name] }, faults: ['--needs-login'] };
    await using signedOut = await startRig(options);
    await expect(signedOut.acquire()).rejects.toThrow('needs a login');
    expect(signedOut.scripted.events('authenticate')).toEqual([]);

    await using keyed = await startRig({ ...options, env: { [key]: 'dummy' } });
    expect((await keyed.say('hi')).text).toBe('echo: hi');
    expect(keyed.scripted.events('authenticate')).toMatchObject([{ methodId }]);
  },
);

test("Gemini's word of a new mode changes the menu, and stays out of the reply", async () => {
  await using rig = await startRig({ faults: ['--selectors', 'legacy'] });
  using lease = await rig.acquire();
  expect((await rig.say('!say [MODE_UPDATE] plan', 'a', lease.session.id)).text).toBe('');
  expect(lease.session.selectors[1]).toMatchObject({ kind: 'mode', current: 'plan' });
});
