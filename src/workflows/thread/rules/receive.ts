import type { Signal } from '../../../contracts/signals.ts';
import type { ThreadState } from '../../../contracts/thread-state.ts';
import { raise, reviewPause } from './budget.ts';
import { goOn, unpark, unparkFor } from './parking.ts';
import { decide, reply } from './questions.ts';
import { dropAll, enqueue, overhear, release, revise, sendNow, stillWaiting } from './queue.ts';
import { agentOf, choose, mute, resume, use } from './settings.ts';
import { stop } from './turns.ts';
import { addWait, cancelWait, cancelWaits, happen } from './waits.ts';

const REMEMBERED_EVENTS = 300;
const REMEMBERED_RECEIPTS = 20;

/** Applies a signal, unless its event has been seen before. */
export function receive(state: ThreadState, signal: Signal, now: number): void {
  if (state.deleted || !isFirstSight(state, signal)) return;
  const { model } = state.choices;
  const text = apply(state, signal, now) ?? undefined;
  if (state.parked) reviewParking(state, signal, model);
  if (!state.deleted) reviewPause(state, now);
  if ('ticket' in signal && signal.ticket) {
    state.receipts = [...state.receipts, { ticket: signal.ticket, text }];
    state.receipts = state.receipts.slice(-REMEMBERED_RECEIPTS);
  }
}

/** Another agent or model has limits of its own. */
function reviewParking(state: ThreadState, signal: Signal, modelBefore: string | undefined): void {
  const hasChanged = state.parked?.agent !== agentOf(state) || state.choices.model !== modelBefore;
  if (state.waiting.length === 0) unpark(state, 'No message is waiting any more.');
  else if (hasChanged) unparkFor(state, 'by' in signal ? signal.by.displayName : 'the settings');
}

function isFirstSight(state: ThreadState, { kind, eventId, at }: Signal): boolean {
  // These are safe to repeat, and a script that calls a spent URL must not raise the floor.
  if (kind === 'wait' || kind === 'happened') return true;
  if (at <= state.floor || state.seen.some(({ id }) => id === eventId)) return false;
  // Kept in order of time, so that the floor rises no faster than it must.
  const position = state.seen.findLastIndex((seen) => seen.at <= at) + 1;
  state.seen.splice(position, 0, { id: eventId, at });
  for (const forgotten of state.seen.splice(0, state.seen.length - REMEMBERED_EVENTS)) {
    state.floor = forgotten.at;
  }
  return true;
}

/** Returns what to tell the sender, if anything. */
function apply(state: ThreadState, signal: Signal, now: number): string | void {
  switch (signal.kind) {
    case 'prompt':
      return enqueue(state, signal, now);
    case 'revise':
      return revise(state, signal);
    case 'overheard':
      return overhear(state, signal.isBot);
    case 'release':
      return release(state, signal);
    case 'decision':
      return decide(state, signal);
    case 'reply':
      return reply(state, signal);
    case 'wait':
      return addWait(state, signal, now);
    case 'happened':
      return happen(state, signal, now);
    case 'unwait':
      return cancelWait(state, signal);
    case 'unpark':
      return goOn(state, signal);
    case 'cancel':
      return cancel(state, signal.by.displayName, signal.turnId);
    case 'reset':
      return reset(state, signal.by.displayName, signal.at);
    case 'restart':
      return restart(state, signal.by.displayName, signal.turnId);
    case 'hurry':
      return sendNow(state, signal, now);
    case 'mute':
      return mute(state, signal.on);
    case 'use':
      return use(state, signal.agent);
    case 'choose':
      return choose(state, signal);
    case 'resume':
      return resume(state, signal);
    case 'raise':
      return raise(state, signal);
    case 'wake':
      if (state.turn?.id === signal.turnId) state.turn.due = true;
      return;
    case 'deleted':
      reset(state, 'the deletion of the thread', signal.at);
      state.outbox.splice(1);
      state.deleted = true;
      return;
  }
}

function cancel(state: ThreadState, by: string, turnId: string | undefined): string | void {
  if (turnId !== undefined && turnId !== state.turn?.id) return 'That turn has already ended.';
  if (!state.turn) {
    const waits = cancelWaits(state, by);
    if (waits === 0) return 'Nothing is running in this thread.';
    return `Cancelled ${waits === 1 ? 'the wait' : `${waits} waits`}.`;
  }
  stop(state, state.turn, by);
  // After a click, the reply itself shows that it was stopped.
  if (turnId !== undefined) return;
  const { length } = stillWaiting(state);
  return length > 0 ? `Stopping. ${count(length)} will run next.` : 'Stopping.';
}

function restart(state: ThreadState, by: string, turnId: string | undefined): string {
  const { turn } = state;
  if (turn && turn.id !== turnId) return 'Another turn has begun since. Open /session again.';
  if (turn) stop(state, turn, by);
  state.restarting = true;
  return 'Restarting: the next message continues this conversation in a new process.';
}

function reset(state: ThreadState, by: string, at: number): string {
  if (state.turn) stop(state, state.turn, by);
  cancelWaits(state, by);
  const dropped = dropAll(state, `Dropped by ${by}.`);
  state.session = undefined;
  state.workplace = undefined;
  state.agent = undefined;
  state.lastAgent = undefined;
  state.choices = {};
  state.retiring = true;
  state.resetAt = at;
  state.needsRecap = false;
  state.allowAll = false;
  const done = 'Session reset: the next message starts a new conversation.';
  return dropped > 0 ? `${done} Dropped ${count(dropped)}.` : done;
}

function count(messages: number): string {
  return `${messages} waiting message${messages === 1 ? '' : 's'}`;
}
