import { ActivityFailure, HandlerUnfinishedPolicy } from '@temporalio/common';
import { condition, log, proxyActivities, setHandler, workflowInfo } from '@temporalio/workflow';
import type { HostActivities } from '../../contracts/activities.ts';
import { hostQueue } from '../../contracts/ids.ts';
import { inquireUpdate, Inquiry, NO_SESSION, type Finding } from '../../contracts/inquiry.ts';
import type { ThreadState } from '../../contracts/thread-state.ts';
import { agentOf, sessionOf } from './rules/settings.ts';

const NO_ANSWER: Finding = {
  kind: 'nothing',
  reason: 'The agent’s host did not answer. Please try again in a moment.',
};

/** Passes inquiries on to the thread's host, beside whatever else the thread is doing. */
export function answerInquiries(state: ThreadState): void {
  setHandler(inquireUpdate, (inquiry) => askHost(state, inquiry), {
    // One that is not signed with our key arrives empty, and is kept out of the history.
    validator: (inquiry) => void Inquiry.parse(inquiry),
    // A menu can be asked for again, so it need not hold up the workflow's next run.
    unfinishedPolicy: HandlerUnfinishedPolicy.ABANDON,
  });
}

async function askHost(state: ThreadState, inquiry: Inquiry): Promise<Finding> {
  // A process that is about to be ended could not answer.
  await condition(() => !state.retiring && !state.restarting);
  const { thread, host, turn, choices } = state;
  if (!host) return NO_SESSION;
  const { inquire } = proxyActivities<HostActivities>({
    taskQueue: hostQueue(workflowInfo().taskQueue, host),
    scheduleToStartTimeout: '10s',
    startToCloseTimeout: '45s',
    retry: { maximumAttempts: 1 },
  });
  const known = { agent: agentOf(state), sessionId: sessionOf(state)?.id, turnId: turn?.id };
  try {
    return (await inquire({ ...inquiry, ...known, thread, choices })) ?? NO_ANSWER;
  } catch (error) {
    if (!(error instanceof ActivityFailure)) throw error;
    log.warn('An inquiry failed on its host', { cause: error.cause?.message });
    return NO_ANSWER;
  }
}
