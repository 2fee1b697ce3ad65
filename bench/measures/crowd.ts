import { setTimeout as sleep } from 'node:timers/promises';
import { refusals, type Lane } from '../lane.ts';
import { openThreads, playRound, startLanes, thinkMs, type Run } from '../run.ts';
import { PARAGRAPH_TOKENS } from '../script.ts';
import { percentile, ratio, Samples } from '../tables.ts';

const THREADS = 50;
const TURNS_ALONE = 3;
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

export async function crowd(run: Run): Promise<void> {
  const count = run.count ?? THREADS;
  await using stack = new AsyncDisposableStack();
  const config = { pool: { max_sessions: count + 2 } };
  const lanes = await startLanes(stack, run, ['floor', 'longthread'], () => ({ config }));
  const [alone, together] = [new Samples(lanes), new Samples(lanes)];

  const first = await openThreads(lanes);
  for (let round = 0; round < (run.turns ?? TURNS_ALONE); round++) {
    await playRound(run, lanes, round, async (lane) => {
      const turn = lane.say({ thinkMs: 300, tokens: 1 }, { thread: first.get(lane) });
      alone.add(lane, await turn.addedDelay());
    });
  }

  const threads = await Promise.all(lanes.map((lane) => openMany(lane, count)));
  const slackRested = sleep(count * SLACK_REST_MS_A_THREAD, undefined, { ref: false });
  await sleep(3000);
  const refused = new Map<Lane, number>();
  for (const [index, lane] of lanes.entries()) {
    if (lane.platform === 'slack') await slackRested;
    const before = refusals(lane);
    const turns = threads[index]!.map((thread, n) => {
      const script = { thinkMs: thinkMs(run, `crowd ${n}`), tokens: 3 * PARAGRAPH_TOKENS };
      return lane.say(script, { thread, user: author(lane, n).user });
    });
    for (const delay of await Promise.all(turns.map((turn) => turn.addedDelay()))) {
      together.add(lane, delay);
    }
    await Promise.all(turns.map((turn) => turn.when('ended')));
    refused.set(lane, refusals(lane) - before);
    // What it still has to send must not disturb the next.
    await lane[Symbol.asyncDispose]();
  }

  const p95 = (samples: Samples, lane: Lane) => percentile(samples.of(lane), 95);
  together.print<Lane>(
    `Added delay to the first text, ${count} threads at once (ms)`,
    "Every thread gets a follow-up in the same instant. The platform's limits are part of the delay. 429s are counted until the agents end and all first text shows. `max_sessions` is raised to fit.",
    {
      extra: {
        'p95, one thread': (lane) => p95(alone, lane),
        'p95 ratio': (lane) => ratio(p95(together, lane), p95(alone, lane)),
        '429s': (lane) => refused.get(lane)!,
      },
    },
  );
}
