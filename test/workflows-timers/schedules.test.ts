import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { cronSchema } from '../../src/config/cron.ts';
import { syncSchedules } from '../../src/temporal/schedules.ts';
import { startTemporal } from '../support/temporal.ts';
import { until } from '../support/until.ts';
import { RULES } from '../workflows/signals.ts';

let env: TestWorkflowEnvironment;
beforeAll(async () => void (env = await startTemporal()), 90_000);
afterAll(() => env?.teardown());

const JOB = { schedule: '0 9 * * *', channel: '1', message: 'Hi' };

function sync(bot, jobs, parse = (given) => cronSchema.parse({ jobs: given }).jobs) {
  const log = pino({ level: 'silent' });
  const temporal = { client: env.client, bot, closing: new AbortController().signal, log };
  return syncSchedules(temporal, parse(jobs.map((job) => ({ ...JOB, ...job }))), {
    discord: RULES,
  });
}

/** Waits until the bot has this many Schedules, and describes them. */
function schedules(bot, count) {
  return until(async () => {
    const all = await Array.fromAsync(env.client.schedule.list());
    const ids = all.map(({ scheduleId }) => scheduleId).filter((id) => id.startsWith(`${bot}:`));
    expect(ids).toHaveLength(count);
    return Promise.all(ids.map((id) => env.client.schedule.getHandle(id).describe()));
  });
}

test.concurrent(
  "Schedules follow the file, and another bot's are left alone",
  async () => {
    await sync('bot-2', [{}]);
    const idle = [{ enabled: false }, { platform: 'slack', channel: 'C1' }];
    await sync('bot', [{}, {}, { message: 'Bye' }, ...idle]);
    const before = await schedules('bot', 3);

    await sync('bot', [{ schedule: '30 9 * * *', timezone: 'asia/kolkata' }]);
    const [{ scheduleId, info }] = await schedules('bot', 1);
    expect(before.map((each) => each.scheduleId)).toContain(scheduleId);
    expect(info.nextActionTimes[0].toISOString()).toContain('T04:00:00');

    await sync('bot', []);
    await schedules('bot', 0);
    await schedules('bot-2', 1);
  },
  60_000,
);

test.concurrent(
  'an unchanged job is not touched, and a paused one stays paused',
  async () => {
    await sync('calm', [{}]);
    await sync('calm', [{}]);
    const [{ scheduleId, info }] = await schedules('calm', 1);
    expect(info.lastUpdatedAt).toBeUndefined();

    await env.client.schedule.getHandle(scheduleId).pause();
    await sync('calm', [{ timezone: 'Europe/Berlin' }]);
    expect(await schedules('calm', 1)).toMatchObject([
      { state: { paused: true }, spec: { timezone: 'Europe/Berlin' } },
    ]);
  },
  60_000,
);

test.concurrent(
  'a day of the month and a weekday mean either, as in cron',
  async () => {
    await sync('either', [{ schedule: '0 9 1-7 * sun' }]);
    const [{ info }] = await schedules('either', 1);
    const days = info.nextActionTimes.map((time) => [
      time.getUTCDate() <= 7,
      time.getUTCDay() === 0,
    ]);
    expect(days.every((matches) => matches.includes(true))).toBe(true);
    expect(days.some((matches) => matches.includes(false))).toBe(true);
  },
  60_000,
);

test.concurrent(
  'Temporal takes each form of schedule that loads',
  async () => {
    const forms = [
      '*/15 9-17/2 1,15 JAN-jun Mon-Fri',
      '5/10 0 * * 7',
      '0 0 */2 dec 0-7',
      '*/99 00 31 * *',
    ];
    await sync(
      'forms',
      forms.map((schedule) => ({ schedule })),
    );
    for (const { info } of await schedules('forms', forms.length)) {
      expect(info.nextActionTimes).not.toEqual([]);
    }
  },
  60_000,
);

test.concurrent(
  'a time zone that only the server lacks stops the start, with the fix',
  async () => {
    const job = { enabled: true, platform: 'discord', timezone: 'Mars/Olympus' };
    await expect(sync('mars', [job], (jobs) => jobs)).rejects.toMatchObject({
      name: 'SetupError',
      message: expect.stringMatching(/Mars\/Olympus.*\[\[cron\.jobs\]\]/),
    });
  },
  60_000,
);
