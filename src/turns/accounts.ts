import type { ThreadRef } from '../chat/places.ts';
import type { Settings } from '../config/settings.ts';
import { threadKey } from '../contracts/ids.ts';
import type { EndReport, TurnOrder } from '../contracts/turn.ts';
import { dayOf, type Spend, type UsageRow } from '../contracts/usage.ts';
import type { Journal, TurnPage } from './journal.ts';
import { label } from './session-facts.ts';
import { Tally } from './tally.ts';

export interface AccountsParts {
  name: string;
  journal: Journal;
  settings: Settings;
  /** What Temporal keeps of usage and budgets. */
  books: {
    record(key: string, row: UsageRow): Promise<void>;
    budgetOf(thread: ThreadRef, project: string): Promise<{ dailyBudget?: number } | undefined>;
  };
}

/** What this host's turns spend. All of a project's turns run here, so its day is known at once. */
export class Accounts {
  readonly #parts: AccountsParts;

  constructor(parts: AccountsParts) {
    this.#parts = parts;
  }

  tally(order: TurnOrder, page: TurnPage): Tally {
    const { journal, settings } = this.#parts;
    const count = page.past.findLast((note) => note.kind === 'counted') ?? { gauge: order.gauge };
    return new Tally(settings.agents[order.agent], count, (counted) => {
      page.note({ kind: 'counted', ...counted });
      const cost = counted.spend?.cost;
      if (order.project && cost) journal.setSpent(order.id, accountOf(order), cost);
    });
  }

  /** By the project, on the day when this turn began. Running turns count too. */
  spentToday(order: TurnOrder): number | undefined {
    return order.project && this.#parts.journal.spent(accountOf(order));
  }

  isOverBudget(order: TurnOrder, spend?: Spend): boolean {
    const { allowance = Infinity, project } = order;
    if ((spend?.cost ?? 0) >= allowance) return true;
    return (
      project?.dailyBudget !== undefined && (this.spentToday(order) ?? 0) >= project.dailyBudget
    );
  }

  /** Ends a turn that has not begun, if the project's day is spent. Its prompts then wait. */
  refuse(order: TurnOrder): EndReport | undefined {
    if (order.stoppedBy || !this.isOverBudget(order)) return undefined;
    const page = this.#parts.journal.open(order, threadKey(order.thread));
    if (page.past.length > 0) return undefined;
    const spentToday = this.spentToday(order);
    const report = {
      kind: 'ended',
      ending: 'stopped',
      overBudget: 'unstarted',
      spentToday,
    } as const;
    // Settled first: a restart takes up an unsettled turn that has a report, and would run this one.
    page.settle();
    page.end(report);
    return report;
  }

  /** Enters an ended turn in the day's usage. It is safe to repeat. */
  async record(order: TurnOrder, spend: Spend | undefined): Promise<void> {
    const { id, thread, project, agent, prompts, startedAt } = order;
    const { sender } = prompts.findLast((prompt) => !prompt.sender.isBot) ?? prompts[0] ?? {};
    if (!spend || !sender) return;
    await this.#parts.books.record(`${id}:${this.#parts.name}`, {
      ...spend,
      day: dayOf(startedAt),
      platform: thread.platform,
      project: project?.name,
      user: { id: sender.id, name: label(sender.displayName) },
      agent,
    });
  }

  budgetOf(thread: ThreadRef, project: string): Promise<{ dailyBudget?: number } | undefined> {
    return this.#parts.books.budgetOf(thread, project);
  }
}

/** A channel can have one project after another, and the threads of a closed one go on. */
function accountOf({ thread, project, startedAt }: TurnOrder): { project: string; day: string } {
  return {
    project: `${thread.platform}:${thread.channelId}:${project?.name}`,
    day: dayOf(startedAt),
  };
}
