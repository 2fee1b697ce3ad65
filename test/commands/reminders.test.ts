import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { startBridge } from '../support/conversation.ts';
import type { Bridge, Room } from '../support/conversation.ts';
import { found, until } from '../support/until.ts';
import { forgetCommands, hurry, SIGNED } from '../workflows-timers/clock.ts';
import { sideBySide } from './side-by-side.ts';

let bridge: Bridge;
beforeAll(async () => {
  bridge = await startBridge({
    simulator: { rateLimits: false },
    config: { ...SIGNED, reactions: { enabled: false } },
  });
}, 120_000);
afterAll(() => bridge?.[Symbol.asyncDispose]());

const onBoth = sideBySide(() => bridge);

/** Does something, and returns the next private answer. */
async function answerTo({ chat }: Room, user: string, act: () => unknown) {
  const before = new Set(chat.privateMessages(user).map(({ id, text }) => id + text));
  await act();
  return found(() =>
    chat.privateMessages(user).find(({ id, text }) => text && !before.has(id + text)),
  );
}

function command(room: Room, line: string, values = {}, user = room.users.alice) {
  return answerTo(room, user, () => room.chat.command(line, { user, values }));
}

function inChannel({ chat, channel, users }: Room, text: string) {
  const messages = chat.channelMessages(channel);
  return messages.filter((message) => message.author === users.bot && message.text.includes(text));
}

onBoth('a typed reminder is posted in its thread, and pings only its targets', async (room) => {
  const { chat, users } = room;
  const thread = room.mention('hello');
  await thread.shows('echo: hello');
  const targets = `${chat.mention(users.bob)} ${chat.team.mention}`;
  const text = `check *it* with ${chat.mention(users.mallory)} @everyone @here`;
  const askedAt = Date.now();
  thread.mention(`/remind ${targets} ${text} in 1H 30m`);
  const seen = () => [...thread.botTexts(), ...chat.privateTexts(users.alice)].join();
  await thread.until('a confirmation', () => seen().includes('remind bob and team in 1h 30m'));

  expect(((await hurry(room, users.alice)) - askedAt) / 60_000).toBeCloseTo(90, 0);
  const posted = await thread.shows('⏰ Reminder from');
  expect(posted.text.replaceAll('\u200b', '')).toMatch(
    /^⏰ Reminder from .+:\n(> )?check \*it\* with @mallory @everyone @here\ncc \S+ \S+$/,
  );
  expect(posted.pinged.toSorted()).toEqual([users.bob, chat.team.id].toSorted());
});

onBoth('one whose thread is gone comes to its sender alone', async (room) => {
  const { chat, users } = room;
  const thread = room.mention('soon gone');
  const shown = await thread.shows('echo: soon gone');
  const values = { targets: chat.mention(users.bob), message: 'water the ferns', delay: '1h' };
  const set = () => chat.command('/remind', { thread: shown.thread, values });
  expect((await answerTo(room, users.alice, set)).text).toContain('I will remind');
  chat.deleteThread(shown.thread);

  await hurry(room, users.alice);
  const dms = () => chat.directMessages(users.alice);
  expect((await found(() => dms().find(({ text }) => text.includes('ferns')))).pinged).toEqual([]);
  expect(dms()[0].text).toContain('could not post this reminder');
  expect(inChannel(room, 'ferns')).toEqual([]);
});

