import type { Hono } from 'hono';
import { z } from 'zod';
import { DAY_MS, dayOf, NO_SPEND, sum, type UsageRow } from '../../contracts/usage.ts';
import { readUsage } from '../../temporal/usage.ts';
import { temporalApi, type ApiParts } from './parts.ts';
import type { UsageSum, UsageView } from './wire.ts';

const Period = z.object({ days: z.coerce.number().int().min(1).max(90) });

export function usageApi(parts: ApiParts): Hono {
  return temporalApi(parts).get('/', async (c) => {
    const { days } = Period.parse(c.req.query());
    const rows = await readUsage(parts.temporal, days);
    const byDay = Map.groupBy(rows, ({ day }) => day);
    const dates = Array.from({ length: days }, (_, ago) => dayOf(Date.now() - ago * DAY_MS));
    return c.json({
      total: total('All', rows),
      days: dates.reverse().map((day) => total(day, byDay.get(day) ?? [])),
      projects: ranked(rows, ({ project }) => project ?? '(no project)'),
      people: ranked(rows, ({ platform, user }) => `${user.name} (${platform})`),
      agents: ranked(rows, ({ agent }) => agent),
    } satisfies UsageView);
  });
}

function total(name: string, rows: UsageRow[]): UsageSum {
  return { name, ...rows.reduce((spent, row) => sum(spent, row), NO_SPEND) };
}

/** The costliest first. */
function ranked(rows: UsageRow[], nameOf: (row: UsageRow) => string): UsageSum[] {
  return [...Map.groupBy(rows, nameOf)]
    .map(([name, own]) => total(name, own))
    .sort((a, b) => (b.cost ?? 0) - (a.cost ?? 0) || b.turns - a.turns);
}
