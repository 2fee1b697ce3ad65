import { defineUpdate } from '@temporalio/workflow';
import { z } from 'zod';
import type { ThreadRef } from '../chat/places.ts';
import type { Choices, Progress, Workplace } from './turn.ts';

/**
 * A look into one of the agent's lists, which only its host has. Some hold thousands of entries,
 * so no more than a page passes through Temporal, and none is kept in a thread's state.
 */
export const Inquiry = z.object({
  list: z.enum(['model', 'mode', 'session']),
  /** Counted from 0. */
  page: z.number().optional(),
  /** Words that an entry must hold, in lower case. */
  search: z.array(z.string()).optional(),
  /** The key of an entry to pick, instead of showing a page. */
  pick: z.string().optional(),
});
export type Inquiry = z.infer<typeof Inquiry>;

/** The same, with what the host must know of the thread. */
export interface HostInquiry extends Inquiry, Workplace {
  thread: ThreadRef;
  agent: string;
  sessionId: string | undefined;
  /** The turn that the workflow takes to be running. */
  turnId: string | undefined;
  choices: Choices;
}

export interface Entry {
  /** Made from the entry itself and not from its position, so it can never come to mean another. */
  key: string;
  name: string;
  description?: string;
  isCurrent: boolean;
}

export type Finding =
  | { kind: 'page'; entries: Entry[]; page: number; pages: number; current?: string }
  | { kind: 'picked'; agent: string; value: string; name: string }
  /** Why there is nothing to show or pick, and what to do about it. */
  | { kind: 'nothing'; reason: string };

export const NO_SESSION: Finding = {
  kind: 'nothing',
  reason: 'This thread has no session yet. Send the agent a message, then try again.',
};

/** It changes nothing in the workflow: a pick is kept by a signal of its own. */
export const inquireUpdate = defineUpdate<Finding, [Inquiry]>('inquire');

/** What the host knows of this running turn's session, which a report tells only later. */
export const progressUpdate = defineUpdate<Progress, [turnId: string]>('progress');
