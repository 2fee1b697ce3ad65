import type { Logger } from 'pino';
import type { Pool } from '../agents/pool.ts';
import type { Chats } from '../chat/chat.ts';
import { wait } from '../chat/wait.ts';
import type { ThreadRef } from '../chat/places.ts';
import type { Mask } from '../config/mask.ts';
import { threadKey } from '../contracts/ids.ts';
import type { ProjectBrief } from '../contracts/project-brief.ts';
import type { Progress, TurnOrder, TurnReport } from '../contracts/turn.ts';
import type { Workspaces } from '../workspaces/index.ts';
import { Accounts, type AccountsParts } from './accounts.ts';
import type { Desk } from './desk.ts';
import type { DisplayParts } from './display.ts';
import { Lists } from './lists.ts';
import { Turn } from './turn.ts';

/** How a host reaches a thread's workflow while no activity is attached to the turn. */
export interface WorkflowLink {
  /** Asks the workflow to attach again. */
  wake(order: TurnOrder): Promise<void>;
  /** Whether the workflow still has this turn on this host. Rejects if it cannot be asked. */
  isStillOurs(order: TurnOrder): Promise<boolean>;
}

export interface HostParts extends AccountsParts, Pick<DisplayParts, 'meter' | 'log'> {
  pool: Pool;
  workspaces: Workspaces;
  chats: Chats;
  mask: Mask;
  link: WorkflowLink;
}

interface Running {
  turn: Turn;
  order: TurnOrder;
  attached: number;
  /** Ends the watch that is kept while nothing is attached. */
  watch?: AbortController;
}

const FIRST_CHECK_MS = 3_000;
const LONGEST_CHECK_MS = 600_000;

/** The turns that run on this machine, by id, so that a repeated order never starts a second. */
export class Host implements AsyncDisposable {
  readonly name: string;
  readonly lists: Lists;
  readonly accounts: Accounts;
  readonly #parts: HostParts;
  readonly #running = new Map<string, Running>();
  readonly #leaving = new AbortController();
  #draining = false;

