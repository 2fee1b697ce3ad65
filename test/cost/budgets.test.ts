import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { ask, channelIn, folderOf, projectsRoot, server, set } from '../projects/rig.ts';
import { prepareBridge, type Bridge, type Room, type Thread } from '../support/conversation.ts';
import { until } from '../support/until.ts';

jest.setTimeout(120_000);

const RAISE = 'Raise and go on';
let bridge: Bridge;
const onBoth = (promise: (room: Room) => Promise<void>) => async () => {
  await Promise.all(bridge.rooms.map(promise));
};
const nameOn = ({ chat }: Room) => `${chat.platform}-shop`;
const told = (thread: Thread) => thread.prompts().map(({ blocks }) => JSON.stringify(blocks));

beforeAll(async () => {
  bridge = await prepareBridge({
    simulator: { rateLimits: false },
    access: ({ users }) => ({ admin_users: [users.alice] }),
  });
  const { agent, longthread, config } = bridge;
  const table = (...flags: string[]) => ({
    ...agent.table('--selectors', 'config', ...flags),
    confine: 'off',
  });
  longthread.configure({
    ...config,
    agent: { ...table(), permissions: 'allow', prices: { input: 1, output: 10 } },
    agents: { other: { ...table('--system-prompt'), working_dir: `${agent.dir}/elsewhere` } },
  });
  await longthread.start();
  const discord = bridge.on('discord');
  await ask(discord, '/install', 'Made');
  discord.channel = await channelIn(discord, 'node', 'bot-commands');
  await onBoth(async (room) => {
    await ask(room, '/project open', nameOn(room), { values: { name: nameOn(room) } });
    if (room === discord) room.channel = await channelIn(room, 'node', nameOn(room));
    await room.mention('hello').shows('echo: hello');
  })();
});
afterAll(() => bridge[Symbol.asyncDispose]());

test(
  'a project’s thread works on its terms, and hears of new instructions once',
  onBoth(async (room) => {
    await set(room, { model: 'model-7', permissions: 'ask', instructions: 'Be brief.' });
    const thread = room.mention('!picks\n!ask make');
    await thread.click('Allow once');
    await thread.shows('ran: make');
    expect(await thread.settled()).toContain('picks: model-7');
    const folder = folderOf(room, thread);
    expect(folder).toBe(`${projectsRoot(room).path}/${nameOn(room)}`);

    await set(room, { instructions: 'Be kind.' });
    for (const text of ['two', 'three']) {
      thread.mention(text);
      await thread.shows(`echo: ${text}`);
    }
    expect(told(thread).map((blocks) => /Be \w+/.exec(blocks)?.[0])).toEqual([
      'Be brief',
      'Be kind',
      undefined,
    ]);

    await thread.command('/use other', 'takes over');
    thread.mention('four');
    await thread.shows('echo: four');
    const { sessionId } = thread.prompts().at(-1)!;
    expect(room.agent.events('new').find((made) => made.sessionId === sessionId)).toMatchObject({
      cwd: folder,
      systemPrompt: { content: [{ text: 'Be kind.' }] },
    });
    expect(told(thread).at(-1)).not.toContain('standing_instructions');
    await set(room, { unset: 'model,permissions,instructions' });
    if (room.chat.platform !== 'discord') return;
    await thread.until('its new name', () =>
      server(room).threadName(thread.id)?.startsWith('picks: model-7'),
    );
  }),
);

test(
  'a thread’s budget stops a long turn, keeps messages, and only an admin raises it',
  onBoth(async (room) => {
    await set(room, { thread_budget: '1' });
    const thread = room.mention('!usage 900 8000 1.5\n!busy never\n!say too far');
    await thread.shows('Stopped by the budget');
    await thread.shows('spent 1.50 USD of its 1.00 USD');
    await thread.reacts('👀', thread.mention('!tokens 1 1\n!usage 950 8000 1.75\nkept'));
    await thread.tellsPrivately(room.users.bob, 'not allowed', () =>
      thread.click(RAISE, room.users.bob),
    );
    expect(thread.prompts()).toHaveLength(1);

    await thread.click(RAISE);
    await thread.shows('echo: kept');
    expect(await thread.settled()).toMatch(/Raised to 2\.50 USD[^]*echo: Continue from where/);
    // The thread learns what a turn cost a moment after its reply is whole.
    await until(async () => {
      await thread.command('/session', 'Usage:');
      const answer = room.chat.privateTexts(room.users.alice).at(-1);
      expect(answer).toContain('950 of 8,000 tokens, 1.75 USD');
    });
    await set(room, { unset: 'thread_budget' });
    if (room.chat.platform !== 'discord') return;
    const footer = expect.stringMatching(/^done · .+ · \d+ s · 0\.25 USD$/);
    expect(await thread.shows('echo: kept')).toMatchObject({ embed: { author: 'node', footer } });
  }),
);

test('a cost is counted once across kill -9, and a daily budget holds for all threads', async () => {
  const threads = new Map<Room, Thread>();
  await onBoth(async (room) => {
    await set(room, { daily_budget: '2' });
    const thread = room.mention('!usage 10 8000 0.25\n!say halfway\n!gate never');
    threads.set(room, thread);
    await thread.shows('halfway');
  })();
  await bridge.longthread.stop('SIGKILL');
  await bridge.longthread.start();
  await onBoth(async (room) => {
    const thread = threads.get(room)!;
    await thread.shows('continuing');
    const late = room.mention('!tokens 100000 10000\nlate');
    const later = room.mention('later', { user: room.users.bob });
    await later.shows('spent 2.00 USD of its 2.00 USD for today');
    expect(later.prompts()).toEqual([]);

    await late.click(RAISE);
    await late.shows('echo: late');
    await until(() =>
      expect(room.longthread.log).toContainEqual(
        expect.objectContaining({
          audit: 'settings',
          user: room.users.alice,
          project: nameOn(room),
          changed: { dailyBudget: 4 },
        }),
      ),
    );
    await later.shows('echo: later');
    await later.shows('cannot be enforced');
    await late.command('/session', 'Latest turn: 110,000 tokens, 0.20 USD (estimate)');
  })();
});

test(
  '/usage sums by project and user, and says what is estimated or unknown',
  onBoth(async (room) => {
    // A turn is entered a moment after its reply is whole.
    await until(async () => {
      const answer = await ask(room, '/usage', 'By user');
      expect(answer).toContain(
        `${nameOn(room)}: 10 turns, 110,002 tokens, 2.20 USD (estimate), and 6 turns of unknown cost`,
      );
      expect(answer).toMatch(/bob: 1 turn, cost unknown/i);
    });
    await ask(room, '/usage', 'from 1 to 366', { values: { days: '0' } });
  }),
);

test('an old button does not raise the budget of the channel’s next project', async () => {
  const room = bridge.on('slack');
  await set(room, { daily_budget: '1' });
  const thread = room.mention('!usage 10 8000 1.5\nfirst');
  await thread.shows(/echo: first|Paused/);
  thread.mention('second');
  await thread.shows('of its 1.00 USD for today');
  await ask(room, '/project close', 'Closed');
  await ask(room, '/project open next', 'Opened next');
  await set(room, { daily_budget: '0.5' });
  await thread.click(RAISE);
  await thread.shows('Raised to');
  expect(await set(room, {}, 'Settings of next')).toContain('daily_budget: 0.5\n');
});
