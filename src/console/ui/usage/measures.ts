import type { UsageSum } from '../../api/wire.ts';
import { costOf, money } from '../design/format.ts';

export interface Measure {
  name: string;
  /** Undefined if it is unknown. */
  value: (sum: UsageSum) => number | undefined;
  format: (value: number) => string;
  /** A sum in words, with how far it can be trusted. */
  text: (sum: UsageSum) => string;
}

const compact = (value: number): string => value.toLocaleString([], { notation: 'compact' });

export const TURNS: Measure = {
  name: 'Turns',
  value: ({ turns }) => turns,
  format: compact,
  text: ({ turns }) => turns.toLocaleString(),
};

export const MEASURES: Measure[] = [
  TURNS,
  {
    name: 'Tokens',
    value: ({ tokens }) => tokens,
    format: compact,
    text: ({ tokens }) => tokens?.toLocaleString() ?? 'unknown',
  },
  {
    name: 'Cost',
    value: ({ cost }) => cost,
    format: money,
    text: costOf,
  },
];
