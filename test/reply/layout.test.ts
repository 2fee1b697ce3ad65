import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { Layout, REPLY_LIMIT } from '../../src/reply/layout.ts';
import { parse } from '../../src/reply/markdown-tree.ts';
import { TOO_LONG } from '../../src/reply/wording.ts';
import { BY_BYTES, BY_LENGTH, fits, wordsOf } from '../support/memory-chat.ts';
import { chunked, markdown, updates } from './arbitraries.ts';

function layOut(all, { format = BY_LENGTH, tables = 'code', toolDisplay = 'compact' } = {}) {
  const layout = new Layout(format, { tables, toolDisplay });
  for (const update of typeof all === 'string' ? chunked(all, 17) : all) layout.add(update);
  return layout;
}
const pagesOf = (layout) =>
  Array.from({ length: layout.lastIndex + 1 }, (_, index) => layout.blocks(index));
const textsOf = (layout) => pagesOf(layout).map((blocks) => blocks.map(wordsOf).join('\n'));
function messages(all, options?) {
  const layout = layOut(all, options);
  layout.end({ kind: 'finished' });
  return textsOf(layout);
}
const tool = (id, state, title = `tool ${id}`) => ({ kind: 'tool', id, title, state });
const text = (text) => ({ kind: 'text', text });
const codeIn = (node) => (node.type === 'code' ? [node] : (node.children ?? []).flatMap(codeIn));
const small = fc.constantFrom({ ...BY_LENGTH, capacity: 300 }, { ...BY_BYTES, capacity: 500 });

describe('splitting', () => {
  test('a long code block is closed in each message and reopened in the next', () => {
    const lines = Array.from({ length: 300 }, (_, n) => `print("line ${n}")`);
    const parts = messages(`\`\`\`py\n${lines.join('\n')}\n\`\`\``);
    expect(parts.length).toBe(3);
    for (const part of parts) expect(part).toMatch(/^```py\n[^`]+\n```$/);
    expect(parts.flatMap((part) => part.split('\n').slice(1, -1))).toEqual(lines);
  });

  test.each([BY_LENGTH, BY_BYTES])('Chinese is cut after a sentence', (format) => {
    const input = '这是一个没有空格的句子，用来测试。'.repeat(180);
    const parts = messages(input, { format });
    expect(parts.length).toBeGreaterThan(1);
    for (const part of parts) expect(part).toMatch(/。$/);
    expect(parts.join('')).toBe(input);
  });

  test.each(['👨‍👩‍👧‍👦', 'e\u0301', '👍🏽', '🇯🇵'])('%s moves whole to the next message', (grapheme) => {
    for (let before = 1985; before < 2001; before++) {
      const input = 'a'.repeat(before) + grapheme + 'b'.repeat(20);
      const parts = messages([text(input.slice(0, 1980)), ...chunked(input.slice(1980), 1)]);
      expect(parts.join('')).toBe(input);
      expect(parts.filter((part) => part.includes(grapheme))).toHaveLength(1);
    }
  });

  test('a paragraph is a better place to cut than a later sentence', () => {
    const first = `${'One sentence. '.repeat(100)}\n\n`;
    expect(messages(first + 'Another one. '.repeat(100))[0]).toBe(first);
  });

  test('a link is not cut in two', () => {
    const link = '[a link with many words](https://example.com)';
    expect(messages(`${'word '.repeat(396)}${link} end`)[1]).toBe(`${link} end`);
  });

  test('a fence that a tool call interrupts, or that never ends, is closed', () => {
    expect(messages([text('```js\na\n'), tool('1', 'done'), text('b')])).toEqual([
      '```js\na\n```\n[done] tool 1\n```js\nb\n```',
    ]);
  });

  test('every word arrives once and in order, and code stays code', async () => {
    const words = (all) => all.match(/w\d+x/g) ?? [];
    const code = (all) => codeIn(parse(all)).flatMap((node) => node.value.match(/code\(.*/g) ?? []);
    await fc.assert(
      fc.property(markdown, fc.integer({ min: 1, max: 900 }), small, (input, size, format) => {
        const parts = messages(chunked(input, size), { format });
        expect(words(parts.join('\n'))).toEqual(words(input));
        expect(parts.flatMap(code)).toEqual(code(input));
        const nodes = parts.flatMap((part) => codeIn(parse(part)));
        expect(nodes.filter((node) => !node.value.trim())).toEqual([]);
      }),
      { seed: 1, numRuns: 80 },
    );
  });

  test('each message fits at every moment, and reading changes nothing', async () => {
    await fc.assert(
      fc.property(updates, small, (all, format) => {
        const layout = layOut([], { format });
        const seen = [];
        for (const update of all) {
          layout.add(update);
          for (const index of layout.takeChanged()) {
            seen[index] = layout.blocks(index);
            expect(fits(format, seen[index])).toBe(true);
            for (const words of seen[index].map(wordsOf)) {
              expect(words.isWellFormed() && words.trim() !== '').toBe(true);
            }
          }
        }
        const unread = pagesOf(layOut(all, { format }));
        expect(unread.map((_, index) => seen[index] ?? [])).toEqual(unread);
      }),
      { seed: 2, numRuns: 60 },
    );
  });

  test('any jumble of markup is laid out in messages that fit', async () => {
    const bits = [
      '```',
      '~~~',
      '\n',
      '\r\n',
      '> ',
      '- ',
      '    ',
      '|',
      '|-|\n',
      'a',
      '😀',
      '\u0301',
    ];
    const run = fc.tuple(fc.constantFrom(...bits), fc.constantFrom(1, 1, 1, 1, 2, 40, 400));
    await fc.assert(
      fc.property(fc.array(run, { maxLength: 25, size: 'max' }), small, (runs, format) => {
        const input = runs.map(([bit, times]) => bit.repeat(times)).join('');
        const layout = layOut([...chunked(input, 50), { kind: 'break' }], { format });
        expect(pagesOf(layout).every((blocks) => fits(format, blocks))).toBe(true);
        const count = (all) => all.split('a').length;
        expect(count(textsOf(layout).join(''))).toBeGreaterThanOrEqual(count(input));
      }),
      { seed: 3, numRuns: 60 },
    );
  });

  test('text that is measured grows in proportion to the reply', () => {
    const measured = (lines) => {
      let total = 0;
      const measure = (block) => {
        total += wordsOf(block).length;
        return BY_LENGTH.measure(block);
      };
      layOut('```\n' + 'a line of code\n'.repeat(lines), { format: { ...BY_LENGTH, measure } });
      return total;
    };
    expect(measured(10_000) / measured(1000)).toBeLessThan(11);
  });

  test('a reply past the limit says so once and takes no more', () => {
    const format = { ...BY_LENGTH, capacity: REPLY_LIMIT * 2 };
    const layout = layOut([text('a'.repeat(REPLY_LIMIT)), text('b'), text('c')], { format });
    expect(layout.overflowed).toBe(true);
    expect(textsOf(layout).join('').slice(REPLY_LIMIT)).toBe(`\n${TOO_LONG}`);
  });
});

