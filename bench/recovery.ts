// `node bench/recovery.ts` kills longthread in mid-turn, starts it again at once, and times how long
// after "Ready." the same reply goes on. The scripted agent's own start is included.
import { startBridge } from '../test/support/conversation.ts';

const ROUNDS = 5;

await using bridge = await startBridge({ config: { reactions: { enabled: false } } });
const times: number[] = [];
for (let round = 0; round < ROUNDS; round++) {
  const threads = bridge.rooms.map((room) => room.mention('!say begun\n!gate never'));
  await Promise.all(threads.map((thread) => thread.shows('begun')));
  await bridge.longthread.stop('SIGKILL');
  await bridge.longthread.start();
  const readyAt = performance.now();
  await Promise.all(
    threads.map(async (thread) => {
      await thread.shows('continuing');
      times.push(Math.round(performance.now() - readyAt));
    }),
  );
}
times.sort((a, b) => a - b);
console.log(
  `Median ${times[times.length >> 1]} ms, longest ${times.at(-1)} ms, of ${times.length}.`,
);
