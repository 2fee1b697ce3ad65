import { WRITE_EVERY_MS } from '../bridges/setup.ts';
import { FIELD } from '../contenders.ts';
import { refusals, ROUND_TRIP_MS, type Lane } from '../lane.ts';
import { openThreads, playRound, startLanes, thinkMs, type Run } from '../run.ts';
import { PARAGRAPH_TOKENS, TOKEN_EVERY_MS } from '../script.ts';
import { mean, median, Samples } from '../tables.ts';

const TURNS = 9;
const LIMIT = 'what the rate limit allows';

const writes = ({ chat }: Lane): number =>
  chat.calls.filter(({ operation }) => operation === 'post' || operation === 'edit').length;

export async function streaming(run: Run): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const lanes = await startLanes(stack, run, FIELD);
  const threads = await openThreads(lanes);
  const [tail, age, written] = [new Samples(lanes), new Samples(lanes), new Samples(lanes)];

  for (let round = 0; round < (run.turns ?? TURNS); round++) {
    // The length varies, so that the end falls anywhere between two edits.
    const extra = Math.round(thinkMs(run, `length ${round}`) / TOKEN_EVERY_MS);
    const tokens = 3 * PARAGRAPH_TOKENS + extra;
    const script = { thinkMs: thinkMs(run, `streaming ${round}`), tokens };
    await playRound(run, lanes, round, async (lane) => {
      const before = writes(lane);
      const turn = lane.say(script, { thread: threads.get(lane) });
      tail.add(lane, await turn.tail());
      age.add(lane, mean(turn.ages));
      written.add(lane, writes(lane) - before);
    });
  }

  const extra = {
    'Writes a reply': (lane: Lane) => median(written.of(lane)),
    '429s in all': refusals,
  };
  const oneWay = ROUND_TRIP_MS / 2;
  tail.print(
    'Last token to the whole reply (ms)',
    `Replies of 1,000 to 1,300 characters, 8 every ${TOKEN_EVERY_MS} ms. "Timed out": still not whole after 8 s. The limit's row is half a round trip, for a bridge that has kept a write for the end.`,
    { extra, references: run.platforms.map((platform) => [platform, LIMIT, oneWay]) },
  );
  age.print(
    'Mean age of the text on screen (ms)',
    "From the agent's sending of a token until it shows, as a mean over what showed of each reply. " +
      "The limit's row is half a round trip and half the time between writes that can be kept up: 1 s on Discord, and 0.6 s in a native stream on Slack. " +
      'On Slack the floor and tuned Chat SDK edit at that same pace, which its allowance for bursts covers until they get 429s. On Discord the floor edits every 1.25 s, to keep a write for the end.',
    {
      extra,
      references: run.platforms.map((platform) => [
        platform,
        LIMIT,
        oneWay + WRITE_EVERY_MS[platform]! / 2,
      ]),
    },
  );
}
