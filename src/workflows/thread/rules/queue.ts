import { plain } from '../../../chat/post.ts';
import { LIMITS } from '../../../contracts/limits.ts';
import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState } from '../../../contracts/thread-state.ts';
import { isAgentCommand, type Prompt } from '../../../contracts/turn.ts';
import { closeLateCard, lateCard } from './cards.ts';
import { unparkFor } from './parking.ts';
import { passOver } from './questions.ts';

export function enqueue(state: ThreadState, signal: SignalOf<'prompt'>, now: number): void {
  const { prompt, rules } = signal;
  state.rules = rules;
  state.naming ??= rules.project && !state.opened ? 'wanted' : 'done';
  overhear(state, prompt.sender.isBot);
  if (signal.onlyIfSoleBot && state.otherBotSpoke) return;
  if (state.muted && !signal.mentioned) return;
  admit(state, prompt, now);
  if (state.waiting.includes(prompt)) passOver(state, prompt);
  if (rules.steers) hurry(state, (other) => other === prompt && !isAgentCommand(prompt));
}

export function sendNow(state: ThreadState, signal: SignalOf<'hurry'>, now: number): string {
  const { prompt, at } = signal;
  if (prompt) {
    overhear(state, prompt.sender.isBot);
    admit(state, prompt, now);
    if (!state.waiting.includes(prompt)) return 'That was not sent. The thread says why.';
  }
  const { parked } = state;
  unparkFor(state, signal.by.displayName);
  if (hurry(state, (other) => other.at <= at) || prompt || parked) return 'Sending now.';
  return 'No message is waiting. Write one first, or add it to the command.';
}

/** Whether waiting messages must go on waiting. */
export function isHeldUp({ turn, pause, parked }: ThreadState): boolean {
  return Boolean(turn ?? pause ?? parked);
}

/** The waiting messages that have not been sent into the running turn. */
export function stillWaiting({ waiting, turn }: ThreadState): Prompt[] {
  return waiting.filter(({ message }) => !turn?.hurried.includes(message.id));
}

/**
 * Hurried messages stay in the queue until the turn's report says that the agent got them, so one
 * that misses the turn is simply the next. Bots always wait, or they would escape `maxBotTurns`.
 */
function hurry(state: ThreadState, isMeant: (prompt: Prompt) => boolean): boolean {
  const { turn, waiting } = state;
  const prompts = stillWaiting(state).filter(
    (prompt) => isMeant(prompt) && !prompt.sender.isBot && !prompt.begun,
  );
  if (turn && !turn.stoppedBy && prompts.length > 0) {
    const kept = turn.hurried.filter((id) => waiting.some(({ message }) => message.id === id));
    turn.hurried = [...kept, ...prompts.map(({ message }) => message.id)];
    turn.due = true;
  }
  return prompts.length > 0;
}

function admit(state: ThreadState, prompt: Prompt, now: number): void {
  if (!hasRoomFor(state, prompt)) {
    refuse(state, prompt);
  } else if (now - prompt.at > state.rules.askAfterMs) {
    state.held.push(prompt);
    state.outbox.push(lateCard(prompt, now));
  } else {
    state.waiting.push(prompt);
  }
}

export function overhear(state: ThreadState, isBot: boolean): void {
  if (isBot) state.otherBotSpoke = true;
  else state.botTurns = state.unattended = 0;
}

/** An edit or a deletion matters only while the message has not reached the agent. */
export function revise(state: ThreadState, { messageId, text }: SignalOf<'revise'>): void {
  const prompt = [...state.waiting, ...state.held].find((p) => p.message.id === messageId);
  if (!prompt) return;
  const growth = (text?.length ?? 0) - prompt.text.length;
  const hasRoom = characters(state) + growth <= LIMITS.waitingCharacters;
  if (text !== undefined && hasRoom && text.length <= LIMITS.promptCharacters) {
    prompt.text = text;
    return;
  }
  if (text !== undefined) refuse(state, prompt);
  state.waiting = state.waiting.filter((other) => other !== prompt);
  if (state.held.includes(prompt)) unhold(state, prompt, 'The message is gone.');
}

export function release(state: ThreadState, signal: SignalOf<'release'>): string | void {
  const prompt = state.held.find((p) => p.message.id === signal.messageId);
  if (!prompt) return 'That message has already been run or skipped.';
  unhold(state, prompt, `${signal.run ? 'Run' : 'Skipped'} by ${signal.by.displayName}.`);
  if (signal.run) state.waiting = [...state.waiting, prompt].toSorted((a, b) => a.at - b.at);
}

/** Returns how many messages were dropped. */
export function dropAll(state: ThreadState, outcome: string): number {
  const dropped = state.waiting.length + state.held.length;
  for (const prompt of state.held) unhold(state, prompt, outcome);
  state.waiting = [];
  return dropped;
}

/** Takes the prompts of the next turn off the queue. There are none if bots have talked too long. */
export function takeNext(state: ThreadState): Prompt[] {
  // Half-done work is gone on with by itself, because the agent is not given its prompts again.
  const resumes = Boolean(state.waiting[0]?.begun);
  const apart = state.waiting.findIndex((p) => isAgentCommand(p) || Boolean(p.begun) !== resumes);
  const joinable = apart === -1 ? state.waiting.length : Math.max(apart, 1);
  const prompts = state.waiting.splice(0, state.rules.joinsPrompts || resumes ? joinable : 1);
  if (prompts.some(({ sender, woken, begun }) => !sender.isBot || woken || begun)) return prompts;

  const { maxBotTurns } = state.rules;
  state.botTurns += 1;
  if (state.botTurns === maxBotTurns + 1) {
    const text = `Bots have had ${maxBotTurns} turns in a row here. I will go on when a person writes.`;
    state.outbox.push({ kind: 'notice', key: `bots:${prompts[0]?.message.id}`, post: plain(text) });
  }
  return state.botTurns > maxBotTurns ? [] : prompts;
}

function unhold(state: ThreadState, prompt: Prompt, outcome: string): void {
  state.held = state.held.filter((other) => other !== prompt);
  state.outbox.push(closeLateCard(prompt, outcome));
}

function hasRoomFor(state: ThreadState, prompt: Prompt): boolean {
  return (
    state.waiting.length + state.held.length < LIMITS.waitingMessages &&
    characters(state) + size(prompt) <= LIMITS.waitingCharacters
  );
}

function characters({ waiting, held }: ThreadState): number {
  return [...waiting, ...held].reduce((sum, prompt) => sum + size(prompt), 0);
}

function size({ text, quote, woken, attachments = [] }: Prompt): number {
  const references = attachments.map((attachment) => JSON.stringify(attachment)).join('');
  const body = woken?.cause === 'event' ? woken.body : '';
  return text.length + (quote?.text.length ?? 0) + references.length + body.length;
}

function refuse(state: ThreadState, { sender, message }: Prompt): void {
  // A bot would answer each refusal with another message, and a flood must not fill the outbox.
  if (sender.isBot || state.outbox.length >= 2 * LIMITS.waitingMessages) return;
  const text =
    `That message was not taken: a thread holds at most ${LIMITS.waitingMessages} waiting messages, ` +
    `of ${LIMITS.waitingCharacters} characters in all. Send it again when the agent has caught up.`;
  const post = { ...plain(text), notify: [sender.id] };
  state.outbox.push({ kind: 'notice', key: `full:${message.id}`, post });
}
