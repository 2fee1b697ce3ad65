import { ActivityFailure, log, proxyActivities, workflowInfo } from '@temporalio/workflow';
import { hostQueue } from '../contracts/ids.ts';
import {
  WORKSPACE_LIMITS,
  type FolderRequest,
  type Outcome,
  type WorkRequest,
  type WorkspaceActivities,
} from '../contracts/workspaces.ts';

type Result<Job extends keyof WorkspaceActivities> = ReturnType<WorkspaceActivities[Job]>;

export function prepareFolder(request: FolderRequest): Result<'prepareFolder'> {
  return orExcuse(on(request.host, 2).prepareFolder(request), 'Try again.');
}

export function diffWork(request: WorkRequest): Result<'diffWork'> {
  return orExcuse(on(request.host, 2).diffWork(request), 'Try again.');
}

/** Tried once: by a second try, the thread may hold work that nobody asked to merge. */
export function mergeWork(request: WorkRequest): Result<'mergeWork'> {
  return orExcuse(on(request.host, 1).mergeWork(request), '/diff shows what is still to merge.');
}

function on(host: string | undefined, maximumAttempts: number): WorkspaceActivities {
  const shared = workflowInfo().taskQueue;
  return proxyActivities<WorkspaceActivities>({
    taskQueue: host === undefined ? shared : hostQueue(shared, host),
    scheduleToStartTimeout: '30s',
    scheduleToCloseTimeout: (WORKSPACE_LIMITS.cloneMinutes + 2) * 60_000,
    heartbeatTimeout: '15s',
    retry: { maximumAttempts },
  });
}

async function orExcuse<T>(work: Promise<Outcome<T>>, advice: string): Promise<Outcome<T>> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof ActivityFailure)) throw error;
    log.warn('A host did not finish with a project’s files', { error });
    return { ok: false, reason: `The project’s host is away, or did not finish. ${advice}` };
  }
}
