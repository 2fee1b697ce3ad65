import { expect, test } from '@jest/globals';
import { stringify } from 'smol-toml';
import { DISCORD, load, mistakesIn } from '../config/folder.ts';

const file = (keys) =>
  DISCORD +
  stringify({ cron: { jobs: [{ schedule: '* * * * *', channel: '1', message: 'Hi', ...keys }] } });

test.each([
  ['schedule', '60 * * * *', 'wrong minute. Use *, a number from 0 to 59'],
  ['schedule', '*/0 * * * *', 'wrong minute'],
  ['schedule', '0 22-2 * * *', 'wrong hour'],
  ['schedule', '0 0 L * *', 'wrong day'],
  ['schedule', '0 0 1 mon *', 'wrong month'],
  ['schedule', '0 0 * * 1#2', 'wrong weekday'],
  ['schedule', '0 0 9 * * *', 'five fields'],
  ['timezone', '+01:00', 'such as "Europe/Berlin"'],
  ['timezone', 'Berlin', 'such as "Europe/Berlin"'],
])('%s = "%s" is refused at load, with the fix', async (key, value, advice) => {
  const [mistake, ...others] = await mistakesIn(file({ [key]: value }));
  expect(mistake).toContain(`cron.jobs[0].${key}`);
  expect(mistake).toContain(advice);
  expect(others).toEqual([]);
});

test('names, lists and steps load, and a time zone gets its proper case', async () => {
  const schedule = '*/15 9-17/2 1,15 JAN-jun Mon-Fri';
  const { settings } = await load(file({ schedule, timezone: 'asia/kolkata' }));
  expect(settings.cron.jobs).toMatchObject([{ schedule, timezone: 'Asia/Kolkata' }]);
});
