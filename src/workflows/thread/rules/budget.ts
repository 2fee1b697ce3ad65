import { plain } from '../../../chat/post.ts';
import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState, Turn } from '../../../contracts/thread-state.ts';
import type { EndReport } from '../../../contracts/turn.ts';
import { dayOf, dollars, sum } from '../../../contracts/usage.ts';
import { budgetCard, closeBudgetCard } from './cards.ts';
import { projectOf } from './workplace.ts';

interface Overrun {
  budget: 'thread' | 'daily';
  limit: number;
  spent: number;
  /** What a raise adds to the amount spent. */
  step: number;
}

export function threadBudget(state: ThreadState): number | undefined {
  const budget = projectOf(state)?.threadBudget;
  return budget && Math.max(budget, state.raisedTo ?? 0);
}

export function allowance(state: ThreadState): number | undefined {
  const budget = threadBudget(state);
  return budget && budget - (state.spend?.cost ?? 0);
}

/** Takes in what a turn has cost. A turn ends once, so it is counted once. */
export function charge(state: ThreadState, turn: Turn, report: EndReport): void {
  const { spend, gauge, spentToday: spent, ending } = report;
  if (spent !== undefined) state.daily = { day: dayOf(turn.startedAt), spent };
  if (!spend) return;
  state.spend = sum(state.spend, spend);
  state.lastSpend = spend;
  state.gauge = gauge;

  const project = projectOf(state);
  const hasBudget = project?.threadBudget ?? project?.dailyBudget;
  const isUnpriced = ending === 'finished' && spend.cost === undefined && !gauge?.isPriced;
  if (!hasBudget || !isUnpriced || state.toldUnpriced) return;
  state.toldUnpriced = true;
  const text =
    `The budget cannot be enforced here, because ${turn.agent} named no cost. ` +
    'If it counts tokens, prices in its settings on the host give an estimate.';
  state.outbox.push({ kind: 'notice', key: `unpriced:${turn.id}`, post: plain(text) });
}

/** Puts the work that a budget has held up back at the head of the queue. */
export function putBack(state: ThreadState, turn: Turn, { overBudget }: EndReport): void {
  const last = turn.prompts.at(-1);
  if (!overBudget || !last || turn.stoppedBy) return;
  if (overBudget === 'unstarted') return void state.waiting.unshift(...turn.prompts);
  // Half-done work is never asked for again.
  state.waiting.unshift({
    message: { channelId: last.message.channelId, id: `${turn.id}:continue` },
    at: last.at,
    sender: last.sender,
    text: 'Continue from where the budget stopped you.',
    unposted: true,
  });
}

/** Returns whether a budget is used up, and then pauses the thread. */
export function pauseIfOver(state: ThreadState, key: string, now: number): boolean {
  const over = overrun(state, now);
  if (!over) return false;
  const raiseTo = Number((over.spent + over.step).toPrecision(4));
  state.pause = { budget: over.budget, key, raiseTo, since: now };
  state.outbox.push(budgetCard(key, over, raiseTo));
  return true;
}

/** Ends a pause that has lost its cause. */
export function reviewPause(state: ThreadState, now: number): void {
  if (!state.pause) return;
  if (state.waiting.length === 0) lift(state, 'No message is waiting any more.');
  else if (overrun(state, now)?.budget !== state.pause.budget)
    lift(state, 'There is budget again.');
}

export function raise(state: ThreadState, { key, by }: SignalOf<'raise'>): string | void {
  const { pause } = state;
  if (pause?.key !== key) return 'That pause has already ended.';
  if (pause.budget === 'thread') state.raisedTo = pause.raiseTo;
  else setDailyBudget(state, pause.raiseTo);
  lift(state, `Raised to ${dollars(pause.raiseTo)} by ${by.displayName}.`);
}

/** Until the next prompt brings the project's settings. */
export function setDailyBudget(state: ThreadState, dailyBudget: number | undefined): void {
  const { rules, workplace } = state;
  if (rules.project) state.rules = { ...rules, project: { ...rules.project, dailyBudget } };
  if (workplace?.project) workplace.project = { ...workplace.project, dailyBudget };
}

function overrun(state: ThreadState, now: number): Overrun | undefined {
  const { threadBudget: step = 0, dailyBudget = Infinity } = projectOf(state) ?? {};
  const today = state.daily?.day === dayOf(now) ? state.daily.spent : 0;
  const budgets: Overrun[] = [
    {
      budget: 'thread',
      limit: threadBudget(state) ?? Infinity,
      spent: state.spend?.cost ?? 0,
      step,
    },
    { budget: 'daily', limit: dailyBudget, spent: today, step: dailyBudget },
  ];
  return budgets.find(({ limit, spent }) => spent >= limit);
}

function lift(state: ThreadState, outcome: string): void {
  if (state.pause) state.outbox.push(closeBudgetCard(state.pause.key, outcome));
  state.pause = undefined;
}
