import { expect, test } from '@jest/globals';
import { threadRef } from '../../../src/gateways/discord/ids.ts';
import { listenerFor } from '../../support/discord/parts.ts';
import { startDiscord } from '../../support/discord/simulator.ts';
import { until } from '../../support/until.ts';

/** A time that is after all that was said so far, and before all that follows. */
async function mark() {
  const now = Date.now();
  await until(() => Date.now() > now);
  return now;
}

const texts = (batch) => batch.map(({ text }) => text);

test('what was said while the bot was away comes in one batch for each thread', async () => {
  await using discord = await startDiscord();
  const { main, other } = discord.channels;
  const forum = discord.moderator.addForum('help');
  const [active, archived, quiet] = [1, 2, 3].map(() => discord.say('old').thread);
  for (const thread of [active, archived, quiet]) discord.say('old reply', { thread });
  const since = await mark();

  const opener = discord.say('opener');
  discord.say('active 1', { thread: active });
  discord.say('under the opener', { thread: opener.thread });
  discord.say('active 2', { thread: active });
  discord.say('a rename', { thread: active, fields: { type: 4 } });
  discord.say('archived', { thread: archived });
  discord.moderator.archive(archived);
  discord.startPost(forum, 'Help', 'forum');
  discord.say('direct', { direct: true });
  discord.say('unlisted DM', { direct: true, user: discord.users.mallory });
  discord.say('unlisted channel', { channel: other });

  await using bot = listenerFor(discord, { allowed_channels: [main, forum], allow_dm: true });
  await bot.start();
  const batches = await Array.fromAsync(bot.listener.missed(since));
  expect(
    batches
      .map(texts)
      .map(String)
      .toSorted((a, b) => a.localeCompare(b)),
  ).toEqual(['active 1,active 2', 'archived', 'direct', 'forum', 'opener,under the opener']);
  expect(discord.calls.filter(({ path }) => path.includes(quiet))).toEqual([]);
});

test('a thread’s history gives the same events as its socket did, over many pages', async () => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  await bot.start();
  const { thread } = discord.say(`<@&${discord.moderator.botRole}> go`);
  for (let n = 0; n < 220; n++) discord.say(`${n}`, { thread });
  await until(() => bot.events.length === 221);
  const missed = await bot.listener.missedIn(threadRef(thread, discord.channels.main), 0);
  expect(JSON.stringify(missed)).toBe(JSON.stringify(bot.events));
});

test('a thread that is not opened yet has its first message, and an unreadable one has none', async () => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  await bot.start();
  const thread = threadRef(discord.say('first').thread, discord.channels.main);
  expect(texts(await bot.listener.missedIn(thread, 0))).toEqual(['first']);
  expect(await bot.listener.missedIn(thread, await mark())).toEqual([]);
  discord.moderator.deny(discord.channels.main, 'ViewChannel');
  expect(await bot.listener.missedIn(thread, 0)).toEqual([]);
});

test('a failed read is an error, never an empty history', async () => {
  await using discord = await startDiscord();
  await using bot = listenerFor(discord);
  await bot.start();
  discord.fail('read', 'server-error', 4);
  await expect(Array.fromAsync(bot.listener.missed(0))).rejects.toMatchObject({
    kind: 'unavailable',
  });
});
