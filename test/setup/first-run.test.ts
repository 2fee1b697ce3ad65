import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { PRESETS } from '../../src/config/presets.ts';
import { found, until } from '../support/until.ts';
import { WebDriver } from '../support/web/simulator.ts';
import { KEYS, Machine } from './machine.ts';

const { enter, down, ctrlC } = KEYS;

function shows(chat: WebDriver, thread: string, words: string) {
  return until(() =>
    expect(
      chat
        .messages(thread)
        .map(({ text }) => text)
        .join('\n'),
    ).toContain(words),
  );
}

test('with no settings and no terminal, it starts with the agents that it finds, and answers', async () => {
  await using machine = await new Machine().withTemporal();
  machine.addAgent('opencode');
  machine.addAgent('kiro-cli');
  const longthread = machine.run('start');
  let printed = '';
  longthread.stdout.on('data', (text) => (printed += text));
  await until(() => expect(printed).toContain('To add Discord or Slack, run'), 90_000);
  expect(printed).toMatch(/Agent kiro: .*asks before it acts.*\nAgent opencode: .*asks before/);

  await using chat = new WebDriver(() => /Console: (\S+)/.exec(printed)![1]!);
  await shows(chat, chat.say('hello').thread, 'echo: hello');

  // The doctor works beside it, and the agent that it had goes on serving.
  const running = machine.agent.running();
  const { exitCode, stdout } = await machine.run('doctor');
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('agent opencode login')]);
  expect(machine.agent.running()).toEqual(expect.arrayContaining(running));
  longthread.kill();
  expect((await longthread).exitCode).toBe(0);
}, 120_000);

test('with no agent and no terminal, it says how to install one, and writes nothing', async () => {
  await using machine = new Machine();
  const { exitCode, stderr } = await machine.run('start');
  expect(exitCode).toBe(1);
  expect(stderr).toContain(PRESETS.claude!.install);
  expect(stderr).toContain('npm run demo');
  expect(existsSync(machine.configFile)).toBe(false);
});

test('on a terminal it installs an agent if asked, starts, and then offers the wizard', async () => {
  await using machine = await new Machine('bash', 'cp', 'env').withTemporal();
  machine.env.DISCORD_BOT_TOKEN = 'not-for-an-installer';
  machine.addAgent('package', machine.dir);
  machine.addProgram('npm', `env > seen; echo "$@" >> seen; cp package bin/opencode`);

  const terminal = machine.terminal('start');
  const steps = Object.keys(PRESETS).indexOf('opencode') + 1;
  await terminal.on('Install one now?', down.repeat(steps), enter);
  await terminal.on('Console: http');
  await terminal.on('type "setup" here', enter, 'setup', enter);
  await terminal.on('The default agent stays opencode');
  await terminal.on('besides the browser?', ctrlC);
  expect(await terminal.exited).toBe(130);
  const seen = machine.read(join(machine.dir, 'seen'));
  expect(seen).toContain('install -g opencode-ai');
  expect(seen).not.toContain('not-for-an-installer');
  expect(machine.agent.running()).toEqual([]);
}, 120_000);

test('the demo says that it is scripted, and its approval outlives the restart that it suggests', async () => {
  await using machine = await new Machine('bwrap').withTemporal();
  let terminal = machine.terminal('demo');
  await terminal.on('The agent is a script');
  await using chat = new WebDriver(() => terminal.consoleLink);
  const { thread } = chat.say('hello');
  const card = await found(() =>
    chat.messages(thread).find(({ buttons }) => buttons.includes('Deny')),
  );
  for (const words of ['scripted demo agent', 'Fix the bug', 'src/cart.js', 'try a restart']) {
    await shows(chat, thread, words);
  }

  await terminal.on('', ctrlC);
  expect(await terminal.exited).toBe(0);
  terminal = machine.terminal('demo');
  await terminal.on('The agent is a script');
  await chat.click(card, card.buttons[0]!);
  await shows(chat, thread, 'I am a new process');
  await shows(chat, thread, 'the tests now pass');
  expect(existsSync(join(machine.home, '.longthread'))).toBe(false);
}, 180_000);
