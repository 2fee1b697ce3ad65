import type { ThreadRef } from '../chat/places.ts';
import type { Post } from '../chat/post.ts';
import type { ThreadRules } from './signals.ts';

/** What a Schedule starts each run of a job with. */
export interface CronJob {
  platform: string;
  channelId: string;
  /** Absent if each run opens a thread of its own. */
  threadId?: string;
  senderName: string;
  text: string;
  rules: ThreadRules;
}

/** One run, once its message is in the chat. A repeat of it is the same event to the thread. */
export interface CronRun {
  eventId: string;
  at: number;
  messageId: string;
}

/** On the shared queue. Each is safe to repeat. */
export interface CronActivities {
  /** The message that shows what the agent is asked, and where it goes. */
  draftCronPost(job: CronJob): Promise<{ place: ThreadRef; post: Post }>;
  /** Returns the thread that has the prompt. */
  promptForCron(job: CronJob, run: CronRun): Promise<ThreadRef>;
  /** Returns when all that the thread has been asked so far is done. */
  awaitTurn(thread: ThreadRef): Promise<void>;
}

/** Starts the ids of a bot's Schedules and of their runs. The codec knows runs by it. */
export function cronPrefix(bot: string): string {
  return `${bot}:cron:`;
}
