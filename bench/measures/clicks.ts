import { setTimeout as sleep } from 'node:timers/promises';
import { SlackSimulator } from '../../test/support/slack/simulator.ts';
import { found } from '../../test/support/until.ts';
import type { Lane } from '../lane.ts';
import { openThreads, playRound, startLanes, type Run } from '../run.ts';
import { now } from '../script.ts';
import { Samples } from '../tables.ts';

const TURNS = 11;
/** A person reads before clicking. */
const READING_MS = 500;

function withButton({ chat }: Lane, thread: string, label: string) {
  const messages = chat.messages(thread);
  const latest = messages.slice(messages.findLastIndex(({ author }) => author !== chat.users.bot));
  return latest.find(({ buttons }) => buttons.includes(label));
}

export async function stop(lane: Lane, thread: string, user?: string): Promise<number> {
  const { chat } = lane;
  const turn = lane.say({ thinkMs: 100, tokens: 200 }, { thread, user });
  await turn.when('first-shown');
  await sleep(READING_MS);
  const isNative = chat instanceof SlackSimulator && !withButton(lane, thread, 'Stop');
  const message = isNative ? undefined : await found(() => withButton(lane, thread, 'Stop'));
  const clickedAt = now();
  if (message) await chat.click(message, 'Stop', { user });
  else if (isNative) chat.stopNatively(thread);
  return (await turn.when('cancelled')) - clickedAt;
}

export async function approve(lane: Lane, thread: string, user?: string): Promise<number> {
  const turn = lane.say({ thinkMs: 100, tokens: 1, asks: true }, { thread, user });
  const message = await found(() => withButton(lane, thread, 'Allow once'));
  await sleep(READING_MS);
  const clickedAt = now();
  await lane.chat.click(message, 'Allow once', { user });
  await turn.when('all-shown');
  return (await turn.when('approved')) - clickedAt;
}

export async function clicks(run: Run): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const lanes = await startLanes(stack, run, ['floor', 'longthread']);
  const threads = await openThreads(lanes);
  const [stops, approvals] = [new Samples(lanes), new Samples(lanes)];

  for (let round = 0; round < (run.turns ?? TURNS); round++) {
    await playRound(run, lanes, round, async (lane) => {
      stops.add(lane, await stop(lane, threads.get(lane)!));
    });
    await playRound(run, lanes, round, async (lane) => {
      approvals.add(lane, await approve(lane, threads.get(lane)!));
    });
  }

  stops.print(
    'Stop click to the agent (ms)',
    "Until the agent has `session/cancel`. A reply with no button is stopped with Slack's own.",
  );
  approvals.print('Approval click to the agent (ms)', 'Until the agent has the answer.');
}
