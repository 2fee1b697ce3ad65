import './usage.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { UsageSum, UsageView } from '../../api/wire.ts';
import { counted } from '../design/format.ts';
import { Frame } from '../design/frame.tsx';
import { Empty } from '../design/states.tsx';
import { Table } from '../design/table.tsx';
import { useLive } from '../live.ts';
import { Chart } from './chart.tsx';
import { MEASURES, TURNS } from './measures.ts';

const PERIODS = [7, 30, 90];

export function UsagePage(): VNode {
  const [period, setPeriod] = useState(30);
  const live = useLive<UsageView>(`usage?days=${period}`, 10_000);
  const periods = PERIODS.map((days) => (
    <button
      key={days}
      class="button"
      aria-pressed={days === period}
      onClick={() => setPeriod(days)}
    >
      {days} days
    </button>
  ));
  return (
    <Frame title="Usage" live={live} tools={periods}>
      {(usage) =>
        usage.total.turns === 0 ? (
          <Empty icon="chart" title="No turns in this period">
            Turns, tokens and cost are counted here as each turn ends.
          </Empty>
        ) : (
          <>
            <Overview {...usage} />
            <Sums by="Day" sums={usage.days.filter(({ turns }) => turns > 0).reverse()} />
            <Sums by="Project" sums={usage.projects} />
            <Sums by="Person" sums={usage.people} />
            <Sums by="Agent" sums={usage.agents} />
          </>
        )
      }
    </Frame>
  );
}

function Overview({ total, days }: UsageView): VNode {
  const [measure, setMeasure] = useState(TURNS);
  const notes = [
    'Days are in UTC.',
    total.estimated && '~ marks an estimate.',
    total.unpriced > 0 &&
      `${counted(total.unpriced, 'turn')} had no price, so a cost with + is higher.`,
    days.some((day) => day.turns > 0 && measure.value(day) === undefined) &&
      'A dashed bar is a day whose figure is unknown.',
  ];
  return (
    <section class="card" aria-label="Overview">
      <div class="row spread">
        <dl class="facts usage-totals">
          {MEASURES.map(({ name, text }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{text(total)}</dd>
            </div>
          ))}
        </dl>
        <div class="row" role="group" aria-label="What the chart shows">
          {MEASURES.map((each) => (
            <button
              key={each.name}
              class="button"
              aria-pressed={each === measure}
              onClick={() => setMeasure(each)}
            >
              {each.name}
            </button>
          ))}
        </div>
      </div>
      <Chart days={days} measure={measure} />
      <p class="muted small">{notes.filter(Boolean).join(' ')}</p>
    </section>
  );
}

function Sums({ by, sums }: { by: string; sums: UsageSum[] }): VNode {
  const label = `By ${by.toLowerCase()}`;
  return (
    <section>
      <h2>{label}</h2>
      <Table
        label={label}
        rows={sums}
        keyOf={({ name }) => name}
        columns={[
          { name: by, cell: ({ name }) => name },
          ...MEASURES.map(({ name, text }) => ({ name, cell: text, kind: 'number' as const })),
        ]}
      />
    </section>
  );
}
