import { FIELD } from '../contenders.ts';
import { refusals } from '../lane.ts';
import { openThreads, playRound, startLanes, thinkMs, type Run } from '../run.ts';
import { PARAGRAPH_TOKENS } from '../script.ts';
import { Samples } from '../tables.ts';

const TURNS = 21;
const TURNS_APART = 11;
/** The reply goes on past its first paragraph, or its end would flush text that is held back. */
const TOKENS = PARAGRAPH_TOKENS + 4;

export async function firstText(run: Run, names = FIELD): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const lanes = await startLanes(stack, run, names);
  const threads = await openThreads(lanes);
  const [followUp, newThread] = [new Samples(lanes), new Samples(lanes)];

  for (let round = 0; round < (run.turns ?? TURNS) * 2; round++) {
    const isFollowUp = round % 2 === 1;
    const script = { thinkMs: thinkMs(run, `first text ${round}`), tokens: TOKENS };
    await playRound(run, lanes, Math.floor(round / 2), async (lane) => {
      const turn = lane.say(script, isFollowUp ? { thread: threads.get(lane) } : {});
      threads.set(lane, turn.thread);
      const [delay] = await Promise.all([turn.addedDelay(), turn.tail()]);
      (isFollowUp ? followUp : newThread).add(lane, delay);
    });
  }

  followUp.print(
    'Added delay to the first text, follow-up (ms)',
    "From the message to the first words of the answer, less the agent's own time. Placeholders do not count.",
    { extra: { '429s in all': refusals } },
  );
  newThread.print(
    'Added delay to the first text, new thread (ms)',
    'The same, from a mention in a channel. This agent starts far sooner than a real one.',
  );
}

export function workers(run: Run): Promise<void> {
  return firstText({ ...run, turns: run.turns ?? TURNS_APART }, ['floor', 'longthread', 'apart']);
}
