import type { ThreadRef } from '../chat/places.ts';
import { PROJECT, projectWorkflowId, type ProjectSettings } from '../contracts/project.ts';
import { DAY_MS, dayOf, USAGE, usageWorkflowId, type UsageRow } from '../contracts/usage.ts';
import { LedgerCopy } from './ledger.ts';
import type { TemporalAccess } from './threads.ts';

/** A row for each UTC day, project, user and agent, oldest day first. `days` includes today. */
export async function readUsage(temporal: TemporalAccess, days: number): Promise<UsageRow[]> {
  const now = Date.now();
  const ledgers = Array.from({ length: days }, (_, ago) =>
    ledgerOf(temporal, dayOf(now - ago * DAY_MS)),
  );
  await Promise.all(ledgers.map((ledger) => ledger.refresh()));
  return ledgers.toReversed().flatMap(({ state }) => state);
}

/** A host's way to the usage and the budgets that Temporal keeps. */
export class Books {
  readonly #temporal: TemporalAccess;

  constructor(temporal: TemporalAccess) {
    this.#temporal = temporal;
  }

  /** Adds the row once, however often it comes under this key. */
  record(key: string, row: UsageRow): Promise<void> {
    return ledgerOf(this.#temporal, row.day).send(key, row);
  }

  /** Undefined if the thread's channel no longer has the project of this name. */
  async budgetOf(
    { platform, channelId }: ThreadRef,
    name: string,
  ): Promise<Pick<ProjectSettings, 'dailyBudget'> | undefined> {
    const id = projectWorkflowId(this.#temporal.bot, platform, channelId);
    const project = new LedgerCopy(this.#temporal, PROJECT, id);
    await project.refresh();
    return project.state?.name === name
      ? { dailyBudget: project.state.settings.dailyBudget }
      : undefined;
  }
}

function ledgerOf(temporal: TemporalAccess, day: string): LedgerCopy<UsageRow[], UsageRow> {
  return new LedgerCopy(temporal, USAGE, usageWorkflowId(temporal.bot, day));
}
