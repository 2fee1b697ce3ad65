import type { Selector } from '../agents/selectors.ts';
import type { Session } from '../agents/session.ts';
import type { SessionFacts } from '../contracts/turn.ts';

const LABEL_CHARACTERS = 100;

/** An agent's words, cut to a size that may pass through Temporal. */
export function label(text: string): string {
  return text.slice(0, LABEL_CHARACTERS).toWellFormed();
}

export function factsOf({ selectors, usage }: Session): SessionFacts {
  const names = selectors.map((selector) => [selector.kind, currentName(selector)]);
  const cost = usage?.cost && { ...usage.cost, currency: label(usage.cost.currency) };
  return { ...Object.fromEntries(names), ...(usage && { usage: { ...usage, cost } }) };
}

export function currentName({
  current,
  options,
}: Pick<Selector, 'current' | 'options'>): string | undefined {
  return current && label(options.find(({ value }) => value === current)?.name ?? current);
}
