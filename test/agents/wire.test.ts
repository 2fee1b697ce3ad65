import { fileURLToPath } from 'node:url';
import { expect, test } from '@jest/globals';
import { TIMING } from '../../src/agents/timing.ts';
import { found, until } from '../support/until.ts';
import { prompt, startRig } from './rig.ts';

const BARE = { args: [fileURLToPath(new URL('bare-agent.js', import.meta.url))] };
const asking = (fields = {}) => JSON.stringify({ kinds: ['reject_once', 'allow_once'], ...fields });
const ALLOWED = { outcome: { outcome: 'selected', optionId: 'x-allow_once' } };

test('a request is answered by its own id: a text, 0 in two turns, or that of the prompt', async () => {
  await using rig = await startRig({ agent: BARE });
  using lease = await rig.acquire();
  for (const requestId of ['req-7f', 0, 0, undefined]) {
    const turn = prompt(lease.session, asking({ requestId }));
    (await found(() => turn.asked[0])).answer('allow');
    expect(await turn.outcome).toEqual({ kind: 'finished' });
    expect(JSON.parse(turn.text())).toEqual({ id: requestId ?? 'the prompt’s', result: ALLOWED });
  }
});

test.each(['ask', 'deny'] as const)(
  'under "%s", a denial with no option to reject allows nothing',
  async (permissions) => {
    await using rig = await startRig({ agent: { ...BARE, permissions } });
    using lease = await rig.acquire();
    const turn = prompt(lease.session, asking({ kinds: ['allow_once', 'allow_always'] }));
    if (permissions === 'ask') (await found(() => turn.asked[0])).answer('deny');
    await turn.outcome;
    expect(JSON.parse(turn.text()).result).toEqual({ outcome: { outcome: 'cancelled' } });
  },
);

test('what an agent replays as it resumes a session is muted', async () => {
  await using rig = await startRig({ agent: { ...BARE, permissions: 'allow' } });
  const turn = await rig.say(asking(), 'a', 'only');
  expect(turn.origin).toBe('reloaded');
  expect(JSON.parse(turn.text).result).toEqual(ALLOWED);
});

test('a session that is slow to open is waited for, by default for over a minute', async () => {
  await using rig = await startRig({ faults: ['--hold', 'session/new'] });
  const turn = rig.say('hi');
  const { at } = await found(() => rig.scripted.events('start')[0]);
  await until(() => Date.now() > at + 300);
  rig.scripted.open('session-new');
  expect((await turn).text).toBe('echo: hi');
  expect(TIMING.open).toBeGreaterThan(60_000);
});

test('an agent that still owes the result of a stalled turn never gets the next', async () => {
  const timing = { cancel: 100, exit: 100, terminate: 100 };
  await using rig = await startRig({ pool: { stall_timeout_secs: 1 }, timing });
  const stalled = await rig.say('!hang');
  expect(stalled.outcome).toMatchObject({ kind: 'failed' });
  using lease = await rig.acquire('a', stalled.id);
  expect(lease.origin).toBe('reloaded');
  expect(rig.scripted.running()).not.toContain(rig.scripted.events('hang')[0]!.pid);
});

test('the cause of an error may be the message in its data', async () => {
  await using rig = await startRig();
  const error = { code: -32603, message: 'Internal error', data: { message: 'no model' } };
  expect((await rig.say(`!error ${JSON.stringify(error)}`)).outcome).toEqual({
    kind: 'failed',
    reason: expect.stringContaining('no model'),
  });
});
