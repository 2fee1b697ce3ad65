import { randomUUID } from 'node:crypto';
import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { gitUrlRefusal } from '../contracts/git-url.ts';
import { sharedQueue, threadKey } from '../contracts/ids.ts';
import {
  WORKSPACE_LIMITS,
  workspaceWorkflowId,
  type FolderRequest,
  type WorkRequest,
  type WorkspaceActivities,
} from '../contracts/workspaces.ts';
import { throughOutage } from './outage.ts';
import type { TemporalAccess } from './threads.ts';

const LONGEST_MS = (WORKSPACE_LIMITS.cloneMinutes + 3) * 60_000;

type Job = keyof WorkspaceActivities;
type Result<J extends Job> = Awaited<ReturnType<WorkspaceActivities[J]>>;

/** Has a worker make, reuse, clone or find a project's folder. A clone can take minutes. */
export async function prepareProject(
  temporal: TemporalAccess,
  request: FolderRequest,
): Promise<Result<'prepareFolder'>> {
  // Checked here as well as on the host, so that a password never enters a history.
  const reason = request.gitUrl === undefined ? undefined : gitUrlRefusal(request.gitUrl);
  if (reason) return { ok: false, reason };
  return run(temporal, 'prepareFolder', randomUUID(), request);
}

/** An event that is delivered again gets the first one's result, and nothing is done twice. */
export function askAboutWork<J extends 'diffWork' | 'mergeWork'>(
  temporal: TemporalAccess,
  job: J,
  eventId: string,
  request: WorkRequest,
): Promise<Result<J>> {
  return run(temporal, job, `${threadKey(request.thread)}:${eventId}`, request);
}

async function run<J extends Job>(
  temporal: TemporalAccess,
  job: J,
  key: string,
  request: FolderRequest | WorkRequest,
): Promise<Result<J>> {
  const { client, bot } = temporal;
  const workflowId = workspaceWorkflowId(bot, job, key);
  try {
    await throughOutage(temporal, () =>
      client.workflow.start<(request: unknown) => Promise<unknown>>(job, {
        workflowId,
        taskQueue: sharedQueue(bot),
        args: [request],
        workflowIdReusePolicy: 'REJECT_DUPLICATE',
        workflowExecutionTimeout: LONGEST_MS,
      }),
    );
  } catch (error) {
    if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
  }
  // With a deadline of its own, or a long clone would be taken for an outage.
  const result: Result<J> | undefined = await throughOutage(temporal, () =>
    client.withDeadline(Date.now() + LONGEST_MS, () =>
      client.workflow.getHandle(workflowId).result(),
    ),
  );
  if (!result) throw new Error(`The result of ${workflowId} lacks our signature.`);
  return result;
}
