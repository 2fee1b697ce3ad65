import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { fixed, plain } from '../../../src/chat/post.ts';
import { directRef, threadRef } from '../../../src/gateways/discord/ids.ts';
import { chatFor } from '../../support/discord/parts.ts';
import { startDiscord, type DiscordSimulator } from '../../support/discord/simulator.ts';
import { until } from '../../support/until.ts';

let discord: DiscordSimulator;
afterEach(() => discord[Symbol.asyncDispose]());

const words = (text) => fixed(plain(text));

async function conversation() {
  discord = await startDiscord();
  const chat = chatFor(discord);
  const asked = discord.say('question');
  const thread = threadRef(asked.id, discord.channels.main);
  await chat.openThread(thread, 'A title');
  const shown = () => discord.messages(thread.id).slice(1);
  return { chat, thread, shown, texts: () => shown().map(({ text }) => text) };
}

test('a thread is opened once, however often it is asked for', async () => {
  const { chat, thread } = await conversation();
  await chat.openThread(thread, 'Another');
  expect(discord.moderator.threadName(thread.id)).toBe('A title');
});

test('a forum post and a DM need no thread', async () => {
  const { chat } = await conversation();
  const forum = discord.moderator.addForum('help');
  const post = threadRef(discord.startPost(forum, 'Help', 'first').thread, forum);
  const direct = directRef(discord.say('first', { direct: true }).thread);
  for (const thread of [post, direct]) {
    await chat.openThread(thread, 'Title');
    await chat.post(thread, 'key', words('answer'));
    const history = await Array.fromAsync(chat.history(thread));
    expect(history.map(({ text }) => text)).toEqual(['answer', 'first']);
  }
});

test('a post is edited and removed, with its buttons', async () => {
  const { chat, thread, shown } = await conversation();
  const buttons = 'abcdef'.split('').map((id) => ({ id, label: id }));
  const id = await chat.post(thread, 'key', fixed({ ...plain('one'), buttons }));
  expect(shown()).toMatchObject([{ id, text: 'one', buttons: 'abcdef'.split('') }]);
  await chat.edit(thread, id, words('two'));
  expect(shown()).toMatchObject([{ id, text: 'two', buttons: [] }]);
  await chat.remove(thread, id);
  await chat.remove(thread, id);
  expect(shown()).toEqual([]);
  await expect(chat.edit(thread, id, words('x'))).rejects.toMatchObject({ kind: 'message-gone' });
});

test('only the people in notify are pinged', async () => {
  const { chat, thread, shown } = await conversation();
  const { alice, bob } = discord.users;
  const text = `@everyone <@&${discord.moderator.addRole('ops')}> <@${bob}>`;
  await chat.post(thread, 'key', fixed({ blocks: [{ kind: 'markdown', text }], notify: [alice] }));
  expect(shown()[0].pinged).toEqual([alice]);
});

test.each(['lost-response', 'server-error'] as const)(
  'a post repeated after a %s leaves one copy',
  async (fault) => {
    const { chat, thread, texts } = await conversation();
    discord.fail('post', fault);
    await expect(chat.post(thread, 'key', words('once'))).rejects.toMatchObject({
      kind: 'unavailable',
    });
    await chat.post(thread, 'key', words('once'));
    expect(texts()).toEqual(['once']);
  },
);

test('another process finds our post, and takes nobody else’s for it', async () => {
  const { chat, thread } = await conversation();
  const since = Date.now() - 1;
  discord.say('done', { thread: thread.id });
  const restarted = chatFor(discord);
  expect(await restarted.findPost(thread, 'key', plain('done'), since)).toBeUndefined();
  const id = await chat.post(thread, 'key', words('done'));
  expect(await restarted.findPost(thread, 'key', plain('done'), since)).toBe(id);
  expect(
    await restarted.findPost(thread, 'key', plain('done'), Date.now() + 60_000),
  ).toBeUndefined();
});

