import { describe, expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { found, until } from '../support/until.ts';
import { prompt, SECRET, startRig } from './rig.ts';

const failed = (reason: RegExp) => ({ kind: 'failed', reason: expect.stringMatching(reason) });

describe('a turn', () => {
  test('shows text, tools and the plan, with a blank line between messages', async () => {
    await using rig = await startRig();
    const turn = await rig.say('!chunks on|e\n!think\n!tool fetch Get docs\n!plan Fix\nhello');
    expect(turn.outcome).toEqual({ kind: 'finished' });
    expect(turn.text).toBe('one\n\necho: hello');
    expect(turn.updates.filter(({ kind }) => kind !== 'text')).toMatchObject([
      { kind: 'thought' },
      { kind: 'tool', title: 'Get docs', activity: 'web', state: 'running' },
      { kind: 'tool', title: 'Get docs', activity: 'web', state: 'done' },
      { kind: 'plan', entries: [{ title: 'Fix', state: 'pending' }] },
      { kind: 'plan', entries: [{ title: 'Fix', state: 'done' }] },
    ]);
  });

  test('says why it ended', async () => {
    await using rig = await startRig();
    using lease = await rig.acquire();
    const ends = {
      refusal: 'refused',
      max_tokens: 'token-limit',
      max_turn_requests: 'request-limit',
    };
    for (const [reason, kind] of Object.entries(ends)) {
      expect(await prompt(lease.session, `!stop-reason ${reason}`).outcome).toEqual({ kind });
    }
  });

  test('keeps text that comes after its result, and the next turn has none of it', async () => {
    await using rig = await startRig({ timing: { quiet: 1000 } });
    using lease = await rig.acquire();
    const first = prompt(lease.session, '!say abc\n!late 100 def');
    await first.outcome;
    await lease.session.quiet();
    const second = prompt(lease.session, '!say two');
    await second.outcome;
    expect([first.text(), second.text()]).toEqual(['abcdef', 'two']);
  });

  test('survives stray output, unknown requests and a 12 MB line', async () => {
    await using rig = await startRig();
    const turn = await rig.say(
      [
        '!stdout Starting up...\\n{"level":"info"}\\nno newline',
        '!chunks a|b',
        '!flood 12',
        '!request vendor/unknown {}',
        '!update {"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"x\\u2028y"}}',
      ].join('\n'),
    );
    expect(turn.outcome).toEqual({ kind: 'finished' });
    expect(turn.text).toMatch(/^ab\n\n.*-32601.*x\u2028y$/);
    expect(rig.logs.join('')).toContain('Starting up...');
  });

  test('shows no secret, whole or split across chunks', async () => {
    await using rig = await startRig();
    const split = `${SECRET.slice(0, 9)}|${SECRET.slice(9)}`;
    const turn = await rig.say(
      `!chunks key ${split}\n!tool execute curl ${SECRET}\n!plan ${SECRET}\n!crash ${SECRET}`,
    );
    expect(turn.text).toBe('key [masked]');
    expect(JSON.stringify([turn, rig.logs])).not.toContain(SECRET.slice(0, 9));
  });
});

describe('stopping a turn', () => {
  test('cancels it, whatever reason the agent gives, and the session goes on', async () => {
    await using rig = await startRig();
    using lease = await rig.acquire();
    const turn = prompt(lease.session, '!stop-reason end_turn\n!gate never');
    await found(() => rig.scripted.events('gate')[0]);
    turn.stop();
    expect(await turn.outcome).toEqual({ kind: 'cancelled' });
    expect(await rig.say('hi', 'a', lease.session.id)).toMatchObject({ origin: 'live' });
  });

  test('ends an agent that ignores it, with all that it started', async () => {
    await using rig = await startRig({ timing: { cancel: 100, terminate: 100 } });
    using lease = await rig.acquire();
    const turn = prompt(lease.session, '!spawn\n!hang');
    const { pid } = await found(() => rig.scripted.events('hang')[0]);
    turn.stop();
    expect(await turn.outcome).toEqual({ kind: 'cancelled' });
    const next = await rig.say('hi', 'a', lease.session.id);
    expect(next).toMatchObject({ origin: 'reloaded', text: 'echo: hi' });
    expect(rig.scripted.running()).toEqual([expect.any(Number)]);
    expect(rig.scripted.running()).not.toContain(pid);
  });
});

describe('a failure', () => {
  test('by a crash names the cause, and the next message works', async () => {
    await using rig = await startRig();
    const turn = await rig.say('!say partial\n!crash out of memory');
    expect(turn).toMatchObject({ text: 'partial', outcome: failed(/status 1.*out of memory/s) });
    expect(await rig.say('hi', 'a', turn.id)).toMatchObject({ text: 'echo: hi' });
  });

  test.each([
    ['its data', '!error {"code":-32603,"message":"Internal error","data":{"details":"no model"}}'],
    ['standard error', '!stderr no model\n!error {"code":-32603,"message":"Internal error"}'],
  ])('shows the cause from %s', async (_, script) => {
    await using rig = await startRig();
    expect((await rig.say(script)).outcome).toEqual(failed(/no model/));
  });

  test('for want of a login names the command, and a new process takes the next try', async () => {
    await using rig = await startRig({ agent: { preset: PRESETS.copilot } });
    const turn = await rig.say('!error {"code":-32000,"message":"Authentication required"}');
    expect(turn.outcome).toEqual(failed(/`copilot login --device-code`/));
    expect(await rig.say('hi', 'a', turn.id)).toMatchObject({ origin: 'reloaded' });
  });

  test('by silence comes only when no tool runs and no question is open', async () => {
    await using rig = await startRig({ pool: { stall_timeout_secs: 1 } });
    using lease = await rig.acquire();
    using asking = await rig.acquire('b');
    using silent = await rig.acquire('c');
    const busy = prompt(lease.session, '!busy build');
    const question = prompt(asking.session, '!choose a|b');
    await until(() => busy.updates.length > 0 && question.asked.length > 0);

    const stalled = prompt(silent.session, '!tool read file\n!gate never');
    expect(await stalled.outcome).toEqual(failed(/silent for 1 s/));
    expect(rig.scripted.events('cancel')).toMatchObject([{ sessionId: silent.session.id }]);

    rig.scripted.open('build');
    question.asked[0]?.answer('answer-1');
    expect(await busy.outcome).toEqual({ kind: 'finished' });
    expect(await question.outcome).toEqual({ kind: 'finished' });
  });
});
