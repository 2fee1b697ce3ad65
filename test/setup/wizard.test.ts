import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from '@jest/globals';
import { PermissionsBitField } from 'discord.js';
import { parse as parseYaml } from 'yaml';
import { loadSettings } from '../../src/config/load.ts';
import { startDiscord } from '../support/discord/simulator.ts';
import { startSlack } from '../support/slack/simulator.ts';
import { until } from '../support/until.ts';
import { KEYS, Machine } from './machine.ts';

const { enter, tab, down, ctrlC } = KEYS;

const settingsOf = async ({ home, dir }: Machine) =>
  (await loadSettings({ env: {}, home, cwd: dir })).settings;
const invitedWith = (text: string) =>
  new PermissionsBitField(BigInt(/permissions=(\d+)/.exec(text)![1]!));

test('Discord is set up with no id to copy, past a wrong token, a missing intent and the invitation', async () => {
  await using discord = await startDiscord();
  await using machine = new Machine();
  const { bot_token, api_url } = discord.settings;
  machine.addAgent('kiro-cli');
  machine.addAgent('opencode');
  machine.write(machine.configFile, { discord: { api_url } });
  discord.moderator.switchOffContentIntent();
  discord.say('hello', { user: discord.users.mallory });

  const wizard = machine.terminal('setup');
  await wizard.on('answer by default?', down, enter);
  await wizard.on('Which others', ' ', enter);
  await wizard.on('besides the browser?', enter);
  await wizard.on('Paste the bot token', 'a.wrong-token-by-mistake', enter);
  await wizard.on('Discord refused discord.bot_token');
  await wizard.on('Paste the bot token', ` ${bot_token} `, enter);
  await wizard.on('Message Content intent is off');
  discord.moderator.restoreBot();
  discord.moderator.removeBot();
  await wizard.on('Try again?', enter);
  await wizard.on('a private channel for each project?', enter);
  await until(() => discord.calls.some(({ path }) => path === '/users/@me/guilds'));
  discord.moderator.restoreBot();
  await wizard.on('#other in Acme', tab, enter);
  await wizard.on('@mallory', enter);
  await wizard.on('Is someone missing?', enter);
  await wizard.on('Tick at least one');
  await wizard.on('Who may use it?', tab, enter);
  await wizard.on('Is someone missing?', 'bo', enter);
  await wizard.on('@bob', 'bob', tab, enter);
  await wizard.on('Is someone missing?', enter);
  await wizard.on('Start longthread now?', 'n');
  expect(await wizard.exited).toBe(0);

  const settings = await settingsOf(machine);
  expect(settings.discord).toMatchObject({
    bot_token,
    allowed_channels: [discord.channels.main],
    allowed_users: [discord.users.alice, discord.users.bob],
  });
  expect(Object.keys(settings.agents)).toEqual(['opencode', 'kiro']);
  expect(statSync(machine.envFile).mode & 0o777).toBe(0o600);
  expect(wizard.text + machine.read(machine.configFile)).not.toMatch(/simulated|by-mistake/);
  expect(invitedWith(wizard.text).has('CreatePublicThreads')).toBe(true);
  expect(invitedWith(wizard.text).any(['ManageChannels', 'ManageRoles'])).toBe(false);
  expect(discord.gateway.counts.identifies).toBe(0);
});

test('run again to add Slack, it keeps the keys, comments and variables that are there', async () => {
  await using slack = await startSlack({ pageSize: 2 });
  await using machine = new Machine();
  const { bot_token, app_token, api_url } = slack.settings;
  const mine = `# Ours, do not lose.
[agent]
command = "my-agent"   # built in house

[discord]
bot_token = "\${MY_TOKEN}"
allowed_users = [123456789012345678]  # Ada

`;
  machine.write(machine.configFile, `${mine}[slack]\nenabled = false\napi_url = "${api_url}"\n`);
  machine.write(machine.envFile, '# Mine\nexport SLACK_BOT_TOKEN=\nMY_TOKEN=kept-as-it-is');

  const wizard = machine.terminal('setup');
  await wizard.on('besides the browser?', down, ' ', enter);
  await wizard.on('Discord is set up', enter);
  await wizard.on('Paste the Bot User', app_token, enter);
  await wizard.on('holds the app token');
  await wizard.on('Paste the Bot User', bot_token, enter);
  await wizard.on('Paste the App-Level', 'xapp-revoked', enter);
  await wizard.on('Slack refuses slack.app_token');
  await wizard.on('Paste the App-Level', app_token, enter);
  await wizard.on('#private', enter);
  await wizard.on('a guest', down, tab, enter);
  await wizard.on('Start longthread now?', 'n');
  expect(await wizard.exited).toBe(0);

  expect((await settingsOf(machine)).slack).toMatchObject({
    allowed_users: [slack.users.bob],
    allow_all_channels: true,
  });
  expect(machine.read(machine.configFile)).toContain(mine);
  expect(machine.read(machine.envFile)).toBe(
    `# Mine\nexport SLACK_BOT_TOKEN=${bot_token}\nMY_TOKEN=kept-as-it-is\nSLACK_APP_TOKEN=${app_token}\n`,
  );
  expect(statSync(machine.envFile).mode & 0o777).toBe(0o600);
  expect(wizard.text).not.toMatch(/simulated|otherBot/);
  const link = new URL(/https:\S+manifest_yaml=\S+/.exec(wizard.text)![0]);
  expect(parseYaml(link.searchParams.get('manifest_yaml')!)).toEqual(
    parseYaml(machine.read('slack-manifest.yaml')),
  );
});

test('Ctrl-C while it waits for the bot leaves no file changed', async () => {
  await using discord = await startDiscord();
  await using machine = new Machine();
  machine.addAgent('kiro-cli');
  machine.write(machine.configFile, { discord: { api_url: discord.settings.api_url } });
  const before = machine.read(machine.configFile);
  discord.moderator.removeBot();

  const wizard = machine.terminal('setup');
  await wizard.on('answer by default?', enter);
  await wizard.on('besides the browser?', enter);
  await wizard.on('Paste the bot token', discord.settings.bot_token, enter);
  await wizard.on('a private channel for each project?', 'y');
  await wizard.on('Waiting for the bot to join', ctrlC);
  expect(await wizard.exited).toBe(130);
  expect(invitedWith(wizard.text).has('ManageChannels')).toBe(true);
  expect(machine.read(machine.configFile)).toBe(before);
  expect(readdirSync(dirname(machine.configFile))).toEqual(['config.toml']);
});

test('with no terminal it says so, and does not wait', async () => {
  await using machine = new Machine();
  const { exitCode, stderr } = await machine.run('setup');
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('needs a terminal')]);
  expect(existsSync(machine.configFile)).toBe(false);
});
