import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ContenderName } from './contenders.ts';
import { openLane, type Lane, type LaneOptions, type Platform } from './lane.ts';
import { untilQuiet } from './processes.ts';

/** Longer than any contender works on a message or a first token, so that they do not collide. */
const STAGGER_MS = 120;
/** A person takes at least this long to write again. */
const PAUSE_MS = 1000;
/** OpenClaw loads much of itself in its first turn. */
const WARM_UP_PATIENCE_MS = 180_000;

/** What the command line asked for. */
export interface Run {
  platforms: Platform[];
  /** Those that were asked for and can run here. */
  contenders: ContenderName[];
  /** Overrides each measure's own number of turns, or of starts. */
  turns: number | undefined;
  /** Overrides the number of threads or, for the soak, of turns. */
  count: number | undefined;
  seed: string;
  /** Whether one contender's turn ends before the next one's begins. */
  serial: boolean;
  /** Whether a fresh clone may use this user's caches. */
  warm: boolean;
}

/** Between 0.3 and 2 s, and the same for every contender. */
export function thinkMs({ seed }: Run, key: string): number {
  const fraction = createHash('sha256').update(`${seed} ${key}`).digest().readUInt32BE() / 2 ** 32;
  return Math.round(300 + fraction * 1700);
}

export function entries(run: Run, names: ContenderName[]): [ContenderName, Platform][] {
  const chosen = names.filter((name) => run.contenders.includes(name));
  return run.platforms.flatMap((platform) =>
    chosen.map((name): [ContenderName, Platform] => [name, platform]),
  );
}

/** Starts these contenders on each platform, and waits until they have settled. */
export async function startLanes(
  stack: AsyncDisposableStack,
  run: Run,
  names: ContenderName[],
  options?: () => LaneOptions | Promise<LaneOptions>,
): Promise<Lane[]> {
  const lanes: Lane[] = [];
  stack.defer(async () => {
    await Promise.all(lanes.map((lane) => lane[Symbol.asyncDispose]()));
  });
  for (const [name, platform] of entries(run, names)) {
    const lane = await openLane(name, platform, await options?.());
    lanes.push(lane);
    await lane.bridge.start();
  }
  await untilQuiet();
  return lanes;
}

/** Gives every lane one turn. The order moves on each round, so that noise hits all alike. */
export async function playRound(
  { serial }: Pick<Run, 'serial'>,
  lanes: Lane[],
  round: number,
  play: (lane: Lane) => Promise<unknown>,
): Promise<void> {
  const first = round % lanes.length;
  const order = [...lanes.slice(first), ...lanes.slice(0, first)];
  if (serial) for (const lane of order) await play(lane);
  else await Promise.all(order.map((lane, n) => sleep(n * STAGGER_MS).then(() => play(lane))));
  await sleep(PAUSE_MS);
}

/** Opens a thread in each lane with a turn that is not measured, which also warms the code up. */
export async function openThreads(lanes: Lane[]): Promise<Map<Lane, string>> {
  const threads = new Map<Lane, string>();
  await playRound({ serial: false }, lanes, 0, async (lane) => {
    const turn = lane.say({ thinkMs: 100, tokens: 3 });
    threads.set(lane, turn.thread);
    if ((await turn.when('all-shown', WARM_UP_PATIENCE_MS)) < Infinity) return;
    const log = lane.bridge.stderr.slice(-2000);
    throw new Error(`${lane.name} gave no answer on ${lane.platform}. Its log ends:\n${log}`);
  });
  return threads;
}
