import type { WorkflowExecutionInfo } from '@temporalio/client';
import { z } from 'zod';
import { wait } from '../../chat/wait.ts';
import { ThreadRef } from '../../chat/places.ts';
import { threadKey } from '../../contracts/ids.ts';
import { SEARCH_ATTRIBUTES } from '../../contracts/search-attributes.ts';
import { Spend } from '../../contracts/usage.ts';
import { failedWith } from '../../temporal/grpc.ts';
import { Wait } from '../../contracts/waits.ts';
import type { TemporalAccess } from '../../temporal/threads.ts';
import type { ThreadPage, ThreadRow, WaitingThreads } from './wire.ts';

const PAGE_SIZE = 50;
const MOST_ACTIVE = 500;
const MOST_WAITING = 100;
const FIRST_WAIT_MS = 500;
/** The pause after reading all threads grows with their number: five minutes for 10,000. */
const REST_MS_PER_THREAD = 30;

const STATES = ['asking', 'working', 'waiting', 'idle', 'sleeping'] as const;

const Memo = z.object({
  thread: ThreadRef,
  title: z.string(),
  state: z.enum(STATES).default('idle'),
  agent: z.string().optional(),
  host: z.string().optional(),
  project: z.string().optional(),
  waiting: z.number().optional(),
  waits: Wait.extend({ kind: z.enum(['time', 'event', 'limit']) })
    .array()
    .default([]),
  cost: Spend.optional(),
});

/** Undefined for a memo that we did not sign. */
export function readMemo(memo: unknown): { row: ThreadRow; thread: ThreadRef } | undefined {
  const { data } = Memo.safeParse(memo);
  if (!data) return undefined;
  const { thread, ...facts } = data;
  return { thread, row: { ...facts, key: threadKey(thread), platform: thread.platform } };
}

interface Entry {
  id: string;
  row: ThreadRow;
  startedAt: number;
  /** What a search looks through. */
  words: string;
}

/**
 * A copy of the threads' memos, because Temporal can neither search nor sort by them. A refresh
 * reads only the active, the newest and the shown threads. All are read again now and then.
 */
export class ThreadIndex {
  readonly #access: TemporalAccess;
  readonly #entries = new Map<string, Entry>();
  #scan?: Promise<void>;
  #nextScanAt = 0;
  #isComplete = false;

  constructor(access: TemporalAccess) {
    this.#access = access;
  }

  async page(search: string, wanted: number): Promise<ThreadPage> {
    await this.#refresh();
    await this.#readAgain(this.#select(search, wanted).entries);
    const { entries, ...counts } = this.#select(search, wanted);
    return { ...counts, rows: entries.map(({ row }) => row), isComplete: this.#isComplete };
  }

  /** The threads whose waits end soonest. */
  async waiting(): Promise<WaitingThreads> {
    const soonest = ({ row }: Entry): number => row.waits[0]?.until ?? 0;
    const all = (): Entry[] =>
      [...this.#entries.values()].filter(soonest).sort((a, b) => soonest(a) - soonest(b));
    await this.#refresh();
    await this.#readAgain(all().slice(0, MOST_WAITING));
    const found = all();
    return {
      rows: found.slice(0, MOST_WAITING).map(({ row }) => row),
      isComplete: this.#isComplete && found.length <= MOST_WAITING,
    };
  }

  async #refresh(): Promise<void> {
    const scan = this.#scanIfDue();
    await Promise.all([
      this.#readActive(),
      this.#read('', PAGE_SIZE),
      this.#isComplete || Promise.race([scan, wait(FIRST_WAIT_MS, this.#access.closing)]),
    ]);
  }

  async #readAgain(entries: Entry[]): Promise<void> {
    if (entries.length === 0) return;
    const ids = entries.map(({ id }) => id);
    const list = ids.map((id) => JSON.stringify(id)).join(', ');
    this.#forget(ids, await this.#read(`AND WorkflowId IN (${list})`));
  }

  #select(
    search: string,
    wanted: number,
  ): { entries: Entry[] } & Pick<ThreadPage, 'total' | 'page' | 'pages'> {
    const terms = search.toLowerCase().split(/\s+/);
    const rank = ({ row }: Entry): number => STATES.indexOf(row.state);
    const found = [...this.#entries.values()]
      .filter(({ words }) => terms.every((term) => words.includes(term)))
      .sort((a, b) => rank(a) - rank(b) || b.startedAt - a.startedAt);
    const pages = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
    const page = Math.min(wanted, pages - 1);
    const entries = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    return { entries, total: found.length, page, pages };
  }

  #scanIfDue(): Promise<void> | undefined {
    if (this.#scan || Date.now() < this.#nextScanAt) return this.#scan;
    const { client, log } = this.#access;
    const known = [...this.#entries.keys()];
    // It outlives the request that began it, and so has a deadline of its own.
    this.#scan = client
      .withDeadline(Date.now() + 600_000, () => this.#read(''))
      .then((found) => {
        this.#forget(known, found);
        this.#isComplete = true;
        this.#nextScanAt = Date.now() + found.size * REST_MS_PER_THREAD;
      })
      .catch((err: unknown) => log.warn({ err }, 'The console could not list all threads'))
      .finally(() => (this.#scan = undefined));
    return this.#scan;
  }

  async #readActive(): Promise<void> {
    const { name } = SEARCH_ATTRIBUTES.state;
    try {
      await Promise.all(
        ['asking', 'working', 'waiting'].map((state) =>
          this.#read(`AND ${name} = '${state}'`, MOST_ACTIVE),
        ),
      );
    } catch (error) {
      // A server without our search attribute refuses the query. The next scan finds them.
      if (!failedWith(error, 'INVALID_ARGUMENT')) throw error;
    }
  }

  /** Brings the matching threads up to date, and returns their workflow ids. */
  async #read(condition: string, most = Infinity): Promise<Set<string>> {
    const { client, bot, closing } = this.#access;
    const query = `WorkflowId STARTS_WITH '${bot}:thread:' AND ExecutionStatus = 'Running' ${condition}`;
    const found = new Set<string>();
    for await (const workflow of client.workflow.list({ query, pageSize: Math.min(most, 250) })) {
      this.#keep(workflow);
      if (found.add(workflow.workflowId).size >= most || closing.aborted) break;
    }
    return found;
  }

  #keep({ workflowId: id, memo, startTime }: WorkflowExecutionInfo): void {
    const row = readMemo(memo)?.row;
    if (!row) return;
    const words = [row.title, row.key, row.agent, row.project, row.host].join(' ').toLowerCase();
    this.#entries.set(id, { id, row, words, startedAt: startTime.getTime() });
  }

  #forget(expected: string[], found: Set<string>): void {
    for (const id of expected) if (!found.has(id)) this.#entries.delete(id);
  }
}
