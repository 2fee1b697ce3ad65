import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { PLATFORMS, prepareBridge, type Bridge, type Platform } from '../support/conversation.ts';
import { isRunning } from '../support/scripted-agent-handle.ts';
import { found, until } from '../support/until.ts';

const LINK = 'https://example.com/device?client_id=a_b_c&state=s3cr3t';
const PASTED = 'pasted#c0de';
const NOTE_START = 'echo $$ >> logins';
const COMMANDS = {
  device: `${NOTE_START}; printf '\\033[94m%s\\033[0m\\n' '${LINK}'; echo 'Code: WXYZ-1234' >&2; until rm approved; do sleep 0.05; done 2>/dev/null`,
  paste: `${NOTE_START}; printf '%s\\nPaste code: ' '${LINK}'; read code; test "$code" = '${PASTED}'`,
  menu: `printf '◆  Provider\\n│  ● One\\n│  ○ Two\\n└\\n'; read keys; test -n "$keys" && printf '◆  Key\\n│  _\\n└\\n'; read key; test "$key" = '${PASTED}'`,
  broken: 'exit 3',
  bare: undefined,
};

let bridge: Bridge;
const workFile = (name: string) => join(bridge.agent.table().working_dir, name);
const loginPids = () => readFileSync(workFile('logins'), 'utf8').trim().split('\n').map(Number);

beforeAll(async () => {
  bridge = await prepareBridge({
    simulator: { rateLimits: false },
    access: ({ users }) => ({ admin_users: [users.alice, users.mallory, users.otherBot] }),
    agent: { auth_command: COMMANDS.device },
  });
  const { config, longthread } = bridge;
  const agents = Object.entries(COMMANDS).map(([name, auth_command]) => {
    return [name, { ...config.agent, auth_command }];
  });
  longthread.configure({ ...config, agent: undefined, agents: Object.fromEntries(agents) });
  await longthread.start();
}, 120_000);
afterAll(() => bridge[Symbol.asyncDispose](), 60_000);

async function inTemporal<T>(work: (client: Client) => Promise<T>): Promise<T> {
  const connection = await Connection.connect({ address: bridge.longthread.temporalAddress });
  return work(new Client({ connection })).finally(() => connection.close());
}

/** The last message of a login leaves a moment before its workflow ends. */
function workflowEnds(agent: string) {
  return inTemporal(async ({ workflow }) => {
    const handle = workflow.getHandle(`longthread:auth:${agent}`);
    await until(async () => (await handle.describe()).status.name !== 'RUNNING');
    return handle.fetchHistory();
  });
}

/** What one person is told from now on, in their DM or privately. */
function person(platform: Platform, name: 'alice' | 'bob' | 'mallory' = 'alice') {
  const { chat, users } = bridge.on(platform);
  const user = users[name];
  const [dms, answers] = [chat.directMessages(user).length, chat.privateMessages(user).length];
  const news = () =>
    [...chat.directMessages(user).slice(dms), ...chat.privateMessages(user).slice(answers)].filter(
      ({ author }) => author === users.bot,
    );
  return {
    news,
    sees: (words: string) => found(() => news().find(({ text }) => text.includes(words))),
    auth: (agent?: string) =>
      chat.command('/auth', { user, direct: true, values: agent ? { agent } : {} }),
  };
}

