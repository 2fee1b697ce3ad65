import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { chatFor, listenerFor } from '../../support/discord/parts.ts';
import { startDiscord, type DiscordSimulator } from '../../support/discord/simulator.ts';

let discord: DiscordSimulator;
let bot: ReturnType<typeof listenerFor>;

beforeEach(async () => {
  discord = await startDiscord();
  bot = listenerFor(discord);
  await bot.start();
});
afterEach(async () => {
  await bot[Symbol.asyncDispose]();
  await discord[Symbol.asyncDispose]();
});

const data = Buffer.from('hello');
const paste = { name: 'message.txt', data };
const voice = { name: 'voice.ogg', data, contentType: 'audio/ogg; codecs=opus', isVoice: true };

async function download({ thread, message, attachments: [attachment] }, maxBytes = 5) {
  const limits = { maxBytes, signal: new AbortController().signal };
  return Buffer.from(await chatFor(discord).download({ thread, message, attachment }, limits));
}

test('files and voice messages come with live, missed and forwarded messages', async () => {
  const first = discord.say('', { files: [paste] });
  const spoken = discord.say('', { thread: first.thread, files: [voice] });
  const forward = await bot.eventOf(discord.say('', { thread: first.thread, forward: spoken }));
  const heard = { name: 'voice.ogg', contentType: voice.contentType, bytes: 5, isVoice: true };
  const expected = [[{ name: 'message.txt', bytes: 5, isVoice: false }], [heard], [heard]];
  for (const events of [bot.events, await bot.listener.missedIn(forward.thread, 0)]) {
    expect(events.map(({ attachments }) => attachments)).toMatchObject(expected);
  }
  expect(await download(forward)).toEqual(data);
});

test('a file is downloaded after its link has expired', async () => {
  const event = await bot.eventOf(discord.say('', { files: [paste] }));
  const [{ files }] = await Array.fromAsync(chatFor(discord).history(event.thread));
  expect((await fetch(files[0].url)).status).toBe(200);
  discord.expireLinks();
  expect((await fetch(files[0].url)).status).toBe(404);
  expect(await download(event)).toEqual(data);
});

test('a file that is too large, or whose message is gone, is refused in words', async () => {
  const message = discord.say('', { files: [paste] });
  const event = await bot.eventOf(message);
  await expect(download(event, 4)).rejects.toThrow('larger than the limit');
  discord.delete(message);
  await expect(download(event)).rejects.toThrow('The message was deleted.');
});

test('a file on another host is not fetched', async () => {
  await using elsewhere = await startDiscord();
  const attachments = [{ id: '1', filename: 'a', size: 1, url: elsewhere.settings.api_url }];
  const event = await bot.eventOf(discord.say('', { fields: { attachments } }));
  await expect(download(event)).rejects.toThrow("not on the chat platform's own servers");
  expect(elsewhere.calls).toEqual([]);
});
