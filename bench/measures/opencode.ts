import { mkdir } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { openCodeMissing, startOpenCodeModel } from '../../test/support/opencode.ts';
import type { Lane } from '../lane.ts';
import { untilQuiet } from '../processes.ts';
import { playRound, startLanes, type Run } from '../run.ts';
import { now } from '../script.ts';
import { Samples } from '../tables.ts';

const TURNS = 3;
const PATIENCE_MS = 60_000;
/** The mock model's first chunk. */
const ANSWER = 'You wrot';

async function mentionToText({ chat }: Lane): Promise<number> {
  // Lets the last agent end, and a spare start, on nobody's clock.
  await untilQuiet();
  const shown = Promise.withResolvers<number>();
  const saidAt = now();
  const { thread } = chat.say(`${chat.mention(chat.users.bot)} hello`);
  const stopListening = chat.onWrite((message) => {
    if (message.thread === thread && message.text.includes(ANSWER)) shown.resolve(now());
  });
  const shownAt = await Promise.race([shown.promise, sleep(PATIENCE_MS, Infinity, { ref: false })]);
  stopListening();
  return shownAt - saidAt;
}

export async function openCode(run: Run): Promise<void> {
  if (openCodeMissing) return console.log(`Left out. ${openCodeMissing}.\n`);
  await using stack = new AsyncDisposableStack();
  const { table } = stack.use(await startOpenCodeModel());
  await mkdir(table.working_dir, { recursive: true });
  const agent = { ...table, args: ['acp'] };
  const lanes = await startLanes(stack, run, ['on-demand', 'longthread'], () => ({ agent }));
  const waits = new Samples(lanes);

  // OpenCode's first turn ever also fills its caches, which all lanes share.
  if (lanes[0]) await mentionToText(lanes[0]);
  for (let round = 0; round < (run.turns ?? TURNS); round++) {
    await playRound({ serial: true }, lanes, round, async (lane) => {
      waits.add(lane, await mentionToText(lane));
    });
  }

  waits.print(
    'Mention to first text, new thread, real OpenCode (ms)',
    'The whole wait, with a mock model that answers at once. The other bridge starts OpenCode on the mention, and sends at once.',
    { against: 'on-demand' },
  );
}
