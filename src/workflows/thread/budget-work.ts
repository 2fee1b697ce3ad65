import { condition } from '@temporalio/workflow';
import type { ThreadState } from '../../contracts/thread-state.ts';
import { DAY_MS } from '../../contracts/usage.ts';
import { askHost } from './inquiries.ts';
import { reviewPause, setDailyBudget } from './rules/budget.ts';
import { projectOf } from './rules/workplace.ts';
import type { Work } from './work.ts';

const SOONEST_LOOK_MS = 2_000;
const LATEST_LOOK_MS = 60_000;

/** Ends a daily pause with the day, or when the project's budget has been raised elsewhere. */
export function budgetWork(state: ThreadState, isOver: () => boolean): Work {
  const { pause, thread } = state;
  if (pause?.budget !== 'daily') return undefined;
  return async () => {
    const now = Date.now();
    const lookMs = Math.min(SOONEST_LOOK_MS + (now - pause.since) / 4, LATEST_LOOK_MS);
    const waitMs = Math.ceil(Math.min(lookMs, DAY_MS - (now % DAY_MS)));
    if (await condition(() => isOver() || state.pause !== pause, waitMs)) return;
    const project = projectOf(state);
    const found =
      project && (await askHost(project.host, ({ budget }) => budget(thread, project.name)));
    if (state.pause !== pause) return;
    if (found) setDailyBudget(state, found.dailyBudget);
    reviewPause(state, Date.now());
  };
}
