import { z } from 'zod';
import type { ThreadRef } from '../chat/places.ts';
import type { Post } from '../chat/post.ts';

/** What the reminder workflow is started with. */
export interface Reminder {
  /** The command that asked for it. */
  eventId: string;
  place: ThreadRef;
  /** Epoch milliseconds. */
  dueAt: number;
  posts: Post[];
}

/** What can be read of a reminder with no worker, also after it has ended. */
export const ReminderMemo = z.object({
  text: z.string(),
  dueAt: z.number(),
  /** The commands that have taken this slot, latest last, so that a repeated one is known. */
  eventIds: z.array(z.string()),
});
export type ReminderMemo = z.infer<typeof ReminderMemo>;

/** Temporal runs one workflow with an id at a time, so the slots hold the limit with no counter. */
export const REMINDER_SLOTS = [1, 2, 3, 4, 5];

export interface ReminderOwner {
  platform: string;
  userId: string;
}

export function reminderWorkflowId(bot: string, owner: ReminderOwner, slot: number): string {
  return `${bot}:reminder:${owner.platform}:${owner.userId}:${slot}`;
}