test('a 429 is sat out, and the newest state is sent after it', async () => {
  const { chat, thread, texts } = await conversation();
  discord.fail('post', 'rate-limit');
  const refusal = () => discord.calls.find(({ status }) => status === 429);
  await chat.post(thread, 'key', { urgent: true, render: () => plain(refusal() ? 'new' : 'old') });
  expect(texts()).toEqual(['new']);
  expect(discord.calls.at(-1)!.at - refusal()!.at).toBeGreaterThanOrEqual(1000);
});

test('more posts than the limit allows all arrive, with no 429', async () => {
  const { chat, thread, texts } = await conversation();
  const parts = '1234567'.split('');
  for (const part of parts) await chat.post(thread, part, words(part));
  expect(texts()).toEqual(parts);
  expect(discord.calls.filter(({ status }) => status === 429)).toEqual([]);
});

test('reactions are safe to repeat, and sit out a 429', async () => {
  const { chat, thread } = await conversation();
  const message = { channelId: thread.channelId, id: thread.id };
  discord.fail('react', 'rate-limit');
  for (const emoji of ['👀', '👨‍💻', '👨‍💻', '⚡']) await chat.react(message, emoji);
  await chat.unreact(message, '👀');
  await chat.unreact(message, '👀');
  expect(await chat.ownReactions(thread, message)).toEqual(['👨‍💻', '⚡']);
});

test('an archived thread is reopened for an edit', async () => {
  const { chat, thread, texts } = await conversation();
  const id = await chat.post(thread, 'key', words('one'));
  discord.moderator.archive(thread.id);
  await chat.edit(thread, id, words('two'));
  expect(texts()).toEqual(['two']);
});

test.each([
  ['unlock', (id) => discord.moderator.archive(id, { locked: true })],
  ['deleted', (id) => discord.deleteThread(id)],
  ['Send Messages in Threads', () => discord.setWritable(false)],
  ['Reset Token', () => discord.moderator.resetToken()],
])(
  'a thread that cannot be written to is unreachable, and the error says "%s"',
  async (fix, spoil) => {
    const { chat, thread } = await conversation();
    const id = await chat.post(thread, 'first', words('one'));
    spoil(thread.id);
    const error = { kind: 'unreachable', message: expect.stringContaining(fix) };
    await expect(chat.post(thread, 'second', words('two'))).rejects.toMatchObject(error);
    await expect(chat.edit(thread, id, words('two'))).rejects.toMatchObject(error);
  },
);

test('content that is too long is rejected', async () => {
  const { chat, thread } = await conversation();
  await expect(chat.post(thread, 'key', words('x'.repeat(2001)))).rejects.toMatchObject({
    kind: 'rejected',
  });
});

test('history runs back over many pages to the first message', async () => {
  const { chat, thread } = await conversation();
  for (let n = 0; n < 230; n++) discord.say(`${n}`, { thread: thread.id });
  await chat.post(
    thread,
    'key',
    fixed({ ...plain('a_b *c*'), buttons: [{ id: 'stop', label: 'Stop' }] }),
  );
  const history = await Array.fromAsync(chat.history(thread));
  expect(history).toHaveLength(232);
  expect(history[0]).toMatchObject({ isOwn: true, text: 'a_b *c*', buttonIds: ['stop'] });
  expect(history.at(-1)).toMatchObject({
    isOwn: false,
    text: 'question',
    author: { name: 'alice' },
  });
});

test('the typing sign shows, and its failure troubles nobody', async () => {
  const { chat, thread } = await conversation();
  const typed = () => discord.calls.filter(({ path }) => path.endsWith('/typing'));
  discord.fail('other', 'server-error');
  for (const statuses of [[502], [502, 204]]) {
    await chat.setWorking(thread, true);
    await until(() => expect(typed().map(({ status }) => status)).toEqual(statuses));
    await chat.setWorking(thread, false);
  }
});

