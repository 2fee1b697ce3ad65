import { ScheduleNotFoundError } from '@temporalio/client';
import type { Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { cronPrefix } from '../../contracts/cron.ts';
import { ReminderMemo } from '../../contracts/reminder.ts';
import { Reminders } from '../../temporal/reminders.ts';
import type { TemporalAccess } from '../../temporal/threads.ts';
import { audit, temporalApi, type ApiParts } from './parts.ts';
import type { Outcome, ReminderRow, ScheduleRow, TimersView } from './wire.ts';

const MOST_REMINDERS = 500;

const word = z.string().max(200);
const Cancel = z.object({ platform: word, userId: word, slot: z.int(), runId: z.guid() });
const Wish = z.object({ id: word, kind: z.enum(['pause', 'resume', 'run']) });
const Job = z.object({ platform: z.string(), channelId: z.string(), text: z.string() });

const DONE = {
  pause: 'Paused, until it is resumed here.',
  resume: 'Resumed.',
  run: 'Started, unless its last run is still going.',
};

export function timersApi(parts: ApiParts): Hono {
  const { temporal } = parts;
  const { client, bot } = temporal;
  return temporalApi(parts)
    .get('/', async (c) => {
      const [reminders, schedules] = await Promise.all([
        listReminders(parts),
        listSchedules(parts),
      ]);
      const hasMoreReminders = reminders.length === MOST_REMINDERS;
      return c.json({ reminders, hasMoreReminders, schedules } satisfies TimersView);
    })
    .post('/cancel', async (c) => {
      const { slot, runId, ...owner } = Cancel.parse(await c.req.json());
      audit(parts, 'cancel reminder', { owner, slot });
      const wasActive = await new Reminders(temporal, owner).cancel(slot, runId);
      const text = wasActive ? 'The reminder is cancelled.' : 'That reminder had already ended.';
      return c.json({ text } satisfies Outcome);
    })
    .post('/schedule', async (c) => {
      const { id, kind } = Wish.parse(await c.req.json());
      const handle = client.schedule.getHandle(cronPrefix(bot) + id);
      const schedule = await handle.describe().catch(unlessGone);
      if (!schedule) throw new HTTPException(404, { message: 'There is no such schedule.' });
      audit(parts, `${kind} schedule`, { schedule: id });
      // The note holds the job's version, and these calls would replace it.
      const { note } = schedule.state;
      if (kind === 'run') await handle.trigger('SKIP');
      else await (kind === 'pause' ? handle.pause(note) : handle.unpause(note));
      return c.json({ text: DONE[kind] } satisfies Outcome);
    });
}

async function listReminders({
  temporal: { client, bot },
  mask,
}: ApiParts): Promise<ReminderRow[]> {
  const prefix = `${bot}:reminder:`;
  const query = `WorkflowId STARTS_WITH '${prefix}' AND ExecutionStatus = 'Running'`;
  const rows: ReminderRow[] = [];
  for await (const { workflowId, runId, memo } of client.workflow.list({ query })) {
    const [platform = '', userId = '', slot] = workflowId.slice(prefix.length).split(':');
    const { data } = ReminderMemo.safeParse(memo);
    if (!data) continue;
    const text = mask.text(data.text);
    rows.push({ platform, userId, slot: Number(slot), runId, text, dueAt: data.dueAt });
    if (rows.length === MOST_REMINDERS) break;
  }
  return rows.sort((a, b) => a.dueAt - b.dueAt);
}

async function listSchedules({ temporal, settings, mask }: ApiParts): Promise<ScheduleRow[]> {
  const rows = (await scheduleIds(temporal)).map(async (id) => {
    const found = await temporal.client.schedule.getHandle(id).describe().catch(unlessGone);
    const job = Job.safeParse(found?.action.args?.[0]).data;
    if (!found || !job) return [];
    // The server hands back a cron expression only in its own, parsed form.
    const twins = settings.cron.jobs.filter(
      ({ enabled, channel, message }) =>
        enabled && channel === job.channelId && message === job.text,
    );
    return {
      id: id.slice(cronPrefix(temporal.bot).length),
      text: mask.text(job.text),
      place: `${job.platform} ${job.channelId}`,
      when: twins.length === 1 ? `${twins[0]?.schedule} ${twins[0]?.timezone}` : undefined,
      isPaused: found.state.paused,
      isRunning: found.info.runningActions.length > 0,
      nextAt: found.info.nextActionTimes[0]?.getTime(),
      lastAt: found.info.recentActions.at(-1)?.takenAt.getTime(),
    };
  });
  return (await Promise.all(rows)).flat();
}

async function scheduleIds({ client, bot }: TemporalAccess): Promise<string[]> {
  const all = await Array.fromAsync(client.schedule.list(), ({ scheduleId }) => scheduleId);
  return all.filter((id) => id.startsWith(cronPrefix(bot))).sort();
}

function unlessGone(error: unknown): undefined {
  if (error instanceof ScheduleNotFoundError) return undefined;
  throw error;
}
