import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { SetupError } from '../../../src/config/setup-error.ts';
import { SCOPES } from '../../../src/gateways/slack/setup.ts';
import { until } from '../../support/until.ts';
import { live, slackRig } from './rig.ts';

test('the manifest asks for just the scopes that are checked at start', () => {
  const manifest = readFileSync('slack-manifest.yaml', 'utf8');
  const section = manifest.slice(manifest.indexOf('scopes:'), manifest.indexOf('\nsettings:'));
  expect(section.match(/(?<=- )\S+/g)).toEqual(Object.keys(SCOPES));
});

test.each([
  ['a wrong bot token', {}, { bot_token: 'xoxb-SECRET' }, /slack\.bot_token.*Bot User OAuth Token/],
  ['a wrong app token', {}, { app_token: 'xapp-SECRET' }, /slack\.app_token.*connections:write/],
  ['a missing scope', { withoutScopes: ['users:read'] }, {}, /users:read.*reinstall/],
  ['a scope missing for DMs', { withoutScopes: ['im:history'] }, { allow_dm: true }, /im:history/],
])('%s stops the start and names the fix', async (_, options, settings, fix) => {
  await using rig = await slackRig(options, settings);
  const error = await rig.start().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toMatch(fix);
  expect(error.message + rig.logLines.join()).not.toContain('SECRET');
});

test('a channel that the bot is not in, and a scope that it can do without, are warnings', async () => {
  const allowed_channels = ['C0MAIN', 'G0PRIVATE', 'C0UNJOINED'];
  await using rig = await slackRig({ withoutScopes: ['commands'] }, { allowed_channels });
  expect(await rig.start()).toEqual({
    botName: 'bot',
    places: ['#main in Acme', '#private in Acme'],
    warnings: [
      expect.stringContaining('/longthread does not work'),
      expect.stringMatching(/C0UNJOINED.*\/invite @bot/),
    ],
  });
});

test('a start outlasts a passing fault', async () => {
  await using rig = await slackRig();
  rig.slack.fail('auth.test', 'server-error');
  rig.slack.fail('apps.connections.open', 'lost-response');
  expect(rig.listener.problem).toBeDefined();
  await rig.start();
  expect(rig.listener.problem).toBeUndefined();
});

test('reconnecting goes on through any failure, says what is wrong, and logs no token', async () => {
  await using rig = await slackRig();
  const { slack, listener } = rig;
  await rig.start();
  for (const fault of [{ status: 408 }, 'lost-response', { error: 'invalid_auth' }] as const) {
    slack.fail('apps.connections.open', fault);
  }
  slack.dropSockets();
  await until(() => expect(listener.problem).toContain('slack.app_token'));
  await until(() => rig.inbox.connections === 2);
  expect(listener.problem).toBeUndefined();
  slack.say('back');
  expect(await rig.event(0)).toMatchObject({ text: 'back' });
  expect(rig.logLines.join()).not.toMatch(/xoxb-s|xapp-s|ticket/);
});

test("Slack's request to reconnect is met", async () => {
  await using rig = await slackRig();
  await rig.start();
  rig.slack.askToReconnect();
  await until(() => rig.inbox.connections === 2 && rig.slack.socketCount === 1);
  rig.slack.say('still here');
  expect(await rig.event(0)).toMatchObject({ text: 'still here' });
});

test('a click is heard while the new socket that Slack asked for is still being opened', async () => {
  await using rig = await slackRig();
  const { slack } = rig;
  await rig.start();
  await rig.chat.post(rig.thread, 'k', live('One'));
  slack.fail('apps.connections.open', 'server-error', 100);
  slack.askToReconnect('warning');
  await until(() => slack.calls.some(({ status }) => status === 500));
  await slack.click(rig.replies()[0]!, 'Stop');
  expect(await rig.event(0)).toMatchObject({ kind: 'click' });
  expect(rig.inbox.connections).toBe(1);
});

test('a silent socket is noticed, and is no proof of life meanwhile', async () => {
  await using rig = await slackRig();
  const { slack, listener } = rig;
  await rig.start();
  const startedAt = Date.now();
  await until(() => listener.aliveAt > startedAt);

  const lastProof = listener.aliveAt;
  slack.freezeSockets();
  slack.fail('apps.connections.open', 'server-error', 100);
  await until(() => listener.problem !== undefined);
  // One more pong may have been on its way.
  expect(listener.aliveAt).toBeLessThan(lastProof + 4000);
  slack.heal();
  await until(() => rig.inbox.connections === 2);
});
