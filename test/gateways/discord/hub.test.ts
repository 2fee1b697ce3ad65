import { afterEach, expect, test } from '@jest/globals';
import sharp from 'sharp';
import { chatFor } from '../../support/discord/parts.ts';
import { startDiscord, type DiscordSimulator } from '../../support/discord/simulator.ts';

let discord: DiscordSimulator;
afterEach(() => discord[Symbol.asyncDispose]());

const agent = { name: 'opencode', label: 'OpenCode', colour: 0x336699 };

async function emptyServer() {
  discord = await startDiscord({ empty: true });
  const { moderator, users } = discord;
  const { hub } = chatFor(discord);
  const request = { serverId: moderator.serverId, agent, members: [users.alice], known: undefined };
  const install = (changes = {}) => hub.install({ ...request, projectChannelIds: [], ...changes });
  const channel = (id) => moderator.channels.find((each) => each.id === id);
  const names = () => moderator.channels.map(({ name }) => name);
  return { hub, moderator, users, install, channel, names };
}

test('an agent gets a private category, #bot-commands and an emoji in its colour', async () => {
  const { moderator, users, install, channel } = await emptyServer();
  const { section, made, kept } = await install();
  expect([made, kept]).toEqual([['category OpenCode', '#bot-commands', 'emoji'], []]);
  const access = { isPrivate: true, viewers: [users.bot, users.alice] };
  expect(channel(section.categoryId)).toMatchObject({ isCategory: true, ...access });
  expect(channel(section.commandsChannelId)).toMatchObject({
    parent: section.categoryId,
    ...access,
  });
  const png = Buffer.from(moderator.emojis[0]!.image.split(',')[1]!, 'base64');
  const pixel = sharp(png).extract({ left: 64, top: 16, width: 1, height: 1 }).raw();
  expect([...(await pixel.toBuffer())]).toEqual([0x33, 0x66, 0x99, 255]);
});

test('installing again makes nothing, at once or after a rename', async () => {
  const { moderator, install, names } = await emptyServer();
  const [{ section }, second] = await Promise.all([install(), install()]);
  expect(second).toMatchObject({ section, made: [] });
  moderator.renameChannel(section.categoryId, 'Ours');
  moderator.renameChannel(section.commandsChannelId, 'desk');
  const kept = ['category Ours', '#desk', 'emoji'];
  expect(await install({ known: section })).toEqual({ section, made: [], kept });
  expect(names()).toEqual(['general', 'Ours', 'desk']);
});

test('what was deleted is mended', async () => {
  const { hub, moderator, install, channel } = await emptyServer();
  const first = (await install()).section;
  moderator.deleteChannel(first.commandsChannelId);
  expect(await hub.channelExists(first.commandsChannelId)).toBe(false);
  const second = await install({ known: first });
  expect(second.made).toEqual(['#bot-commands']);

  moderator.deleteChannel(first.categoryId);
  await expect(hub.openChannel(first, 'app')).rejects.toThrow('Run /install again');
  const { section, made } = await install({ known: second.section });
  expect(made).toEqual(['category OpenCode']);
  expect(channel(second.section.commandsChannelId)?.parent).toBe(section.categoryId);
});

test('a change of members reaches every channel of the section', async () => {
  const { hub, users, install, channel } = await emptyServer();
  const { section } = await install();
  const project = await hub.openChannel(section, 'app');
  const members = [users.bob, '404'];
  expect((await install({ members })).made).toEqual(['changes to who has access']);
  for (const id of [section.categoryId, section.commandsChannelId, project]) {
    expect(channel(id)).toMatchObject({ isPrivate: true, viewers: [users.bot, users.bob] });
  }
  expect((await install({ members })).made).toEqual([]);
});

test('the projects of a deleted category move into the new one, and take its members', async () => {
  const { hub, moderator, users, install, channel } = await emptyServer();
  const known = (await install()).section;
  const project = await hub.openChannel(known, 'app');
  moderator.deleteChannel(known.categoryId);
  const projectChannelIds = [project, '404'];
  const { section } = await install({ known, members: [users.bob], projectChannelIds });
  expect(channel(project)).toMatchObject({
    parent: section.categoryId,
    isPrivate: true,
    viewers: [users.bot, users.bob],
  });
});

test('a lost response makes no second category', async () => {
  const { install, names, moderator } = await emptyServer();
  await install({ agent: { ...agent, name: 'first' } });
  discord.fail('other', 'lost-response');
  await expect(install()).rejects.toMatchObject({ kind: 'unavailable' });
  expect((await install()).kept).toEqual(['category OpenCode']);
  expect(names().slice(1)).toEqual([
    'OpenCode (first)',
    'bot-commands',
    'OpenCode',
    'bot-commands',
  ]);
  expect(moderator.emojis).toHaveLength(2);
});

test("someone else's category or channel of the same name is left alone", async () => {
  const { hub, moderator, install, channel } = await emptyServer();
  const theirs = moderator.addCategory('OpenCode');
  const { section } = await install();
  const open = moderator.addChannel('app', section.categoryId);
  expect(await hub.openChannel(section, 'app')).not.toBe(open);
  expect((await install()).section.categoryId).not.toBe(theirs);
  for (const id of [theirs, open])
    expect(channel(id)).toMatchObject({ isPrivate: false, viewers: [] });
});

test("a project's channel is as private as its section, and is made once", async () => {
  const { hub, users, install, channel } = await emptyServer();
  const { section } = await install();
  const id = await hub.openChannel(section, 'My App.js');
  expect(await hub.openChannel(section, 'My App.js')).toBe(id);
  expect(await hub.channelExists(id)).toBe(true);
  expect(channel(id)).toMatchObject({
    name: 'my-app-js',
    isPrivate: true,
    viewers: [users.bot, users.alice],
  });
  await expect(hub.openChannel(section, 'Bot Commands')).rejects.toThrow('another name');
});

test('a missing permission is named, with a link that grants it', async () => {
  const { moderator, install } = await emptyServer();
  moderator.revoke('ManageRoles');
  await install();
  await expect(install({ members: [] })).rejects.toThrow(/Manage Roles.*permissions=309506198608/);
  moderator.revoke('ManageChannels');
  await expect(install({ agent: { ...agent, name: 'new' } })).rejects.toThrow('Manage Channels');
});

test("Discord's limits are explained", async () => {
  const { hub, moderator, install } = await emptyServer();
  const { section } = await install();
  for (let n = 0; n < 49; n++) moderator.addChannel(`in-${n}`, section.categoryId);
  await expect(hub.openChannel(section, 'app')).rejects.toThrow('limit of 50 channels');
  for (let n = 0; n < 448; n++) moderator.addChannel(`out-${n}`);
  await expect(hub.openChannel(section, 'app')).rejects.toThrow('limit of 500 channels');
  const members = Array.from({ length: 99 }, (_, n) => String(n));
  await expect(install({ members })).rejects.toThrow('98 people');
});
