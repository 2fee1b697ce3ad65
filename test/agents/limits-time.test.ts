import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { resetTimeIn } from '../../src/agents/reset-time.ts';

const SEEDED = { seed: 9, numRuns: 300 };
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const NOW = Date.parse('2027-12-31T12:00:00Z');

const moments = fc.integer({ min: Date.parse('2027-01-01'), max: Date.parse('2030-01-01') });
const zones = fc.constantFrom('UTC', 'Europe/Berlin', 'America/Los_Angeles', 'Asia/Kathmandu');

test('a delay is read in each spelling', async () => {
  const spellings = fc.constantFrom(
    ['d', 'h', 'm', 's'],
    ['d ', 'hr ', 'min ', 'sec'],
    [' days ', ' hours ', ' minutes ', ' seconds'],
    [' day, ', ' hour, ', ' minute and ', ' second'],
  );
  const leads = fc.constantFrom('Try again in', 'reset after', 'Resets in', 'Please wait');
  const counts = fc.array(fc.nat(99), { minLength: 4, maxLength: 4 });
  const property = fc.property(leads, spellings, counts, (lead, units, numbers) => {
    const text = numbers.map((count, i) => (count ? `${count}${units[i]}` : '')).join('');
    fc.pre(text !== '');
    const [days, hours, minutes, seconds] = numbers;
    const ms = Temporal.Duration.from({ days, hours, minutes, seconds }).total('milliseconds');
    expect(resetTimeIn(`5-hour limit. ${lead} ${text}.`, NOW, 'UTC')).toBe(NOW + ms);
  });
  await fc.assert(property, SEEDED);
});

test('a time on the clock is read as the end of its minute, in any zone and season', async () => {
  const ahead = fc.oneof(fc.nat(22 * HOUR), fc.nat(31 * 24 * HOUR));
  const forms = fc.tuple(fc.boolean(), fc.boolean());
  const property = fc.property(moments, ahead, zones, forms, (now, ms, timeZone, form) => {
    const [namesZone, namesYear] = form;
    const written = (at: number) =>
      new Date(at).toLocaleString('en-US', {
        timeZone,
        hour: 'numeric',
        minute: '2-digit',
        ...(ms > 22 * HOUR && { month: 'short', day: 'numeric' }),
        ...(ms > 22 * HOUR && namesYear && { year: 'numeric' }),
      });
    const reset = now + ms;
    const text = `resets ${written(reset)}${namesZone ? ` (${timeZone})` : ''}`;
    const repeated = written(reset) === written(reset + HOUR) ? HOUR : 0;
    expect(resetTimeIn(text, now, namesZone ? 'Asia/Tokyo' : timeZone)).toBe(
      reset - (reset % MINUTE) + MINUTE + repeated,
    );
  });
  await fc.assert(property, SEEDED);
});

test.each([
  ['resets 12pm', '2027-12-31T12:01Z'],
  ['resets 11:55am', '2027-12-31T11:56Z'],
  ['resets 11am', '2028-01-01T11:01Z'],
  ['resets Jan 2, 12am', '2028-01-02T00:01Z'],
  ['try again in 250ms', '2027-12-31T12:00:00.250Z'],
])('at noon on the last day of a year, "%s" is %s', (text, time) => {
  expect(resetTimeIn(text, NOW, 'UTC')).toBe(Date.parse(time));
});

test.each([
  'Try again later',
  'Try again in 2 months',
  'resets 3pm (Middle/Earth)',
  'resets Feb 30, 3pm',
  'resets 13pm',
])('"%s" names no time', (text) => {
  expect(resetTimeIn(text, NOW, 'UTC')).toBeUndefined();
});
