import { setTimeout as sleep } from 'node:timers/promises';
import type { ThreadRef } from '../../src/chat/places.ts';
import { sharedQueue, threadWorkflowId } from '../../src/contracts/ids.ts';
import { statusQuery } from '../../src/contracts/queries.ts';
import type { NewThread } from '../../src/contracts/thread-state.ts';
import { threadRef, tsAt } from '../../src/gateways/slack/ids.ts';
import { BOT, connectTo } from '../embedded-temporal.ts';
import { openLane, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import type { Run } from '../run.ts';
import { median, printTable, ratio } from '../tables.ts';
import { timeStart } from './start-up.ts';

const THREADS = 10_000;
const STARTS = 3;
const AT_ONCE = 16;
const IDLE_MS = 20_000;
const DAY_MS = 24 * 60 * 60_000;
/** https://discord.com/developers/docs/reference#snowflakes */
const DISCORD_EPOCH = 1_420_070_400_000;

function threadAt({ platform, chat }: Lane, at: number): ThreadRef {
  if (platform === 'slack') return threadRef(chat.channels.main, tsAt(at));
  const id = String(BigInt(at - DISCORD_EPOCH) << 22n);
  return { platform, id, channelId: chat.channels.main, rootId: id, isDirect: false };
}

/** As a thread stands once it has gone idle and continued as new. */
function sleeper(thread: ThreadRef, at: number): NewThread {
  const times = { askAfterMs: 3_600_000, idleMs: DAY_MS, hostTimeoutMs: 120_000 };
  const rules = {
    agent: 'node',
    joinsPrompts: true,
    maxBotTurns: 100,
    searchable: false,
    ...times,
  };
  const session = { agent: rules.agent, id: crypto.randomUUID() };
  const seen = Array.from({ length: 10 }, (_, n) => ({ id: `${thread.id}:${n}`, at: at + n }));
  return { version: 1, thread, title: 'A thread', rules, opened: true, floor: at, seen, session };
}

async function seed(lane: Lane, count: number): Promise<void> {
  await using temporal = await connectTo(lane);
  const monthAgo = Date.now() - 30 * DAY_MS;
  let next = 0;
  const work = async () => {
    while (next < count) {
      const n = ++next;
      const at = monthAgo - n * 1000;
      const state = sleeper(threadAt(lane, at), at);
      const { thread, title, rules } = state;
      const handle = await temporal.client.workflow.start('thread', {
        workflowId: threadWorkflowId(BOT, thread),
        taskQueue: sharedQueue(BOT),
        args: [state],
        memo: { title, thread, agent: rules.agent, state: 'sleeping' },
      });
      // Shows that the worker takes the state, and keeps the seeding from outrunning it.
      if (n % 20 === 1 || n === count) await handle.query(statusQuery);
      if (n % 1000 === 0) console.error(`Seeded ${n} threads.`);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  await untilQuiet(120_000);
}

async function restartAndIdle({ bridge }: Lane, run: Run): Promise<Record<string, number>> {
  const starts: number[] = [];
  while (starts.length < (run.turns ?? STARTS)) starts.push(await timeStart(bridge));
  await untilQuiet(60_000);
  const before = usage(bridge.pid);
  await sleep(IDLE_MS);
  const { own, temporal } = usage(bridge.pid);
  const aMinute = 60_000 / IDLE_MS;
  return {
    [`start to ready, median of ${starts.length} (ms)`]: median(starts),
    'own idle CPU (ms a minute)': (own.cpuMs - before.own.cpuMs) * aMinute,
    "Temporal's idle CPU (ms a minute)": (temporal.cpuMs - before.temporal.cpuMs) * aMinute,
    'own memory (MiB)': own.rssMiB,
    "Temporal's memory (MiB)": temporal.rssMiB,
  };
}

export async function sleeping(run: Run): Promise<void> {
  const count = run.count ?? THREADS;
  for (const platform of run.platforms) {
    await using lane = await openLane('longthread', platform);
    await lane.bridge.start();
    const none = await restartAndIdle(lane, run);
    await seed(lane, count);
    const many = await restartAndIdle(lane, run);
    printTable(
      `${count.toLocaleString('en-US')} sleeping threads, ${platform}`,
      `Seeded straight into Temporal; the simulator does not hold them. Idle for ${IDLE_MS / 1000} s after a restart.`,
      ['Measure', 'With none', 'With them', 'Ratio'],
      Object.entries(none).map(([name, was]) => [name, was, many[name]!, ratio(many[name]!, was)]),
    );
  }
}
