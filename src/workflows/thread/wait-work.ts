import { condition } from '@temporalio/workflow';
import type { ThreadState } from '../../contracts/thread-state.ts';
import { listedWaits, wakeDue } from './rules/waits.ts';
import type { Work } from './work.ts';

/** Sleeps on one timer, for the soonest of the thread's waits. */
export function waitWork(state: ThreadState, isOver: () => boolean): Work {
  const soonest = (): number | undefined => listedWaits(state)[0]?.until;
  const until = soonest();
  if (until === undefined) return undefined;
  return async () => {
    const leftMs = Math.ceil(until - Date.now());
    const hasChanged = (): boolean => isOver() || soonest() !== until;
    if (leftMs > 0) await condition(hasChanged, leftMs, { summary: 'Waiting' });
    wakeDue(state, Date.now());
  };
}
