import type { VNode } from 'preact';
import type { UsageSum } from '../../api/wire.ts';
import type { Measure } from './measures.ts';

/** Pixels. Across, all is in percent, so the chart fits any width and its type keeps its size. */
const TOP = 12;
const BASE = 192;

export function Chart({ days, measure }: { days: UsageSum[]; measure: Measure }): VNode {
  const ceiling = roundUp(Math.max(...days.map((day) => measure.value(day) ?? 0)));
  const yOf = (value: number): number => BASE - (value / ceiling) * (BASE - TOP);
  const slot = 100 / days.length;
  const marks = [
    { day: days[0], x: '0', anchor: 'start' },
    { day: days[Math.floor(days.length / 2)], x: '50%', anchor: 'middle' },
    { day: days.at(-1), x: '100%', anchor: 'end' },
  ] as const;
  const label = `${measure.name} per day. The table “By day” has the figures.`;
  return (
    <svg class="usage-chart" role="img" aria-label={label} height={BASE + 24}>
      {[0, ceiling / 2, ceiling].map((value) => (
        <g key={value}>
          <line x2="100%" y1={yOf(value)} y2={yOf(value)} />
          <text x={-8} y={yOf(value) + 4} text-anchor="end">
            {measure.format(value)}
          </text>
        </g>
      ))}
      {days.map((day, index) => {
        const value = day.turns > 0 ? measure.value(day) : 0;
        const y = value === undefined ? TOP : yOf(value);
        return (
          <rect
            key={day.name}
            class={value === undefined ? 'unknown' : undefined}
            x={`${(index + 0.15) * slot}%`}
            width={`${0.7 * slot}%`}
            y={y}
            height={BASE - y}
            rx={2}
          >
            <title>{`${day.name}: ${measure.text(day)}`}</title>
          </rect>
        );
      })}
      {marks.map(({ day, x, anchor }) => (
        <text key={x} x={x} y={BASE + 20} text-anchor={anchor}>
          {day &&
            new Date(day.name).toLocaleDateString([], {
              month: 'short',
              day: 'numeric',
              timeZone: 'UTC',
            })}
        </text>
      ))}
    </svg>
  );
}

/** The next figure that is round, and whose half is too. */
function roundUp(value: number): number {
  const unit = 2 * 10 ** Math.floor(Math.log10(value || 1));
  return Math.max(1, Math.ceil(value / unit)) * unit;
}
