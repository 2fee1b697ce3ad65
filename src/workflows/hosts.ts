import { ActivityFailure, TimeoutFailure } from '@temporalio/common';
import { proxyActivities, workflowInfo } from '@temporalio/workflow';
import { INSPECTION_LIMITS } from '../contracts/hosts.ts';
import type { HostReport, HostRequest, InspectionActivities, LogLine } from '../contracts/hosts.ts';
import { hostQueue } from '../contracts/ids.ts';

/** Carries one question from the console to a host. Undefined if that host is away. */
export async function inspectHost({
  host,
  wish,
}: HostRequest): Promise<HostReport | LogLine[] | undefined> {
  const { inspect } = proxyActivities<InspectionActivities>({
    taskQueue: hostQueue(workflowInfo().taskQueue, host),
    scheduleToStartTimeout: INSPECTION_LIMITS.pickUpMs,
    startToCloseTimeout: INSPECTION_LIMITS.checkMs + INSPECTION_LIMITS.pickUpMs,
    retry: { maximumAttempts: 1 },
  });
  try {
    return await inspect(wish);
  } catch (error) {
    if (error instanceof ActivityFailure && error.cause instanceof TimeoutFailure) return undefined;
    throw error;
  }
}
