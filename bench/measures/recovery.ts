import { startBridge } from '../../test/support/conversation.ts';
import type { Run } from '../run.ts';
import { now } from '../script.ts';
import { printSpreads } from '../tables.ts';

const ROUNDS = 5;

export async function recovery({ platforms, turns = ROUNDS }: Run): Promise<void> {
  await using bridge = await startBridge({ platforms, config: { reactions: { enabled: false } } });
  const times = new Map(platforms.map((platform) => [platform, [] as number[]]));
  for (let round = 0; round < turns; round++) {
    const threads = bridge.rooms.map((room) => room.mention('!say begun\n!gate never'));
    await Promise.all(threads.map((thread) => thread.shows('begun')));
    await bridge.longthread.stop('SIGKILL');
    await bridge.longthread.start();
    const readyAt = now();
    await Promise.all(
      threads.map(async (thread, n) => {
        await thread.shows('continuing');
        times.get(platforms[n]!)!.push(now() - readyAt);
      }),
    );
  }
  printSpreads(
    'Ready to the same reply going on (ms)',
    "longthread is killed in mid-turn and started again at once. The scripted agent's own start is included, and no round trip.",
    times,
  );
}
