import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { busyThread, gate, heard, lastBlocks } from '../contract/contract.ts';
import { PLATFORMS, prepareBridge } from '../support/conversation.ts';
import type { Bridge, Room, Thread } from '../support/conversation.ts';
import type { SeenMessage } from '../support/simulator.ts';
import { until } from '../support/until.ts';

const TIMEOUT_MS = 180_000;
let bridge: Bridge;

// `main` has menus and steers; `basic` does neither. Alice is the only admin.
beforeAll(async () => {
  bridge = await prepareBridge({
    simulator: { rateLimits: false },
    access: ({ users }) => ({ admin_users: [users.alice] }),
    // Slack takes few reactions a minute, so they are left to the last test.
    config: { pool: { max_sessions: 30 }, reactions: { enabled: false } },
  });
  const { agent, config, longthread } = bridge;
  const main = agent.table('--selectors', 'config', '--steering', '--usage');
  config.agents = {
    main: { ...main, confine: 'off' },
    basic: { ...agent.table('--no-list'), confine: 'off', preset: 'opencode' },
  };
  delete config.agent;
  longthread.configure(config);
  await longthread.start();
}, TIMEOUT_MS);
afterAll(() => bridge?.[Symbol.asyncDispose]());

/** Does something, and returns the private answer that has this text, whether new or changed. */
async function answer(room: Room, thread: Thread, text: string, act: () => unknown) {
  const matching = () =>
    room.chat.privateMessages(room.users.alice).filter((seen) => seen.text.includes(text));
  const before = new Set(matching().map((seen) => JSON.stringify(seen)));
  await act();
  const find = () => matching().find((seen) => !before.has(JSON.stringify(seen)));
  return thread.until(`a private "${text}"`, find);
}

/** Alice's ways of using commands and controls in a thread. */
function controls(room: Room, thread: Thread) {
  const { chat } = room;
  return {
    run: (line: string, text: string, values?: Record<string, string>) =>
      answer(room, thread, text, () => chat.command(line, { thread: thread.id, values })),
    click: (message: SeenMessage, label: string, text: string) =>
      answer(room, thread, text, () => chat.click(message, label)),
    pick: (message: SeenMessage, label: string, text: string) =>
      answer(room, thread, text, () => chat.pick(message, label)),
  };
}

/** Waits until the workflow has the end of the turn that shows `text`. */
async function ended(room: Room, thread: Thread, text: string) {
  await thread.shows(text);
  await thread.settled();
  const state = async () => (await controls(room, thread).run('/session', 'State: ')).text;
  await until(async () => expect(await state()).toContain('State: idle'), 30_000);
}

async function idleThread(room: Room, text = 'hello') {
  const thread = room.mention(text);
  await ended(room, thread, `echo: ${text}`);
  return { thread, ...controls(room, thread) };
}

function audited(thread: Thread) {
  return bridge.longthread.log
    .filter((line) => line.audit === 'settings' && line.thread.endsWith(thread.id))
    .map(({ changed }) => changed);
}

function steers(thread: Thread): string[] {
  const [{ sessionId }] = thread.prompts();
  const all = bridge.agent.events('steer');
  return all.filter((steer) => steer.sessionId === sessionId).map(({ text }) => text);
}

/** Private answers are told apart by their order, so each platform has one test at a time. */
function promise(title: string, conversation: (room: Room) => Promise<void>): void {
  test(
    `${title}, on each platform`,
    async () => {
      const results = await Promise.allSettled(PLATFORMS.map((p) => conversation(bridge.on(p))));
      for (const [index, result] of results.entries()) {
        if (result.status === 'rejected')
          throw new Error(PLATFORMS[index], { cause: result.reason });
      }
    },
    TIMEOUT_MS,
  );
}

