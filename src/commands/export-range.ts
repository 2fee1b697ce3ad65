// Which messages /export-thread takes.
import type { CommandOption } from '../chat/listener.ts';
import { DAY_MS } from '../contracts/usage.ts';
import type { Call } from './command.ts';

const USUAL_MESSAGES = 100;
export const MAX_MESSAGES = 5000;
const MAX_DAYS = 365;

export const EXPORT_OPTIONS: CommandOption[] = [
  { name: 'limit', type: 'integer', description: `The last 1 to ${MAX_MESSAGES} messages` },
  { name: 'since', type: 'text', description: 'What came after the message with this ID' },
  { name: 'days', type: 'integer', description: `The last 1 to ${MAX_DAYS} days` },
  { name: 'all', type: 'boolean', description: `Everything, up to ${MAX_MESSAGES} messages` },
];

/** Reading goes back from the newest message, to the first of these bounds. */
export interface Range {
  count?: number;
  afterId?: string;
  /** Epoch milliseconds. */
  from?: number;
}

/** The range or, as a string, what is wrong with the options. */
export function exportRange({ input, at }: Pick<Call, 'input' | 'at'>): Range | string {
  const { limit, since, days } = input;
  const flag = input.all?.toLowerCase();
  const all = flag === 'false' ? undefined : flag;
  if ([limit, since, days, all].filter((value) => value !== undefined).length > 1) {
    return 'Give only one of limit, since, days and all.';
  }
  if (all !== undefined) return all === 'true' ? {} : 'all must be true or false.';
  if (since !== undefined) {
    return /^\S+$/.test(since) ? { afterId: since } : "since must be a message's ID.";
  }
  if (days !== undefined) {
    if (isCountUpTo(days, MAX_DAYS)) return { from: at - Number(days) * DAY_MS };
    return `days must be a whole number from 1 to ${MAX_DAYS}.`;
  }
  if (limit === undefined) return { count: USUAL_MESSAGES };
  if (isCountUpTo(limit, MAX_MESSAGES)) return { count: Number(limit) };
  return `limit must be a whole number from 1 to ${MAX_MESSAGES}. Give only one of limit:200, since:ID, days:7 and all.`;
}

function isCountUpTo(typed: string, most: number): boolean {
  return /^\d+$/.test(typed) && Number(typed) >= 1 && Number(typed) <= most;
}
