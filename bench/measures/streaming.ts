import { FIELD } from '../contenders.ts';
import { refusals } from '../lane.ts';
import { openThreads, playRound, startLanes, thinkMs, type Run } from '../run.ts';
import { PARAGRAPH_TOKENS, TOKEN_EVERY_MS } from '../script.ts';
import { mean, Samples } from '../tables.ts';

const TURNS = 3;

export async function streaming(run: Run): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const lanes = await startLanes(stack, run, FIELD);
  const threads = await openThreads(lanes);
  const [tail, age] = [new Samples(lanes), new Samples(lanes)];

  for (let round = 0; round < (run.turns ?? TURNS); round++) {
    // The length varies, so that the end falls anywhere between two edits.
    const extra = Math.round(thinkMs(run, `length ${round}`) / TOKEN_EVERY_MS);
    const tokens = 3 * PARAGRAPH_TOKENS + extra;
    const script = { thinkMs: thinkMs(run, `streaming ${round}`), tokens };
    await playRound(run, lanes, round, async (lane) => {
      const turn = lane.say(script, { thread: threads.get(lane) });
      tail.add(lane, await turn.tail());
      age.add(lane, mean(turn.ages));
    });
  }

  tail.print(
    'Last token to the whole reply (ms)',
    `Replies of 1,000 to 1,300 characters, 8 every ${TOKEN_EVERY_MS} ms. "Timed out": still not whole after 8 s.`,
    { extra: { '429s in all': refusals } },
  );
  age.print(
    'Mean age of the text on screen (ms)',
    "From the agent's sending of a token until it shows, as a mean over what showed of each reply. The floor edits every 1.25 s on Discord and 1.2 s on Slack.",
  );
}
