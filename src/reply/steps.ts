import type { ChatFormat } from '../chat/chat.ts';
import { StepState, type Block } from '../chat/post.ts';
import { clip } from './fit.ts';

export interface Step {
  title: string;
  state: StepState;
}

/**
 * Tool calls in a row, or the plan. It has a number of lines set aside in its message, so that
 * the message still fits however its steps change later.
 */
export interface StepGroup {
  kind: 'steps';
  steps: Step[];
  lines: number;
}

const LONGEST_TITLE = 80;

export function step({ title, state }: Step): Step {
  const line = title
    .trim()
    .slice(0, LONGEST_TITLE * 10)
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .toWellFormed();
  return { title: clip(line, (text) => text.length <= LONGEST_TITLE) || 'Step', state };
}

/** The room that is set aside for one line, with a little to spare for escapes. */
export function lineSize(format: ChatFormat): number {
  const title = 'x'.repeat(LONGEST_TITLE + 10);
  const sizes = StepState.options.map((state) =>
    format.measure({ kind: 'step', id: 'step-00-00', title, state }),
  );
  return Math.min(format.capacity, Math.max(...sizes));
}

/** A step's block, no larger than `size`. */
export function stepBlock(format: ChatFormat, size: number, id: string, shown: Step): Block {
  const titled = (title: string): Block => ({ kind: 'step', id, title, state: shown.state });
  return titled(clip(shown.title, (title) => format.measure(titled(title)) <= size));
}

/** At most `lines` steps: what runs, what comes next and what was done last, then a count. */
export function fold(steps: Step[], lines: number): Step[] {
  if (steps.length <= lines) return steps;
  const ranked = [
    ...steps.filter(({ state }) => state === 'running'),
    ...steps.filter(({ state }) => state === 'pending'),
    ...steps.filter(({ state }) => state === 'done' || state === 'failed').reverse(),
  ];
  const shown = new Set(ranked.slice(0, lines - 1));
  const hidden = ranked.slice(lines - 1);
  const failed = hidden.filter(({ state }) => state === 'failed').length;
  const open = hidden.find(({ state }) => state === 'running' || state === 'pending');
  const title = `${hidden.length} other steps${failed > 0 ? ` (${failed} failed)` : ''}`;
  return [{ title, state: open?.state ?? 'done' }, ...steps.filter((each) => shown.has(each))];
}
