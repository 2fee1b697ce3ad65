import * as fc from 'fast-check';
import type { Update } from '../../src/reply/updates.ts';

const state = fc.constantFrom('pending', 'running', 'done', 'failed');

/** Markdown in which each `§` stands for a word, which `numbered` makes unique. */
export const markdown = fc
  .array(
    fc
      .tuple(
        fc.constantFrom(
          (n: number) => '§ and **§** & <§>. '.repeat(n),
          (n: number) => '这是句子§。👨‍👩‍👧e\u0301'.repeat(n),
          (n: number) => '- § §\n  - §\n'.repeat(n),
          (n: number) => '```py\n' + 'code(§)\n'.repeat(n) + '```',
          (n: number) => '~~~~\n' + '```\ncode(§)\n'.repeat(n) + '~~~~',
          (n: number) => '> ```\n' + '> code(§)\n'.repeat(n) + '> ```',
          (n: number) => '1. §\n   - §\n     ```js\n' + '     code(§)\n'.repeat(n) + '     ```',
          (n: number) => '| a | b |\n|---|--:|\n' + '| § | 值 § |\n'.repeat(n),
          (n: number) => ' \n'.repeat(n * 5),
        ),
        fc.integer({ min: 1, max: 50 }),
      )
      .map(([make, n]) => make(n)),
    { minLength: 1, maxLength: 6 },
  )
  .map((pieces) => numbered(pieces.join('\n\n')));

function numbered(text: string): string {
  let n = 0;
  return text.replaceAll('§', () => `w${n++}x`);
}

export function chunked(text: string, size: number): Update[] {
  return Array.from({ length: Math.ceil(text.length / size) }, (_, n) => ({
    kind: 'text',
    text: text.slice(n * size, (n + 1) * size),
  }));
}

const interruption: fc.Arbitrary<Update> = fc.oneof(
  fc.record({
    kind: fc.constant('tool'),
    id: fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'),
    title: fc.string({ unit: 'grapheme', maxLength: 120, size: 'max' }),
    activity: fc.constant('other'),
    state,
  }),
  fc.record({
    kind: fc.constant('plan'),
    entries: fc.array(fc.record({ title: fc.string(), state })),
  }),
  fc.record({ kind: fc.constant('note'), text: fc.string() }),
  fc.constant({ kind: 'break' }),
);

/** A turn's updates: chunks of text, with other things in between at any point. */
export const updates = fc
  .tuple(markdown, fc.integer({ min: 20, max: 400 }), fc.array(fc.tuple(fc.nat(), interruption)))
  .map(([text, size, others]) => {
    const all = chunked(text, size);
    for (const [at, update] of others) all.splice(at % (all.length + 1), 0, update);
    return all;
  });
