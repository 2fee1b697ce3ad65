import type { VNode } from 'preact';

/** The time of day for today, and the date for any other. */
export function Time({ at }: { at: number }): VNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {date.toLocaleString(
        [],
        isToday ? { timeStyle: 'short' } : { month: 'short', day: 'numeric' },
      )}
    </time>
  );
}
