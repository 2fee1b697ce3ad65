import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { expect, jest, test } from '@jest/globals';
import { execa } from 'execa';
import { prepareBridge, startBridge } from '../support/conversation.ts';
import type { DiscordSimulator } from '../support/discord/simulator.ts';
import { Longthread } from '../support/longthread.ts';
import { isRunning } from '../support/scripted-agent-handle.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';

jest.setTimeout(120_000);

const manifest = createRequire(import.meta.url)('../../package.json');
const CLI = fileURLToPath(new URL('../../src/cli.ts', import.meta.url));

async function get(url: string) {
  const response = await fetch(url);
  return [response.status, await response.text()];
}

async function descendants(parent: number | undefined): Promise<number[]> {
  const { stdout } = await execa({ lines: true })`ps -A -o ppid= -o pid=`;
  const rows = stdout.map((line) => line.trim().split(/\s+/).map(Number));
  const below = (pid) =>
    rows.flatMap(([ppid, child]) => (ppid === pid ? [child, ...below(child)] : []));
  return below(parent);
}

/** What it prints as it refuses to start. */
async function refusal(longthread: Longthread): Promise<string> {
  await longthread.launch();
  expect(await longthread.exited()).toBe(1);
  expect(longthread.stderr).not.toMatch(/^\s+at /m);
  return longthread.stderr;
}

test('--help and --version answer with no settings', async () => {
  expect((await execa`${process.execPath} ${CLI} --version`).stdout).toBe(manifest.version);
  expect((await execa`${process.execPath} ${CLI} --help`).stdout).toMatch(/longthread.*start/s);
});

test('a start says what runs where, refuses a second, and leaves nothing after SIGTERM', async () => {
  await using bridge = await startBridge();
  const { longthread, config } = bridge;
  expect(longthread.stdout).toMatch(/^Discord: \S+ listens in #main/m);
  expect(longthread.stdout).toMatch(/^Slack: \S+ listens in #/m);
  expect(longthread.stdout).toContain('permissions = "ask"');
  const [, ui] = /UI at (http:\/\/(127\.0\.0\.1|localhost):\d+)/.exec(longthread.stdout)!;
  expect((await get(ui))[0]).toBe(200);
  expect(await get(`${longthread.httpUrl}/healthz`)).toEqual([200, 'ok\n']);
  expect(await get(`${longthread.httpUrl}/readyz`)).toEqual([200, 'ready\n']);

  await using second = new Longthread({ ...config, state_dir: longthread.stateDir });
  expect(await refusal(second)).toContain('Another longthread is already running');

  const room = bridge.on('discord');
  const thread = room.mention('tidy the parser\n!spawn');
  await thread.shows('echo: tidy the parser');
  await thread.settled();
  const { moderator } = room.chat as DiscordSimulator;
  expect(moderator.threadName(thread.id)).toMatch(/^tidy the parser/);
  await room.say(`<@&${moderator.botRole}> by role`).shows('echo: by role');

  const started = await descendants(longthread.pid);
  expect(started.length).toBeGreaterThan(1);
  const { stdout: commands } =
    await execa`ps -ww -o args= -p ${[longthread.pid, ...started].join()}`;
  for (const token of [config.discord.bot_token, config.slack.bot_token, config.slack.app_token]) {
    expect(commands).not.toContain(token);
  }
  expect(await longthread.stop()).toBe(0);
  expect([...started.filter(isRunning), ...bridge.agent.running()]).toEqual([]);
});

test('on a Temporal server that is set, one broken platform does not stop the other', async () => {
  await using stack = new AsyncDisposableStack();
  const { address, client } = stack.adopt(await startTemporal(), (server) => server.teardown());
  const bridge = stack.use(await prepareBridge({ config: { temporal: { address } } }));
  const { longthread } = bridge;
  (bridge.on('discord').chat as DiscordSimulator).moderator.switchOffContentIntent();
  await longthread.start();
  expect(longthread.stdout).toContain(`Temporal: ${address}`);
  expect(await get(`${longthread.httpUrl}/readyz`)).toEqual([
    503,
    expect.stringMatching(/^discord: .*switch on Message Content Intent/),
  ]);

  const thread = bridge.on('slack').mention('tidy the parser');
  await thread.shows('echo: tidy the parser');
  const workflow = client.workflow.getHandle(`longthread:thread:slack:${thread.id}`);
  await until(async () => {
    expect((await workflow.describe()).memo).toMatchObject({
      title: 'tidy the parser',
      state: 'idle',
    });
  });
});

test('a missing permission and a channel that the bot is not in each name the fix', async () => {
  await using bridge = await prepareBridge({
    access: ({ channels, platform }) =>
      platform === 'slack' ? { allowed_channels: [channels.main, 'C0ELSEWHERE'] } : {},
  });
  const room = bridge.on('discord');
  (room.chat as DiscordSimulator).moderator.deny(room.channel, 'CreatePublicThreads');
  const longthread = await bridge.longthread.start();
  await until(() => expect(longthread.stderr).toContain('Create Public Threads'));
  await until(() => expect(longthread.stderr).toMatch(/not in channel C0ELSEWHERE.*\/invite/));
  await room.mention('hello').shows('Create Public Threads');
});

test('bad tokens are named, with the fix, and are not printed', async () => {
  await using bridge = await prepareBridge({
    access: () => ({ bot_token: 'xoxb-mistyped-token' }),
  });
  const printed = await refusal(bridge.longthread);
  expect(printed).toContain('discord.bot_token');
  expect(printed).toContain('slack.bot_token');
  expect(printed).not.toContain('mistyped');
});

test('an agent that is not installed is named, with the fix', async () => {
  await using bridge = await prepareBridge({ agent: { command: 'no-such-agent' } });
  expect(await refusal(bridge.longthread)).toMatch(/"no-such-agent".* is not installed.*Install/s);
});

test('settings that would let everyone in are refused', async () => {
  const access = () => ({ allowed_channels: [], allowed_users: [] });
  await using bridge = await prepareBridge({ access });
  expect(await refusal(bridge.longthread)).toMatch(/discord\.allowed_users.*slack\.allowed_users/s);
});
