import { plain } from '../../../chat/post.ts';
import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState, Turn } from '../../../contracts/thread-state.ts';
import { isAgentCommand, type Prompt } from '../../../contracts/turn.ts';
import { DAY_MS } from '../../../contracts/usage.ts';
import type { Limit } from '../../../contracts/waits.ts';
import { agentOf, use } from './settings.ts';
import { closeLimitCard, limitCard } from './wait-cards.ts';

/** With no time named, these tries span seven hours, which outlasts a five-hour window. */
const MAX_TRIES = 12;
const LONGEST_BACK_OFF_MS = 3_600_000;
/** The longest limits are monthly. */
const LONGEST_PARKING_MS = 32 * DAY_MS;

/** Puts the prompts that a limit has stopped back at the head of the queue, until it ends. */
export function park(
  state: ThreadState,
  turn: Turn,
  prompts: Prompt[],
  limit: Limit,
  now: number,
): void {
  // A button's id must hold this and an agent's name.
  const id = turn.id.slice(0, 23);
  // Whoever has handed the thread on meanwhile has no need to wait for this agent.
  const mustWait = turn.agent === agentOf(state);
  // A long job on a limit by the minute gets further with each try.
  if (limit.ranTool) state.limitHits = 0;
  if (mustWait && state.limitHits >= MAX_TRIES) {
    const text = `${turn.agent} is still at its limit after ${MAX_TRIES} tries, so I have stopped. Send a message to try again.`;
    state.outbox.push({ kind: 'notice', key: `limit:${id}`, post: plain(text) });
    state.limitHits = 0;
    return;
  }
  const back = prompts.map((prompt, index) => ({
    ...prompt,
    begun: prompt.begun || (limit.worked && !isAgentCommand(prompt)),
    asked: index === 0 && limit.asked?.length ? limit.asked : prompt.asked,
  }));
  state.waiting.unshift(...back);
  if (!mustWait) return;
  const until = nextTry(limit, state.limitHits, now);
  const messageIds = prompts.map(({ message }) => message.id);
  state.limitHits += 1;
  state.parked = { id, agent: turn.agent, until, messageIds };
  state.outbox.push(limitCard(state.parked, limit, now));
}

/** Try now, or Hand over. */
export function goOn(state: ThreadState, { waitId, agent, by }: SignalOf<'unpark'>): string | void {
  if (state.parked?.id !== waitId) return 'That wait is already over.';
  if (agent) use(state, agent);
  unparkFor(state, by.displayName);
}

/** A person has done something that may get round the limit, or wants it tried. */
export function unparkFor(state: ThreadState, by: string): void {
  if (!state.parked) return;
  const agent = agentOf(state);
  state.limitHits = 0;
  unpark(state, `${agent === state.parked.agent ? 'Tried again' : `Handed to ${agent}`} by ${by}.`);
}

export function unpark(state: ThreadState, outcome: string): void {
  if (state.parked) state.outbox.push(closeLimitCard(state.parked, outcome));
  state.parked = undefined;
}

/** Drops the stopped prompts. Those that have come since are kept, and get their own try. */
export function abandonParked(state: ThreadState, outcome: string): void {
  const { parked } = state;
  if (!parked) return;
  state.waiting = state.waiting.filter(({ message }) => !parked.messageIds.includes(message.id));
  state.limitHits = 0;
  unpark(state, outcome);
}

/** An agent that keeps naming a time a moment away is backed off from too, only more gently. */
function nextTry({ resetAt = 0 }: Limit, hits: number, now: number): number {
  // A time that was a moment away may have passed while the reply was being finished.
  const isNamed = resetAt > now - 60_000;
  const backOffMs = Math.min((isNamed ? 1_000 : 60_000) * 2 ** hits, LONGEST_BACK_OFF_MS);
  return Math.min(Math.max(resetAt, now + backOffMs), now + LONGEST_PARKING_MS);
}
