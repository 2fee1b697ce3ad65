import { defineQuery } from '@temporalio/workflow';
import type { ThreadRef } from '../chat/places.ts';

/** A thread at a glance. It is also the workflow's memo, which lists return. */
export interface ThreadSummary {
  title: string;
  agent: string;
  state: 'idle' | 'working' | 'asking' | 'sleeping';
  host: string | undefined;
  thread: ThreadRef;
}

export interface ThreadStatus extends ThreadSummary {
  turnId: string | undefined;
  sessionId: string | undefined;
  waiting: number;
}

export const statusQuery = defineQuery<ThreadStatus>('status');

/** What became of the request with this ticket, in words, if there is something to say. */
export const receiptQuery = defineQuery<string | undefined, [ticket: string]>('receipt');
