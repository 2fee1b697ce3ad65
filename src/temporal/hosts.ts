import { randomUUID } from 'node:crypto';
import { TimeoutFailure, WorkflowFailedError } from '@temporalio/client';
import { INSPECTION_LIMITS } from '../contracts/hosts.ts';
import type { HostReport, HostRequest, HostWish, LogLine } from '../contracts/hosts.ts';
import { sharedQueue } from '../contracts/ids.ts';
import type { TemporalAccess } from './threads.ts';

/** `TASK_QUEUE_TYPE_ACTIVITY` in Temporal's API. */
const ACTIVITY_QUEUE = 2;

type Answer<Wish> = Wish extends { kind: 'log' } ? LogLine[] : HostReport;

/** The hosts that have polled lately. Temporal lists one for some minutes after it has gone. */
export async function listHosts({ client, bot }: TemporalAccess): Promise<string[]> {
  const { pollers } = await client.workflowService.describeTaskQueue({
    namespace: client.options.namespace,
    taskQueue: { name: sharedQueue(bot) },
    taskQueueType: ACTIVITY_QUEUE,
  });
  return [...new Set(pollers.flatMap(({ identity }) => identity || []))].toSorted();
}

/** Undefined if the host is away, or if its answer is forged. */
export async function askHost<Wish extends HostWish>(
  { client, bot, log }: TemporalAccess,
  host: string,
  wish: Wish,
): Promise<Answer<Wish> | undefined> {
  const { pickUpMs, checkMs } = INSPECTION_LIMITS;
  const workflowId = `${bot}:inspection:${randomUUID()}`;
  try {
    return await client.workflow.execute<(request: HostRequest) => Promise<Answer<Wish>>>(
      'inspectHost',
      {
        workflowId,
        taskQueue: sharedQueue(bot),
        args: [{ host, wish }],
        workflowExecutionTimeout: 2 * pickUpMs + (wish.kind === 'check' ? checkMs : 0),
      },
    );
  } catch (error) {
    if (error instanceof WorkflowFailedError && error.cause instanceof TimeoutFailure) {
      return undefined;
    }
    throw error;
  } finally {
    // An open page asks again and again, which would bury the threads in Temporal's UI.
    const { namespace } = client.options;
    client.workflowService
      .deleteWorkflowExecution({ namespace, workflowExecution: { workflowId } })
      .catch((err: unknown) => log.debug({ err }, 'An inspection stays in Temporal’s lists'));
  }
}
