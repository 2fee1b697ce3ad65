// [[cron.jobs]]. What Temporal would refuse at start is refused here, by key and with the fix.
import { z } from 'zod';
import * as field from './fields.ts';
import { PLATFORM_NAMES, platformIds } from './platforms.ts';

interface CronField {
  name: string;
  least: number;
  most: number;
  /** What its values are also called, from the least up. */
  words?: string;
}

/** https://docs.temporal.io/schedule#spec */
const CRON_FIELDS: CronField[] = [
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'weekday', least: 0, most: 7, words: 'sun mon tue wed thu fri sat' },
];

function checkSchedule(schedule: string, context: z.RefinementCtx): void {
  const report = (message: string): void => context.addIssue({ code: 'custom', message });
  const typed = schedule.toLowerCase().split(/\s+/);
  if (typed.length !== CRON_FIELDS.length) {
    const names = CRON_FIELDS.map(({ name }) => name).join(', ');
    return report(`must have five fields (${names}), such as "0 9 * * 1-5".`);
  }
  for (const [index, cronField] of CRON_FIELDS.entries()) {
    if (typed[index]?.split(',').every((range) => isRange(range, cronField))) continue;
    const { name, least, most } = cronField;
    report(
      `has a wrong ${name}. Use *, a number from ${least} to ${most}, a rising range (1-5), a list (1,3) or a step (*/2).`,
    );
  }
}

function isRange(range: string, { least, most, words }: CronField): boolean {
  const match = /^(?:\*|(\w+)(?:-(\w+))?)(?:\/[1-9]\d?)?$/.exec(range);
  if (!match) return false;
  const [, first = String(least), last = first] = match;
  const valueOf = (text: string): number =>
    /^\d+$/.test(text) ? Number(text) : least + (words?.split(' ').indexOf(text) ?? -1);
  return least <= valueOf(first) && valueOf(first) <= valueOf(last) && valueOf(last) <= most;
}

/** The zone's name in its proper case, which Temporal needs. An offset is no zone to it. */
function zoneName(typed: string): string | undefined {
  if (!/^[a-z][\w/+-]*$/i.test(typed)) return undefined;
  try {
    return Temporal.Now.zonedDateTimeISO(typed).timeZoneId;
  } catch {
    return undefined;
  }
}

const cronJob = field
  .section({
    enabled: field.flag(true),
    schedule: field.requiredText.superRefine(checkSchedule),
    timezone: field
      .text('UTC')
      .transform(zoneName)
      .pipe(z.string('must be an IANA time zone, such as "Europe/Berlin".')),
    platform: field.choice(PLATFORM_NAMES),
    channel: field.id(/\S/, "must be a channel's id."),
    message: field.requiredText,
    thread_id: field
      .id(/^[\d.]*$/, "must be a thread's id, in quotes.")
      .transform((id) => id || undefined)
      .optional(),
    sender_name: field.text('cron'),
  })
  .superRefine(
    (job, context) => {
      const { error } = platformIds[job.platform].safeParse(job.channel);
      for (const { message } of error?.issues ?? []) {
        context.addIssue({ code: 'custom', path: ['channel'], message });
      }
    },
    field.onceValid('platform', 'channel'),
  );
export type CronJobSettings = z.output<typeof cronJob>;

export const cronSchema = field
  .section({
    jobs: z
      .array(cronJob.optional(), 'needs double brackets: [[cron.jobs]].')
      .default([])
      .transform((jobs) => jobs.filter((job) => job !== undefined)),
  })
  .prefault({});
