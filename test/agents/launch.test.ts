import { describe, expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { startRig } from './rig.ts';

describe('an agent', () => {
  test('inherits only what is allowed, and no pattern matches a token of ours', async () => {
    await using rig = await startRig({
      env: {
        DISCORD_BOT_TOKEN: 'ours',
        DATABASE_URL: 'ours',
        AWS_REGION: 'eu',
        NPM_TOKEN: 'theirs',
        KIRO_API_KEY: 'key',
        LC_ALL: 'C',
      },
      agent: { preset: PRESETS.kiro, inherit_env: ['AWS_*', '*_TOKEN'], env: { EXTRA: '1' } },
    });
    const { text } = await rig.say('!env');
    const names = text.match(/^\w+(?==)/gm)?.filter((name) => !name.startsWith('__CF'));
    expect(names?.sort().join(' ')).toBe(
      'AWS_REGION EXTRA KIRO_API_KEY LC_ALL LONGTHREAD_AGENT NPM_TOKEN PATH',
    );
  });

  test('is put in the mode that asks, and again after a reload', async () => {
    await using rig = await startRig({ agent: { preset: PRESETS.claude } });
    const { id } = await rig.say('hi');
    await rig.pool.close('a');
    await rig.say('hi', 'a', id);
    expect(rig.scripted.events('mode').map(({ modeId }) => modeId)).toEqual(['default', 'default']);
  });

  test.each([
    ['allow', 'v2', true],
    ['allow', 'v3', false],
    ['ask', 'v2', false],
  ] as const)(
    'under "%s", as Kiro %s, gets its trust flag: %s',
    async (permissions, engine, trusted) => {
      const faults = ['--agent-engine', engine];
      await using rig = await startRig({ agent: { preset: PRESETS.kiro, permissions }, faults });
      await rig.say('hi');
      expect(rig.scripted.events('start')[0]?.args.includes('--trust-all-tools')).toBe(trusted);
    },
  );

  test('is logged in with its key, and without one the login command is named', async () => {
    const options = { agent: { preset: PRESETS.codex }, faults: ['--needs-login'] };
    await using keyed = await startRig({ ...options, env: { OPENAI_API_KEY: 'dummy' } });
    expect((await keyed.say('hi')).text).toBe('echo: hi');
    expect(keyed.scripted.events('authenticate')).toMatchObject([{ methodId: 'api-key' }]);

    await using keyless = await startRig(options);
    await expect(keyless.acquire()).rejects.toThrow('`codex login --device-auth`');
  });

  test('is started through its confinement, and a launch that fails says why', async () => {
    await using wrapped = await startRig({
      confine: (_, { command, args }) => ({ command: 'env', args: ['INSIDE=1', command, ...args] }),
    });
    expect((await wrapped.say('!env')).text).toContain('INSIDE=1');

    await using broken = await startRig({ confine: () => ({ command: 'no-such-jail', args: [] }) });
    await expect(broken.acquire()).rejects.toThrow(/could not be started.*no-such-jail/);
  });
});
