import { setTimeout as sleep } from 'node:timers/promises';
import type { ThreadRef } from '../../src/chat/places.ts';
import { sharedQueue, threadWorkflowId } from '../../src/contracts/ids.ts';
import { ThreadState, type NewThread } from '../../src/contracts/thread-state.ts';
import { threadRef, tsAt } from '../../src/gateways/slack/ids.ts';
import { until } from '../../test/support/until.ts';
import { BOT, connectTo } from '../embedded-temporal.ts';
import { watchHeap } from '../heap.ts';
import { openLane, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import { openThreads, type Run } from '../run.ts';
import { median, printTable, ratio } from '../tables.ts';
import { COMMANDS_NOTE, PAGES_NOTE, printTimings, timeCommands, timePages } from './commands.ts';
import { timeStart } from './start-up.ts';

const THREADS = 10_000;
const STARTS = 3;
const AT_ONCE = 25;
/** V8 tidies its heap for a while after any work, which is no cost of idling. */
const SETTLING_MS = 20_000;
const IDLE_MS = 120_000;
const LARGE = { turns: 10, messages: 5000 };
/** The rows whose work is greater in the large case. The others have the same to do in both. */
const GROWING = /^(\/export-thread|Threads|One thread|Its log|Waits|Chat, one thread)/;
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
    steers: false,
    maxBotTurns: 100,
    searchable: false,
    ...times,
  };
  const session = { agent: rules.agent, id: crypto.randomUUID() };
  const seen = Array.from({ length: 10 }, (_, n) => ({ id: `${thread.id}:${n}`, at: at + n }));
  // A state that the workflow refused would have its task tried again for ever.
  return ThreadState.parse({
    version: 1,
    thread,
    title: 'A thread',
    rules,
    opened: true,
    floor: at,
    seen,
    session,
  });
}

async function seed(lane: Lane, count: number): Promise<void> {
  await using temporal = await connectTo(lane);
  const monthAgo = Date.now() - 30 * DAY_MS;
  const start = (n: number) => {
    const at = monthAgo - n * 1000;
    const state = sleeper(threadAt(lane, at), at);
    const { thread, title, rules } = state;
    return temporal.client.workflow.start('thread', {
      workflowId: threadWorkflowId(BOT, thread),
      taskQueue: sharedQueue(BOT),
      args: [state],
      memo: { title, thread, agent: rules.agent, state: 'sleeping' },
    });
  };
  const [startedAt, before] = [Date.now(), usage(lane.bridge.pid)];
  let taken: Promise<unknown> = Promise.resolve();
  for (let done = 0; done < count; done += AT_ONCE) {
    const batch = Array.from({ length: Math.min(AT_ONCE, count - done) }, (_, n) =>
      start(done + n),
    );
    const [handles] = await Promise.all([Promise.all(batch), taken]);
    // Shows that the worker takes the state, and keeps the seeding from outrunning it.
    const last = handles.at(-1)!;
    taken = until(async () => !(await last.describe()).raw.pendingWorkflowTask, 120_000);
    if (done % 1000 === 0) console.error(`Seeded ${done} threads.`);
  }
  await taken;
  const { own, temporal: server } = usage(lane.bridge.pid);
  const each = (cpuMs: number) => (cpuMs / count).toFixed(1);
  console.log(
    `Seeding took ${Math.round((Date.now() - startedAt) / 1000)} s. CPU for each thread: ${each(own.cpuMs - before.own.cpuMs)} ms of ours, and ${each(server.cpuMs - before.temporal.cpuMs)} ms of Temporal's.\n`,
  );
  await untilQuiet(120_000);
}

async function restartAndIdle(
  { bridge }: Lane,
  run: Run,
  heap: ReturnType<typeof watchHeap>,
): Promise<Record<string, number>> {
  const starts: number[] = [];
  while (starts.length < (run.turns ?? STARTS)) starts.push(await timeStart(bridge));
  const ready = usage(bridge.pid);
  await Promise.all([untilQuiet(60_000), sleep(SETTLING_MS)]);
  const before = usage(bridge.pid);
  await sleep(IDLE_MS);
  const { own, temporal } = usage(bridge.pid);
  const aMinute = 60_000 / IDLE_MS;
  return {
    [`start to ready, median of ${starts.length} (ms)`]: median(starts),
    'own CPU from ready to idle (ms)': before.own.cpuMs - ready.own.cpuMs,
    'own idle CPU (ms a minute)': (own.cpuMs - before.own.cpuMs) * aMinute,
    "Temporal's idle CPU (ms a minute)": (temporal.cpuMs - before.temporal.cpuMs) * aMinute,
    'own memory (MiB)': own.rssMiB,
    'own heap, collected (MiB)': (await heap()).heapMiB,
    "Temporal's memory (MiB)": temporal.rssMiB,
  };
}

/** Times the console and the commands on a new thread of so many turns and messages. */
async function timeAnswers(lane: Lane, size: { turns: number; messages: number }) {
  const thread = (await openThreads([lane])).get(lane)!;
  for (let n = 1; n < size.turns; n++) await lane.say({ thinkMs: 0, tokens: 1 }, { thread }).tail();
  lane.chat.backfill(thread, size.messages, { padding: 400 });
  return {
    pages: await timePages(lane, thread, size.turns),
    commands: await timeCommands(lane, thread),
  };
}

export async function sleeping(run: Run): Promise<void> {
  const count = run.count ?? THREADS;
  // One platform is enough. Slack comes last, and its catch-up has the more to do.
  await using lane = await openLane('longthread', run.platforms.at(-1)!);
  const heap = watchHeap(lane);
  await lane.bridge.start();
  const none = await restartAndIdle(lane, run, heap);
  const small = await timeAnswers(lane, { turns: 1, messages: 0 });
  await seed(lane, count);
  const many = await restartAndIdle(lane, run, heap);
  const threads = `${count.toLocaleString('en-US')} sleeping threads`;
  printTable(
    `${threads}, ${lane.platform}`,
    `Seeded straight into Temporal. The simulator does not hold them, so catching up on their missed messages is excluded. longthread runs from its source. Idle for ${IDLE_MS / 1000} s, from ${SETTLING_MS / 1000} s after a restart.`,
    ['Measure', 'With none', 'With them', 'Ratio'],
    Object.entries(none).map(([name, was]) => [name, was, many[name]!, ratio(many[name]!, was)]),
  );

  const large = await timeAnswers(lane, LARGE);
  const sizes = `Small is one thread of one turn. Large is ${threads}, and one of ${LARGE.turns} turns and ${LARGE.messages} messages. Rows marked * have no more to do for that, so they show only whether it slows them.`;
  const mark = (name: string) => (GROWING.test(name) ? name : `${name} *`);
  printTimings(
    `Commands, ${lane.platform} (ms)`,
    `${COMMANDS_NOTE} ${sizes}`,
    {
      Small: small.commands,
      Large: large.commands,
    },
    mark,
  );
  printTimings(
    'Console pages (ms)',
    `${PAGES_NOTE} ${sizes}`,
    {
      Small: small.pages,
      Large: large.pages,
    },
    mark,
  );
}
