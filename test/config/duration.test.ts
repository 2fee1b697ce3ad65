import { expect, test } from '@jest/globals';
import { parseDuration } from '../../src/config/duration.ts';

test.each([
  ['5s', 5000],
  ['1h30m', 5_400_000],
  [' 1H 30m ', 5_400_000],
  ['1.5 h', 5_400_000],
  ['30d', 2_592_000_000],
])('%j is %d ms', (text, ms) => {
  expect(parseDuration(text)).toBe(ms);
});

test.each(['', '30', '1h30', '-5s', '5ms', '1,5h', '1 month', `${'9'.repeat(30)}d`])(
  '%j is not guessed at',
  (text) => {
    expect(parseDuration(text)).toBeUndefined();
  },
);
