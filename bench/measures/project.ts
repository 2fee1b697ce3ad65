import { setTimeout as sleep } from 'node:timers/promises';
import { startBridge } from '../../test/support/conversation.ts';
import { until } from '../../test/support/until.ts';
import { Folder } from '../../test/workspaces/rig.ts';
import type { Run } from '../run.ts';
import { printSpreads } from '../tables.ts';

const FILES = 20_000;
const ROUNDS = 7;
/** Lets a spare agent process start, as it would between people's messages. */
const PAUSE_MS = 1_500;

export async function project({ count = FILES, turns = ROUNDS }: Run): Promise<void> {
  await using bridge = await startBridge({
    platforms: ['slack'],
    simulator: { rateLimits: false },
    access: () => ({ allowed_channels: [] }),
    config: { pool: { max_sessions: 4 * turns } },
  });
  const room = bridge.on('slack');
  const { chat, users } = room;

  const files = Array.from({ length: count }, (_, n) => [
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
    const stop = chat.onWrite(
      ({ text }) => text.includes('echo: hi') && resolve(performance.now()),
    );
    const sentAt = performance.now();
    const thread = room.mention('hi', { channel });
    const shownAt = await promise;
    stop();
    await thread.settled();
    return shownAt - sentAt;
  }

  await command('/project open big', 'Opened');
  await firstText(chat.channels.other);
  const times = new Map<string, number[]>();
  const note = (where: string, ms: number) => times.getOrInsert(where, []).push(ms);
  for (let round = 0; round < turns; round++) {
    note('Outside a project', await firstText(chat.channels.other));
    await command('/project set worktrees:false', 'Saved');
    note('In a project', await firstText(chat.channels.main));
    await command('/project set worktrees:true', 'Saved');
    note('In a project, with a new worktree', await firstText(chat.channels.main));
  }
  printSpreads(
    'Mention to first text, new thread (ms)',
    `The project has ${count.toLocaleString('en-US')} files. With the scripted agent, on Slack with no round trip and no rate limits.`,
    times,
  );
}
