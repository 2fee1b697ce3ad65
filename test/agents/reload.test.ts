import { describe, expect, test } from '@jest/globals';
import { found } from '../support/until.ts';
import { startRig } from './rig.ts';

/** A rig whose thread has one turn behind it, and no process. */
async function asleep(faults: string[], timing = {}) {
  const rig = await startRig({ faults, timing: { reloadPause: 10, ...timing } });
  const { id } = await rig.say('one');
  await rig.pool.close('a');
  return { ...rig, id };
}

const loadError = (data: string) => [
  '--load-error',
  JSON.stringify({ code: -32603, message: 'Internal error', data }),
];

describe('a saved session', () => {
  test.each([
    ['before the result', []],
    ['after a null result', ['--late-replay']],
  ])('comes back with its history, and its replay %s is muted', async (_, faults) => {
    await using rig = await asleep(faults);
    expect(await rig.say('!history', 'a', rig.id)).toMatchObject({
      id: rig.id,
      origin: 'reloaded',
      updates: [{ kind: 'text', text: 'history: one' }],
    });
  });

  test.each([
    ['the agent says so by code', []],
    ['its list lacks it', ['--unknown-code=-32603']],
    ['an agent with no list says so in words', ['--unknown-code=-32603', '--no-list']],
    ['the agent cannot load', ['--no-load']],
  ])('is replaced when %s', async (_, faults) => {
    await using rig = await asleep(faults);
    rig.scripted.forget(rig.id);
    const turn = await rig.say('hi', 'a', rig.id);
    expect(turn).toMatchObject({ origin: 'replaced', text: 'echo: hi' });
    expect(turn.id).not.toBe(rig.id);
  });

  test.each([
    ['it is listed', loadError('database is busy')],
    ['there is no list', [...loadError('config file not found'), '--no-list']],
    ['it is locked', loadError('Session is active in another process (PID 4242)')],
  ])('is kept through a failed load when %s', async (_, faults) => {
    await using rig = await asleep(faults);
    await expect(rig.acquire('a', rig.id)).rejects.toThrow(/Internal error: .*`\/reset`/s);
    rig.scripted.open('load');
    expect((await rig.say('!history', 'a', rig.id)).text).toBe('history: one');
  });

  test('is loaded by a retry when its lock clears', async () => {
    await using rig = await asleep(loadError('active in another process'), { reloadPause: 700 });
    const turn = rig.say('!history', 'a', rig.id);
    await found(() => rig.scripted.events('load')[0]);
    rig.scripted.open('load');
    expect((await turn).text).toBe('history: one');
  });

  test('whose load is never answered gives up, and says how to start afresh', async () => {
    await using rig = await startRig({
      faults: ['--hold', 'session/load'],
      timing: { open: 1500 },
    });
    await expect(rig.acquire('a', 'stale')).rejects.toThrow(/within 1.5 s.*`\/reset`/s);
  });
});
