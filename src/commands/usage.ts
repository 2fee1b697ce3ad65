import { plain, type Block } from '../chat/post.ts';
import type { Project } from '../contracts/project.ts';
import { NO_SPEND, spendInWords, sum, type UsageRow } from '../contracts/usage.ts';
import { readUsage } from '../temporal/usage.ts';
import type { Action, Answer, Call, Feature } from './command.ts';
import { auditProject } from './project/audit.ts';
import { signal } from './signalling.ts';

const DEFAULT_DAYS = 30;
const MOST_DAYS = 366;
/** So that both lists fit in one message. */
const LINES = 7;

/** What the work has cost, and the button that lets it go on past a budget. */
export const COST: Feature = {
  commands: [
    {
      name: 'usage',
      description: 'Sum up tokens and cost, by project and by user.',
      options: [{ name: 'days', description: `How far back (${DEFAULT_DAYS})`, type: 'integer' }],
      role: 'admin',
      async run(call) {
        const days = Number(call.input.days ?? DEFAULT_DAYS);
        if (!Number.isInteger(days) || days < 1 || days > MOST_DAYS) {
          return plain(`days must be a whole number from 1 to ${MOST_DAYS}.`);
        }
        call.followUp(report(call, days));
        return undefined;
      },
    },
  ],
  buttons: { raise },
};

async function report({ temporal, platform }: Call, days: number): Promise<Answer> {
  const rows = (await readUsage(temporal, days)).filter((row) => row.platform === platform);
  const period = days === 1 ? 'Today (UTC)' : `The last ${days} days (UTC)`;
  if (rows.length === 0) return plain(`${period}: no turns.`);
  const names = new Map(rows.map(({ user }) => [user.id, user.name]));
  return {
    blocks: [
      { kind: 'text', text: line(period, rows) },
      list(
        'By project',
        Map.groupBy(rows, ({ project }) => project ?? 'No project'),
        String,
      ),
      list(
        'By user',
        Map.groupBy(rows, ({ user }) => user.id),
        (id) => names.get(id) ?? id,
      ),
    ],
  };
}

/** The dearest first. */
function list(
  heading: string,
  groups: Map<string, UsageRow[]>,
  nameOf: (key: string) => string,
): Block {
  const costOf = (rows: UsageRow[]): number => rows.reduce(sum, NO_SPEND).cost ?? 0;
  const sorted = [...groups].toSorted(([, a], [, b]) => costOf(b) - costOf(a));
  const lines = sorted
    .slice(0, LINES)
    .map(([key, rows]) => line(nameOf(key).slice(0, 30).toWellFormed(), rows));
  const rest = sorted.slice(LINES);
  if (rest.length > 0)
    lines.push(
      line(
        `${rest.length} more`,
        rest.flatMap(([, rows]) => rows),
      ),
    );
  return { kind: 'text', text: [heading, ...lines].join('\n') };
}

function line(name: string, rows: UsageRow[]): string {
  const spend = rows.reduce(sum, NO_SPEND);
  return `${name}: ${spend.turns} turn${spend.turns === 1 ? '' : 's'}, ${spendInWords(spend)}`;
}

/** The button of a daily pause names the new budget, which is the project's and not the thread's. */
function raise([key = '', amount]: string[]): Action {
  return {
    role: 'admin',
    async run(call) {
      if (amount === undefined) return signal(call, { kind: 'raise', key });
      const { projects, place, eventId, at, sender, log } = call;
      const dailyBudget = Number(amount);
      const project = projects.in(place.channelId);
      const isHigher = (project?.settings.dailyBudget ?? Infinity) < dailyBudget;
      if (project && isHigher && (await worksIn(call, project))) {
        const values = { dailyBudget };
        await projects
          .ledgerOf(place.channelId)
          .change(eventId, { kind: 'set', at, values, unset: [] });
        auditProject(log, { eventId, userId: sender.id }, project, values);
      }
      return signal(call, { kind: 'raise', key });
    },
  };
}

/** A thread stays in a project that is closed, while its channel may have become another's. */
async function worksIn({ thread, threads }: Call, { name }: Project): Promise<boolean> {
  const status = thread && (await threads.status(thread));
  return status?.project?.name === name;
}
