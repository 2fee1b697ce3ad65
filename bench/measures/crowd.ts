import { setTimeout as sleep } from 'node:timers/promises';
import { refusals, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import { openThreads, startLanes, thinkMs, type Run } from '../run.ts';
import { percentile, ratio, Samples } from '../tables.ts';
import type { Turn } from '../turn.ts';

const THREADS = 50;
/** About 10 s of streaming, which is as much as the floor's one message holds. */
const TOKENS = 240;
const PROBES = 5;
/** Keeps one thread within Discord's five posts in five seconds. */
const PROBE_EVERY_MS = 1200;
const OPENING_MS = 120_000;
/** Slack counts by the minute, so opening the threads uses up what it allows for a while. */
const SLACK_REST_MS_A_THREAD = 600;

/** Spread over two people and two channels, as a team's threads would be. */
function author({ chat: { users, channels } }: Lane, n: number) {
  return n % 2
    ? { user: users.alice, channel: channels.main }
    : { user: users.bob, channel: channels.other };
}

async function openMany(lane: Lane, count: number): Promise<string[]> {
  const turns = Array.from({ length: count }, async (_, n) => {
    await sleep(n * 100);
    const turn = lane.say({ thinkMs: 0, tokens: 1 }, author(lane, n));
    if ((await turn.when('all-shown', OPENING_MS)) < Infinity) return turn.thread;
    throw new Error(`${lane.name} did not open thread ${n + 1} on ${lane.platform}.`);
  });
  return Promise.all(turns);
}

/** Short turns in one thread, one after another. */
async function probe(lane: Lane, thread: string, times: number, into: Samples): Promise<void> {
  for (let n = 0; n < times; n++) {
    const turn = lane.say({ thinkMs: 300, tokens: 1 }, { thread });
    const [delay] = await Promise.all([turn.addedDelay(), sleep(PROBE_EVERY_MS)]);
    into.add(lane, delay);
    if (delay === Infinity) return;
  }
}

async function untilPrompted(turn: Turn): Promise<number> {
  return (await turn.when('prompted')) - turn.saidAt;
}

export async function crowd(run: Run): Promise<void> {
  const [count, probes] = [run.count ?? THREADS, PROBES];
  await using stack = new AsyncDisposableStack();
  const config = { pool: { max_sessions: count + 2 } };
  const lanes = await startLanes(stack, run, ['floor', 'longthread'], () => ({ config }));
  const [alone, beside] = [new Samples(lanes), new Samples(lanes)];
  const [burst, prompted] = [new Samples(lanes), new Samples(lanes)];
  const costs = new Map<Lane, { refused: number; own: number; temporal: number }>();

  const probed = await openThreads(lanes);
  await Promise.all(
    lanes.map((lane, n) =>
      sleep(n * 250).then(() => probe(lane, probed.get(lane)!, probes, alone)),
    ),
  );
  const threads = await Promise.all(lanes.map((lane) => openMany(lane, count)));
  const slackRested = sleep(count * SLACK_REST_MS_A_THREAD, undefined, { ref: false });

  for (const [index, lane] of lanes.entries()) {
    if (lane.platform === 'slack') await slackRested;
    await untilQuiet();
    const [refusedBefore, before] = [refusals(lane), usage(lane.bridge.pid)];
    const turns = threads[index]!.map((thread, n) => {
      const script = { thinkMs: thinkMs(run, `crowd ${n}`), tokens: TOKENS };
      return lane.say(script, { thread, user: author(lane, n).user });
    });
    for (const delay of await Promise.all(turns.map(untilPrompted))) prompted.add(lane, delay);
    const after = usage(lane.bridge.pid);
    const delays = Promise.all(turns.map((turn) => turn.addedDelay()));
    await Promise.all(turns.map((turn) => turn.when('first-token')));
    await sleep(1000);
    await probe(lane, probed.get(lane)!, probes, beside);
    for (const delay of await delays) burst.add(lane, delay);
    costs.set(lane, {
      refused: refusals(lane) - refusedBefore,
      own: after.own.cpuMs - before.own.cpuMs,
      temporal: after.temporal.cpuMs - before.temporal.cpuMs,
    });
    // What it still has to send must not disturb the next.
    await lane[Symbol.asyncDispose]();
  }

  const p95 = (samples: Samples, lane: Lane) => percentile(samples.of(lane), 95);
  beside.print<Lane>(
    `Added delay to the first text, while ${count} other threads stream (ms)`,
    "The platform's limits are part of the delay. `max_sessions` is raised to fit.",
    {
      extra: {
        'p95, alone': (lane) => p95(alone, lane),
        'p95 ratio': (lane) => ratio(p95(beside, lane), p95(alone, lane)),
        '429s in all': (lane) => costs.get(lane)!.refused,
      },
    },
  );
  burst.print<Lane>(
    `Added delay to the first text, ${count} follow-ups in the same instant (ms)`,
    'The CPU is what was used until every agent had its prompt. The rest of the delay is on the way out.',
    {
      extra: {
        'p95 to the agent': (lane) => p95(prompted, lane),
        'Own CPU': (lane) => costs.get(lane)!.own,
        "Temporal's CPU": (lane) => costs.get(lane)!.temporal,
      },
    },
  );
}