onBoth('1,800 characters for 10 targets arrive whole, and more is refused', async (room) => {
  const { chat, users } = room;
  const ids = Array.from({ length: 11 }, (_, n) => users.bob.slice(0, -2) + (70 + n));
  const ask = async (count, message, delay = '30d') => {
    const targets = ids.slice(0, count).map((id) => chat.mention(id));
    const values = { targets: targets.join(' '), message, delay };
    return (await command(room, '/remind', values, users.bob)).text;
  };
  expect(await ask(11, 'hi')).toContain('at most 10 targets');
  expect(await ask(1, 'x'.repeat(1801))).toContain('at most 1800 characters');
  expect(await ask(1, 'hi', '30d1m')).toContain('from 1m to 30d');
  expect(await ask(1, 'hi', '59s')).toContain('from 1m to 30d');
  expect(await ask(10, 'ж|'.repeat(900))).toContain('in 30d');

  await hurry(room, users.bob);
  const last = await found(() => inChannel(room, 'cc ')[0]);
  const all = inChannel(room, '').map(({ text }) => text);
  expect(all.join('').replaceAll(/[^ж|]/g, '')).toBe('ж|'.repeat(900));
  expect(last.pinged.toSorted()).toEqual(ids.slice(0, 10));
});

onBoth('of six at once, five are set, and a button cancels only its own', async (room) => {
  const { chat, users } = room;
  const before = chat.privateTexts(users.alice).length;
  const values = (n) => ({
    targets: 'me',
    message: `task ${n} ${'y'.repeat(1700)}`,
    delay: `${n}d`,
  });
  await Promise.all([1, 2, 3, 4, 5, 6].map((n) => chat.command('/remind', { values: values(n) })));
  await until(() => {
    const answers = chat.privateTexts(users.alice).slice(before);
    expect(answers.filter((text) => text.includes('I will remind'))).toHaveLength(5);
    expect(answers.filter((text) => text.includes('already have 5'))).toHaveLength(1);
  });

  const list = await command(room, '/reminders');
  expect(list.text.match(/Reminder \d, in \dd.* UTC\):\n(> )?task \d/g)).toHaveLength(5);
  expect((await command(room, '/reminders', {}, users.bob)).text).toContain('no reminders');
  const press = async (user) =>
    (await answerTo(room, user, () => chat.click(list, 'Cancel 1', { user }))).text;
  expect(await press(users.bob)).toContain('not yours');
  const after = await press(users.alice);
  expect(after).toContain('Reminder cancelled.');
  expect(after).not.toContain(/task \d/.exec(list.text)![0]);

  // The new one takes the slot that the old button names.
  await command(room, '/remind', values(9));
  expect(await press(users.alice)).toContain('has ended');
  expect((await command(room, '/reminders')).buttons).toHaveLength(5);
});

test('one that fell due while the bot was down fires once, and catching up sets none again', async () => {
  const { rooms, longthread } = bridge;
  const list = (room: Room) => command(room, '/reminders', {}, room.users.bob);
  const typed = async (room: Room, text: string) => {
    room.mention(`/remind me ${text} in 1m`, { user: room.users.bob });
    return until(async () => {
      const shown = await list(room);
      return shown.text.includes(text) && shown;
    });
  };
  // All three take the same slot, and the next start reads their commands again.
  const prepare = async (room: Room) => {
    const user = room.users.bob;
    const shown = await typed(room, 'dropped');
    await answerTo(room, user, () => room.chat.click(shown as any, 'Cancel 1', { user }));
    await typed(room, 'early');
    await hurry(room, user);
    await until(async () => (await list(room)).text.includes('no reminders'));
    await typed(room, 'overdue');
  };
  await Promise.all(rooms.map(prepare));
  await Promise.all(rooms.map(forgetCommands));
  await Promise.all(rooms.map((room) => hurry(room, room.users.bob, 4000)));
  const dueAt = Date.now() + 4000;
  await longthread.stop();
  await until(() => Date.now() > dueAt);
  await longthread.start();

  const replayed = () => longthread.log.filter(({ msg }) => msg === '/remind');
  await until(() => replayed().filter(({ name }) => name === 'bob').length >= 3 * rooms.length);
  for (const room of rooms) {
    await until(async () => (await list(room)).text.includes('no reminders'));
    const counts = ['dropped', 'early', 'overdue'].map((text) => inChannel(room, text).length);
    expect(counts).toEqual([0, 1, 1]);
  }
}, 180_000);
