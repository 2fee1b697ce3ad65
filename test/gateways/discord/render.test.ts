import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { paginate } from '../../../src/gateways/discord/paginate.ts';
import { discordFormat, renderPost, threadName } from '../../../src/gateways/discord/render.ts';
import { readable } from '../../support/discord/seen.ts';

const content = (block, extra = {}) => renderPost({ blocks: [block], ...extra }).content;
const marks = [
  '`',
  '```',
  '~~~',
  '*',
  '_',
  '\\',
  '[',
  '](',
  ')',
  '<@1>',
  '# ',
  '- ',
  '> ',
  '\n',
  'a',
  ' ',
  '👨‍💻',
];
const tricky = fc.string({ unit: fc.constantFrom(...marks), maxLength: 200 });
const seeded = { seed: 1, numRuns: 300 };

test('text is never markup', () => {
  const text = '# big\n- item\n1. one\n[bank](http://evil.test) <@1> @everyone ||x|| `y` :x:';
  expect(content({ kind: 'text', text })).toBe(
    '\\# big\n\\- item\n1\\. one\n\\[bank\\](http://evil.test) \\<\\@1\\> \\@everyone \\|\\|x\\|\\| \\`y\\` \\:x:',
  );
});

test('a link in text still works', () => {
  const text = 'See https://example.test/a_b?c=d#e';
  expect(content({ kind: 'text', text })).toBe(text);
});

test('any text reads as it was written', async () => {
  const property = fc.property(tricky, (middle) => {
    const text = `a${middle}z`;
    expect(readable(content({ kind: 'text', text }))).toBe(text);
  });
  await fc.assert(property, seeded);
});

test('nothing breaks out of a code block', async () => {
  const property = fc.property(tricky, tricky, (text, language) => {
    expect(content({ kind: 'code', text, language }).match(/```/g)).toHaveLength(2);
  });
  await fc.assert(property, seeded);
});

test('characters that would disguise a command are shown', () => {
  expect(content({ kind: 'code', text: 'ls \u202egnp.sh\r\u001b[2K' })).toBe(
    '```\nls ⟨U+202E⟩gnp.sh⟨U+000D⟩⟨U+001B⟩[2K\n```',
  );
});

test('a step is one line, and every line of a note is small', () => {
  expect(content({ kind: 'step', id: '1', title: 'rm *\n# x', state: 'done' })).toBe(
    '-# ✅ rm \\* \\# x',
  );
  expect(content({ kind: 'note', text: 'one\ntwo' })).toBe('-# one\n-# two');
});

test.each([
  ['so **bol', 'so **bol**'],
  ['see [the docs](https://exa', 'see the docs'],
  ['```js\nlet a = b ** ', '```js\nlet a = b ** \n```'],
  ['if a <b and $$ is 2', 'if a <b and $$ is 2'],
])('half-written Markdown is healed while it streams: %j', (text, healed) => {
  expect(content({ kind: 'markdown', text }, { live: true })).toBe(healed);
});

test('a fence inside a longer fence stays inside', () => {
  const shown = content({ kind: 'markdown', text: '````md\n```js\nx\n```\n````' });
  expect(shown.match(/```/g)).toHaveLength(2);
  expect(readable(shown)).toBe('```md\n```js\nx\n```\n```');
});

test('a post that measures within the capacity fits in a message', async () => {
  const block = fc.record({
    kind: fc.constantFrom('markdown', 'text', 'note', 'code', 'step'),
    text: tricky,
    title: tricky,
    state: fc.constant('pending'),
  });
  const property = fc.property(fc.array(block, { maxLength: 3 }), (blocks: any[]) => {
    const used = blocks.reduce((sum, each) => sum + discordFormat.measure(each), 0);
    const filler = { kind: 'text', text: 'x'.repeat(discordFormat.capacity - used - 1) };
    const post = { blocks: [filler, ...blocks], notify: ['9'.repeat(20)], live: true };
    expect(renderPost(post).content.length).toBeLessThanOrEqual(2000);
  });
  await fc.assert(property, seeded);
});

test('a thread name is one line of 1 to 100 characters, cut between graphemes', () => {
  expect(threadName(' \n')).toBe('New conversation');
  expect(threadName('fix\nthe  build')).toBe('fix the build');
  expect(threadName('👨‍💻'.repeat(30))).toBe(`${'👨‍💻'.repeat(19)}…`);
  expect(threadName('x'.repeat(500))).toHaveLength(100);
});

test('an answer of any length becomes messages that fit, and loses no letter', async () => {
  const block = fc
    .tuple(fc.constantFrom('markdown', 'text', 'quote', 'note', 'code', 'line'), tricky, fc.nat(30))
    .map(([kind, text, times]) => ({
      kind,
      text: text.repeat(times),
      parts: [text.repeat(times)],
    }));
  const letters = (text) => text.replace(/[^a]/g, '').length;
  const property = fc.property(fc.array(block, { maxLength: 3 }), (blocks: any[]) => {
    const { leading, last } = paginate({ blocks });
    const contents = [...leading, last].map((post) => renderPost(post).content);
    for (const { length } of contents) expect(length).toBeLessThanOrEqual(2000);
    expect(letters(contents.join())).toBeGreaterThanOrEqual(
      letters(blocks.map(({ text }) => text).join()),
    );
  });
  await fc.assert(property, { ...seeded, numRuns: 60 });
});
