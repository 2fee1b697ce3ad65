import { z } from 'zod';
import type { Ledger } from './ledger.ts';

export const DAY_MS = 86_400_000;
/** A day is one memo, so beyond this many rows further people are summed as one. */
const ROWS_PER_DAY = 1_000;

/** What one turn took, or several. What is not known is absent, never zero. */
export const Spend = z.object({
  turns: z.number(),
  tokens: z.number().optional(),
  /** In US dollars. */
  cost: z.number().optional(),
  /** Some of `cost` comes from configured prices, and not from the agent. */
  estimated: z.boolean(),
  /** How many of the turns have no part in `cost`. */
  unpriced: z.number(),
});
export type Spend = z.infer<typeof Spend>;

export const NO_SPEND: Spend = { turns: 0, estimated: false, unpriced: 0 };

/** A session's running totals, as far as they have been counted. Absent where they are not known. */
export const Gauge = z.object({
  sessionId: z.string(),
  cost: z.number().optional(),
  tokens: z.object({ input: z.number(), cached: z.number(), output: z.number() }).optional(),
  /** The agent has named a cost in this session, so an estimate would count twice. */
  isPriced: z.boolean().optional(),
});
export type Gauge = z.infer<typeof Gauge>;

export const UsageRow = Spend.extend({
  /** The UTC day on which the turns began, as 2027-01-31. */
  day: z.string(),
  platform: z.string(),
  project: z.string().optional(),
  user: z.object({ id: z.string(), name: z.string() }),
  agent: z.string(),
});
export type UsageRow = z.infer<typeof UsageRow>;

/** One day's usage. */
export const USAGE: Ledger<UsageRow[], UsageRow> = {
  workflowType: 'usage',
  State: UsageRow.array(),
  Change: UsageRow,
  empty: [],
  apply(rows, entry) {
    const keyOf = ({ platform, project, user, agent }: UsageRow): string =>
      JSON.stringify([platform, project, user.id, agent]);
    const fits = rows.length < ROWS_PER_DAY || rows.some((row) => keyOf(row) === keyOf(entry));
    const added = fits ? entry : { ...entry, user: { id: '', name: 'Others' } };
    const earlier = rows.find((row) => keyOf(row) === keyOf(added));
    return [...rows.filter((row) => row !== earlier), { ...added, ...sum(earlier, added) }];
  },
};

export function usageWorkflowId(bot: string, day: string): string {
  return `${bot}:usage:${day}`;
}

export function dayOf(at: number): string {
  return new Date(at).toISOString().slice(0, 10);
}

export function sum(a: Spend = NO_SPEND, b: Spend = NO_SPEND): Spend {
  return {
    turns: a.turns + b.turns,
    tokens: plus(a.tokens, b.tokens),
    cost: plus(a.cost, b.cost),
    estimated: a.estimated || b.estimated,
    unpriced: a.unpriced + b.unpriced,
  };
}

/** Rounded to a billionth, so that ten times 0.1 does reach a budget of 1. */
export function plus(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined && b === undefined ? undefined : Number(((a ?? 0) + (b ?? 0)).toFixed(9));
}

export function dollars(amount: number): string {
  return amount > 0 && amount < 0.01
    ? `${Number(amount.toPrecision(1))} USD`
    : `${amount.toFixed(2)} USD`;
}

export function costInWords({ cost, estimated, unpriced }: Spend): string {
  if (cost === undefined) return 'cost unknown';
  const gap =
    unpriced > 0 ? `, and ${unpriced} turn${unpriced === 1 ? '' : 's'} of unknown cost` : '';
  return `${dollars(cost)}${estimated ? ' (estimate)' : ''}${gap}`;
}

export function spendInWords(spend: Spend): string {
  const tokens = spend.tokens === undefined ? [] : [`${spend.tokens.toLocaleString('en')} tokens`];
  return [...tokens, costInWords(spend)].join(', ');
}
