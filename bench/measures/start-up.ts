import { setTimeout as sleep } from 'node:timers/promises';
import type { Bridge } from '../contenders.ts';
import { openLane, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import { entries, type Run } from '../run.ts';
import { now } from '../script.ts';
import { Samples } from '../tables.ts';

const STARTS = 2;
const IDLE_MS = 10_000;

/** Stops the bridge if it runs, and times its start. */
export async function timeStart(bridge: Bridge): Promise<number> {
  await bridge.stop();
  const startedAt = now();
  await bridge.start();
  return now() - startedAt;
}

export async function startUp(run: Run): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const lanes: Lane[] = [];
  for (const [name, platform] of entries(run, ['floor', 'longthread', 'chat-sdk', 'openclaw'])) {
    lanes.push(stack.use(await openLane(name, platform)));
  }
  const [firstStart, starts, memory] = [new Samples(), new Samples(), new Samples()];

  for (let round = 0; round <= (run.turns ?? STARTS); round++) {
    for (const lane of lanes) {
      (round === 0 ? firstStart : starts).add(lane, await timeStart(lane.bridge));
      await untilQuiet();
    }
  }
  await sleep(IDLE_MS);
  const used = new Map(lanes.map((lane) => [lane, usage(lane.bridge.pid)]));
  for (const [lane, { own, temporal, all }] of used) {
    // OpenClaw is several processes, and its model is not among them.
    memory.add(lane, lane.name === 'openclaw' ? all.rssMiB : own.rssMiB + temporal.rssMiB);
  }

  starts.print<Lane>(
    'Start to ready (ms)',
    'From the launch until the platform is connected. Each runs from its TypeScript source.',
    { extra: { 'First start ever': (lane) => firstStart.of(lane)[0]! } },
  );
  memory.print<Lane>(
    'Idle memory (MiB)',
    `Resident, without agents, at least ${IDLE_MS / 1000} s after ready.`,
    { extra: { 'Of which Temporal': (lane) => used.get(lane)!.temporal.rssMiB } },
  );
}
