import type { Spend } from '../../../contracts/usage.ts';

export function money(amount: number): string {
  const digits = amount > 0 && amount < 0.01 ? { maximumSignificantDigits: 1 } : {};
  return amount.toLocaleString([], { style: 'currency', currency: 'USD', ...digits });
}

/** `~` marks an estimate, and `+` a sum that lacks some turns. */
export function costOf({ cost, estimated, unpriced }: Spend): string {
  if (cost === undefined) return 'unknown';
  return `${estimated ? '~' : ''}${money(cost)}${unpriced > 0 ? '+' : ''}`;
}

export function moment(at: number): string {
  return new Date(at).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString()} ${noun}${count === 1 ? '' : 's'}`;
}
