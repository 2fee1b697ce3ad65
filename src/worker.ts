import { Worker, type WorkerOptions } from '@temporalio/worker';
import { authActivities } from './activities/auth.ts';
import { chatActivities } from './activities/chat.ts';
import { cronActivities } from './activities/cron.ts';
import { hostActivities, placementActivities } from './activities/host.ts';
import { inspectionActivities } from './activities/hosts.ts';
import type { ActivityParts } from './activities/parts.ts';
import { workspaceActivities } from './activities/workspaces.ts';
import { hostQueue, sharedQueue } from './contracts/ids.ts';
import { workflowBundle } from './temporal/bundle.ts';
import type { TemporalConnection } from './temporal/connection.ts';
import { externalAddress } from './temporal/target.ts';

export interface Workers extends AsyncDisposable {
  readonly isPolling: boolean;
  /** Rejects if a worker fails for good. */
  readonly running: Promise<unknown>;
}

/** Runs two Temporal workers: one for the bot's shared queue, and one for this host's own. */
export async function startWorkers(
  temporal: TemporalConnection,
  parts: ActivityParts,
): Promise<Workers> {
  const { host, chats, log } = parts;
  const bot = parts.settings.name;
  const isAlone = !externalAddress(parts.settings.temporal, parts.env);
  const bundle = await workflowBundle();
  const common = {
    connection: await temporal.connectWorker(),
    namespace: temporal.namespace,
    identity: host.name,
    // An activity that waited for a slot would look like a dead host. Turns wait in the pool.
    maxConcurrentActivityTaskExecutions: 10_000,
    maxHeartbeatThrottleInterval: '1s',
  } satisfies Partial<WorkerOptions>;

  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: sharedQueue(bot),
      workflowBundle: bundle,
      activities: {
        ...chatActivities(chats, log),
        ...placementActivities(host, parts.platforms),
        ...cronActivities(parts),
        ...authActivities(parts),
        ...workspaceActivities(parts),
      },
      // How long a dead worker keeps its threads' next tasks. A busy one loses them just as soon and
      // must replay their histories, which slows it further: pointless where it is the only one.
      stickyQueueScheduleToStartTimeout: isAlone ? '5s' : '1s',
      maxCachedWorkflows: 500,
      // Tasks share one thread, and their clock runs from the poll: taking more only times them out.
      maxConcurrentWorkflowTaskExecutions: 14,
      // Half are for new and woken threads, which the default ratio would serve one at a time.
      maxConcurrentWorkflowTaskPolls: 14,
      nonStickyToStickyPollRatio: 0.5,
    }),
    Worker.create({
      ...common,
      taskQueue: hostQueue(sharedQueue(bot), host.name),
      activities: {
        ...hostActivities(host),
        ...inspectionActivities(parts),
        ...workspaceActivities(parts),
      },
    }),
  ]);
  const runs = workers.map((worker) => worker.run());
  const isPolling = (worker: Worker): boolean => worker.getState() === 'RUNNING';
  return {
    running: Promise.all(runs),
    get isPolling() {
      return workers.every(isPolling);
    },
    async [Symbol.asyncDispose]() {
      for (const worker of workers.filter(isPolling)) worker.shutdown();
      await Promise.allSettled(runs);
    },
  };
}
