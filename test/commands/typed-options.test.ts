import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { EXPORT_OPTIONS } from '../../src/commands/export-range.ts';
import { typedOptions } from '../../src/commands/typed-options.ts';

const NAMES = EXPORT_OPTIONS.map(({ name }) => name);
const SEEDED = { seed: 5, numRuns: 300 };

test.each([
  ['', {}],
  ['200', { limit: '200' }],
  ['ALL', { all: 'true' }],
  ['Days=7', { days: '7' }],
  ['200 since:a b\nc', { limit: '200', since: 'a b\nc' }],
  ['since:overall:1', { since: 'overall:1' }],
])('"%s" is read as %j', (text, values) => {
  expect(typedOptions(text, EXPORT_OPTIONS)).toEqual(values);
});

test('a command with no options reads nothing', () => {
  expect(typedOptions('limit:5', [])).toEqual({});
});

test('pairs are read back in any order, whatever their values hold', async () => {
  const value = fc
    .string({ unit: 'grapheme' })
    .map((text) => text.trim())
    .filter((text) => !new RegExp(`\\s(${NAMES.join('|')})[:=]`, 'i').test(text));
  const pair = fc.tuple(fc.constantFrom(...NAMES), value);
  const pairs = fc.uniqueArray(pair, { selector: ([name]) => name });
  const property = fc.property(pairs, fc.constantFrom(':', '=', ': '), (given, sign) => {
    const text = given.map((each) => each.join(sign)).join(' ');
    expect(typedOptions(text, EXPORT_OPTIONS)).toEqual(Object.fromEntries(given));
  });
  await fc.assert(property, SEEDED);
});

test("any text gives only the command's own options, with values that were typed", async () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom(...NAMES, ':', ' ', ' __proto__:', '\n'));
  const property = fc.property(fc.array(piece), (pieces) => {
    const text = pieces.join('');
    for (const [name, value] of Object.entries(typedOptions(text, EXPORT_OPTIONS))) {
      expect(NAMES).toContain(name);
      expect(value === 'true' || text.includes(value)).toBe(true);
    }
  });
  await fc.assert(property, SEEDED);
});
