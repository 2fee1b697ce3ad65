import { plain } from '../../../chat/post.ts';
import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState } from '../../../contracts/thread-state.ts';
import { WAIT_LIMITS, type ListedWait, type Wakening } from '../../../contracts/waits.ts';
import { abandonParked, unpark } from './parking.ts';
import { closeWaitCard, waitCard } from './wait-cards.ts';

type OwnWait = ThreadState['waits'][number];

const OVER = 'That wait is already over.';

/** Returns why not, in words for the agent. */
export function addWait(state: ThreadState, signal: SignalOf<'wait'>, now: number): string | void {
  const { turn } = state;
  const { wait, turnId } = signal;
  const last = turn?.prompts.findLast(({ sender }) => !sender.isBot) ?? turn?.prompts.at(-1);
  if (!last || turn?.id !== turnId || turn.stoppedBy) return 'This turn has been stopped.';
  if (state.waits.some(({ id }) => id === wait.id)) return;
  if (turn.waitIds?.includes(wait.id))
    return 'That wait has already ended, or was cancelled. A new one needs another note.';
  const refusal = refusalIn(state);
  if (refusal) {
    // The agent may not hear of it in time, or may not say, and people would wait for nothing.
    const post = plain(`The agent asked to be woken, and will not be. ${refusal.why}`);
    if (!turn.refusedWait) state.outbox.push({ kind: 'notice', key: `waits:${turn.id}`, post });
    turn.refusedWait = true;
    return `${refusal.why} ${refusal.advice}`;
  }
  turn.waitIds = [...(turn.waitIds ?? []), wait.id];
  state.unattended += 1;
  state.waits.push({ ...wait, sender: last.sender });
  state.outbox.push(waitCard(wait, now));
}

/** Returns why not. */
export function happen(
  state: ThreadState,
  signal: SignalOf<'happened'>,
  now: number,
): string | void {
  const wait = state.waits.find(({ id, kind }) => id === signal.waitId && kind === 'event');
  if (!wait) return OVER;
  wake(state, wait, { cause: 'event', body: signal.body }, now);
}

/** Ends every wait whose time has come. */
export function wakeDue(state: ThreadState, now: number): void {
  if (state.parked && state.parked.until <= now) unpark(state, 'Trying again.');
  const due = state.waits.filter(({ until }) => until <= now);
  for (const wait of due.toSorted((a, b) => a.until - b.until)) {
    wake(state, wait, { cause: wait.kind === 'time' ? 'time' : 'timeout' }, now);
  }
}

export function cancelWait(state: ThreadState, { waitId, by }: SignalOf<'unwait'>): string | void {
  const outcome = `Cancelled by ${by.displayName}.`;
  const wait = state.waits.find(({ id }) => id === waitId);
  if (wait) end(state, wait, outcome);
  else if (state.parked?.id === waitId) abandonParked(state, outcome);
  else return OVER;
  return 'Cancelled.';
}

/** Returns how many there were. */
export function cancelWaits(state: ThreadState, by: string): number {
  const { length } = listedWaits(state);
  for (const wait of state.waits) end(state, wait, `Cancelled by ${by}.`);
  abandonParked(state, `Cancelled by ${by}.`);
  return length;
}

export function listedWaits({ waits, parked }: ThreadState): ListedWait[] {
  const listed: ListedWait[] = waits.map(({ id, kind, note, until }) => ({
    id,
    kind,
    note,
    until,
  }));
  if (parked) {
    const { id, agent, until } = parked;
    listed.push({ id, kind: 'limit', note: `${agent} has reached a usage limit.`, until });
  }
  return listed.toSorted((a, b) => a.until - b.until);
}

function refusalIn({
  waits,
  unattended,
}: ThreadState): { why: string; advice: string } | undefined {
  if (waits.length >= WAIT_LIMITS.perThread) {
    const why = `This thread already has ${WAIT_LIMITS.perThread} waits, which is the most.`;
    return { why, advice: 'End your turn, and one of them will wake you.' };
  }
  if (unattended < WAIT_LIMITS.unattended) return undefined;
  const why = `There have been ${WAIT_LIMITS.unattended} waits since a person last wrote here, which is the most.`;
  return { why, advice: 'Say where things stand, and ask them to write when you should go on.' };
}

/** There are few waits, so a full queue takes their prompts too. */
function wake(state: ThreadState, wait: OwnWait, woken: Wakening, now: number): void {
  const outcomes = {
    time: 'The time came.',
    event: 'It came.',
    timeout: 'It did not come in time.',
  };
  const isAsking = state.turn?.questions.some(({ answer }) => !answer);
  const later = isAsking ? ' I will go on when the open question has been answered.' : '';
  end(state, wait, outcomes[woken.cause] + later);
  state.waiting.push({
    message: { channelId: state.thread.channelId, id: `woken:${wait.id}` },
    at: now,
    sender: wait.sender,
    text: wait.note,
    unposted: true,
    woken,
  });
}

function end(state: ThreadState, wait: OwnWait, outcome: string): void {
  state.waits = state.waits.filter((other) => other !== wait);
  state.outbox.push(closeWaitCard(wait, outcome));
}
