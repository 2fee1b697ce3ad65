import { WorkflowNotFoundError } from '@temporalio/client';
import { wait } from '../chat/wait.ts';
import { sharedQueue } from '../contracts/ids.ts';
import { CHANGE_SIGNAL, enter, parseBalance } from '../contracts/ledger.ts';
import type { Balance, Ledger } from '../contracts/ledger.ts';
import { throughOutage } from './outage.ts';
import type { TemporalAccess } from './threads.ts';

/** https://github.com/temporalio/api/blob/master/temporal/api/enums/v1/workflow.proto */
const TASK_STARTED = 2;
const TASK_POLL_MS = 50;

/** A ledger as this process last read it. Neither reading nor changing it needs a worker. */
export class LedgerCopy<State, Change> {
  readonly #access: TemporalAccess;
  readonly #ledger: Ledger<State, Change>;
  readonly #id: string;
  readonly #empty: Balance<State>;
  #balance: Balance<State>;
  #readsBegun = 0;
  #readKept = 0;

  constructor(access: TemporalAccess, ledger: Ledger<State, Change>, workflowId: string) {
    this.#access = access;
    this.#ledger = ledger;
    this.#id = workflowId;
    this.#balance = this.#empty = { state: ledger.empty, seen: [] };
  }

  get state(): State {
    return this.#balance.state;
  }

  hasSeen(eventId: string): boolean {
    return this.#balance.seen.includes(eventId);
  }

  /** Resolves once Temporal has the change and this copy shows it. */
  async change(eventId: string, change: Change): Promise<void> {
    await this.send(eventId, change);
    await this.refresh();
  }

  /** Resolves once Temporal has the change. Reading a busy ledger after each would starve it. */
  async send(eventId: string, change: Change): Promise<void> {
    const { client, bot } = this.#access;
    await throughOutage(this.#access, () =>
      client.workflow.signalWithStart(this.#ledger.workflowType, {
        workflowId: this.#id,
        taskQueue: sharedQueue(bot),
        args: [this.#empty],
        signal: CHANGE_SIGNAL,
        signalArgs: [{ eventId, change }],
        memo: { balance: this.#empty },
        workflowTaskTimeout: '5s',
      }),
    );
  }

  async refresh(): Promise<void> {
    const read = ++this.#readsBegun;
    const balance = await this.#read();
    // A slow read must not bring back what a later change has replaced.
    if (read < this.#readKept) return;
    this.#readKept = read;
    this.#balance = balance;
  }

  async #read(): Promise<Balance<State>> {
    const handle = this.#access.client.workflow.getHandle(this.#id);
    try {
      for (;;) {
        const { status, memo, runId, raw } = await throughOutage(this.#access, () =>
          handle.describe(),
        );
        if (status.name === 'CONTINUED_AS_NEW') continue;
        if (status.name !== 'RUNNING') return this.#empty;
        if (!raw.pendingWorkflowTask) return parseBalance(this.#ledger, memo?.balance);
        if (Number(raw.pendingWorkflowTask.state) !== TASK_STARTED) {
          return await this.#replay(runId);
        }
        // While a worker holds a task, the server keeps new signals out of the history.
        await wait(TASK_POLL_MS, this.#access.closing);
      }
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return this.#empty;
      throw error;
    }
  }

  /** For signals that no worker has taken up, and that the memo therefore lacks. */
  async #replay(runId: string): Promise<Balance<State>> {
    const { client } = this.#access;
    const handle = client.workflow.getHandle(this.#id, runId);
    const { events } = await throughOutage(this.#access, () => handle.fetchHistory());
    let payloads = (events ?? []).flatMap((event) => {
      const signal = event.workflowExecutionSignaledEventAttributes;
      const source =
        signal?.signalName === CHANGE_SIGNAL
          ? signal
          : event.workflowExecutionStartedEventAttributes;
      return source?.input?.payloads?.[0] ?? [];
    });
    const { namespace, loadedDataConverter: converter } = client.options;
    const context = { type: 'workflow', namespace, workflowId: this.#id } as const;
    for (const codec of converter.payloadCodecs) payloads = await codec.decode(payloads, context);
    const [saved, ...signals] = payloads.map((each) =>
      converter.payloadConverter.fromPayload(each),
    );
    return signals.reduce<Balance<State>>(
      (balance, signal) => enter(this.#ledger, balance, signal),
      parseBalance(this.#ledger, saved),
    );
  }
}
