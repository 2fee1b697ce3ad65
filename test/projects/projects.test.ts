import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { sideBySide } from '../commands/side-by-side.ts';
import { prepareBridge, type Bridge, type Room } from '../support/conversation.ts';
import { describeNeeding } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { ask, channelIn, expectIgnored, folderOf, projectsRoot, server, set } from './rig.ts';

jest.setTimeout(120_000);

describeNeeding(['git'], 'the life of a project', () => {
  let bridge: Bridge;
  let commands: string;
  const promises = sideBySide(() => bridge);
  const nameOn = ({ chat }: Room) => `${chat.platform}-shop`;
  const isDiscord = ({ chat }: Room) => chat.platform === 'discord';
  /** Where `/project open` is used. */
  const lobby = (room: Room) => ({ channel: isDiscord(room) ? commands : room.chat.channels.main });

  beforeAll(async () => {
    bridge = await prepareBridge({
      simulator: { rateLimits: false },
      access: ({ users }) => ({ admin_users: [users.alice] }),
    });
    const { agent, longthread, config } = bridge;
    const table = { ...agent.table('--selectors', 'config'), confine: 'off' };
    longthread.configure({ ...config, agent: table, agents: { review: table } });
    await longthread.start();
  });
  afterAll(() => bridge[Symbol.asyncDispose]());

  test('/install is for server administrators who are let in, from any channel', async () => {
    const room = bridge.on('discord');
    const { users, chat } = room;
    const channel = chat.channels.other;
    server(room).makeAdmin(users.mallory);
    await ask(room, '/project open shop', '/install makes those');
    await ask(room, '/install', 'not allowed', { channel, user: users.mallory });
    await ask(room, '/install', 'Only an administrator', { channel, user: users.bob });
    expect(server(room).channels.filter(({ isCategory }) => isCategory)).toEqual([]);

    expect(await ask(room, '/install', 'review: Made', { channel })).toContain('node: Made');
    const made = server(room).channels.filter(({ isPrivate }) => isPrivate);
    expect(made).toHaveLength(4);
    for (const { viewers } of made) {
      expect(viewers.toSorted()).toEqual([users.alice, users.bob, users.bot].toSorted());
    }
    await ask(bridge.on('slack'), '/install', 'nothing to install');
  });

  test('/install again mends what was deleted, and says what it kept', async () => {
    const room = bridge.on('discord');
    server(room).deleteChannel(await channelIn(room, 'review', 'bot-commands'));
    const answer = await ask(room, '/install', 'review: Made #bot-commands. Kept category');
    expect(answer).toContain('node: Kept');
    commands = await channelIn(room, 'review', 'bot-commands');
  });

  promises(
    '/project open refuses bad names, bad URLs and people who are no admins',
    async (room) => {
      const open = (values, answer) =>
        ask(room, '/project open', answer, { ...lobby(room), values });
      await open({ name: '../up' }, "A project's name");
      await open({ name: 'shop', url: '--upload-pack=true' }, 'A git URL looks like');
      await open({ name: 'shop', url: 'https://me:pass@127.0.0.1/shop.git' }, 'has a login in it');
      await ask(room, '/project open shop', 'not allowed', {
        ...lobby(room),
        user: room.users.bob,
      });
      await ask(room, '/project open shop', 'not allowed', { channel: room.chat.channels.other });
      await ask(room, '/project list', 'No project is open');
    },
  );

  promises("a project's threads work in its folder", async (room) => {
    const name = nameOn(room);
    await ask(room, `/project open ${name}`, `Opened ${name}, in a new folder`, lobby(room));
    await ask(room, `/project open ${name}`, 'already', lobby(room));
    if (isDiscord(room)) room.channel = await channelIn(room, 'review', name);
    expect(room.chat.channelMessages(room.channel).at(-1)?.text).toContain(`the project ${name}`);

    const thread = isDiscord(room) ? room.say('hello') : room.mention('hello');
    await thread.shows('echo: hello');
    expect(folderOf(room, thread)).toBe(projectsRoot(room).at(name));
    await ask(room, '/project list', `${name}: ${isDiscord(room) ? 'review' : 'node'}`);
  });

  promises('talk that is not for the bot starts no thread', async (room) => {
    const { users, chat } = room;
    const ignored = [
      room.say(`${chat.mention(users.bob)} lunch?`),
      room.say('let me in', { user: users.mallory }),
      room.say('build passed', { user: users.otherBot }),
      room.say('chatter', lobby(room)),
    ];
    await expectIgnored(room, ...ignored);
  });

  promises('/project set refuses what is wrong, and changes nothing then', async (room) => {
    await ask(room, '/project set', 'not allowed', { user: room.users.bob, values: { mode: 'x' } });
    await set(room, { model: 'x', daily_budget: '-3' }, 'daily_budget must be an amount');
    await set(room, { agent: 'nobody' }, 'agent must be one of: node, review');
    await set(room, { permissions: 'maybe' }, 'must be ask, allow or deny');
    await set(room, { unset: 'colour' }, 'unset takes any of');
    await set(room, { folder: '../other' }, 'must lie inside the project');
    await set(room, { worktrees: 'true' }, 'need a git repository');
    await set(room, {}, 'model: not set');
  });

  promises('/project set does not make a lost folder again', async (room) => {
    rmSync(projectsRoot(room).at(nameOn(room)), { recursive: true });
    await set(room, { folder: 'web' }, 'is gone from its host');
    await set(room, { worktrees: 'true' }, 'is gone from its host');
    expect(projectsRoot(room).has(nameOn(room))).toBe(false);
  });

  promises('a change of settings is audited', async (room) => {
    projectsRoot(room).write({ [`${nameOn(room)}/web/index.html`]: '' });
    const values = {
      model: 'model-7',
      folder: 'web',
      permissions: 'allow',
      thread_budget: '$2.50',
    };
    await set(room, { ...values, instructions: 'Build with mode=release.' });
    const { chat, longthread, users } = room;
    const isChange = ({ audit, platform }) => audit === 'settings' && platform === chat.platform;
    await until(() =>
      expect(longthread.log.findLast(isChange)).toMatchObject({
        user: users.alice,
        project: nameOn(room),
        changed: { model: 'model-7', subfolder: 'web', permissions: 'allow', threadBudget: 2.5 },
      }),
    );
    if (isDiscord(room)) server(room).renameChannel(room.channel, 'renamed');
    else await set(room, { mentions: 'false' });
  });

  test('a message that was written while the bot was dead starts a thread, by the settings from before', async () => {
    await bridge.longthread.stop('SIGKILL');
    const threads = bridge.rooms.map((room) => ({ room, thread: room.say('!picks\n!ask make') }));
    await bridge.longthread.start();
    for (const { room, thread } of threads) {
      await thread.shows('picks: model-7 default');
      await thread.shows('ran: make');
      expect(folderOf(room, thread)).toBe(projectsRoot(room).at(`${nameOn(room)}/web`));
      expect(JSON.stringify(thread.prompts()[0]?.blocks)).toContain('Build with mode=release.');
    }
    // It was said on Slack while mentions were still needed, and the catch-up has read it again.
    expect(bridge.agent.events('prompt').map(({ text }) => text)).not.toContain('chatter');
  });

  promises('a setting can be unset, and a new agent drops the model', async (room) => {
    const agent = isDiscord(room) ? 'node' : 'review';
    const shown = await set(room, { agent, unset: 'permissions, thread_budget' });
    const lines = ['model: not set', 'permissions: ask (default)', 'thread_budget: not set'];
    expect(shown.split('\n')).toEqual(expect.arrayContaining([...lines, `agent: ${agent}`]));
  });

  promises(
    'the longest instructions are shown whole, and longer ones are refused',
    async (room) => {
      await set(room, { instructions: `${'be brief '.repeat(666)}END` }, 'END');
      await set(room, { instructions: 'x'.repeat(6001) }, 'at most 6000 characters');
    },
  );

  test('a project whose channel was deleted gets a new one, with its settings', async () => {
    const room = bridge.on('discord');
    server(room).deleteChannel(room.channel);
    await ask(room, '/project list', 'its channel was deleted', lobby(room));
    await ask(room, '/project open discord-shop', 'in the folder that was there', lobby(room));
    room.channel = await channelIn(room, 'review', 'discord-shop');
    await set(room, {}, 'folder: web');
    await ask(room, '/project open Discord.Shop', 'belongs to the project', lobby(room));
    expect(await ask(room, '/project list', 'this channel')).not.toContain('\n');
  });

  test('/install moves a project into the category that replaces a deleted one', async () => {
    const room = bridge.on('discord');
    const { parent } = server(room).channels.find(({ id }) => id === room.channel)!;
    server(room).deleteChannel(parent!);
    await ask(room, '/install', 'review: Made category');
    expect(await channelIn(room, 'review', 'discord-shop')).toBe(room.channel);
  });

  promises('/project close leaves the files, and an ordinary channel', async (room) => {
    await ask(room, '/project close', 'not allowed', { user: room.users.bob });
    await ask(room, '/project close', `Closed ${nameOn(room)}`);
    await ask(room, '/project list', 'No project is open');
    expect(projectsRoot(room).has(`${nameOn(room)}/web/index.html`)).toBe(true);
    await expectIgnored(room, room.say('anyone?'));
  });
});
