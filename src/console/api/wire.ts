// What the pages and their APIs say to each other. Types only, so that both sides can import it.
import type { HostReport } from '../../contracts/hosts.ts';
import type { ThreadSummary } from '../../contracts/queries.ts';
import type { Question } from '../../contracts/turn.ts';
import type { Spend } from '../../contracts/usage.ts';
import type { ListedWait, Wakening } from '../../contracts/waits.ts';

export interface ThreadRow {
  /** The platform, a colon and the thread's id. */
  key: string;
  platform: string;
  title: string;
  state: ThreadSummary['state'];
  agent?: string;
  project?: string;
  host?: string;
  waiting?: number;
  waits: ListedWait[];
  cost?: Spend;
}

export interface ThreadPage {
  rows: ThreadRow[];
  /** How many match, on all pages. */
  total: number;
  /** From 0. */
  page: number;
  pages: number;
  /** False while older threads are still being read for the first time. */
  isComplete: boolean;
}

export interface TurnRow {
  id: string;
  agent: string;
  startedAt: number;
  /** With `woken`, no person wrote the text: it is the agent's own note. */
  prompts: { sender: string; text: string; woken?: Wakening }[];
  /** Those that are open, and those that have an answer. */
  questions: Question[];
  stoppedBy?: string;
  end?: { at: number; ending: string };
}

export interface ThreadDetail extends ThreadRow {
  /** Newest first. */
  turns: TurnRow[];
  temporalLink?: string;
}

export interface WaitingThreads {
  rows: ThreadRow[];
  isComplete: boolean;
}

export interface AgentsView {
  /** A host that does not answer has no report. */
  hosts: { name: string; report?: HostReport }[];
  /** Whom a login's link can be sent to. */
  admins: { platform: string; label: string; userId: string }[];
}

export interface ReminderRow {
  platform: string;
  userId: string;
  slot: number;
  runId: string;
  text: string;
  dueAt: number;
}

export interface ScheduleRow {
  id: string;
  text: string;
  place: string;
  /** The cron expression and its time zone. */
  when?: string;
  isPaused: boolean;
  isRunning: boolean;
  nextAt?: number;
  lastAt?: number;
}

export interface TimersView {
  reminders: ReminderRow[];
  hasMoreReminders: boolean;
  schedules: ScheduleRow[];
}

/** What came of an action. */
export interface Outcome {
  /** Absent if the page shows it anyway. */
  text?: string;
  /** Where it goes on. */
  link?: string;
}

/** The turns of one day, project, person or agent. */
export interface UsageSum extends Spend {
  name: string;
}

export interface UsageView {
  total: UsageSum;
  /** Every UTC day of the period, oldest first. */
  days: UsageSum[];
  projects: UsageSum[];
  people: UsageSum[];
  agents: UsageSum[];
}
