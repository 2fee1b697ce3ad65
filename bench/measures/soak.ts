import { setTimeout as sleep } from 'node:timers/promises';
import type { DiscordSimulator } from '../../test/support/discord/simulator.ts';
import type { Longthread } from '../../test/support/longthread.ts';
import { connectTo } from '../embedded-temporal.ts';
import { watchHeap } from '../heap.ts';
import { openLane, refusals, type Lane } from '../lane.ts';
import { orphans, untilQuiet, usage } from '../processes.ts';
import type { Run } from '../run.ts';
import { highName, median, percentile, printTable } from '../tables.ts';
import { approve, stop } from './clicks.ts';

const TURNS = 5000;
const STAGES = 5;
/** Half of the threads last for the whole soak. The others are replaced, so that agents turn over. */
const THREADS = 18;
const TURNS_A_SHORT_THREAD = 50;
/** Each thread has a person of its own, and stays within Discord's five posts in five seconds. */
const TURN_EVERY_MS = 1100;
/** Of so many turns in a thread, one is stopped and one asks for an approval. */
const MIX = 10;
const CONFIG = { pool: { max_sessions: THREADS + 2 } };

/**
 * Returns a function that plays the next turn of one conversation. That gives the added delay or,
 * for a turn with a click, the time from the click to the agent.
 */
function conversation(lane: Lane, n: number, threads: Set<string>) {
  const user = (lane.chat as DiscordSimulator).moderator.admit(`person-${n}`);
  let thread: string | undefined;
  let played = 0;
  async function play(): Promise<{ ms: number; isClick: boolean }> {
    if (n % 2 === 1 && played % TURNS_A_SHORT_THREAD === 0) thread = undefined;
    const click = [stop, approve][(n + played++) % MIX];
    if (click && thread) return { ms: await click(lane, thread, user), isClick: true };
    const turn = lane.say({ thinkMs: 0, tokens: 3 }, { thread, user });
    threads.add((thread = turn.thread));
    const [ms] = await Promise.all([turn.addedDelay(), turn.when('all-shown')]);
    return { ms, isClick: false };
  }
  return async () => (await Promise.all([play(), sleep(TURN_EVERY_MS)]))[0];
}

/** Reactions wait behind replies, so they go on for a while after the last turn. */
async function untilSilent({ chat }: Lane): Promise<void> {
  for (let seen = -1; seen < chat.calls.length; await sleep(2000)) seen = chat.calls.length;
  await untilQuiet();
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
  const threads = new Set<string>();
  const conversations = Array.from({ length: THREADS }, (_, n) => conversation(lane, n, threads));
  const rows: (string | number)[][] = [];
  const stageTurns = Math.max(THREADS, Math.ceil(count / STAGES));
  let begun = 0;

  async function held(): Promise<number[]> {
    await untilSilent(lane);
    const { pid, dir } = lane.bridge as Longthread;
    const { own, temporal, all } = usage(pid);
    const { heapMiB, timers, signals } = await heap();
    const strays = orphans(pid, [dir, lane.workDir]);
    return [
      own.rssMiB,
      heapMiB,
      temporal.rssMiB,
      all.processes,
      strays,
      own.handles,
      timers,
      signals,
    ];
  }

  while (begun < count) {
    const goal = Math.min(count, begun + stageTurns);
    const turns: { ms: number; isClick: boolean }[] = [];
    await Promise.all(
      conversations.map(async (playTurn) => {
        while (begun < goal) {
          begun++;
          turns.push(await playTurn());
        }
      }),
    );
    const delays = turns.filter(({ isClick }) => !isClick).map(({ ms }) => ms);
    const lost = turns.filter(({ ms }) => ms === Infinity).length;
    rows.push([
      begun,
      ...(await held()),
      median(delays),
      percentile(delays, 95),
      lost,
      refusals(lane),
    ]);
    console.error(`${begun} turns.`);
  }
  for (const thread of threads) await lane.chat.command('/reset', { thread });
  rows.push(['After `/reset` in every thread', ...(await held())]);

  const head = [
    'Turns',
    'Own MiB',
    'Heap MiB',
    "Temporal's MiB",
    'Processes',
    'Orphans',
    'Own handles',
    'Timers',
    'Signals',
  ];
  printTable(
    `A soak of ${count.toLocaleString('en-US')} turns, ${lane.platform}`,
    `${THREADS} threads at a time, with reactions. One turn in ${MIX} is stopped, and one asks for an approval. The delay is that of the others, at Discord's limit of 50 requests a second. ` +
      'Processes and handles rise until the pool of agents is full. Orphans work in its folders, and no longer descend from it. Heap, timers and abort signals are what a full collection leaves.',
    [...head, 'Added delay, median (ms)', highName(stageTurns), 'Timed out', '429s so far'],
    rows,
  );
  await printStored(lane);
}
