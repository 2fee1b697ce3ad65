import { setTimeout as sleep } from 'node:timers/promises';
import type { DiscordSimulator } from '../../test/support/discord/simulator.ts';
import { connectTo } from '../embedded-temporal.ts';
import { watchHeap } from '../heap.ts';
import { openLane, refusals, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import type { Run } from '../run.ts';
import { median, percentile, printTable } from '../tables.ts';

const TURNS = 5000;
const STAGES = 5;
/** Half of the threads last for the whole soak. The others are replaced, so that agents turn over. */
const THREADS = 18;
const TURNS_A_SHORT_THREAD = 50;
/** Each thread has a person of its own, and stays within Discord's five posts in five seconds. */
const TURN_EVERY_MS = 1100;
/** With them a turn takes seven requests and not three, so Discord's limit would stretch the soak. */
const CONFIG = { reactions: { enabled: false }, pool: { max_sessions: THREADS + 2 } };

/** Returns a function that plays the next turn of one conversation, and gives its added delay. */
function conversation(lane: Lane, n: number): () => Promise<number> {
  const user = (lane.chat as DiscordSimulator).moderator.admit(`person-${n}`);
  let thread: string | undefined;
  let played = 0;
  return async () => {
    if (n % 2 === 1 && played++ % TURNS_A_SHORT_THREAD === 0) thread = undefined;
    const turn = lane.say({ thinkMs: 0, tokens: 3 }, { thread, user });
    thread = turn.thread;
    const waits = [turn.addedDelay(), turn.when('all-shown'), sleep(TURN_EVERY_MS)] as const;
    return (await Promise.all(waits))[0];
  };
}

async function printStored(lane: Lane): Promise<void> {
  await using temporal = await connectTo(lane);
  const { workflow, workflowService, options } = temporal.client;
  const runs = await Array.fromAsync(workflow.list({ query: "WorkflowType = 'thread'" }));
  const sizes = await Array.fromAsync(runs, async ({ workflowId, runId }) => {
    const { historyLength, historySize = 0 } = await workflow
      .getHandle(workflowId, runId)
      .describe();
    const { history } = await workflowService.getWorkflowExecutionHistory({
      namespace: options.namespace,
      execution: { workflowId, runId },
      maximumPageSize: 1,
    });
    const input = history?.events?.[0]?.workflowExecutionStartedEventAttributes?.input;
    return [historyLength, historySize, input?.payloads?.[0]?.data?.length ?? 0];
  });
  const largest = [0, 1, 2].map((column) => Math.max(...sizes.map((row) => row[column]!)));
  printTable(
    'The largest that Temporal stored',
    'A state is measured where a run starts with it, so it grows only once a thread has continued as new.',
    ['Threads', 'Runs', 'History (events)', 'History (bytes)', 'State (bytes)'],
    [[new Set(runs.map(({ workflowId }) => workflowId)).size, runs.length, ...largest]],
  );
}

export async function soak(run: Run): Promise<void> {
  const count = run.count ?? TURNS;
  // Slack's limits would stretch it to hours.
  await using lane = await openLane('longthread', 'discord', { config: CONFIG });
  const heap = watchHeap(lane);
  await lane.bridge.start();
  const conversations = Array.from({ length: THREADS }, (_, n) => conversation(lane, n));
  const rows: number[][] = [];
  let begun = 0;

  for (let stage = 1; begun < count; stage++) {
    const goal = Math.min(count, stage * Math.max(THREADS, Math.ceil(count / STAGES)));
    const delays: number[] = [];
    await Promise.all(
      conversations.map(async (playTurn) => {
        while (begun < goal) {
          begun++;
          delays.push(await playTurn());
        }
      }),
    );
    await untilQuiet();
    const { own, temporal, all } = usage(lane.bridge.pid);
    const lost = delays.filter((delay) => delay === Infinity).length;
    const { heapMiB, timers, signals } = await heap();
    const held = [
      own.rssMiB,
      heapMiB,
      temporal.rssMiB,
      all.processes,
      own.handles,
      timers,
      signals,
    ];
    rows.push([begun, ...held, median(delays), percentile(delays, 95), lost, refusals(lane)]);
    console.error(`${begun} turns, ${Math.round(own.rssMiB)} MiB.`);
  }

  const head = [
    'Turns',
    'Own MiB',
    'Heap MiB',
    "Temporal's MiB",
    'Processes',
    'Own handles',
    'Timers',
    'Signals',
  ];
  printTable(
    `A soak of ${count.toLocaleString('en-US')} turns, ${lane.platform}`,
    `${THREADS} threads at a time, with no reactions. Processes and handles rise until the pool of agents is full. Heap, timers and abort signals are what a full collection leaves.`,
    [...head, 'Added delay, median (ms)', 'p95', 'Timed out', '429s so far'],
    rows,
  );
  await printStored(lane);
}
