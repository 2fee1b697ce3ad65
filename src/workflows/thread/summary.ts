import { condition, upsertMemo, upsertSearchAttributes } from '@temporalio/workflow';
import type { ThreadStatus, ThreadSummary } from '../../contracts/queries.ts';
import { SEARCH_ATTRIBUTES } from '../../contracts/search-attributes.ts';
import type { ThreadState } from '../../contracts/thread-state.ts';
import { threadBudget } from './rules/budget.ts';
import { isHeldUp, stillWaiting } from './rules/queue.ts';
import { agentOf, sessionOf } from './rules/settings.ts';
import { listedWaits } from './rules/waits.ts';
import { projectOf, workplaceOf } from './rules/workplace.ts';

export function summary(state: ThreadState, rested = false): ThreadSummary {
  const asking =
    state.pause !== undefined ||
    state.held.length > 0 ||
    state.turn?.questions.some(({ answer }) => !answer);
  const waits = listedWaits(state);
  const quiet = waits.length > 0 ? 'waiting' : rested ? 'sleeping' : 'idle';
  return {
    title: state.title,
    agent: agentOf(state),
    state: asking ? 'asking' : state.turn ? 'working' : quiet,
    host: state.host,
    sessionId: state.session?.id,
    thread: state.thread,
    project: projectOf(state)?.name,
    // A prompt that runs at once is not worth a change of the memo.
    waiting: isHeldUp(state) ? stillWaiting(state).length : 0,
    waits,
    cost: state.spend,
  };
}

export function status(state: ThreadState): ThreadStatus {
  const { turn, muted, allowAll, lastSpend } = state;
  const { id: sessionId, facts = {} } = sessionOf(state) ?? {};
  const { project, folder } = workplaceOf(state);
  const session = { turnId: turn?.id, sessionId, facts, muted, allowAll };
  const waiting = stillWaiting(state).length;
  return {
    ...summary(state),
    ...session,
    waiting,
    project,
    folder,
    lastSpend,
    budget: threadBudget(state),
  };
}

/** Keeps the thread's row in Temporal's lists up to date. */
export async function keepListed(state: ThreadState): Promise<void> {
  const line = (): string => JSON.stringify(summary(state));
  const isOrdering = (): boolean =>
    state.turn ? summary(state).state === 'working' : state.waiting.length > 0 && !isHeldUp(state);
  const atStart = line();
  // The run before may have left "sleeping" there, so the first change is always written.
  let listed: string | undefined;
  for (;;) {
    await condition(() => line() !== (listed ?? atStart));
    // Written with the order, it would slow the way to the first text by some milliseconds.
    if (isOrdering()) await condition(() => !isOrdering(), '1s', { summary: 'Listing' });
    if (line() === listed) continue;
    listed = line();
    const now = summary(state);
    upsertMemo({ ...now });
    if (state.rules.searchable) {
      upsertSearchAttributes([
        { key: SEARCH_ATTRIBUTES.state, value: now.state },
        { key: SEARCH_ATTRIBUTES.agent, value: now.agent },
      ]);
    }
  }
}
