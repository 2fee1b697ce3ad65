import { expect, test } from '@jest/globals';
import { found, until } from './until.ts';

test.each([undefined, null, false, 0, ''])('a check that returns %j has not passed', async (no) => {
  await expect(until(() => no, 0)).rejects.toThrow('Never came true');
  await expect(until(async () => no, 0)).rejects.toThrow('Never came true');
});

test('a check that only asserts passes once it holds, and fails in its own words', async () => {
  let tries = 0;
  await until(() => expect(++tries).toBe(3));
  await until(async () => expect(++tries).toBe(5));
  await expect(until(() => expect(tries).toBe(0), 0)).rejects.toThrow('Received');
});

test('what was waited for is returned', async () => {
  const answers = [undefined, 'yes', undefined, 0];
  expect([await until(() => answers.shift()), await found(() => answers.shift())]).toEqual([
    'yes',
    0,
  ]);
});
