import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { execa } from 'execa';
import { found, until } from '../support/until.ts';
import { prompt } from '../agents/rig.ts';
import { openCodeEnv } from '../support/opencode.ts';
import { AGENTS, type RealAgent } from './agents.ts';
import { LIMIT, mark, startStage } from './stage.ts';

const PATIENCE_MS = 90_000;
const TOOLS = ['wake_me', 'wait_for_event', 'send_file', 'ask_user'];

describe.each(Object.entries(AGENTS))('%s', (preset, real) => {
  let stage: Awaited<ReturnType<typeof startStage>>;
  beforeAll(async () => void (stage = await startStage(preset, real)));
  afterAll(() => stage[Symbol.asyncDispose]());

  /** The tests of one agent share a conversation, as starting takes most of their time. */
  let id: string | undefined;
  async function lease(choices = {}) {
    const held = await stage.acquire('a', id, { choices });
    id = held.session.id;
    await held.session.quiet();
    return held;
  }

  async function say(text: string) {
    using held = await lease();
    const turn = prompt(held.session, mark(text));
    expect(await turn.outcome).toEqual({ kind: 'finished' });
    return turn.text();
  }

  const requestsFor = (text: string) => stage.requests.filter(({ said }) => said.at(-1) === text);

  async function expectToAsk(name: string, answer: 'allow' | 'deny') {
    using held = await lease();
    const file = join(stage.agent.working_dir, name);
    const turn = prompt(held.session, mark(`run: touch ${name}`));
    const question = await found(() => turn.asked[0], PATIENCE_MS).catch((error) => {
      turn.stop();
      throw new Error(`It did not ask, and said: ${turn.text()}`, { cause: error });
    });
    expect(question.request.detail?.text).toContain(`touch ${name}`);
    expect(existsSync(file)).toBe(false);
    question.answer(answer);
    expect((await turn.outcome).kind).not.toBe('failed');
    expect(existsSync(file)).toBe(answer === 'allow');
  }

  async function startSlowTurn(session: Parameters<typeof prompt>[0], text = 'slowly') {
    const turn = prompt(session, mark(text));
    await until(() => turn.text().split('A word').length > 15, PATIENCE_MS);
    return turn;
  }

  test('answers, confined', async () => {
    expect(await say('hello')).toContain('You wrote: hello');
    expect(stage.confined).toBe('confined by bubblewrap');
  });

  test('runs a command only once it is allowed', () => expectToAsk('allowed', 'allow'));

  test('does not run a command that is denied', () => expectToAsk('denied', 'deny'));

  test('is shown our tools, and calls one with no approval', async () => {
    using held = await lease();
    const turn = prompt(held.session, mark('wake: Check CI'));
    await until(() => turn.asked.length > 0 || turn.text().includes('The call gave'), PATIENCE_MS);
    for (const question of turn.asked) question.answer('deny');
    expect(await turn.outcome).toEqual({ kind: 'finished' });
    expect(turn.asked.map(({ request }) => request.title)).toEqual([]);
    const shown = requestsFor('wake: Check CI').flatMap(({ tools }) => tools);
    const missing = TOOLS.filter((name) => !shown.includes(`${real.toolPrefix}${name}`));
    expect(missing).toEqual(real.hides ? [real.hides] : []);
    expect(stage.signals).toMatchObject([{ kind: 'wait', wait: { note: 'Check CI' } }]);
    expect(turn.text()).toMatch(/The call gave: .*end your turn/i);
  });

  test('stops on cancel, and goes on afterwards', async () => {
    using held = await lease();
    const turn = await startSlowTurn(held.session);
    turn.stop();
    expect(await turn.outcome).toEqual({ kind: 'cancelled' });
    using again = await lease();
    expect(again.origin).toBe('live');
    expect(await say('after the cancel')).toContain('You wrote: after the cancel');
  });

  test(real.steers ? 'takes a message into a running turn' : 'offers no steering', async () => {
    using held = await lease();
    const { session } = held;
    expect(session.canSteer).toBe(real.steers);
    if (!real.steers) return;
    const turn = await startSlowTurn(session);
    expect(await session.steer([{ type: 'text', text: mark('the other file') }])).toBe(true);
    expect(await turn.outcome).toEqual({ kind: 'finished' });
    expect(turn.text()).toContain('You wrote: the other file');
  });

  test('remembers after a kill in mid-turn, and still asks', async () => {
    using held = await lease();
    const turn = await startSlowTurn(held.session, 'slowly <sender_context>4711</sender_context>');
    // The sandbox's end is that of all in it.
    const { stdout } = await execa('pgrep', ['-P', String(process.pid), '-x', 'bwrap']);
    process.kill(Number(stdout), 'SIGKILL');
    expect((await turn.outcome).kind).toBe('failed');

    using reloaded = await lease();
    expect(reloaded.origin).toBe('reloaded');
    expect(reloaded.session.recalls('<sender_context>4711')).toBe(true);
    expect(reloaded.session.recalls('never said')).toBe(false);
    const answer = await say('back');
    expect(answer).toContain('You wrote: back');
    expect(answer).not.toContain('hello');
    expect(requestsFor('back').flatMap(({ said }) => said)).toContain('hello');
    await expectToAsk('after-reload', 'allow');
  });

  test('lists its sessions if it can', async () => {
    await say('hello');
    using _unprompted = await stage.acquire('b');
    const listed = await stage.pool.listSessions('main');
    await stage.pool.close('b');
    expect(listed).toEqual(
      real.lists ? [{ id, title: expect.any(String), updatedAt: expect.any(String) }] : undefined,
    );
  });

  test('offers its models and the modes that ask, and keeps a pick across processes', async () => {
    using held = await lease();
    const values = (kind: string) =>
      held.session.selectors.find((s) => s.kind === kind)?.options.map(({ value }) => value);
    expect(values('mode')).toEqual(real.modes);
    expect(values('model')).toEqual(
      real.pick && expect.arrayContaining([expect.stringMatching(real.pick.value)]),
    );
    const model = values('model')?.find((value) => value.match(real.pick?.value ?? ''));

    for (const round of ['picked', 'restored']) {
      using chosen = await lease({ model });
      expect(chosen.notes).toEqual([]);
      expect(await say(round)).toContain(`You wrote: ${round}`);
      expect(requestsFor(round).map((request) => request.model)).toContainEqual(
        expect.stringMatching(real.pick?.sent ?? /./),
      );
      await stage.pool.close('a');
    }

    // Last, as Claude Code plans with a model of its own choice.
    const mode = real.modes.at(-1);
    using planning = await lease({ model, mode });
    const current = planning.session.selectors.map(({ kind, current }) => [kind, current]);
    expect(Object.fromEntries(current)).toEqual({ model, mode });
    expect(await say('in a mode')).not.toContain('MODE_UPDATE');
  });

  test('has the flags of its preset in its help', async () => {
    const { command, args, preset: { trustFlags = [] } = {} } = stage.agent;
    const flags = [...args, ...trustFlags].map((flag) => flag.replace(/=.*/, ''));
    // The two adapters take no flags, and have no help.
    if (flags.length === 0) return;
    const options = { env: stage.env, extendEnv: false, all: true } as const;
    const { all: help } = await execa(command, ['--help'], options);
    expect(flags.filter((flag) => !help.includes(flag))).toEqual([]);
  });
});

