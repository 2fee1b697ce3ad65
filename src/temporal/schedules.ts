import { createHash } from 'node:crypto';
import { ScheduleAlreadyRunning, ScheduleNotFoundError } from '@temporalio/client';
import type { ScheduleOptions } from '@temporalio/client';
import type { CronJobSettings } from '../config/cron.ts';
import { SetupError } from '../config/setup-error.ts';
import { cronPrefix, type CronJob } from '../contracts/cron.ts';
import { sharedQueue } from '../contracts/ids.ts';
import type { ThreadRules } from '../contracts/signals.ts';
import { throughOutage } from './outage.ts';
import type { TemporalAccess } from './threads.ts';

type Plan = Pick<ScheduleOptions, 'scheduleId' | 'spec' | 'action' | 'policies'>;

/**
 * After downtime the server starts the first run that was missed, and skips the others because they
 * overlap it. https://docs.temporal.io/schedule#policies
 */
const POLICIES = { overlap: 'SKIP', catchupWindow: '365 days' } as const;

/** Makes this bot's Schedules match its `[[cron.jobs]]`. `rules` has each configured platform. */
export async function syncSchedules(
  temporal: TemporalAccess,
  jobs: CronJobSettings[],
  rules: Record<string, ThreadRules>,
): Promise<void> {
  const { client, bot, log } = temporal;
  const plans = new Map<string, Plan>();
  for (const job of jobs.filter(({ enabled }) => enabled)) {
    const threadRules = rules[job.platform];
    if (!threadRules) {
      log.warn(`A cron job for ${job.platform} will not run: add a [${job.platform}] section.`);
      continue;
    }
    // A job has no name, so it is known by what it says and where. Twins are numbered.
    const name = cronPrefix(bot) + digest([job.platform, job.channel, job.thread_id, job.message]);
    let id = name;
    for (let twin = 2; plans.has(id); twin++) id = `${name}-${twin}`;
    plans.set(id, plan(bot, id, job, threadRules));
  }

  const listed = await throughOutage(temporal, () => Array.fromAsync(client.schedule.list()));
  const stale = listed
    .map(({ scheduleId }) => scheduleId)
    .filter((id) => id.startsWith(cronPrefix(bot)) && !plans.has(id));
  await Promise.all([
    ...stale.map((id) => throughOutage(temporal, () => remove(temporal, id))),
    ...plans.values().map((wanted) => throughOutage(temporal, () => put(temporal, wanted))),
  ]);
}

function plan(bot: string, scheduleId: string, job: CronJobSettings, rules: ThreadRules): Plan {
  const input: CronJob = {
    platform: job.platform,
    channelId: job.channel,
    threadId: job.thread_id,
    senderName: job.sender_name,
    text: job.message,
    rules,
  };
  return {
    scheduleId,
    spec: { cronExpressions: expressions(job.schedule), timezone: job.timezone },
    policies: POLICIES,
    action: {
      type: 'startWorkflow',
      workflowType: 'cron',
      workflowId: scheduleId,
      taskQueue: sharedQueue(bot),
      args: [input],
    },
  };
}

/**
 * Given a day of the month and a weekday, cron runs on either, but Temporal only on both at once.
 * https://typescript.temporal.io/api/interfaces/client.ScheduleSpec#cronexpressions
 */
function expressions(schedule: string): string[] {
  const fields = schedule.split(/\s+/);
  const days = [2, 4];
  const isEither = days.every((index) => !fields[index]?.startsWith('*'));
  return (isEither ? days.map((index) => fields.with(index, '*')) : [fields]).map((each) =>
    each.join(' '),
  );
}

async function put({ client }: TemporalAccess, wanted: Plan): Promise<void> {
  // The note tells an unchanged job, whose Schedule is left to catch up undisturbed.
  const note = `From [[cron.jobs]], version ${digest(wanted)}`;
  const handle = client.schedule.getHandle(wanted.scheduleId);
  try {
    await client.schedule.create({ ...wanted, state: { note } }).catch(async (error: unknown) => {
      if (!(error instanceof ScheduleAlreadyRunning)) throw error;
      const { state } = await handle.describe();
      if (state.note !== note)
        await handle.update(() => ({ ...wanted, state: { ...state, note } }));
    });
  } catch (error) {
    // This is how the SDK passes on the server's refusal of a schedule or a time zone.
    if (!(error instanceof TypeError)) throw error;
    const { cronExpressions, timezone } = wanted.spec;
    throw new SetupError(
      `Temporal refuses the cron job "${cronExpressions?.join('", "')}" in ${timezone}: ${error.message}. Correct it in [[cron.jobs]].`,
    );
  }
}

async function remove({ client }: TemporalAccess, id: string): Promise<void> {
  try {
    await client.schedule.getHandle(id).delete();
  } catch (error) {
    // The list lags behind, and may still show one that is gone.
    if (!(error instanceof ScheduleNotFoundError)) throw error;
  }
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);
}
