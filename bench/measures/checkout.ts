import { host } from '../../test/workspaces/rig.ts';
import type { Run } from '../run.ts';
import { now } from '../script.ts';
import { printSpreads } from '../tables.ts';

const FILES = 20_000;
const FILES_IN_A_FOLDER = 50;
const ROUNDS = 3;

export async function checkout(run: Run): Promise<void> {
  using it = host();
  const count = run.count ?? FILES;
  const files = Array.from({ length: count }, (_, n) => [
    `part-${Math.floor(n / FILES_IN_A_FOLDER)}/file-${n}.txt`,
    `This is a line of file ${n}.\n`.repeat(70),
  ]);
  it.home.init().git('config', 'gc.auto', '0');
  // Packed, as a clone is.
  it.home.commit(Object.fromEntries(files)).git('gc', '--quiet');

  const times = new Map<string, number[]>();
  async function time<T>(step: string, work: () => T): Promise<Awaited<T>> {
    const startedAt = now();
    const result = await work();
    times.getOrInsert(step, []).push(now() - startedAt);
    return result;
  }
  for (let round = 0; round < (run.turns ?? ROUNDS); round++) {
    const [id, plain] = [`${round}`, it.top.at('plain')];
    await time('Plain git worktree add', () => it.home.git('worktree', 'add', '--detach', plain));
    it.home.git('worktree', 'remove', plain);
    const thread = await time('A thread’s first turn', () => it.open(id));
    await time('Each later turn', () => it.open(id));
    thread.write({ 'part-0/file-0.txt': `Round ${round}\n` });
    await time('/diff', () => it.diff(id));
    await time('/merge', () => it.merge(id));
    await time('Clean-up', () => it.release(id));
  }

  printSpreads(
    'A thread’s worktree (ms)',
    `The host's time for a repository of ${count.toLocaleString('en-US')} files of 2 KB, unconfined.`,
    times,
  );
}
