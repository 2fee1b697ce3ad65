import { CONTENDERS, type ContenderName } from './contenders.ts';
import type { Lane } from './lane.ts';

type Cell = string | number;
type Entrant = Pick<Lane, 'name' | 'platform'>;

/** By nearest rank, so it is always a value that was measured. */
export function percentile(values: number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}

export const median = (values: number[]): number => percentile(values, 50);
export const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

/** What the p95 of so many values is called: of fewer than 20, it is simply the largest. */
export const highName = (n: number): string => (n < 20 ? 'Max' : 'p95');

export function ratio(value: number, reference: number): string {
  return Number.isFinite(value / reference) ? `${(value / reference).toFixed(2)}x` : '';
}

function cell(value: Cell): string {
  if (typeof value === 'string') return value;
  if (Number.isNaN(value)) return '';
  return Number.isFinite(value) ? Math.round(value).toLocaleString('en-US') : 'timed out';
}

export function printTable(title: string, note: string, head: string[], rows: Cell[][]): void {
  const line = (cells: Cell[]) => `| ${cells.map(cell).join(' | ')} |`;
  const filled = rows.map((row) => head.map((_, column) => row[column] ?? ''));
  const lines = [head, head.map(() => '---'), ...filled].map(line);
  console.log(`### ${title}\n\n${note}\n\n${lines.join('\n')}\n`);
}

/** One row for each of `times`. */
export function printSpreads(title: string, note: string, times: Map<string, number[]>): void {
  const high = highName(Math.max(...times.values().map(({ length }) => length)));
  const rows = [...times].map(([name, all]) => [
    name,
    median(all),
    Math.min(...all),
    percentile(all, 95),
    all.length,
  ]);
  printTable(title, note, ['What', 'Median', 'Min', high, 'n'], rows);
}

/** The values of one measure, by lane. */
export class Samples {
  readonly #values: Map<Entrant, number[]>;

  constructor(lanes: Entrant[] = []) {
    this.#values = new Map(lanes.map((lane) => [lane, []]));
  }

  add(lane: Entrant, value: number): void {
    this.#values.getOrInsert(lane, []).push(value);
  }

  of(lane: Entrant): number[] {
    return this.#values.get(lane) ?? [];
  }

  /** `extra` adds columns, by heading. `references` are rows that are worked out, and not measured. */
  print<L extends Entrant>(
    title: string,
    note: string,
    options: {
      against?: ContenderName;
      extra?: Record<string, (lane: L) => Cell>;
      references?: Cell[][];
    } = {},
  ): void {
    const { against = 'floor', extra = {}, references = [] } = options;
    const lanes = [...this.#values.keys()];
    const rows = lanes.map((lane) => {
      const values = this.of(lane);
      const other = lanes.find((l) => l.name === against && l.platform === lane.platform);
      const reference = other && other !== lane ? median(this.of(other)) : NaN;
      return [
        lane.platform,
        CONTENDERS[lane.name].label,
        median(values),
        percentile(values, 95),
        values.length,
        median(values) - reference,
        ratio(median(values), reference),
        ...Object.values(extra).map((column) => column(lane as L)),
      ];
    });
    const high = highName(Math.max(...lanes.map((lane) => this.of(lane).length)));
    const head = ['Platform', 'Contender', 'Median', high, 'n', `Over ${against}`, 'Ratio'];
    printTable(title, note, [...head, ...Object.keys(extra)], [...rows, ...references]);
  }
}