describe('tables', () => {
  const table = '| name | n |\n|---|--:|\n| 你好世界 | 1 |\n| **a**\\|b | 22 |\n';

  test('are aligned by display width', () => {
    expect(messages(`Look:\n\n${table}\nDone`)).toEqual([
      'Look:\n\n```\nname     |  n\n---------|---\n你好世界 |  1\na|b      | 22\n```\n\nDone',
    ]);
  });

  test('keep the address of a link', () => {
    expect(messages('| a |\n|-|\n| [docs](https://e.com) |')[0]).toContain('docs (https://e.com)');
  });

  test('can be bullets', () => {
    expect(messages(table, { tables: 'bullets' })).toEqual([
      '- name: 你好世界 · n: 1\n- name: **a**|b · n: 22\n',
    ]);
  });

  test('are left alone in a fence, when off, and where the platform draws them', () => {
    const fenced = `~~~\n${table}~~~`;
    expect(messages(fenced)).toEqual([fenced]);
    expect(messages(table, { tables: 'off' })).toEqual([table]);
    expect(messages(table, { format: BY_BYTES })).toEqual([table]);
  });

  test.each([BY_LENGTH, BY_BYTES])('repeat their header in each message', (format) => {
    const parts = messages(table + '| some more | 333 |\n'.repeat(500), { format });
    expect(parts.length).toBeGreaterThan(2);
    for (const part of parts) expect(part).toMatch(/^(```\n|\| )name/);
    expect(parts.join('').match(/some more \| 333/g)).toHaveLength(500);
  });
});

describe('steps', () => {
  const sixty = Array.from({ length: 60 }, (_, n) => tool(`${n}`, n === 5 ? 'failed' : 'done'));

  test('sixty tool calls take four lines when compact, and a running one stays in view', () => {
    expect(textsOf(layOut([tool('slow', 'running'), ...sixty]))).toEqual([
      '[done] 58 other steps (1 failed)\n[running] tool slow\n[done] tool 58\n[done] tool 59',
    ]);
  });

  test('all are shown in full, within the number of blocks that a message may have', () => {
    const pages = pagesOf(layOut(sixty, { toolDisplay: 'full', format: BY_BYTES }));
    expect(pages.map((blocks) => blocks.length)).toEqual([10, 10, 10, 10, 10, 10]);
  });

  test('a hidden tool call only parts the text around it', () => {
    const all = [text('One.'), tool('1', 'running'), text('Tw'), tool('1', 'done'), text('o.')];
    expect(messages(all, { toolDisplay: 'none' })).toEqual(['One.\nTwo.']);
  });

  test('a title is one short line', () => {
    expect(messages([tool('1', 'done', `cat\n\n${'x'.repeat(5000)}`)])).toEqual([
      `[done] cat ${'x'.repeat(75)}…`,
    ]);
  });

  test('a new plan replaces the old one in place', () => {
    const plan = (...states) => ({
      kind: 'plan',
      entries: states.map((state, n) => ({ title: `p${n}`, state })),
    });
    expect(messages([plan('running'), text('Hi'), plan('done', 'pending')])).toEqual([
      '[done] p0\n[pending] p1\nHi',
    ]);
  });
});
