import { ApplicationFailure, sleep } from '@temporalio/workflow';
import type { Reminder } from '../contracts/reminder.ts';
import { chat } from './chat.ts';

/** Waits, and then posts. It is cancelled by being terminated, which needs no worker. */
export async function reminder({ eventId, place, dueAt, posts }: Reminder): Promise<void> {
  if (dueAt > Date.now()) await sleep(dueAt - Date.now(), { summary: 'Until it is due' });
  for (const [index, post] of posts.entries()) {
    if (await chat.post(place, `reminder:${eventId}:${index}`, post)) continue;
    throw ApplicationFailure.nonRetryable('The chat refused the reminder. The log says why.');
  }
}
