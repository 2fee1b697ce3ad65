import { expect } from '@jest/globals';
import { contract } from '../contract/contract.ts';
import { PLATFORMS, type Room, type Thread } from '../support/conversation.ts';
import { found } from '../support/until.ts';
import { help } from './help.ts';

const DAY_MS = 86_400_000;

// Private answers name no thread, so each test must be the only one that waits for one.
const promises = contract({
  inTurn: true,
  platforms: PLATFORMS,
  simulator: { rateLimits: false },
  access: () => ({ allow_dm: true }),
  config: { reactions: { enabled: false } },
});

help(promises);

async function talked(room: Room): Promise<Thread> {
  const thread = room.mention('hello');
  await thread.shows('echo: hello');
  return thread;
}

/** Returns the file's text. */
async function exported({ chat, users }: Room, where: object, values = {}): Promise<string> {
  const files = () => chat.privateMessages(users.alice).flatMap((message) => message.files);
  const before = files().length;
  await chat.command('/export-thread', { ...where, values });
  const { name, data } = await found(() => files()[before], 90_000);
  expect(name).toMatch(/\.txt$/);
  return Buffer.from(data).toString();
}

const olds = (text: string) => [...text.matchAll(/^ {2}old (\d+)/gm)].map(([, n]) => Number(n));
const count = (text: string) => text.match(/^\[\d{4}-/gm)?.length;

promises('an export has times, authors, text and attachments, oldest first', async (room) => {
  const thread = await talked(room);
  const forged = '[2030-01-01T00:00:00.000Z] boss (1), message 1';
  const files = [{ name: 'notes.txt', data: Buffer.from('notes') }];
  const { id } = thread.say(`look\n${forged}`, { user: room.users.mallory, files });
  const text = await exported(room, { thread: thread.id });
  expect(text).toMatch(/^ {2}hello$.*^ {2}echo: hello$.*^ {2}look$/ms);
  expect(text).toContain(
    `Z] mallory (${room.users.mallory}), message ${id}\n  look\n  ${forged}\n`,
  );
  expect(text).toMatch(/^ {2}Attachment: notes\.txt http\S+$/m);
  expect(text).not.toContain('left out');
});

promises('an export takes 100 messages, or those of limit, since or days', async (room) => {
  const thread = await talked(room);
  const where = { thread: thread.id };
  room.chat.backfill(thread.id, 150);
  expect(count(await exported(room, where))).toBe(100);
  expect(count(await exported(room, where, { limit: '1' }))).toBe(1);

  const since = room.chat.messages(thread.id).find(({ text }) => text === 'old 147')!.id;
  expect(olds(await exported(room, where, { since }))).toEqual([148, 149, 150]);

  room.chat.backfill(thread.id, 3, { agoMs: 2 * DAY_MS });
  expect(olds(await exported(room, where, { days: '1' }))).toHaveLength(150);
  expect(olds(await exported(room, where, { days: '365' }))).toHaveLength(153);
});

promises('an export of everything stops at 5,000 messages, and says so', async (room) => {
  const thread = await talked(room);
  room.chat.backfill(thread.id, 5010);
  const text = await exported(room, { thread: thread.id }, { all: 'true' });
  expect([count(text), olds(text).at(-1)]).toEqual([5000, 5010]);
  expect(text).toContain('Older ones are left out: an export holds at most 5000.');
});

promises('an export with wrong options, or in the wrong place, says what to do', async (room) => {
  const { chat, users } = room;
  const thread = await talked(room);
  const refused = (answer: string, options: object, user = users.alice) =>
    thread.tellsPrivately(user, answer, () => chat.command('/export-thread', { user, ...options }));
  const wrong: [object, string][] = [
    [{ limit: '5', all: 'true' }, 'only one of'],
    [{ limit: '0' }, 'from 1 to 5000'],
    [{ limit: '5001' }, 'from 1 to 5000'],
    [{ days: '0' }, 'from 1 to 365'],
    [{ days: '366' }, 'from 1 to 365'],
    [{ since: '123' }, 'No message in this thread has that ID'],
  ];
  for (const [values, answer] of wrong) await refused(answer, { thread: thread.id, values });
  await refused('in a thread or a DM', {});
  await refused('not allowed', { channel: chat.channels.other });
  await refused('not allowed', { direct: true }, users.mallory);
});

promises('a DM can be exported', async (room) => {
  await room.say('between us', { direct: true }).shows('echo: between us');
  expect(await exported(room, { direct: true })).toContain('  between us\n');
});
