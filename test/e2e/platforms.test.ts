// What only one platform has, and the settings that the contract suite leaves at their defaults.
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import { PLATFORMS, startBridge, Thread, type Bridge } from '../support/conversation.ts';
import type { DiscordSimulator } from '../support/discord/simulator.ts';
import { isRunning } from '../support/scripted-agent-handle.ts';
import type { SlackSimulator } from '../support/slack/simulator.ts';

jest.setTimeout(120_000);

let bridge: Bridge;
beforeAll(async () => {
  bridge = await startBridge({
    simulator: { streaming: false, agentStatus: false, mentionEvents: ['app_mention', 'message'] },
    access: ({ users }) => ({
      allowed_channels: [],
      allow_bot_messages: 'all',
      max_bot_turns: 1,
      trusted_bot_ids: [users.otherBot],
    }),
    agent: { permissions: 'deny' },
    config: {
      pool: { session_ttl_hours: 1 / 3600 },
      reactions: { remove_after_reply: true, timing: { done_hold_ms: 0 } },
    },
  });
});
afterAll(() => bridge?.[Symbol.asyncDispose]());

test.concurrent('a mention in a forum post adopts it', async () => {
  const room = bridge.on('discord');
  const discord = room.chat as DiscordSimulator;
  const forum = discord.moderator.addForum('help');
  const post = new Thread(room, discord.startPost(forum, 'Red build', `${room.bot} why?`));
  await post.shows('echo: why?');
  post.say('!ask make');
  await post.shows('denied: make');
});

test.concurrent(
  'a session sleeps when its time is up, and the next message reloads it',
  async () => {
    const thread = bridge.on('discord').mention('hello');
    await thread.shows('echo: hello');
    const { pid } = thread.prompts()[0]!;
    await thread.until('the agent to end', () => !isRunning(pid));
    await thread.until('the reactions to go', () => thread.reactions().length === 0);
    thread.say('!history');
    await thread.shows('history: hello');
    expect(await thread.settled()).toBe('echo: hello\nhistory: hello');
  },
);

test.concurrent(
  'a Slack mention that arrives as two events is answered once, in plain text',
  async () => {
    const room = bridge.on('slack');
    const fields = { text: `${room.bot} read <https://example.com/a|the page> &amp; more` };
    const thread = new Thread(room, (room.chat as SlackSimulator).say('', { fields }));
    await thread.shows('echo: read');
    thread.say('next');
    await thread.shows('echo: next');
    expect(thread.prompts().map(({ text }) => text)).toEqual([
      'read the page (https://example.com/a) & more',
      'next',
    ]);
  },
);

test.concurrent.each(PLATFORMS)(
  'bots that pass the cap in a thread that is not ours hear nothing from us (%s)',
  async (platform) => {
    const room = bridge.on(platform);
    const thread = room.say('between ourselves');
    for (const text of ['a', 'b', 'c']) thread.say(text, { user: room.users.otherBot });
    // A thread's events are taken in order, so this answer comes after any to them.
    thread.mention('and you?');
    await thread.shows('echo: and you?');
    expect(await thread.settled()).toBe('echo: and you?');
  },
);

test.concurrent('/longthread answers privately at channel level', async () => {
  const room = bridge.on('slack');
  const slash = (text: string) => () => (room.chat as SlackSimulator).slash(text);
  const channel = room.say('a message to look at');
  await channel.tellsPrivately(room.users.alice, '/cancel', slash('help'));
  await channel.tellsPrivately(room.users.alice, 'works in a thread', slash('cancel'));
});

test.concurrent(
  '40,000 characters arrive whole in a workspace with no streaming, despite 429s',
  async () => {
    const room = bridge.on('slack');
    room.chat.fail('post', 'rate-limit');
    room.chat.fail('edit', 'rate-limit');
    const thread = room.mention('!stream 40000 1000 20\n!say the end');
    await thread.shows('the end');
    const words = (await thread.settled()).match(/w\d+/g)!.slice(0, -1);
    expect(words.length).toBeGreaterThan(6800);
    expect(words).toEqual(words.map((_, index) => `w${index + 1}`));
  },
);
