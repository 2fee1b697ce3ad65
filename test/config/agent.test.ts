import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { DISCORD, load, mistakesIn } from './folder.ts';

async function agentOf(keys, env = {}) {
  const { settings } = await load(`${DISCORD}[agent]\n${keys}`, env);
  return settings.agents[settings.default_agent];
}

test('with no [agent], Kiro runs in a folder of its own and asks first', async () => {
  const { settings, home } = await load(DISCORD);
  expect(settings.default_agent).toBe('kiro');
  expect(settings.agents.kiro).toMatchObject({
    command: 'kiro-cli',
    args: ['acp'],
    working_dir: join(home, 'longthread-work'),
    permissions: 'ask',
    confine: 'auto',
  });
});

test('a working_dir may begin with a tilde', async () => {
  const { settings, home } = await load(`${DISCORD}[agent]\nworking_dir = "~/project"`);
  expect(settings.agents.kiro.working_dir).toBe(join(home, 'project'));
});

test("a known agent's command gets its preset, wherever it is installed", async () => {
  expect(await agentOf('command = "/opt/bin/opencode"')).toMatchObject({
    name: 'opencode',
    preset: PRESETS.opencode,
    command: '/opt/bin/opencode',
    args: ['acp'],
  });
});

test('any other command stands alone and gives the agent its name', async () => {
  const { settings, root } = await load(`${DISCORD}[agent]\ncommand = "./bin/my-acp"`);
  expect(settings.agents).toMatchObject({
    'my-acp': { preset: undefined, command: join(root, 'bin/my-acp'), args: [] },
  });
});

test.each([
  ['args = ["acp", "--trust-all-tools"]', 'allow'],
  ['preset = "gemini"\nargs = ["--acp", "-y"]', 'allow'],
  ['preset = "gemini"\nargs = ["--acp", "--approval-mode", "yolo"]', 'allow'],
  ['command = "docker"\nargs = ["run", "kiro", "acp", "--trust-all-tools"]', 'allow'],
  ['preset = "gemini"\ncommand = "npx"\nargs = ["-y", "@google/gemini-cli", "--acp"]', 'ask'],
])('only a trust flag means allow: %j', async (keys, permissions) => {
  expect(await agentOf(keys)).toMatchObject({ permissions });
});

test.each(['ask', 'deny'])('a trust flag beside "%s" is a mistake', async (policy) => {
  const toml = `${DISCORD}[agent]\nargs = ["acp", "--trust-all-tools"]\npermissions = "${policy}"`;
  expect(await mistakesIn(toml)).toEqual([
    expect.stringContaining(`agent.permissions is "${policy}", but --trust-all-tools`),
  ]);
});

test('[agents.*] adds agents, and the first is the default when there is no [agent]', async () => {
  const more = '[agents.review]\npreset = "claude"\n[agents.docs]\npreset = "codex"\n';
  const both = await load(`${DISCORD}${more}[agent]`);
  const only = await load(`${DISCORD}${more}`);
  expect(Object.keys(both.settings.agents)).toEqual(['kiro', 'review', 'docs']);
  expect(Object.keys(only.settings.agents)).toEqual(['review', 'docs']);
  expect([both, only].map(({ settings }) => settings.default_agent)).toEqual(['kiro', 'review']);
});

test('a named agent needs something to run and a name of its own', async () => {
  expect(await mistakesIn(`${DISCORD}[agent]\n[agents.a]\n[agents.kiro]\ncommand = "x"`)).toEqual([
    expect.stringContaining('agents.a needs a preset or a command'),
    expect.stringContaining('agents.kiro has the name that [agent] already goes by'),
  ]);
});

test("the file wins over OpenAB's variables, and they win over the preset", async () => {
  const env = { OPENAB_AGENT_COMMAND: 'opencode acp --pure', OPENAB_AGENT_AUTH_COMMAND: 'theirs' };
  expect(await agentOf('', env)).toMatchObject({
    name: 'opencode',
    args: ['acp', '--pure'],
    auth_command: 'theirs',
  });
  expect(await agentOf('preset = "codex"\nauth_command = "ours"', env)).toMatchObject({
    name: 'codex',
    auth_command: 'ours',
  });
  expect(await agentOf('')).toMatchObject({ auth_command: PRESETS.kiro.login });
});
