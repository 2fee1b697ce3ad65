// Times a 20 MB photo, and the pauses that it causes in another thread's stream.
import { randomBytes } from 'node:crypto';
import sharp from 'sharp';
import { startBridge } from '../support/conversation.ts';
import { wait } from '../../src/chat/wait.ts';

const raw = { width: 6000, height: 4000, channels: 3 } as const;
const data = await sharp(randomBytes(72e6), { raw }).jpeg({ quality: 93 }).toBuffer();
await using bridge = await startBridge({ platforms: ['discord'] });
const room = bridge.on('discord');
const photos = room.mention('hello');
await photos.shows('echo: hello');
const stream = room.mention('!stream 100000 2 20');
await stream.shows('w1');

/** The longest time between two writes of the stream while `work` runs. */
async function longestPause(work: () => Promise<unknown>): Promise<number> {
  const times = [Date.now()];
  const stop = room.chat.onWrite(({ thread }) => thread === stream.id && times.push(Date.now()));
  await Promise.all([work(), wait(5000)]);
  stop();
  return Math.max(...times.map((at, index) => (times[index + 1] ?? Date.now()) - at));
}

const pauseAloneMs = await longestPause(async () => {});
let photoMs = 0;
const pauseBesidePhotoMs = await longestPause(async () => {
  const sent = Date.now();
  photos.say('look', { files: [{ name: 'photo.jpg', contentType: 'image/jpeg', data }] });
  const { at, blocks } = await photos.until('the photo', () => photos.prompts()[1]);
  if (!blocks.some(({ type }) => type === 'image')) throw new Error('The agent got no image.');
  photoMs = at - sent;
});
console.log({ megabytes: data.length / 1e6, photoMs, pauseAloneMs, pauseBesidePhotoMs });
