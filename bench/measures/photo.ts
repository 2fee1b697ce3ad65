import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBridge } from '../../test/support/conversation.ts';
import type { Run } from '../run.ts';
import { printSpreads } from '../tables.ts';

const ROUNDS = 3;
const WATCH_MS = 5000;
const RAW = { width: 6000, height: 4000, channels: 3 } as const;

export async function photo({ turns = ROUNDS }: Run): Promise<void> {
  // No other measure needs its native code in this process.
  const { default: sharp } = await import('sharp');
  const noise = randomBytes(RAW.width * RAW.height * RAW.channels);
  const data = await sharp(noise, { raw: RAW }).jpeg({ quality: 93 }).toBuffer();
  await using bridge = await startBridge({ platforms: ['discord'] });
  const room = bridge.on('discord');
  const photos = room.mention('hello');
  await photos.shows('echo: hello');
  const stream = room.mention('!stream 100000 2 20');
  await stream.shows('w1');
  const times = new Map<string, number[]>();
  const note = (what: string, ms: number) => times.getOrInsert(what, []).push(ms);

  /** The longest time between two writes of the stream, until `work` is done. */
  async function longestPause(work?: Promise<void>): Promise<number> {
    const writes = [Date.now()];
    const stop = room.chat.onWrite(({ thread }) => thread === stream.id && writes.push(Date.now()));
    await Promise.all([work, sleep(WATCH_MS)]);
    stop();
    return Math.max(...writes.map((at, index) => (writes[index + 1] ?? Date.now()) - at));
  }

  async function send(round: number): Promise<void> {
    const sentAt = Date.now();
    photos.say('look', { files: [{ name: 'photo.jpg', contentType: 'image/jpeg', data }] });
    const { at, blocks } = await photos.until('the photo', () => photos.prompts()[round]);
    if (!blocks.some(({ type }) => type === 'image')) throw new Error('The agent got no image.');
    note('The photo, to the agent', at - sentAt);
  }

  for (let round = 1; round <= turns; round++) {
    note('The longest pause of the stream, alone', await longestPause());
    note('The longest pause of the stream, beside the photo', await longestPause(send(round)));
  }
  printSpreads(
    'A large photo (ms)',
    `24 megapixels in ${Math.round(data.length / 1e6)} MB, on Discord with no round trip, while another thread streams.`,
    times,
  );
}