  constructor(parts: HostParts) {
    this.name = parts.name;
    this.#parts = parts;
    this.accounts = new Accounts(parts);
    const turns = (): Running[] =>
      [...this.#running.values()].filter(({ order }) => !parts.journal.report(order.id));
    this.lists = new Lists({ ...parts, turns, leaving: this.leaving });
  }

  get isDraining(): boolean {
    return this.#draining;
  }

  get hasRoom(): boolean {
    return this.#parts.pool.hasRoom;
  }

  /** Aborts when the host has let go of its turns. */
  get leaving(): AbortSignal {
    return this.#leaving.signal;
  }

  /** Picks up after an earlier process. Its unfinished turns wait for their workflows' orders. */
  recover(): void {
    const { journal } = this.#parts;
    for (const order of journal.unsettled()) {
      if (journal.report(order.id)) this.#tidyUp(order);
      else void this.#whenMoved(order, this.leaving, () => this.#discard(order));
    }
  }

  /** Starts the turn or updates it, and waits for its report. `signal` ends only the waiting. */
  async attach(order: TurnOrder, signal: AbortSignal): Promise<TurnReport> {
    const report = this.#parts.journal.report(order.id);
    if (report) return report;
    const until = AbortSignal.any([signal, this.leaving]);
    if (this.#draining && !this.#running.has(order.id)) await wait(2 ** 31 - 1, until);
    until.throwIfAborted();

    const refusal = !this.#running.has(order.id) && this.accounts.refuse(order);
    if (refusal) return refusal;
    const running = this.#running.get(order.id) ?? this.#start(order);
    running.watch?.abort();
    running.attached += 1;
    try {
      running.turn.update(order);
      return await running.turn.report(until);
    } finally {
      running.attached -= 1;
      if (running.attached === 0 && !this.#parts.journal.report(order.id)) this.#watch(running);
    }
  }

  sessionOf(turnId: string): string | undefined {
    return this.#running.get(turnId)?.turn.sessionId;
  }

  progressOf(turnId: string): Progress {
    return this.#running.get(turnId)?.turn.progress ?? {};
  }

  /** The desk of the thread with this key, while its agent is at work. */
  deskOf(thread: string): Desk | undefined {
    const turns = this.#running.values().filter(({ order }) => threadKey(order.thread) === thread);
    return turns.map(({ turn }) => turn.desk).find(Boolean);
  }

  async closeSession(thread: ThreadRef): Promise<void> {
    await this.#parts.pool.close(threadKey(thread));
  }

  async releaseWorkspace(thread: ThreadRef, project: ProjectBrief, name: string): Promise<void> {
    const { workspaces, settings } = this.#parts;
    await this.closeSession(thread);
    const agent = settings.agents[name];
    if (agent) await workspaces.release({ project, thread: threadKey(thread), agent });
  }

  /** Starts no more turns, and gives those at work some time to end. */
  async drain(graceMs: number): Promise<void> {
    this.#draining = true;
    const deadline = Date.now() + graceMs;
    const isBusy = (): boolean => this.#running.values().some(({ turn }) => turn.isWorking);
    while (isBusy() && Date.now() < deadline) await wait(50);
  }

  /** Hands the unfinished turns over to the next process. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#draining = true;
    this.#leaving.abort();
    for (const { turn } of this.#running.values()) turn.abandon();
  }

  /** The turn has ended, but its reactions may be unsettled, and its workflow may not have heard. */
  #tidyUp(order: TurnOrder): void {
    this.#wake(order);
    try {
      this.#start(order);
    } catch (error) {
      this.#log(order).warn({ err: error }, 'An earlier turn could not be tidied up');
      this.#parts.journal.settle(order.id);
    }
  }

  #wake(order: TurnOrder): void {
    this.#parts.link.wake(order).catch((error: unknown) => {
      this.#log(order).warn({ err: error }, 'Could not wake the workflow');
    });
  }

  #start(order: TurnOrder): Running {
    const { name, journal, chats } = this.#parts;
    const thread = threadKey(order.thread);
    const log = this.#log(order);
    const chat = chats(order.thread.platform);
    const page = journal.open(order, thread);
    const turn = new Turn(order, {
      ...this.#parts,
      accounts: this.accounts,
      host: name,
      chat,
      page,
      log,
    });
    const running: Running = { turn, order, attached: 0 };
    this.#running.set(order.id, running);
    void turn.done
      .catch((error: unknown) => {
        // What a shutdown cuts short stays in the journal, and the next start finishes it.
        log[this.leaving.aborted ? 'debug' : 'error'](
          { err: error },
          'A turn could not be finished',
        );
      })
      .finally(() => {
        running.watch?.abort();
        this.#running.delete(order.id);
      });
    return running;
  }

  /** With no activity attached, the workflow would miss a change, and we would miss a move. */
  #watch(running: Running): void {
    const { turn, order } = running;
    const watch = (running.watch = new AbortController());
    const signal = AbortSignal.any([watch.signal, this.leaving]);
    const wake = (): void => {
      if (!signal.aborted) this.#wake(order);
    };
    turn.once('change', wake);
    watch.signal.addEventListener('abort', () => turn.off('change', wake));
    void this.#whenMoved(order, signal, async () => {
      // The workflow also moves on from a turn that has ended, and the session then serves the next.
      if (turn.agentIsDone) return;
      turn.update({ ...order, stoppedBy: 'the move to another host' });
      const thread = threadKey(order.thread);
      const turns = [...this.#running.values()].filter((r) => threadKey(r.order.thread) === thread);
      if (turns.at(-1) === running) await this.closeSession(order.thread);
    });
  }

  async #whenMoved(
    order: TurnOrder,
    signal: AbortSignal,
    then: () => Promise<void>,
  ): Promise<void> {
    for (let waitMs = FIRST_CHECK_MS; ; waitMs = Math.min(waitMs * 2, LONGEST_CHECK_MS)) {
      await wait(waitMs, signal);
      if (signal.aborted) return;
      try {
        if (!(await this.#parts.link.isStillOurs(order)) && !signal.aborted) break;
      } catch (error) {
        this.#log(order).debug({ err: error }, 'Could not learn whether the turn has moved');
        waitMs = FIRST_CHECK_MS;
      }
    }
    await then().catch((err: unknown) =>
      this.#log(order).warn({ err }, 'Could not let go of a turn that has moved'),
    );
  }

  async #discard(order: TurnOrder): Promise<void> {
    if (!this.#running.has(order.id)) this.#parts.journal.settle(order.id);
  }

  #log({ id, thread }: TurnOrder): Logger {
    return this.#parts.log.child({ thread: threadKey(thread), turn: id });
  }
}
