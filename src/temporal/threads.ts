import { randomUUID } from 'node:crypto';
import {
  WorkflowExecutionAlreadyStartedError,
  WorkflowNotFoundError,
  type Client,
  type WorkflowExecutionInfo,
  type WorkflowHandle,
} from '@temporalio/client';
import type { Logger } from 'pino';
import { ThreadRef } from '../chat/places.ts';
import { sharedQueue, threadWorkflowId, type ThreadId } from '../contracts/ids.ts';
import { inquireUpdate, progressUpdate, type Finding, type Inquiry } from '../contracts/inquiry.ts';
import { receiptQuery, statusQuery, type ThreadStatus } from '../contracts/queries.ts';
import type { Signal, Ticketed } from '../contracts/signals.ts';
import type { NewThread } from '../contracts/thread-state.ts';
import type { Progress } from '../contracts/turn.ts';
import { throughOutage } from './outage.ts';
import { askWorkflow } from './query.ts';

/** A query needs a live worker, and a platform wants its answer within 3 s. */
const QUERY_MS = 2_000;
/** An inquiry may have to start the agent. */
const INQUIRY_MS = 60_000;

export interface TemporalAccess {
  client: Client;
  /** The bot's name. */
  bot: string;
  /** Ends the waiting for a Temporal that is away. */
  closing: AbortSignal;
  log: Logger;
}

export type Receipt =
  | { kind: 'applied'; text: string | undefined }
  /** Temporal has it, but no worker has taken it up yet. */
  | { kind: 'stored' }
  | { kind: 'no-thread' };

/** The way to the thread workflows. A signal is sent until Temporal has it. */
export class Threads {
  readonly #access: TemporalAccess;

  constructor(access: TemporalAccess) {
    this.#access = access;
  }

  /** Signals the thread, and first starts it from `initial` if it is not ours yet. */
  async start(initial: NewThread, signal: Signal): Promise<void> {
    const { client, bot, log } = this.#access;
    const { thread, title } = initial;
    try {
      await throughOutage(this.#access, () =>
        client.workflow.signalWithStart('thread', {
          workflowId: threadWorkflowId(bot, thread),
          taskQueue: sharedQueue(bot),
          args: [initial],
          signal: signal.kind,
          signalArgs: [signal],
          staticSummary: title,
          memo: { title, thread },
          // A workflow completes only when its thread is deleted, and must then stay so.
          workflowIdReusePolicy: 'ALLOW_DUPLICATE_FAILED_ONLY',
          workflowTaskTimeout: '5s',
        }),
      );
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
      log.debug({ thread }, 'Ignored a message of a deleted thread');
    }
  }

  /** Returns false if the thread is not ours. */
  async tell(thread: ThreadId, signal: Signal): Promise<boolean> {
    try {
      await throughOutage(this.#access, () => this.#handle(thread).signal(signal.kind, signal));
      return true;
    } catch (error) {
      if (error instanceof WorkflowNotFoundError) return false;
      throw error;
    }
  }

  /** Signals the thread and asks what came of it. A repeat of an earlier event has no text. */
  async request(thread: ThreadId, request: Ticketed): Promise<Receipt> {
    const ticket = randomUUID();
    if (!(await this.tell(thread, { ...request, ticket }))) return { kind: 'no-thread' };
    try {
      const text = await this.#query(() => this.#handle(thread).query(receiptQuery, ticket));
      return { kind: 'applied', text };
    } catch (error) {
      this.#access.log.warn({ err: error }, 'No worker answered for a thread');
      return { kind: 'stored' };
    }
  }

  /** Undefined if the thread is not ours. Rejects if no worker answers. */
  status(thread: ThreadRef): Promise<ThreadStatus | undefined> {
    const handle = this.#handle(thread);
    const ask = async (): Promise<ThreadStatus | undefined> => {
      // A terminated workflow would show its last turn as running for good.
      const { status } = await handle.describe();
      return status.name === 'RUNNING' ? handle.query(statusQuery) : undefined;
    };
    return ifOurs(this.#query(ask));
  }

  /** Undefined if the thread is not ours. Rejects if no worker answers. */
  inquire(thread: ThreadRef, inquiry: Inquiry): Promise<Finding | undefined> {
    const ask = (): Promise<Finding> =>
      this.#handle(thread).executeUpdate(inquireUpdate, { args: [inquiry] });
    return ifOurs(this.#access.client.withDeadline(Date.now() + INQUIRY_MS, ask));
  }

  /** Empty if the turn's host does not answer at once. */
  async progress(thread: ThreadRef, turnId: string): Promise<Progress> {
    try {
      return await this.#query(() =>
        this.#handle(thread).executeUpdate(progressUpdate, { args: [turnId] }),
      );
    } catch (error) {
      this.#access.log.warn({ err: error }, 'No host answered for a turn');
      return {};
    }
  }

  /** Every thread of ours on a platform. */
  list(platform: string): Promise<ThreadRef[]> {
    return throughOutage(this.#access, async () => {
      const workflows = await Array.fromAsync(this.#running(`${platform}:`));
      return workflows.flatMap(({ memo }) => ThreadRef.safeParse(memo?.thread).data ?? []);
    });
  }

  /** The title of another thread, on any platform, that has this session. Lists lag a moment. */
  async holderOf(sessionId: string, except: ThreadRef): Promise<string | undefined> {
    const own = threadWorkflowId(this.#access.bot, except);
    for await (const { workflowId, memo } of this.#running('')) {
      if (workflowId !== own && memo?.sessionId === sessionId) return String(memo.title);
    }
    return undefined;
  }

  #running(keyPrefix: string): AsyncIterable<WorkflowExecutionInfo> {
    const { client, bot } = this.#access;
    const query = `WorkflowId STARTS_WITH '${bot}:thread:${keyPrefix}' AND ExecutionStatus = 'Running'`;
    return client.workflow.list({ query });
  }

  #handle(thread: ThreadId): WorkflowHandle {
    return this.#access.client.workflow.getHandle(threadWorkflowId(this.#access.bot, thread));
  }

  #query<T>(query: () => Promise<T>): Promise<T> {
    return this.#access.client.withDeadline(Date.now() + QUERY_MS, () => askWorkflow(query));
  }
}

async function ifOurs<T>(answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof WorkflowNotFoundError) return undefined;
    throw error;
  }
}
