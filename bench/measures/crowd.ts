import { setTimeout as sleep } from 'node:timers/promises';
import type { SayOptions } from '../../test/support/simulator.ts';
import { refusals, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import { startLanes, thinkMs, type Run } from '../run.ts';
import { highName, median, percentile, ratio, Samples } from '../tables.ts';
import type { Turn } from '../turn.ts';

const THREADS = 50;
/** About 10 s of streaming, which is as much as the floor's one message holds. */
const TOKENS = 240;
/** Short turns, whose delay is taken alone and then beside the crowd. */
const PROBES = 11;
const PROBE = { thinkMs: 300, tokens: 1 };
/** Keeps one thread within Discord's five posts in five seconds. */
const PROBE_EVERY_MS = 1200;
/** From when the last of the crowd begins to stream, all of it streams for about this long. */
const ALL_STREAM_MS = 6000;
const OPENING_MS = 120_000;
/** Slack counts by the minute. */
const MINUTE_MS = 60_000;
const PATIENCE_MS = MINUTE_MS + 5000;
/** Opening a thread uses up this much of Slack's fifty edits a minute. */
const SLACK_REST_MS_A_THREAD = 1200;

/** The crowd is two people in two channels, as a team's threads would be. A third sends the probes. */
function authors({ chat: { users, channels } }: Lane, count: number, kind: 'crowd' | 'probe') {
  return Array.from({ length: count }, (_, n) => ({
    user: kind === 'probe' ? users.mallory : n % 2 ? users.alice : users.bob,
    channel: n % 2 ? channels.main : channels.other,
  }));
}

function open(lane: Lane, places: SayOptions[]): Promise<SayOptions[]> {
  return Promise.all(
    places.map(async (place, n) => {
      await sleep(n * 100);
      const turn = lane.say({ thinkMs: 0, tokens: 1 }, place);
      const shownAt = await turn.when('all-shown', OPENING_MS);
      if (shownAt < Infinity) return { user: place.user, thread: turn.thread };
      throw new Error(`${lane.name} did not open thread ${n + 1} on ${lane.platform}.`);
    }),
  );
}

/** Waits for each turn's whole reply. */
class Delays {
  readonly toAgent: Samples;
  readonly added: Samples;
  readonly tail: Samples;

  constructor(lanes: Lane[]) {
    this.toAgent = new Samples(lanes);
    this.added = new Samples(lanes);
    this.tail = new Samples(lanes);
  }

  async add(lane: Lane, turn: Turn): Promise<void> {
    const [toAgent, added, tail] = await Promise.all([
      turn.toAgent(),
      turn.addedDelay(PATIENCE_MS),
      turn.tail(PATIENCE_MS),
    ]);
    this.toAgent.add(lane, toAgent);
    this.added.add(lane, added);
    this.tail.add(lane, tail);
  }
}

export async function crowd(run: Run): Promise<void> {
  const [count, probes] = [run.count ?? THREADS, run.turns ?? PROBES];
  await using stack = new AsyncDisposableStack();
  const config = { pool: { max_sessions: count + probes + 2 } };
  const lanes = await startLanes(stack, run, ['floor', 'longthread'], () => ({ config }));
  const [alone, beside, burst] = [new Delays(lanes), new Delays(lanes), new Delays(lanes)];
  const costs = new Map<Lane, { refused: number; own: number; temporal: number }>();

  async function probeAlone(lane: Lane, index: number): Promise<void> {
    await sleep(index * 250);
    const [place] = await open(lane, authors(lane, 1, 'probe'));
    for (let n = 0; n < probes; n++) {
      await sleep(PROBE_EVERY_MS);
      await alone.add(lane, lane.say(PROBE, place));
    }
  }

  /** Resolves when the agents are done. `shown` waits on, for what the platform's limits hold up. */
  async function stream(lane: Lane, places: SayOptions[]): Promise<{ shown: Promise<void> }> {
    const [refusedBefore, before] = [refusals(lane), usage(lane.bridge.pid)];
    const turns = places
      .slice(0, count)
      .map((place, n) => lane.say({ thinkMs: thinkMs(run, `crowd ${n}`), tokens: TOKENS }, place));
    const all = (moment: Parameters<Turn['when']>[0]) =>
      Promise.all(turns.map((turn) => turn.when(moment)));
    const waits = turns.map((turn) => burst.add(lane, turn));
    await all('prompted');
    const after = usage(lane.bridge.pid);
    await all('first-token');
    // Each probe has a thread of its own, so that a slow one cannot push the next past the crowd.
    for (const place of places.slice(count)) {
      waits.push(beside.add(lane, lane.say(PROBE, place)));
      await sleep(ALL_STREAM_MS / probes);
    }
    await all('ended');
    const shown = Promise.all(waits).then(() => {
      costs.set(lane, {
        refused: refusals(lane) - refusedBefore,
        own: after.own.cpuMs - before.own.cpuMs,
        temporal: after.temporal.cpuMs - before.temporal.cpuMs,
      });
      return lane[Symbol.asyncDispose]();
    });
    return { shown };
  }

  await Promise.all(lanes.map(probeAlone));
  const places = await Promise.all(
    lanes.map((lane) =>
      open(lane, [...authors(lane, count, 'crowd'), ...authors(lane, probes, 'probe')]),
    ),
  );
  const restMs = Math.min(MINUTE_MS, (count + probes) * SLACK_REST_MS_A_THREAD);
  const slackRested = sleep(restMs, undefined, { ref: false });
  const showing: Promise<void>[] = [];
  for (const [index, lane] of lanes.entries()) {
    if (lane.platform === 'slack') await slackRested;
    await untilQuiet();
    const { shown } = await stream(lane, places[index]!);
    showing.push(shown);
    // What is left on Slack trickles out too slowly to disturb the next.
    if (lane.platform !== 'slack') await shown;
  }
  await Promise.all(showing);

  const high = (samples: Samples, lane: Lane) => percentile(samples.of(lane), 95);
  const besideAlone = (key: 'toAgent' | 'added') => ({
    extra: {
      'Median, alone': (lane: Lane) => median(alone[key].of(lane)),
      [`${highName(probes)}, alone`]: (lane: Lane) => high(alone[key], lane),
      [`${highName(probes)}, beside to alone`]: (lane: Lane) =>
        ratio(high(beside[key], lane), high(alone[key], lane)),
    },
  });
  beside.toAgent.print(
    `Message to the agent, while ${count} other threads stream (ms)`,
    "The platform's limits have no part in this, so it is the bridge's own. `max_sessions` is raised to fit.",
    besideAlone('toAgent'),
  );
  beside.added.print(
    `Added delay to the first text, while ${count} other threads stream (ms)`,
    "The same turns. What is over the table above is the way out, with the platform's limits.",
    besideAlone('added'),
  );
  burst.added.print<Lane>(
    `Added delay to the first text, ${count} follow-ups in the same instant (ms)`,
    'The CPU is what was used until every agent had its prompt.',
    {
      extra: {
        [`${highName(count)} to the agent`]: (lane) => high(burst.toAgent, lane),
        'Own CPU': (lane) => costs.get(lane)!.own,
        "Temporal's CPU": (lane) => costs.get(lane)!.temporal,
      },
    },
  );
  burst.tail.print<Lane>(
    `Last token to the whole reply, ${count} streams at once (ms)`,
    `Incomplete, or "timed out": still not whole ${PATIENCE_MS / 1000} s after its last token. The 429s are counted until then. The floor paces each thread as if it were alone.`,
    {
      extra: {
        Incomplete: (lane) => burst.tail.of(lane).filter((ms) => ms === Infinity).length,
        '429s': (lane) => costs.get(lane)!.refused,
      },
    },
  );
}
