import { expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { until } from '../support/until.ts';
import { prompt, SECRET, startRig } from './rig.ts';

const message = [{ type: 'text' as const, text: 'the other file' }];

test('a message joins the running turn, and only a running one', async () => {
  await using rig = await startRig({ faults: ['--steering'] });
  using lease = await rig.acquire();
  const { session } = lease;
  expect([session.canSteer, await session.steer(message)]).toEqual([true, false]);
  const turn = prompt(session, '!gate go');
  expect(await session.steer(message)).toBe(true);
  turn.stop();
  expect(await session.steer(message)).toBe(false);
  await turn.outcome;
  expect(turn.text()).toBe('steered: the other file');
  expect(rig.scripted.events('steer')).toHaveLength(1);
});

test.each([
  ['cannot steer', []],
  ['has just ended its turn', ['--steering', '--steering-misses']],
])('a message is handed back by an agent that %s', async (_, faults) => {
  await using rig = await startRig({ faults });
  using lease = await rig.acquire();
  const turn = prompt(lease.session, '!gate go');
  expect(await lease.session.steer(message)).toBe(false);
  rig.scripted.open('go');
  expect(await turn.outcome).toEqual({ kind: 'finished' });
});

test('a session tells what it accepts, and its latest usage other than zeros', async () => {
  await using rig = await startRig({ faults: ['--no-images', '--audio'] });
  using lease = await rig.acquire();
  const { session } = lease;
  expect(session.accepts).toEqual({ image: false, audio: true, embeddedContext: true });
  await prompt(session, '!usage 0 0').outcome;
  expect(session.usage).toBeUndefined();
  await prompt(session, '!usage 10 900 0.5\n!usage 20 900\n!usage 0 900 0').outcome;
  expect(session.usage).toEqual({ used: 20, size: 900, cost: { amount: 0.5, currency: 'USD' } });
});

test('sessions are listed newest first, masked, and without spares', async () => {
  await using rig = await startRig({ pool: { warm: 1 } });
  const first = await rig.say('first', 'a');
  const second = await rig.say(`second ${SECRET}`, 'b');
  await until(() => rig.scripted.events('new').length === 3);
  expect(await rig.pool.listSessions('main')).toEqual([
    { id: second.id, title: 'second [masked]', updatedAt: expect.any(String) },
    { id: first.id, title: 'first', updatedAt: expect.any(String) },
  ]);
  expect(rig.scripted.events('start')).toHaveLength(3);
});

test.each([
  [[], []],
  [['--no-list'], undefined],
])('with no process to ask, one is started for the list and ended: %j', async (faults, list) => {
  await using rig = await startRig({ faults });
  expect(await rig.pool.listSessions('main')).toEqual(list);
  await until(() => rig.scripted.running().length === 0);
  expect(rig.scripted.events('new')).toEqual([]);
});

test('after a login every new turn gets a new process, and no running turn is cut', async () => {
  await using rig = await startRig({ pool: { warm: 1 } });
  const idle = await rig.say('hello', 'idle');
  const busy = rig.say('!gate go', 'busy');
  await until(
    () => rig.scripted.events('new').length === 3 && rig.scripted.events('gate').length > 0,
  );
  const old = rig.scripted.running();

  rig.pool.refresh('main');
  await until(() => rig.scripted.events('new').length === 4);
  rig.scripted.open('go');
  expect((await busy).outcome).toEqual({ kind: 'finished' });
  await until(() => !rig.scripted.running().some((pid) => old.includes(pid)));
  expect((await rig.say('again', 'idle', idle.id)).origin).toBe('reloaded');
});

test('a missing login points to /auth and to the command', async () => {
  await using rig = await startRig({ agent: { preset: PRESETS.kiro }, faults: ['--needs-login'] });
  await expect(rig.acquire()).rejects.toThrow(/`\/auth` in a DM.*`kiro-cli login/);
});

test('the password that is made for a process is masked in what it says', async () => {
  await using rig = await startRig({ agent: { preset: PRESETS.opencode } });
  expect((await rig.say('!sh echo "is $OPENCODE_SERVER_PASSWORD"')).text).toBe('is [masked]\n');
});
