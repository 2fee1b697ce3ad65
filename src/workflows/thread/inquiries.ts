import { ActivityFailure, HandlerUnfinishedPolicy } from '@temporalio/common';
import { condition, log, proxyActivities, setHandler, workflowInfo } from '@temporalio/workflow';
import { z } from 'zod';
import type { HostActivities } from '../../contracts/activities.ts';
import { hostQueue } from '../../contracts/ids.ts';
import {
  inquireUpdate,
  Inquiry,
  NO_SESSION,
  progressUpdate,
  type Finding,
} from '../../contracts/inquiry.ts';
import type { ThreadState } from '../../contracts/thread-state.ts';
import type { Progress } from '../../contracts/turn.ts';
import { agentOf, sessionOf } from './rules/settings.ts';
import { choicesOf, workplaceOf } from './rules/workplace.ts';

const NO_ANSWER: Finding = {
  kind: 'nothing',
  reason: 'The agent’s host did not answer. Please try again in a moment.',
};

/** Passes inquiries on to the thread's host, beside whatever else the thread is doing. */
export function answerInquiries(state: ThreadState): void {
  // A person can ask again, so none need hold up the workflow's next run.
  const unfinishedPolicy = HandlerUnfinishedPolicy.ABANDON;
  // One that is not signed with our key arrives empty, and a validator keeps it out of the history.
  setHandler(inquireUpdate, (inquiry) => inquire(state, inquiry), {
    validator: (inquiry) => void Inquiry.parse(inquiry),
    unfinishedPolicy,
  });
  setHandler(progressUpdate, (turnId) => progress(state, turnId), {
    validator: (turnId) => void z.string().parse(turnId),
    unfinishedPolicy,
  });
}

async function inquire(state: ThreadState, inquiry: Inquiry): Promise<Finding> {
  // A process that is about to be ended could not answer.
  await condition(() => !state.retiring && !state.restarting);
  const { thread, host, turn } = state;
  if (!host) return NO_SESSION;
  const agent = agentOf(state);
  const turnId = turn?.agent === agent ? turn.id : undefined;
  const session = { agent, sessionId: sessionOf(state)?.id, choices: choicesOf(state) };
  const asked = { ...inquiry, ...workplaceOf(state), ...session, thread, turnId };
  return (
    (await askHost(asked.project?.host ?? host, (activities) => activities.inquire(asked))) ??
    NO_ANSWER
  );
}

async function progress(state: ThreadState, turnId: string): Promise<Progress> {
  const { host, turn, retiring } = state;
  if (!host || retiring || turn?.agent !== agentOf(state)) return {};
  return (await askHost(host, (activities) => activities.progress(turnId))) ?? {};
}

/** Undefined if the host fails or is away, or if its answer is forged. */
export async function askHost<T>(
  host: string,
  call: (activities: HostActivities) => Promise<T>,
): Promise<T | undefined> {
  const activities = proxyActivities<HostActivities>({
    taskQueue: hostQueue(workflowInfo().taskQueue, host),
    scheduleToStartTimeout: '10s',
    startToCloseTimeout: '45s',
    retry: { maximumAttempts: 1 },
  });
  try {
    return await call(activities);
  } catch (error) {
    if (!(error instanceof ActivityFailure)) throw error;
    log.warn('An inquiry failed on its host', { cause: error.cause?.message });
    return undefined;
  }
}