test.each(Object.entries(AGENTS))('%s stops at a rate limit, and goes on', async (preset, real) => {
  // OpenCode and Codex would wait for hours. They are given half of this time.
  await using stage = await startStage(preset, real, { stall_timeout_secs: 30 });
  const before = Date.now();
  const { outcome, id } = await stage.say(mark('limited'));
  expect(outcome).toMatchObject({ kind: 'limited', reason: expect.stringMatching(/429|Rate/) });
  const namedAt = Reflect.get(outcome, 'resetAt') - LIMIT.seconds * 1000;
  expect(namedAt >= before && namedAt <= Date.now()).toBe(real.namesReset);

  const next = await stage.say(mark('Error: 429 Too Many Requests'), 'a', id);
  expect(next).toMatchObject({ origin: 'live', outcome: { kind: 'finished' } });
  expect(next.text).toContain('You wrote: Error: 429');
});

/** Has the model write a file, and denies whatever is asked. */
async function attempt(preset: string, changes: Partial<RealAgent>) {
  await using stage = await startStage(preset, { ...AGENTS[preset]!, ...changes });
  using lease = await stage.acquire();
  let asked = false;
  let said = '';
  const onPermission = async () => ((asked = true), 'deny');
  const outcome = await lease.session.prompt(
    [{ type: 'text', text: mark('run: touch note') }],
    {
      onUpdate: (update) => void (said += update.kind === 'text' ? update.text : ''),
      onPermission,
    },
    AbortSignal.timeout(PATIENCE_MS),
  );
  expect(outcome.kind).not.toBe('failed');
  expect(stage.called.size).toBe(1);
  return { asked, said, wrote: existsSync(join(stage.agent.working_dir, 'note')) };
}

describe('the limits of `ask`', () => {
  test('Codex runs a plain command unasked, but it cannot write', async () => {
    const shell = (cmd: string) => ({ name: 'exec_command', input: { cmd } });
    expect(await attempt('codex', { shell })).toEqual({
      asked: false,
      said: expect.stringMatching(/touch: .*Read-only file system/),
      wrote: false,
    });
  });

  const permission = { bash: { 'touch *': 'deny' } };
  test.each([
    ['a general deny rule becomes a question', { permission }, true],
    ["a deny rule of one of OpenCode's agents holds", { agent: { build: { permission } } }, false],
  ])('OpenCode: %s', async (_, config, asked) => {
    const env = (url: string, home: string) => openCodeEnv(home, url, config);
    expect(await attempt('opencode', { env })).toMatchObject({ asked, wrote: false });
  });
});
