import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { AgentError } from '../../src/agents/errors.ts';
import { SetupError } from '../../src/config/setup-error.ts';
import { isRunning, ScriptedAgent } from '../support/scripted-agent-handle.ts';
import { found, until } from '../support/until.ts';
import { prompt, startRig } from './rig.ts';

describe('a thread', () => {
  test('keeps its process between turns, and gets a new one when it starts afresh', async () => {
    await using rig = await startRig({ pool: { max_sessions: 1 } });
    const { id } = await rig.say('one');
    expect(await rig.say('!history', 'a', id)).toMatchObject({ origin: 'live' });
    expect(await rig.say('!history')).toMatchObject({ origin: 'new', text: 'history: ' });
    expect(rig.scripted.running()).toEqual([rig.scripted.events('start')[1]?.pid]);
  });

  test('does not wait for another whose agent is slow to start', async () => {
    await using rig = await startRig({ faults: ['--hold', 'session/load'] });
    const { id } = await rig.say('one');
    await rig.pool.close('a');
    const slow = rig.say('two', 'a', id);
    expect((await rig.say('hi', 'b')).text).toBe('echo: hi');
    rig.scripted.open('session-load');
    expect((await slow).text).toBe('echo: two');
  });

  test('sleeps after its idle time, with nothing left running', async () => {
    await using rig = await startRig({
      pool: { session_ttl_hours: 0.00001 },
      timing: { terminate: 50 },
    });
    const { id } = await rig.say('!spawn');
    await until(() => rig.scripted.running().length === 0);
    expect(await rig.say('hi', 'a', id)).toMatchObject({ origin: 'reloaded' });
  });

  test('is closed by cancel, then end of input, then signals', async () => {
    await using rig = await startRig({
      faults: ['--stubborn'],
      timing: { exit: 500, terminate: 500 },
    });
    using lease = await rig.acquire();
    const turn = prompt(lease.session, '!spawn\n!gate never');
    await found(() => rig.scripted.events('gate')[0]);
    await rig.pool.close('a');
    expect(await turn.outcome).toEqual({ kind: 'cancelled' });
    expect(rig.scripted.events('cancel')).toHaveLength(1);
    const causes = rig.scripted.events('told-to-exit').map(({ cause }) => cause);
    expect(causes).toEqual(['end of input', 'SIGTERM']);
    expect(rig.scripted.running()).toEqual([]);
  });
});

describe('a full pool', () => {
  test('puts its longest-idle session to sleep', async () => {
    await using rig = await startRig({ pool: { max_sessions: 2 } });
    const a = await rig.say('hi', 'a');
    const b = await rig.say('hi', 'b');
    await rig.say('again', 'a', a.id);
    await rig.say('hi', 'c');
    expect((await rig.say('hi', 'a', a.id)).origin).toBe('live');
    expect((await rig.say('hi', 'b', b.id)).origin).toBe('reloaded');
    expect(rig.waiting).toEqual([]);
  });

  test('tells threads that they wait, and serves those that stay in order', async () => {
    await using rig = await startRig({ pool: { max_sessions: 1 } });
    const lease = await rig.acquire();
    const leaving = new AbortController();
    const left = rig.acquire('b', undefined, { signal: leaving.signal });
    const turns = [rig.say('c', 'c'), rig.say('d', 'd')];
    expect(rig.waiting).toEqual(['b', 'c', 'd']);
    expect(rig.pool.hasRoom).toBe(false);
    expect(rig.pool.stats).toEqual({ sessions: 1, busy: 1, waiting: 3, spares: 0 });

    leaving.abort();
    await expect(left).rejects.toThrow(AgentError);
    lease[Symbol.dispose]();
    await Promise.all(turns);
    expect(rig.scripted.events('prompt').map(({ text }) => text)).toEqual(['c', 'd']);
  });

  test('takes the place of a turn that only waits for a person, which can ask again', async () => {
    await using rig = await startRig({ pool: { max_sessions: 1 } });
    using lease = await rig.acquire();
    const turn = prompt(lease.session, '!ask make');
    const before = await found(() => turn.asked[0]);
    const other = rig.say('hi', 'b');
    const onEvict = jest.fn(() => before.signal.aborted);
    lease.setEvictable(onEvict);
    expect((await other).text).toBe('echo: hi');
    expect(onEvict.mock.results).toEqual([{ type: 'return', value: false }]);
    expect(await turn.outcome).toEqual({ kind: 'cancelled' });

    using again = await rig.acquire('a', lease.session.id);
    const resumed = prompt(again.session, '<interrupted>Go on.</interrupted>');
    expect((await found(() => resumed.asked[0])).request).toEqual(before.request);
  });

  test('never runs more processes than max_sessions, whatever threads do', async () => {
    const step = fc.record({
      thread: fc.constantFrom('a', 'b', 'c', 'd'),
      agent: fc.constantFrom('main', 'main', 'other'),
      after: fc.constantFrom('rest', 'close', 'crash'),
    });
    const steps = await fc.sample(step, { seed: 7, numRuns: 14 });
    const counts: number[] = [];
    using scripted = new ScriptedAgent();
    await using rig = await startRig({
      scripted,
      pool: { max_sessions: 2, warm: 1 },
      timing: { refill: 0 },
      // Called just before each process starts.
      confine: (_, launch) => (counts.push(scripted.running().length), launch),
    });
    const threads = Object.values(Object.groupBy(steps, ({ thread }) => thread));
    await Promise.all(
      threads.map(async (own) => {
        for (const { thread, agent, after } of own) {
          using lease = await rig.acquire(thread, undefined, { agent });
          const { kind } = await prompt(lease.session, after === 'crash' ? '!crash' : 'hi').outcome;
          expect(kind).toBe(after === 'crash' ? 'failed' : 'finished');
          if (after === 'close') await rig.pool.close(thread);
        }
      }),
    );
    await rig.pool[Symbol.asyncDispose]();
    expect(counts.length).toBeGreaterThanOrEqual(steps.length);
    expect(Math.max(...counts)).toBeLessThan(2);
    expect(scripted.running()).toEqual([]);
  });
});

