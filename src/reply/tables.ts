import type { AlignType, Nodes, Table } from 'mdast';
import { toString } from 'mdast-util-to-string';
import stringWidth from 'string-width';
import { lineBefore, marginOf, nodesAround, parse, startOf } from './markdown-tree.ts';

export type TableStyle = 'code' | 'bullets' | 'off';

interface Cell {
  text: string;
  width: number;
}

/** A line that may be the rule under a table's header. The parser has the last word. */
const RULE = /^(?=[ \t>:-]*\|)(?=[ \t>|:]*-)[ \t>|:-]+\r?$/gm;
/** One longer cell sticks out, and does not push every row wider than a screen. */
const WIDEST_COLUMN = 60;

/**
 * Redraws the tables in one message's Markdown for a platform that has none. The message is
 * drawn many times as it grows, so this remembers what it has parsed.
 */
export class Tables {
  readonly #style: TableStyle;
  readonly #headed = new Map<string, Table | undefined>();
  readonly #rows = new Map<string, Cell[]>();

  constructor(style: TableStyle) {
    this.#style = style;
  }

  draw(text: string): string {
    if (this.#style === 'off' || !text.includes('|')) return text;
    let drawn = '';
    let done = 0;
    // Nothing is left open after a table that is in no list or quote, so parsing restarts there.
    let restart = 0;
    for (const rule of text.matchAll(RULE)) {
      const ruleEnd = rule.index + rule[0].length;
      if (rule.index < done || ruleEnd === text.length) continue;
      const headed = text.slice(restart, ruleEnd);
      const table = this.#headed.getOrInsertComputed(headed, tableAtEnd);
      if (!table || restart + startOf(table) < done) continue;

      const margin = marginOf(headed, table);
      const body = /^(?:\n(?![ \t>]*(?:```|~~~|#+ ))[^\n|]*\|[^\n]*)*/.exec(text.slice(ruleEnd));
      const rows = (body?.[0] ?? '').split('\n').slice(1);
      const header = lineBefore(text, rule.index - 1).slice(margin.length);
      const sources = [header, ...rows.map((row) => unindent(row, margin))];
      const lines =
        this.#style === 'code'
          ? this.#aligned(sources, table.align)
          : bulleted(sources.map(splitRow));
      drawn += text.slice(done, restart + startOf(table)) + lines.join(`\n${margin}`);
      done = ruleEnd + (body?.[0].length ?? 0);
      if (!margin) restart = done;
    }
    return drawn + text.slice(done);
  }

  #aligned(sources: string[], align: Table['align']): string[] {
    const rows = sources.map((source) => this.#rows.getOrInsertComputed(source, plainRow));
    const widths: number[] = [];
    for (const row of rows) {
      for (const [column, { width }] of row.entries()) {
        widths[column] = Math.min(WIDEST_COLUMN, Math.max(widths[column] ?? 1, width));
      }
    }
    const lines = rows.map((row) =>
      row
        .map((cell, column) => pad(cell, widths[column] ?? 0, align?.[column]))
        .join(' | ')
        .trimEnd(),
    );
    lines.splice(1, 0, widths.map((width) => '-'.repeat(width)).join('-|-'));
    const ticks = lines.join('\n').match(/`{3,}/g) ?? [];
    const fence = '`'.repeat(Math.max(3, ...ticks.map((run) => run.length + 1)));
    return [fence, ...lines, fence];
  }
}

function tableAtEnd(text: string): Table | undefined {
  return nodesAround(parse(text), text.trimEnd().length - 1).find((node) => node.type === 'table');
}

function unindent(row: string, margin: string): string {
  return margin.includes('>') ? row.replace(/^[\s>]+/, '') : row;
}

/** Any bare pipe ends a cell, even in a code span: https://github.github.com/gfm/#example-200 */
function splitRow(row: string): string[] {
  return row
    .trim()
    .replace(/^\|/, '')
    .replace(/(?<!\\)\|$/, '')
    .split(/(?<!\\)\|/)
    .map((cell) => cell.trim().replaceAll('\\|', '|'));
}

function plainRow(source: string): Cell[] {
  return splitRow(source).map(plainCell);
}

function plainCell(source: string): Cell {
  // In a heading, as in a cell, only inline markup counts. The last `#` is the heading's own.
  const text = /[*_`~[\\&<]/.test(source) ? words(parse(`# ${source} #`)) : source;
  return { text, width: stringWidth(text) };
}

/** A code block cannot link, so an address is written out. */
function words(node: Nodes): string {
  const text = 'children' in node ? node.children.map(words).join('') : toString(node);
  return 'url' in node && !node.url.endsWith(text) ? `${text} (${node.url})` : text;
}

function pad({ text, width }: Cell, columnWidth: number, align: AlignType | undefined): string {
  const gap = Math.max(0, columnWidth - width);
  const before = align === 'right' ? gap : align === 'center' ? Math.floor(gap / 2) : 0;
  return ' '.repeat(before) + text + ' '.repeat(gap - before);
}

function bulleted([header = [], ...rows]: string[][]): string[] {
  if (rows.length === 0) return [`- ${header.join(' · ')}`];
  return rows.map((row) => {
    const fields = row.map((cell, column) =>
      cell && header[column] ? `${header[column]}: ${cell}` : cell,
    );
    return `- ${fields.filter(Boolean).join(' · ')}`;
  });
}
