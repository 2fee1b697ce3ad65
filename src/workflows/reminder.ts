import { ApplicationFailure, sleep } from '@temporalio/workflow';
import type { ThreadRef } from '../chat/places.ts';
import { plain, type Post } from '../chat/post.ts';
import type { Reminder } from '../contracts/reminder.ts';
import { chat } from './chat.ts';

const UNDELIVERED = plain('I could not post this reminder where you set it, so only you see it.');

/** Waits, and then posts. It is cancelled by being terminated, which needs no worker. */
export async function reminder(
  { eventId, place, dueAt, posts }: Reminder,
  sendersDm?: ThreadRef,
): Promise<void> {
  if (dueAt > Date.now()) await sleep(dueAt - Date.now(), { summary: 'Until it is due' });
  const key = `reminder:${eventId}`;
  if (await postAll(place, key, posts)) return;
  const unpinged = posts.map(({ blocks }) => ({ blocks }));
  if (sendersDm && (await postAll(sendersDm, key, [UNDELIVERED, ...unpinged]))) return;
  throw ApplicationFailure.nonRetryable('The chat refused the reminder. The log says why.');
}

async function postAll(place: ThreadRef, key: string, posts: Post[]): Promise<boolean> {
  for (const [index, post] of posts.entries()) {
    if (!(await chat.post(place, `${key}:${index}`, post))) return false;
  }
  return true;
}
