// Times the first text of a new thread, in and out of a project of 20,000 files. Run it with node.
import { setTimeout as sleep } from 'node:timers/promises';
import { startBridge } from '../support/conversation.ts';
import { until } from '../support/until.ts';
import { Folder } from '../workspaces/rig.ts';

const FILES = 20_000;
const ROUNDS = 7;
/** Lets a spare agent process start, as it would between people's messages. */
const PAUSE_MS = 1_500;

await using bridge = await startBridge({
  platforms: ['slack'],
  simulator: { rateLimits: false },
  access: () => ({ allowed_channels: [] }),
  config: { pool: { max_sessions: 4 * ROUNDS } },
});
const room = bridge.on('slack');
const { chat, users } = room;

const files = Array.from({ length: FILES }, (_, n) => [
  `${n % 200}/${n}.txt`,
  `${n}\n`.repeat(200),
]);
new Folder(`${bridge.longthread.home}/longthread-projects/big`)
  .init()
  .commit(Object.fromEntries(files));

async function command(line: string, answer: string) {
  const before = chat.privateTexts(users.alice).length;
  await chat.command(line, {});
  await until(() => chat.privateTexts(users.alice).slice(before).join().includes(answer));
}

async function firstText(channel: string): Promise<number> {
  await sleep(PAUSE_MS);
  const { promise, resolve } = Promise.withResolvers<number>();
  const stop = chat.onWrite(({ text }) => text.includes('echo: hi') && resolve(performance.now()));
  const sentAt = performance.now();
  const thread = room.mention('hi', { channel });
  const shownAt = await promise;
  stop();
  await thread.settled();
  return Math.round(shownAt - sentAt);
}

await command('/project open big', 'Opened');
await firstText(chat.channels.other);
const times = { plain: [] as number[], project: [] as number[], worktree: [] as number[] };
for (let round = 0; round < ROUNDS; round++) {
  times.plain.push(await firstText(chat.channels.other));
  await command('/project set worktrees:false', 'Saved');
  times.project.push(await firstText(chat.channels.main));
  await command('/project set worktrees:true', 'Saved');
  times.worktree.push(await firstText(chat.channels.main));
}
for (const [kind, all] of Object.entries(times)) {
  all.sort((a, b) => a - b);
  console.log(`${kind}: median ${all[ROUNDS >> 1]} ms, from ${all[0]} to ${all.at(-1)}`);
}
