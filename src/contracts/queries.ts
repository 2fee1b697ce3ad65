import { defineQuery } from '@temporalio/workflow';
import type { ThreadRef } from '../chat/places.ts';
import type { ProjectBrief } from './project-brief.ts';
import type { SessionFacts } from './turn.ts';

/** A thread at a glance. It is also the workflow's memo, which lists return. */
export interface ThreadSummary {
  title: string;
  agent: string;
  state: 'idle' | 'working' | 'asking' | 'sleeping';
  host: string | undefined;
  sessionId: string | undefined;
  thread: ThreadRef;
}

export interface ThreadStatus extends ThreadSummary {
  turnId: string | undefined;
  waiting: number;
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
