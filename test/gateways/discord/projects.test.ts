import { afterEach, expect, test } from '@jest/globals';
import { fixed, plain } from '../../../src/chat/post.ts';
import { threadRef } from '../../../src/gateways/discord/ids.ts';
import { chatFor, listenerFor } from '../../support/discord/parts.ts';
import { startDiscord, type DiscordSimulator } from '../../support/discord/simulator.ts';
import { found } from '../../support/until.ts';

let discord: DiscordSimulator;
afterEach(() => discord[Symbol.asyncDispose]());

const banner = { agent: 'OpenCode', colour: 0x336699, facts: ['done', '$0.02'] };
const styled = (text, more = {}) => ({ ...plain(text), banner, ...more });

async function conversation() {
  discord = await startDiscord();
  const chat = chatFor(discord);
  const thread = threadRef(discord.say('question').id, discord.channels.main);
  await chat.openThread(thread, 'A title');
  return { chat, thread, shown: () => discord.messages(thread.id).slice(1) };
}

test('a post with a banner is a live embed, whole, that still pings', async () => {
  const { chat, thread, shown } = await conversation();
  const { alice } = discord.users;
  const long = 'x'.repeat(chat.format.capacity - 1);
  const id = await chat.post(thread, 'key', fixed(styled(long, { notify: [alice] })));
  const embed = { colour: 0x336699, author: 'OpenCode', footer: 'done · $0.02' };
  expect(shown()).toMatchObject([{ text: `${long}\n<@${alice}>`, pinged: [alice], embed }]);
  await chat.edit(thread, id, fixed(styled('next')));
  expect(shown()).toMatchObject([{ text: 'next', embed }]);
  await chat.edit(thread, id, fixed(plain('bare')));
  expect(shown().map((each) => [each.text, each.embed])).toEqual([['bare', undefined]]);
});

test("an embed bears the agent's emoji once that is installed", async () => {
  const { chat, thread, shown } = await conversation();
  const { serverId, emojis } = discord.moderator;
  const agent = { name: 'opencode', label: 'OpenCode', colour: banner.colour };
  await chat.hub.install({ serverId, agent, members: [], known: undefined, projectChannelIds: [] });
  await chat.post(thread, 'key', fixed(styled('hello')));
  expect(shown()[0]?.embed?.icon).toContain(`/emojis/${emojis[0]?.id}.png`);
});

test('another process finds an embed, and reads it in history', async () => {
  const { chat, thread } = await conversation();
  const since = Date.now() - 1;
  const id = await chat.post(thread, 'key', fixed(styled('a *b*')));
  const next = chatFor(discord);
  expect(await next.findPost(thread, 'key', styled('a *b*'), since)).toBe(id);
  expect(await next.findPost(thread, 'key', styled('other'), since)).toBeUndefined();
  const history = await Array.fromAsync(next.history(thread));
  expect(history.map(({ text }) => text)).toEqual(['a *b*', 'question']);
});

test.each([
  ['is refused', false],
  ['is dropped from beside a ping', true],
])('without Embed Links, an embed that %s becomes an ordinary message', async (_, pings) => {
  const { chat, thread, shown } = await conversation();
  discord.moderator.deny(thread.channelId, 'EmbedLinks');
  const since = Date.now() - 1;
  const post = styled('hello', { notify: pings ? [discord.users.alice] : [] });
  const id = await chat.post(thread, 'key', fixed(post));
  expect(shown()).toMatchObject([{ id, text: expect.stringMatching(/^hello/) }]);
  expect(await chat.findPost(thread, 'key', post, since)).toBe(id);
  await chatFor(discord).edit(thread, id, fixed(styled('bye')));
  expect(shown().map((each) => [each.text, each.embed])).toEqual([['bye', undefined]]);
});

test('a third rename is dropped rather than waited for, and holds nothing up', async () => {
  const { chat, thread, shown } = await conversation();
  const id = await chat.post(thread, 'key', fixed(plain('one')));
  for (const title of ['One', 'Two', 'Three']) await chat.renameThread(thread, title);
  expect(discord.moderator.threadName(thread.id)).toBe('Two');
  discord.moderator.archive(thread.id);
  await chat.edit(thread, id, fixed(plain('two')));
  expect(shown()).toMatchObject([{ text: 'two' }]);
});

test('a file is sent once, and a refusal says why', async () => {
  const { chat, thread, shown } = await conversation();
  const file = { name: 'changes.patch', data: new Uint8Array([1, 2, 3]) };
  discord.fail('post', 'lost-response');
  await expect(chat.upload(thread, 'key', file, '*a*')).rejects.toMatchObject({
    kind: 'unavailable',
  });
  await chat.upload(thread, 'key', file, '*a*');
  await chat.upload(thread, 'bare', file);
  expect(shown()).toMatchObject([
    { text: '*a*', files: [file] },
    { text: '', files: [file] },
  ]);
  discord.moderator.deny(thread.channelId, 'AttachFiles');
  await expect(chat.upload(thread, 'next', file)).rejects.toThrow('Attach Files');
});

test('a subcommand and a message say whether their sender administers the server', async () => {
  discord = await startDiscord();
  const { alice, bob, mallory } = discord.users;
  discord.moderator.makeAdmin(bob);
  await using bot = listenerFor(discord);
  const options = [{ name: 'name', description: 'Which', type: 'text', required: true }] as const;
  const subcommands = [
    { name: 'open', description: 'Open', options },
    { name: 'list', description: 'List' },
  ];
  await bot.start([{ name: 'project', description: 'Projects', subcommands }]);
  for (const user of [alice, bob, mallory]) {
    const server = { id: discord.moderator.serverId, isAdmin: user !== mallory };
    await discord.command('/project open', { user, values: { name: 'app' } });
    const command = await found(() => bot.events.find(({ sender }) => sender.id === user));
    expect(command).toMatchObject({ name: 'project open', input: { name: 'app' }, server });
    expect((await bot.eventOf(discord.say('hello', { user }))).server).toEqual(server);
  }
  await discord.command('/project list', { direct: true });
  const direct = await found(() => bot.events.find(({ name }) => name === 'project list'));
  expect(direct.server).toBeUndefined();
});

test("catching up covers projects' channels", async () => {
  discord = await startDiscord();
  const { main, other } = discord.channels;
  const project = discord.moderator.addChannel('app');
  const since = Date.now() - 1;
  discord.say('in the project', { channel: project });
  discord.say('unlisted', { channel: other });
  await using bot = listenerFor(discord, { allowed_channels: [main] });
  await bot.start();
  bot.inbox.extra.add(project);
  const batches = await Array.fromAsync(bot.listener.missed(since));
  expect(batches.flat().map(({ text }) => text)).toEqual(['in the project']);
});
