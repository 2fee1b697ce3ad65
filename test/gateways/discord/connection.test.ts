import { expect, test } from '@jest/globals';
import { SetupError } from '../../../src/config/setup-error.ts';
import { listenerFor } from '../../support/discord/parts.ts';
import { startDiscord } from '../../support/discord/simulator.ts';
import { until } from '../../support/until.ts';

test.each([
  ['resetToken', /Reset Token/],
  ['switchOffContentIntent', /switch on Message Content Intent/],
])('after %s, start names the fix and spends no identify', async (spoil, fix) => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  discord.moderator[spoil]();
  const error = await bot.start().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  expect(error.message).toMatch(fix);
  expect(discord.gateway.counts.identifies).toBe(0);
});

test('a bot in no server is given its invite link', async () => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  discord.moderator.removeBot();
  expect((await bot.start()).warnings).toEqual([
    expect.stringMatching(`client_id=${discord.users.bot}&.*permissions=309237763136$`),
  ]);
});

test('channels that cannot be seen or used are warned of', async () => {
  await using discord = await startDiscord();
  const { main, other } = discord.channels;
  discord.moderator.deny(main, 'AddReactions', 'SendMessagesInThreads');
  discord.moderator.deny(other, 'ViewChannel');
  await using bot = listenerFor(discord, { allowed_channels: [main, other, '123'] });
  expect(await bot.start()).toEqual({
    botName: 'bot',
    places: ['#main in Acme'],
    warnings: [
      expect.stringContaining('Send Messages in Threads and Add Reactions in #main'),
      expect.stringContaining(`cannot see channel ${other}`),
      expect.stringContaining('cannot see channel 123'),
    ],
  });
});

test('slash commands are registered after failures, and again only when they change', async () => {
  await using discord = await startDiscord();
  const calls = (method) =>
    discord.calls.filter(
      (call) =>
        call.method === method &&
        /^.applications.\d+.commands$/.test(call.path) &&
        call.status === 200,
    );
  await using first = listenerFor(discord);
  first.inbox.connected = () => discord.fail('other', 'server-error', 4);
  await first.start();
  await until(() => calls('PUT').length === 1);

  await using same = listenerFor(discord);
  await same.start();
  await until(() => calls('GET').length === 2);
  await using changed = listenerFor(discord);
  await changed.start([{ name: 'models', description: 'x'.repeat(200) }]);
  await until(() => expect(discord.moderator.commands).toEqual(['models']));
  expect(calls('PUT')).toHaveLength(2);
});

test('a dead socket is reported and replaced, and what it swallowed is replayed', async () => {
  await using discord = await startDiscord({ heartbeatMs: 300 });
  await using bot = listenerFor(discord);
  await bot.start();
  expect(bot.listener.problem).toBeUndefined();
  discord.freezeSockets();
  const swallowed = discord.say('hello?');
  const saidAt = Date.now();
  await until(() => bot.listener.problem !== undefined);
  await until(
    () => bot.listener.aliveAt > saidAt + 100 && bot.listener.problem === undefined,
    20_000,
  );
  expect(bot.order).toEqual(['connected', swallowed.id]);
  expect(discord.gateway.counts.identifies).toBe(1);
});

test('a new session is announced before its first event, and no token is logged', async () => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  await bot.start();
  discord.dropSockets();
  discord.say('lost');
  await until(() => discord.gateway.counts.identifies === 2);
  const next = await bot.eventOf(discord.say('next'));
  expect(bot.order).toEqual(['connected', 'connected', next.id]);
  for (const part of discord.settings.bot_token.split('.'))
    expect(bot.logged.join()).not.toContain(part);
});

test('a fatal close shows its fix', async () => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  await bot.start();
  discord.gateway.close(4014, false);
  await until(() => expect(bot.listener.problem).toMatch(/Message Content Intent/));
  expect(bot.logged.join()).not.toContain('Reconnecting');
});

test('a listener that is stopped while it reconnects stays stopped', async () => {
  await using discord = await startDiscord();
  await using stopped = listenerFor(discord);
  await using running = listenerFor(discord);
  await Promise.all([stopped.start(), running.start()]);
  discord.gateway.close(4000, true);
  await until(() => stopped.listener.problem !== undefined);
  await stopped[Symbol.asyncDispose]();
  const stoppedAt = Date.now();
  await until(
    () => discord.gateway.counts.resumes > 0 && running.listener.aliveAt > stoppedAt + 500,
  );
  expect(discord.gateway.openSockets).toBe(1);
});

test('events keep their order while an unknown thread is looked up through failures', async () => {
  await using discord = await startDiscord();
  const old = discord.say('old', {
    thread: discord.moderator.addThread(discord.channels.main, 'Old'),
  });
  discord.moderator.archive(old.thread);
  await using bot = listenerFor(discord);
  await bot.start();
  discord.fail('read', 'server-error', 5);
  discord.redeliver(old);
  const next = await bot.eventOf(discord.say('next'));
  expect(bot.order).toEqual(['connected', old.id, next.id]);
  expect(bot.events[0].thread).toMatchObject({ id: old.thread, channelId: discord.channels.main });
});

test('commands left in a server are cleared, so that none is listed twice', async () => {
  await using discord = await startDiscord();
  discord.moderator.addGuildCommand('reset');
  await using bot = listenerFor(discord);
  await bot.start();
  await until(() => discord.moderator.guildCommands.length === 0);
  expect(discord.moderator.commands).toContain('reset');
});

test.each(['before', 'after'])(
  'an outage that begins %s connecting holds the mark, and its end starts a catch-up',
  async (when) => {
    await using discord = await startDiscord({ heartbeatMs: 300 });
    await using bot = listenerFor(discord);
    if (when === 'after') await bot.start();
    discord.moderator.setOutage(true);
    if (when === 'before') expect((await bot.start()).warnings.join()).toContain('outage');
    await bot.eventOf(discord.say('DMs go on', { direct: true }));
    const { aliveAt } = bot.listener;
    const unheard = discord.say('unheard');
    const { heartbeats } = discord.gateway.counts;
    await until(() => discord.gateway.counts.heartbeats > heartbeats + 1);
    expect(bot.listener.aliveAt).toBe(aliveAt);

    discord.moderator.setOutage(false);
    await until(() => bot.order.lastIndexOf('connected') > 0 && bot.listener.aliveAt > aliveAt);
    const missed = await Array.fromAsync(bot.listener.missed(aliveAt - 1000));
    expect(missed).toMatchObject([[{ id: unheard.id }]]);
  },
);
