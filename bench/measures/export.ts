import { found } from '../../test/support/until.ts';
import type { Lane } from '../lane.ts';
import { openThreads, playRound, startLanes, type Run } from '../run.ts';
import { now } from '../script.ts';
import { Samples } from '../tables.ts';

const TURNS = 3;
const MESSAGES = 5000;
const MESSAGE_CHARACTERS = 400;
/** Long enough to outlast the export. */
const TOKENS = 400;
const PATIENCE_MS = 120_000;

async function timeExport({ chat }: Lane, thread: string): Promise<number> {
  const files = () => chat.privateMessages(chat.users.alice).flatMap((message) => message.files);
  const [before, askedAt] = [files().length, now()];
  await chat.command('/export-thread', { thread, values: { all: 'true' } });
  await found(() => files()[before], PATIENCE_MS);
  return now() - askedAt;
}

/** Streams a reply in a new thread, and returns the longest that any of its text took to show. */
async function worstAge(lane: Lane, meanwhile?: () => Promise<void>): Promise<number> {
  const turn = lane.say({ thinkMs: 100, tokens: TOKENS });
  await turn.when('first-shown');
  await Promise.all([meanwhile?.(), turn.tail()]);
  return Math.max(...turn.ages);
}

export async function exportThread(run: Run): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const lanes = await startLanes(stack, run, ['longthread']);
  const threads = await openThreads(lanes);
  for (const [{ chat }, thread] of threads) {
    chat.backfill(thread, MESSAGES, { padding: MESSAGE_CHARACTERS });
  }
  const [times, alone, beside] = [new Samples(lanes), new Samples(lanes), new Samples(lanes)];

  for (let round = 0; round < (run.turns ?? TURNS); round++) {
    await playRound(run, lanes, round, async (lane) => {
      const exporting = async () => times.add(lane, await timeExport(lane, threads.get(lane)!));
      alone.add(lane, await worstAge(lane));
      beside.add(lane, await worstAge(lane, exporting));
    });
  }

  times.print('Export (ms)', 'From the command to the file: 5,000 messages of 400 characters.');
  alone.print('Oldest text of a stream, alone (ms)', 'The longest that a token took to show.');
  beside.print('Oldest text of a stream, beside an export (ms)', 'The same, in another thread.');
}
