import { defineQuery } from '@temporalio/workflow';
import type { ThreadRef } from '../chat/places.ts';
import type { ProjectBrief } from './project-brief.ts';
import type { SessionFacts } from './turn.ts';
import type { Spend } from './usage.ts';
import type { ListedWait } from './waits.ts';

/** A thread at a glance. It is also the workflow's memo, which lists return. */
export interface ThreadSummary {
  title: string;
  agent: string;
  state: 'idle' | 'working' | 'asking' | 'waiting' | 'sleeping';
  host: string | undefined;
  sessionId: string | undefined;
  thread: ThreadRef;
  /** Its project's name. */
  project: string | undefined;
  waiting: number;
  /** Soonest first. */
  waits: ListedWait[];
  /** Of the turns that have ended. `costInWords` shows it. */
  cost: Spend | undefined;
}

export interface ThreadStatus extends Omit<ThreadSummary, 'project'> {
  turnId: string | undefined;
  lastSpend: Spend | undefined;
  /** The thread's own, in dollars. */
  budget: number | undefined;
  facts: SessionFacts;
  muted: boolean;
  allowAll: boolean;
  project: ProjectBrief | undefined;
  /** Known once a turn has run. */
  folder: string | undefined;
}

export const statusQuery = defineQuery<ThreadStatus>('status');

/** What became of the request with this ticket, in words, if there is something to say. */
export const receiptQuery = defineQuery<string | undefined, [ticket: string]>('receipt');

/** Why a worker fails a query that should simply be sent again. */
export const QUERY_TOO_EARLY = 'The query overtook a workflow task.';