describe('a spare', () => {
  test('has its session before a thread needs it, and is then replaced', async () => {
    await using rig = await startRig({ pool: { warm: 1 } });
    const spare = await found(() => rig.scripted.events('new')[0]);
    expect(await rig.say('hi')).toMatchObject({ id: spare.sessionId, origin: 'new' });
    const next = await found(() => rig.scripted.events('new')[1]);

    await rig.pool.close('a');
    expect((await rig.say('!history', 'a', spare.sessionId)).text).toBe('history: hi');
    expect(rig.scripted.events('load')).toMatchObject([{ pid: next.pid }]);
  });

  test('gets the place of the session that has been idle longest, in a full pool', async () => {
    const timing = { refill: 0, stale: 300 };
    await using rig = await startRig({ pool: { max_sessions: 3, warm: 1 }, timing });
    using _busy = await rig.acquire('busy');
    const older = await rig.say('hi', 'older');
    const newer = await rig.say('hi', 'newer');
    await until(() => expect(rig.pool.stats).toMatchObject({ sessions: 2, busy: 1, spares: 1 }));
    expect(await rig.say('hi', 'newer', newer.id)).toMatchObject({ origin: 'live' });
    expect((await rig.say('!history', 'older', older.id)).text).toBe('history: hi');
  });

  test.each([
    ['was used a moment ago', ['a', 'b', 'c'], 60_000],
    ['is one of only two', ['a', 'b'], 0],
  ])('leaves a session alone that %s', async (_, threads, stale) => {
    const pool = { max_sessions: threads.length, warm: 1 };
    await using rig = await startRig({ pool, timing: { refill: 0, stale } });
    for (const thread of threads) await rig.say('hi', thread);
    await sleep(200);
    expect(rig.pool.stats).toMatchObject({ sessions: threads.length, spares: 0 });
  });

  test('that fails is not started again, and a thread hears the cause', async () => {
    await using rig = await startRig({
      pool: { warm: 1 },
      faults: ['--exit-at-start', 'unknown option'],
      timing: { refill: 0 },
    });
    await until(() => rig.pool.stats.spares === 0);
    await expect(rig.acquire()).rejects.toThrow(/status 2.*unknown option/s);
    await rig.pool.close('a');
    expect(rig.scripted.events('start')).toHaveLength(2);
    expect(rig.pool.stats.spares).toBe(0);
  });
});

describe('starting', () => {
  test('names the fix for a missing command or a folder that cannot be made', async () => {
    const missing = startRig({ agent: { command: 'no-such-agent' } });
    await expect(missing).rejects.toThrow(SetupError);
    await expect(missing).rejects.toThrow(/"no-such-agent".*not installed/);
    const blocked = startRig({ agent: { working_dir: '/dev/null/work' } });
    await expect(blocked).rejects.toThrow(/cannot be made.*working_dir/);
  });

  test('gives up on an agent that never opens a session, and ends it', async () => {
    await using rig = await startRig({ faults: ['--hold', 'session/new'], timing: { open: 1500 } });
    await expect(rig.acquire()).rejects.toThrow(/did not .* within 1.5 s/);
    await until(() => rig.scripted.running().length === 0);
  });

  test('ends what a killed run left behind, and nothing of another state folder', async () => {
    await using neighbour = await startRig({ timing: { terminate: 50 } });
    await neighbour.say('!spawn');
    using scripted = new ScriptedAgent();
    const run = `
      import { startRig, prompt } from ${JSON.stringify(import.meta.resolve('./rig.ts'))};
      import { ScriptedAgent } from ${JSON.stringify(import.meta.resolve('../support/scripted-agent-handle.ts'))};
      const rig = await startRig({ scripted: new ScriptedAgent(process.argv[1]) });
      prompt((await rig.acquire()).session, '!spawn\\n!hang');`;
    const bridge = spawn(process.execPath, ['--input-type=module', '-e', run, scripted.dir], {
      stdio: 'inherit',
    });
    await found(() => scripted.events('hang')[0]);
    bridge.kill('SIGKILL');
    await once(bridge, 'exit');
    const left = scripted.running();
    expect(left).toHaveLength(2);

    await using _restarted = await startRig({ scripted, timing: { terminate: 50 } });
    expect(left.filter(isRunning)).toEqual([]);
    expect(neighbour.scripted.running()).toHaveLength(2);
  });
});
