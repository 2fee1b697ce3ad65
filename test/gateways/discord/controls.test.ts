import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { fixed, plain } from '../../../src/chat/post.ts';
import { chatFor, listenerFor } from '../../support/discord/parts.ts';
import { startDiscord, type DiscordSimulator } from '../../support/discord/simulator.ts';
import { found } from '../../support/until.ts';

let discord: DiscordSimulator;
let bot: ReturnType<typeof listenerFor>;

beforeEach(async () => {
  discord = await startDiscord({ rateLimits: false });
  bot = listenerFor(discord, { allowed_role_ids: [discord.team.id] });
  const { receive } = bot.inbox;
  // The tests answer by hand, so a command must go on thinking.
  bot.inbox.receive = (event) => receive(event).then(() => new Promise(() => {}));
  await bot.start();
});
afterEach(async () => {
  await bot[Symbol.asyncDispose]();
  await discord[Symbol.asyncDispose]();
});

const shown = () => discord.privateMessages(discord.users.alice);
const file = { name: 'thread.txt', data: new TextEncoder().encode('héllo') };
const menu = { id: 'models', placeholder: 'Pick', options: [{ value: 'm1', label: 'One' }] };

async function eventFrom(action: () => Promise<void>) {
  const next = bot.events.length;
  await action();
  return found(() => bot.events[next]);
}
const command = () => eventFrom(() => discord.command('/reset', {}));

test('a command brings its options as text, and whom they mention, but never everyone', async () => {
  const { bob } = discord.users;
  const { team, moderator } = discord;
  const targets = `<@${bob}>${team.mention} <@!${bob}> @here <@&${moderator.everyoneRole}>`;
  const values = { targets, days: '3', loud: 'false' };
  const event = await eventFrom(() => discord.command('/remind', { values }));
  expect(event.input).toEqual({
    targets: `@bob (${bob})@team (${team.id}) @bob (${bob}) @here @everyone`,
    days: '3',
    loud: 'false',
  });
  expect(event.mentions).toEqual([
    { kind: 'user', id: bob, name: 'bob' },
    { kind: 'role', id: team.id, name: 'team' },
  ]);
});

test('a command works in a DM', async () => {
  const event = await eventFrom(() => discord.command('/reset', { direct: true }));
  const direct = await chatFor(discord).direct(discord.users.alice);
  expect(event).toMatchObject({ place: direct, thread: direct });
});

test('a full menu opens whatever its labels, beside four rows of buttons', async () => {
  const options = Array.from({ length: 25 }, (_, n) => ({
    value: `m${n}`,
    label: n === 0 ? ' ' : `${n} ${'👨‍💻'.repeat(60)}`,
    description: n === 0 ? '' : 'x'.repeat(300),
  }));
  const buttons = options.slice(0, 20).map(({ value, label }) => ({ id: value, label }));
  const full = { id: 'models', placeholder: 'x'.repeat(300), options };
  await (await command()).respond({ ...plain('Models'), menu: full, buttons });
  expect(shown()[0].menu).toHaveLength(25);
  expect(shown()[0].buttons).toHaveLength(20);
  const pick = await eventFrom(() => discord.pick(shown()[0], '(no name)'));
  expect(pick).toMatchObject({ kind: 'click', buttonId: 'models', value: 'm0' });
});

test('an answer to a click can take the place of a private one', async () => {
  await (await command()).respond({ ...plain('Models'), menu });
  const pick = await eventFrom(() => discord.pick(shown()[0], 'One'));
  await pick.respond(plain('Chosen.'), { replace: true });
  expect(shown()).toMatchObject([{ text: 'Chosen.', menu: [] }]);
});

test('a form is opened by a listener that never saw its button, and the answer stays private', async () => {
  const chat = chatFor(discord);
  const { main } = discord.channels;
  const buttons = Array.from({ length: 25 }, (_, n) => ({
    id: String(n).padEnd(100, 'x'),
    label: `${n}`.padEnd(80, '.'),
    form: n === 24,
  }));
  await chat.post(chat.channel(main), 'key', fixed({ ...plain('Log in'), buttons }));
  const [post] = discord.channelMessages(main);
  const filled = await eventFrom(() => discord.fill(post, buttons[24].label, 'a#1 *b*'));
  expect(filled).toMatchObject({ kind: 'click', buttonId: buttons[24].id, value: 'a#1 *b*' });
  await filled.respond(plain('Thanks.'), { replace: true });
  expect(shown()).toMatchObject([{ text: 'Thanks.' }]);
  expect(discord.channelMessages(main)).toMatchObject([{ text: 'Log in' }]);
  expect(bot.events).toHaveLength(1);
});

test('a long answer goes on in private, with its controls and its file at the end', async () => {
  const lines = Array.from({ length: 400 }, (_, n) => `line_${n} *of* many`);
  await (await command()).respond({ ...plain(lines.join('\n')), menu }, { file });
  expect(shown().flatMap(({ text }) => text.split('\n'))).toEqual(lines);
  expect(shown().filter((each) => each.menu.length + each.files.length)).toEqual([shown().at(-1)]);
  const [sent] = shown().at(-1)!.files;
  expect([sent.name, Buffer.from(sent.data).toString()]).toEqual(['thread.txt', 'héllo']);
  expect(discord.channelMessages(discord.channels.main)).toEqual([]);
});

test('when a file is too large, the text still goes, with a note', async () => {
  discord.moderator.limitUploads(1);
  await (await command()).respond(plain('Here it is.'), { file });
  expect(shown()).toMatchObject([
    { text: 'Here it is.\nthread.txt could not be sent: it is too large for Discord.', files: [] },
  ]);
  expect(discord.interactions.thinking).toBe(0);
});

test('a typed command can get several answers, and a missing Attach Files is named', async () => {
  const event = await bot.eventOf(discord.say('/export-thread'));
  await event.respond(plain('One.'), { file });
  discord.moderator.deny(discord.channels.main, 'AttachFiles');
  await event.respond(plain('Two.'), { file });
  expect(discord.messages(event.id).slice(1)).toMatchObject([
    { text: 'One.', files: [{ name: 'thread.txt' }] },
    { text: expect.stringMatching(/^Two\.\n.*Attach Files/), files: [] },
  ]);
});