describe('/models and /agents', () => {
  promise('every one of 40 models can be picked, and the pick outlives Restart', async (room) => {
    const { thread, run, click, pick } = await idleThread(room);
    const first = await run('/models', 'Current model: Model 1. Page 1 of 2');
    const second = await click(first, 'Next', 'Page 2 of 2');
    expect(first.menu).toHaveLength(25);
    expect(first.menu.slice(0, 2)).toEqual(['✓ Model 1', 'Model 2']);
    expect(first.menu).toContain('model-7');
    expect(new Set([...first.menu, ...second.menu]).size).toBe(40);

    await pick(second, 'Model 40', 'The model is now Model 40.');
    const [{ sessionId, pid }] = thread.prompts();
    expect(room.agent.events('pick')).toContainEqual(
      expect.objectContaining({ sessionId, value: 'model-40', via: 'config' }),
    );
    const modes = await run('/agents', 'Current mode: Default');
    expect(modes.menu).toEqual(['✓ Default', 'Plan']);
    await pick(modes, 'Plan', 'The mode is now Plan.');

    const overview = await run('/session', 'Model: Model 40');
    expect(overview.text).toMatch(/State: idle\nAgent: main\n.*\nMode: Plan\nFolder: .*work\n/);
    expect(overview.text).toContain('Usage: 1,000 of 200,000 tokens, 0.25 USD');
    expect(overview.text).toContain(`longthread:thread:${room.chat.platform}:${thread.id}`);
    expect(overview.text).not.toContain('Open in Temporal');
    await click(overview, 'Restart', 'Restarting');
    const found = await run('/models', 'Current model: Model 40.', { search: 'MODEL 40' });
    expect(found.menu).toEqual(['✓ Model 40']);
    thread.say('!picks');
    await thread.shows('picks: model-40 plan');
    expect(thread.prompts().at(-1)).toMatchObject({ sessionId, pid: expect.not.closeTo(pid) });
    await until(() => expect(audited(thread)).toEqual([{ model: 'model-40' }, { mode: 'plan' }]));
  });

  promise(
    'a menu leaves a first turn running, and with no session says what to do',
    async (room) => {
      const { thread, finish } = await busyThread(room);
      const { run, pick } = controls(room, thread);
      await pick(await run('/models', 'Page 1 of 2'), 'Model 2', 'The model is now Model 2.');
      const overview = await run('/session', 'State: working');
      expect(overview.text).toContain('Model: Model 2');
      expect(overview.text).toContain(thread.prompts()[0].sessionId);
      expect(overview.buttons).toEqual(['Stop', 'Restart']);
      finish();
      await ended(room, thread, 'finished');
      await run('/reset', 'Session reset');
      await run('/models', 'Send the agent a message, then try again.');
      await answer(room, thread, 'Mention me to start one', () => room.chat.command('/models', {}));
    },
  );
});

describe('/use', () => {
  promise('hands over with a recap, and drops the choices', async (room) => {
    const { thread, run, pick } = await idleThread(room, 'the word is quince');
    await pick(await run('/models', 'Page 1 of 2'), 'Model 3', 'The model is now Model 3.');
    const agents = await run('/use', 'No agent has that name', { agent: 'constructor' });
    await pick(agents, 'basic', 'basic takes over with the next turn');
    thread.say('go on');
    await ended(room, thread, 'echo: go on');
    expect(await thread.settled()).toMatch(/basic takes over from main\.[^]*echo: go on/);
    expect(lastBlocks(thread)[0]).toMatch(/<thread_history>[^]*quince/);

    await run('/models', 'basic offers no choice of model');
    await run('/resume', 'basic cannot list its sessions');
    await run('/session', `opencode --session ${thread.prompts().at(-1)?.sessionId}`);
    await run('/use', 'main takes over', { agent: 'main' });
    thread.say('!picks');
    await thread.shows('picks: model-1 default');
    await until(() =>
      expect(audited(thread).slice(1)).toEqual([
        { agent: 'basic', model: null },
        { agent: 'main' },
      ]),
    );
  });
});

describe('/resume', () => {
  promise('continues a saved session, but none that another thread has', async (room) => {
    const title = randomUUID();
    const earlier = await idleThread(room, title);
    const { thread, run, pick } = await idleThread(room);
    await thread.reacts('🚫', thread.mention('/resume', { user: room.users.bob }));
    const list = () => run('/resume', 'Current session: hello', { search: title });
    await pick(await list(), title, `in use in the thread “${title}”`);

    await earlier.run('/reset', 'Session reset');
    await pick(await list(), title, `continues “${title}”`);
    thread.say('!history');
    await thread.shows(`history: ${title}`);
    await until(() =>
      expect(audited(thread)).toEqual([{ session: earlier.thread.prompts()[0].sessionId }]),
    );
  });
});