describe.each(PLATFORMS)('/auth on %s', (platform) => {
  test('relays link and code, runs one at a time, and new turns get a new process', async () => {
    const { chat } = bridge.on(platform);
    const thread = bridge.on(platform).mention('before');
    await thread.shows('echo: before');
    const [alice, mallory] = [person(platform), person(platform, 'mallory')];
    await alice.auth();
    const card = await alice.sees('WXYZ-1234');
    expect(card.text).toContain(LINK);
    expect(card.buttons).toEqual(['Cancel']);

    await mallory.auth();
    await mallory.sees('already in progress');
    writeFileSync(workFile('approved'), '');
    expect((await alice.sees('✅ Authentication successful!')).text).toContain('on the host');
    await workflowEnds('device');
    expect(JSON.stringify([alice.news(), mallory.news()])).not.toContain('s3cr3t');
    await chat.click(card, 'Cancel');
    await alice.sees('That login is over');

    thread.say('after');
    await thread.shows('echo: after');
    expect(new Set(thread.prompts().map(({ pid }) => pid)).size).toBe(2);
  });

  test('takes a pasted code, which neither Temporal, the log nor the chat shows', async () => {
    const { chat } = bridge.on(platform);
    const alice = person(platform);
    await alice.auth('paste');
    const card = await alice.sees(LINK);
    await chat.fill(card, 'Paste code', 'two\nlines');
    await alice.sees('A code is one line');
    await chat.fill(card, 'Paste code', ` ${PASTED} `);
    await alice.sees('✅ Authentication successful!');

    const history = JSON.stringify(await workflowEnds('paste'), (key, value) =>
      key === 'data' ? Buffer.from(value, 'base64').toString() : value,
    );
    expect(history).toContain('sealed');
    for (const place of [history, bridge.longthread.stderr, JSON.stringify(alice.news())]) {
      expect(place).not.toMatch(/c0de|s3cr3t/);
    }
  });

  test('relays a menu, and then a question whose answer is typed', async () => {
    const { chat } = bridge.on(platform);
    const alice = person(platform);
    await alice.auth('menu');
    const card = await alice.sees('asks: Provider');
    expect(card.menu).toEqual(['One', 'Two']);
    await chat.pick(card, 'Two');
    await chat.fill(await alice.sees('asks: Key'), 'Answer', PASTED);
    await alice.sees('✅ Authentication successful!');
    await workflowEnds('menu');
  });

  test('can be cancelled, and a typed one that is delivered again starts no other', async () => {
    const { chat } = bridge.on(platform);
    const alice = person(platform);
    rmSync(workFile('logins'), { force: true });
    const typed = chat.say('/auth', { direct: true });
    await chat.click(await alice.sees('WXYZ-1234'), 'Cancel');
    await alice.sees('The login was cancelled.');
    expect(loginPids().map(isRunning)).toEqual([false]);
    const history = await workflowEnds('device');

    chat.redeliver(typed);
    chat.say('/auth nobody', { direct: true, thread: typed.thread });
    await alice.sees('Choose from: device, paste, menu, broken, bare.');
    expect(await workflowEnds('device')).toEqual(history);
  });

  test.each([
    ['broken', 'exit code 3'],
    ['bare', 'No login command is set'],
  ])('says what is wrong with the agent "%s"', async (agent, words) => {
    const alice = person(platform);
    await alice.auth(agent);
    expect((await alice.sees(words)).text).toContain(agent);
    await workflowEnds(agent);
  });

  test('is only for admins, and only in a DM', async () => {
    const { chat, users, channel } = bridge.on(platform);
    const [alice, bob] = [person(platform), person(platform, 'bob')];
    await bob.auth();
    await chat.command('/auth', { user: users.alice, channel });
    await Promise.all([bob.sees('not allowed'), alice.sees('only in a DM')]);
    expect([bob.news().length, alice.news().length]).toEqual([1, 1]);
  });
});

test('when longthread dies, its logins end, each admin is told, and none is run again', async () => {
  const admins = PLATFORMS.map((platform) => person(platform));
  rmSync(workFile('logins'), { force: true });
  bridge.on('discord').chat.say('/auth', { direct: true });
  bridge.on('slack').chat.say('/auth paste', { direct: true });
  await Promise.all(admins.map((admin) => admin.sees(LINK)));
  await bridge.longthread.stop('SIGKILL');
  await until(() => !loginPids().some(isRunning));

  await bridge.longthread.start();
  await Promise.all(admins.map((admin) => admin.sees('was interrupted')));
  expect(loginPids()).toHaveLength(2);
}, 150_000);
