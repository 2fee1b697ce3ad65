import { ApplicationFailure, proxyActivities, workflowInfo } from '@temporalio/workflow';
import type { CronActivities, CronJob } from '../contracts/cron.ts';
import { chat, PATIENT } from './chat.ts';

const activities = proxyActivities<CronActivities>(PATIENT);

/** One run of a cron job. It lasts as long as its turn, so that the Schedule starts no other. */
export async function cron(job: CronJob): Promise<void> {
  const eventId = `cron:${workflowInfo().runId}`;
  const { place, post } = await activities.draftCronPost(job);
  const messageId = await chat.post(place, eventId, post);
  if (!messageId) {
    throw ApplicationFailure.nonRetryable("The chat refused the job's message. The log says why.");
  }
  const thread = await activities.promptForCron(job, { eventId, at: Date.now(), messageId });
  await activities.awaitTurn(thread);
}