test('typing signs over the rate limit are dropped, and do not show after their turns', async () => {
  const { chat, thread } = await conversation();
  const shown = () => discord.calls.filter((c) => c.path.endsWith('/typing') && c.status === 204);
  for (let turn = 0; turn < 8; turn++) {
    await chat.setWorking(thread, true);
    await chat.setWorking(thread, false);
  }
  await until(() => shown().length >= 5);
  // The limit is five in 5 s.
  await sleep(5_500);
  expect(shown()).toHaveLength(5);
});

test('a line pings exactly the people and roles in notify, and a quote pings nobody', async () => {
  const { chat, thread, shown } = await conversation();
  const { alice, bob, mallory } = discord.users;
  const { team } = discord;
  const user = (id) => ({ kind: 'user', id, name: 'someone' });
  const blocks: any = [
    { kind: 'line', parts: ['From *', user(alice)] },
    { kind: 'quote', text: `@everyone\n\n<@${mallory}>` },
    { kind: 'line', parts: ['cc ', user(bob), ' ', { kind: 'role', id: team.id, name: 'team' }] },
  ];
  await chat.post(thread, 'key', fixed({ blocks, notify: [bob, team.id] }));
  expect(shown()).toMatchObject([
    {
      text: `From *<@${alice}>\n> @everyone\n> \n> <@${mallory}>\ncc <@${bob}> ${team.mention}`,
      pinged: [bob, team.id],
    },
  ]);
});

test('the bot can write in a channel, under its own message there, and in a DM', async () => {
  const { chat } = await conversation();
  const { other } = discord.channels;
  await chat.openThread(chat.channel(other), 'Needs none');
  const id = await chat.post(chat.channel(other), 'key', words('top'));
  const under = chat.threadUnder(other, id);
  await chat.openThread(under, 'Title');
  await chat.post(under, 'key', words('inside'));
  await chat.post(await chat.direct(discord.users.bob), 'key', words('psst'));
  expect(discord.channelMessages(other)).toMatchObject([{ text: 'top' }]);
  expect(discord.messages(id)).toMatchObject([{ text: 'top' }, { text: 'inside' }]);
  expect(discord.directMessages(discord.users.bob)).toMatchObject([{ text: 'psst' }]);
});

test.each([-120_000, 120_000])(
  'a post is found, and an older twin is not, with Discord’s clock off by %d ms',
  async (clockSkewMs) => {
    discord = await startDiscord({ clockSkewMs });
    const chat = chatFor(discord);
    const thread = chat.channel(discord.channels.main);
    const since = Date.now();
    const id = await chat.post(thread, 'key', words('done'));
    expect(await chatFor(discord).findPost(thread, 'key', plain('done'), since)).toBe(id);
    expect(await chat.findPost(thread, 'key', plain('done'), Date.now() + 60_000)).toBeUndefined();
  },
);

test('history knows who called the bot, also by its role', async () => {
  const { chat, thread } = await conversation();
  const { users, team, moderator } = discord;
  for (const mention of [`<@${users.bot}>`, `<@&${moderator.botRole}>`, team.mention]) {
    discord.say(`${mention} hi`, { thread: thread.id });
  }
  const history = await Array.fromAsync(chat.history(thread));
  expect(history.map(({ text, mentionsBot }) => [text, mentionsBot])).toEqual([
    [`@team (${team.id}) hi`, false],
    ['hi', true],
    ['hi', true],
    ['question', false],
  ]);
});

test('reading 5,000 messages holds up no other thread’s writes', async () => {
  const { chat, thread } = await conversation();
  discord.backfill(thread.id, 5000, { agoMs: 1000 });
  const pages = () => discord.calls.filter(({ path }) => path.endsWith(`${thread.id}/messages`));
  const reading = Array.fromAsync(chat.history(thread));
  const other = chat.channel(discord.channels.other);
  const id = await chat.post(other, 'key', { urgent: false, render: () => plain('one') });
  await chat.edit(other, id, { urgent: false, render: () => plain('two') });
  expect(pages().length).toBeLessThan(50);
  const history = await reading;
  expect([history.length, history[0].text]).toEqual([5001, 'old 5000']);
  expect(discord.calls.filter(({ status }) => status === 429)).toEqual([]);
});
