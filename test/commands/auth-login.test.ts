import { existsSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { afterAll, describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { pino } from 'pino';
import { prepareConfinement } from '../../src/agents/confinement.ts';
import { instructionsIn, type Instructions } from '../../src/agents/login-output.ts';
import { endingPost } from '../../src/agents/login-wording.ts';
import {
  logIn,
  pickValue,
  type LoginEnding,
  type LoginOptions,
  type Step,
} from '../../src/agents/login.ts';
import type { AgentSettings } from '../../src/config/agent.ts';
import { createMask } from '../../src/config/mask.ts';
import { LOGIN_LIMITS } from '../../src/contracts/auth.ts';
import { describeNeeding } from '../support/programs.ts';
import { isRunning, ScriptedAgent } from '../support/scripted-agent-handle.ts';
import { found, until } from '../support/until.ts';

const LINK = 'https://example.com/oauth/authorize?client_id=a_b&state=x%20y-z';
const log = pino({ level: 'silent' });
const scripted = new ScriptedAgent();
afterAll(() => scripted[Symbol.dispose]());

function run(line?: string, options?: Partial<LoginOptions>, keys?: Partial<AgentSettings>) {
  const told: Instructions[] = [];
  const steps: Step[] = [];
  const codes: string[] = [];
  const picks: string[] = [];
  const agent = scripted.settings({ auth_command: line, working_dir: scripted.dir, ...keys });
  const ending = logIn(agent, {
    ...LOGIN_LIMITS,
    env: { PATH: process.env.PATH, SLACK_BOT_TOKEN: 'ours' },
    confinement: { wrap: (_, launch) => launch },
    mask: createMask(['hunter2']),
    log,
    signal: new AbortController().signal,
    show(step) {
      steps.push(step);
      if (step.instructions) told.push(step.instructions);
    },
    nextEntry() {
      if (picks.length > 0) return { kind: 'pick', value: picks.shift()! };
      return codes.length > 0 ? { kind: 'code', code: codes.shift()! } : undefined;
    },
    ...options,
  });
  return { told, steps, codes, picks, ending };
}

function said(ending: LoginEnding): string {
  const dm = { platform: 'test', id: 'd', channelId: 'd', rootId: 'd', isDirect: true };
  return JSON.stringify(endingPost(ending, { agent: 'a', dm, ...LOGIN_LIMITS }, 'host'));
}

describe('the link that is relayed', () => {
  const [start, end] = [LINK.slice(0, 40), LINK.slice(40)];
  const hyperlink = (label: string) => `\x1b]8;id=1;${LINK}\x1b\\${label}\x1b]8;;\x07`;
  test.each([
    ['colours', `Open \x1b[1;34m${LINK}\x1b[0m\r\n`],
    ['a sentence', `Open (${LINK}).`],
    ['a wrapped hyperlink', `${hyperlink(start)}\r\n${hyperlink(end)}\r\n`],
    ['cursor moves', `Open\x1b[1C${LINK}\x1b[2Bnow`],
    ['a callback before it', `On http://localhost:1455/auth, http://127.0.0.1/login\n${LINK}`],
    ['other links', `See https://example.com/docs/auth\n${LINK}\nhttps://example.com/terms`],
  ])('is whole and exact despite %s', (_, output) => {
    expect(instructionsIn(output)).toEqual({ link: LINK, code: undefined, wantsCode: false });
  });

  test('is never one to the docs or the terms', () => {
    expect(instructionsIn('https://example.com/docs/tos https://docs.example.com')).toBeUndefined();
  });

  test('is the same wherever colours change', async () => {
    const text = `Go to ${LINK} and enter WXYZ-1234.`;
    const property = fc.property(fc.array(fc.nat(text.length)), (places) => {
      const coloured = text.replaceAll(/./g, (c, at) => (places.includes(at) ? `\x1b[94m${c}` : c));
      expect(instructionsIn(coloured)).toEqual({ link: LINK, code: 'WXYZ-1234', wantsCode: false });
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe('a login command', () => {
  test('has a code relayed that comes later, on the other stream', async () => {
    const gate = (name: string) => `until test -e gates/${name}; do sleep 0.02; done`;
    const line = `echo '${LINK}'; ${gate('1')}; echo 'Code: AB12CD34' >&2; ${gate('2')}`;
    const { told, ending } = run(line);
    for (const count of [1, 2]) {
      await until(() => told.length === count);
      scripted.open(String(count));
    }
    expect(await ending).toEqual({ kind: 'success' });
    expect(told.map(({ code }) => code)).toEqual([undefined, 'AB12CD34']);
  });

  test('gets a terminal and the pasted code, which is never shown again', async () => {
    const { told, codes, ending } = run(
      `test -t 0 && printf '%s\\nPaste code: ' '${LINK}'; read c; echo "bad $c"; test "$c" = 'a#$b' && exit 7`,
    );
    await until(() => told.length > 0);
    expect(told).toEqual([{ link: LINK, code: undefined, wantsCode: true }]);
    codes.push('a#$b');
    expect(await ending).toEqual({ kind: 'failed', status: 7, output: undefined });
  });

  test('sees the agent’s environment, and not ours', async () => {
    const { ending } = run('echo "[$SLACK_BOT_TOKEN] [$OWN]"', {}, { env: { OWN: 'yes' } });
    expect((await ending).output).toBe('[] [yes]');
  });

  test.each([
    [undefined, 'No login command is set'],
    ['no-such-program login', 'could not be started'],
    ['echo Already in', 'ended without printing a URL'],
    ['exit 3', 'exit code 3'],
    ['kill -9 $$', 'exit code 137'],
    ['echo key hunter2 refused; exit 1', 'key [masked] refused'],
    [`echo '${LINK}' Failed to authorize`, 'did not accept the login'],
    [`echo '${LINK}'`, '✅ Authentication successful!'],
  ])('such as "%s" is reported as "%s"', async (line, words) => {
    expect(said(await run(line).ending)).toContain(words);
  });

  test('that prints no link in time is stopped', async () => {
    const ending = await run('sleep 600', { linkMs: 200 }).ending;
    expect(said(ending)).toContain('no URL within 30 seconds');
  });

  test('that nobody finishes is reported', async () => {
    const ending = await run(`echo '${LINK}'; sleep 600`, { totalMs: 200 }).ending;
    expect(said(ending)).toContain('timed out after 14 minutes');
  });

  test('is ended with all that it started, also what ignores being asked', async () => {
    const stop = new AbortController();
    const line = `trap '' TERM HUP; sleep 600 & echo $$ $! > pids; echo '${LINK}'; wait`;
    const { ending } = run(line, { signal: stop.signal, show: () => stop.abort() });
    expect(await ending).toEqual({ kind: 'cancelled' });
    const pids = readFileSync(join(scripted.dir, 'pids'), 'utf8').split(' ').map(Number);
    expect(pids.map(isRunning)).toEqual([false, false]);
  });
});

test('OpenCode is led through its menus, and a second click is not typed as the key', async () => {
  using home = mkdtempDisposableSync(join(tmpdir(), 'home-'));
  const env = { HOME: home.path, OPENCODE_DISABLE_MODELS_FETCH: 'true' };
  const stop = new AbortController();
  using _ = { [Symbol.dispose]: () => stop.abort() };
  const line = `'${resolve('node_modules/.bin/opencode')}' auth login --pure`;
  const { steps, picks, codes, ending } = run(
    line,
    { signal: stop.signal, linkMs: 90_000 },
    { env },
  );
  for (const [number, words] of ['OpenAI', 'API Key'].entries()) {
    const { choices } = await found(() => steps[number]?.question);
    const value = pickValue(
      number,
      choices.findIndex((label) => label.includes(words)),
    );
    picks.push(value, value);
  }
  expect((await found(() => steps[2]?.question)).choices).toEqual([]);
  codes.push('sk-made-up');

  expect(await ending).toEqual({ kind: 'success' });
  const saved = readFileSync(join(home.path, '.local/share/opencode/auth.json'), 'utf8');
  expect(JSON.parse(saved)).toEqual({ openai: { type: 'api', key: 'sk-made-up' } });
  expect(JSON.stringify(steps)).not.toContain('made-up');
}, 120_000);

describeNeeding(['bwrap'], 'a confined login command', () => {
  test('takes a code and saves its login, but cannot read our state', async () => {
    using state = mkdtempDisposableSync(join(tmpdir(), 'state-'));
    writeFileSync(join(state.path, 'key'), '');
    const keys = { confine: 'required', working_dir: scripted.dir } as const;
    const hidden = { files: [], folders: [state.path] };
    const agents = [scripted.settings(keys)];
    const confinement = await prepareConfinement({ agents, hidden, env: process.env, log });
    const line = `echo '${LINK}'; read c; touch "$c"; test ! -e '${state.path}/key'`;
    const { ending, told, codes } = run(line, { confinement }, keys);
    await until(() => told.length > 0);
    codes.push('saved');
    expect(await ending).toEqual({ kind: 'success' });
    expect(existsSync(join(scripted.dir, 'saved'))).toBe(true);
  });
});
