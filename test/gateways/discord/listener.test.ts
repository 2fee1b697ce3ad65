import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { fixed, plain } from '../../../src/chat/post.ts';
import { chatFor, listenerFor } from '../../support/discord/parts.ts';
import { startDiscord, type DiscordSimulator } from '../../support/discord/simulator.ts';
import { found, until } from '../../support/until.ts';

let discord: DiscordSimulator;
let bot: ReturnType<typeof listenerFor>;
let ping: string;
let oncall: string;

beforeEach(async () => {
  discord = await startDiscord();
  ping = discord.mention(discord.users.bot);
  oncall = discord.moderator.addRole('oncall');
  bot = listenerFor(discord, { allowed_role_ids: [oncall] });
  await bot.start();
});
afterEach(async () => {
  await bot[Symbol.asyncDispose]();
  await discord[Symbol.asyncDispose]();
});

const heard = (text, options?) => bot.eventOf(discord.say(text, options));
const ofKind = (kind) => found(() => bot.events.find((event) => event.kind === kind));

async function botPost(post = plain('answer')) {
  const { thread } = await heard(ping);
  const chat = chatFor(discord);
  await chat.openThread(thread, 'Title');
  await chat.post(thread, 'key', fixed(post));
  return discord.messages(thread.id)[1];
}

test('a mention opens a thread, a reply is inside it, and neither costs a request', async () => {
  const { alice, bob } = discord.users;
  const first = await heard(`${ping} ask <@${bob}> in <#${discord.channels.other}>`);
  const thread = {
    platform: 'discord',
    id: first.id,
    rootId: first.id,
    channelId: discord.channels.main,
    isDirect: false,
  };
  expect(first).toMatchObject({
    text: `ask @bob (${bob}) in #other (${discord.channels.other})`,
    addressee: 'bot',
    opensThread: true,
    thread,
    sender: { id: alice, name: 'alice', isBot: false },
    obstacle: undefined,
  });
  expect(await heard('more', { thread: first.id })).toMatchObject({
    addressee: 'nobody',
    opensThread: false,
    thread,
    message: { channelId: first.id },
  });
  expect(discord.calls.filter(({ operation }) => operation === 'read')).toEqual([]);
});

test('a forum post and a DM are threads already', async () => {
  const forum = discord.moderator.addForum('help');
  const post = discord.startPost(forum, 'Help', `${ping} hi`);
  expect(await bot.eventOf(post)).toMatchObject({
    opensThread: false,
    thread: { id: post.id, channelId: forum },
  });
  const direct = discord.say('hi', { direct: true });
  expect(await bot.eventOf(direct)).toMatchObject({
    opensThread: false,
    thread: { id: direct.thread, channelId: direct.thread, isDirect: true },
  });
});

test('the bot is called by its roles and by a reply that pings it', async () => {
  const answer = await botPost();
  const bob = discord.mention(discord.users.bob);
  const reply = { thread: answer.thread, quote: answer, ping: true };
  const cases = [
    [`<@&${discord.moderator.botRole}> hi`, {}, 'bot'],
    [`<@&${oncall}> hi`, {}, 'bot'],
    [`<@&${discord.moderator.addRole('ops')}> hi`, {}, 'other'],
    ['@everyone hi', {}, 'nobody'],
    [`${bob} hi`, {}, 'other'],
    [`${bob} ask ${ping}`, {}, 'bot'],
    ['why?', reply, 'bot'],
    [`${bob} look`, reply, 'other'],
    ['why?', { ...reply, ping: false }, 'nobody'],
  ];
  for (const [text, options, addressee] of cases) {
    expect([text, (await heard(text, options)).addressee]).toEqual([text, addressee]);
  }
});

test('a reply and a forward bring what they quote', async () => {
  const quote = discord.say('it broke', { user: discord.users.bob });
  expect((await heard('why?', { quote })).quote).toEqual({ author: 'bob', text: 'it broke' });
  expect((await heard('', { forward: quote })).quote.text).toBe('it broke');
});

test('our own messages and system notices are not events, and a webhook is a bot', async () => {
  const { thread } = await botPost();
  discord.say('New name', { thread, fields: { type: 4 } });
  discord.say('', { thread, fields: { type: 6 } });
  const hook = await heard('deployed', { thread, fields: { webhook_id: '1' } });
  expect(hook.sender.isBot).toBe(true);
  expect(bot.order).toEqual(['connected', thread, hook.id]);
});

test('edits and deletions name their message and thread', async () => {
  const first = discord.say(`${ping} one`);
  const [second, third] = ['two', 'three'].map((text) =>
    discord.say(text, { thread: first.thread }),
  );
  discord.edit(first, `${ping} uno`);
  discord.delete(first);
  discord.moderator.bulkDelete(first.thread, [second.id, third.id]);
  await until(() => bot.events.length === 7);
  discord.deleteThread(first.thread);
  await ofKind('deletion');
  expect(bot.events.slice(3).map(({ messageId, text }) => [messageId, text])).toEqual([
    [first.id, 'uno'],
    [first.id, undefined],
    [second.id, undefined],
    [third.id, undefined],
    [undefined, undefined],
  ]);
  for (const { thread } of bot.events) expect(thread).toEqual(bot.events[0].thread);
  expect(new Set(bot.events.map(({ id }) => id)).size).toBe(8);
});

test('a missing permission is named', async () => {
  discord.moderator.deny(discord.channels.main, 'CreatePublicThreads');
  expect((await heard(ping)).obstacle).toMatch(/lacks Create Public Threads in #main/);
});

test('a response to a message is one reply that pings nobody', async () => {
  const event = await heard(ping);
  await event.respond(plain('No.'));
  await event.respond(plain('No.'));
  expect(discord.messages(event.id).slice(1)).toMatchObject([{ text: 'No.', pinged: [] }]);
});

test('a slash command is answered in private', async () => {
  const { thread } = await botPost();
  const receive = bot.inbox.receive;
  bot.inbox.receive = async (event: any) => {
    await receive(event);
    await event.respond(plain('one'));
    await event.respond(plain('two'));
  };
  await discord.command('/reset', { thread });
  expect(await ofKind('command')).toMatchObject({
    name: 'reset',
    input: {},
    place: { id: thread, channelId: discord.channels.main },
    thread: { id: thread },
  });
  await until(() => expect(discord.privateTexts(discord.users.alice)).toEqual(['one', 'two']));
});

test('a command that gets no answer stops thinking', async () => {
  await discord.command('/cancel', {});
  const { thread, place } = await ofKind('command');
  expect(thread).toBeUndefined();
  expect(place).toEqual(chatFor(discord).channel(discord.channels.main));
  await until(() => discord.interactions.thinking === 0);
});

test('a click is acknowledged while the inbox is stuck, and shows nothing until answered', async () => {
  const question = await botPost({ ...plain('Run?'), buttons: [{ id: 'yes:1', label: 'Yes' }] });
  const receive = bot.inbox.receive;
  bot.inbox.receive = (event) => receive(event).then(() => new Promise(() => {}));
  const user = discord.users.bob;
  await discord.click(question, 'Yes', { user });
  const click = await ofKind('click');
  expect(click).toMatchObject({
    buttonId: 'yes:1',
    sender: { id: user },
    thread: { id: question.thread },
  });
  expect(discord.privateTexts(user)).toEqual([]);
  await click.respond(plain('Not yours.'));
  expect(discord.privateTexts(user)).toEqual(['Not yours.']);
});