describe('attachments', () => {
  promise('follow their message, also a steered one with no text', async (room) => {
    const { thread, finish } = await busyThread(room);
    thread.say('', { files: [{ name: 'notes.txt', data: Buffer.from('quince') }] });
    await controls(room, thread).run('/now', 'Sending now.');
    await thread.shows('steered:');
    finish();
    const [{ sessionId }] = thread.prompts();
    const sent = room.agent.events('steer').find((steer) => steer.sessionId === sessionId);
    expect(JSON.stringify(sent?.blocks)).toMatch(/<sender_context>.*quince/);
    expect(JSON.stringify(sent?.blocks)).not.toContain('with no text');
  });
});

describe('/mute', () => {
  promise('makes a thread need mentions until /unmute', async (room) => {
    const { thread, run } = await idleThread(room);
    await run('/mute', 'Muted');
    thread.say('among ourselves');
    thread.mention('for you');
    await thread.shows('echo: for you');
    await run('/unmute', 'Unmuted');
    thread.say('for you too');
    await thread.shows('echo: for you too');
    expect(heard(thread)).toEqual(['hello', 'for you', 'for you too']);
    await until(() => expect(audited(thread)).toEqual([{ muted: true }, { muted: false }]));
  });
});

describe('Send now', () => {
  promise('steers waiting messages and new text into the turn, once each', async (room) => {
    const { thread, finish } = await busyThread(room);
    const { run, click } = controls(room, thread);
    await run('/now', 'No message is waiting');
    thread.say('no, the other file');
    await click(await run('/session', 'Waiting messages: 1'), 'Send now', 'Sending now.');
    await thread.shows('steered: no, the other file');
    await run('/now', 'Sending now.', { text: 'and be brief' });
    await thread.shows('alice: and be brief');
    finish();
    thread.say('next');
    await ended(room, thread, 'echo: next');
    expect(steers(thread)).toEqual(['no, the other file', 'and be brief']);
    expect(heard(thread).slice(1)).toEqual(['next']);
  });

  promise('stops the turn of an agent that cannot be steered, or is asking', async (room) => {
    const thread = room.mention('!ask rm one');
    const { run } = controls(room, thread);
    await thread.card();
    await run('/use', 'basic takes over', { agent: 'basic' });
    thread.say(`!say Second.\n${gate(room).line}`);
    await run('/now', 'Sending now.');
    await thread.shows('Second.');
    await run('/now', 'Sending now.', { text: 'third' });
    await thread.shows('echo: third');

    const shown = await thread.settled();
    expect(shown.match(/Stopped by alice’s next message\./g)).toHaveLength(2);
    expect(shown).not.toContain('ran: rm one');
    expect(heard(thread)).toHaveLength(3);
  });
});

test(
  'after a kill, a steered message is not sent again and a choice still holds',
  async () => {
    const threads = await Promise.all(
      bridge.rooms.map(async (room) => {
        const { thread } = await busyThread(room);
        const { run, pick } = controls(room, thread);
        await pick(await run('/models', 'Page 1 of 2'), 'Model 9', 'The model is now Model 9.');
        thread.say('only once');
        await run('/now', 'Sending now.');
        await thread.shows('steered: only once');
        return { room, thread };
      }),
    );
    const { config, longthread } = bridge;
    await longthread.stop('SIGKILL');
    for (const platform of PLATFORMS) config[platform].message_processing_mode = 'steer';
    longthread.configure({
      ...config,
      reactions: {},
      temporal: { ui_url: 'https://temporal.example.com/ui' },
    });
    await longthread.start();

    const check = async ({ room, thread }: (typeof threads)[number]) => {
      await ended(room, thread, 'continuing');
      const { line, open } = gate(room);
      const next = thread.say(`!picks\n${line}`);
      await thread.shows('picks: model-9 default');
      const steered = thread.say('with no command');
      await thread.shows('steered: with no command');
      await thread.reacts('👀', steered);
      open();
      await thread.reacts('🆗', next);
      await thread.until('the 👀 to go', () => thread.reactions(steered).length === 0);
      expect(steers(thread)).toEqual(['only once', 'with no command']);
      expect(heard(thread).join()).not.toContain('only once');
      const link = 'https://temporal.example.com/ui/namespaces/default/workflows/longthread%3A';
      await controls(room, thread).run('/session', link);
    };
    await Promise.all(threads.map(check));
  },
  TIMEOUT_MS,
);
