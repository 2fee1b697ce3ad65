import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../../scripts/packages.ts';
import { OPENCLAWS, type Bridge } from '../contenders.ts';
import { openLane, type Lane } from '../lane.ts';
import { untilQuiet, usage } from '../processes.ts';
import { entries, type Run } from '../run.ts';
import { now } from '../script.ts';
import { Samples } from '../tables.ts';

const STARTS = 5;
const IDLE_MS = 10_000;

/** Stops the bridge if it runs, and times its start. */
export async function timeStart(bridge: Bridge): Promise<number> {
  await bridge.stop();
  const startedAt = now();
  await bridge.start();
  return now() - startedAt;
}

export async function startUp(run: Run): Promise<void> {
  if (run.contenders.includes('installed')) {
    execFileSync(process.execPath, ['scripts/build.ts'], { cwd: ROOT });
  }
  await using stack = new AsyncDisposableStack();
  const lanes: Lane[] = [];
  for (const [name, platform] of entries(run, ['floor', 'installed', 'chat-sdk', ...OPENCLAWS])) {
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
    memory.add(lane, OPENCLAWS.includes(lane.name) ? all.rssMiB : own.rssMiB + temporal.rssMiB);
  }

  starts.print<Lane>(
    'Start to ready (ms)',
    "From the launch until the platform is connected. longthread runs from `dist/`. All have Node's compile cache, and none waits for its agent. The last column is one earlier start, for which that cache may be cold too.",
    { extra: { 'Empty state folder': (lane) => firstStart.of(lane)[0]! } },
  );
  memory.print<Lane>(
    'Idle memory (MiB)',
    `Resident, without agents, at least ${IDLE_MS / 1000} s after ready.`,
    { extra: { 'Of which Temporal': (lane) => used.get(lane)!.temporal.rssMiB } },
  );
}
