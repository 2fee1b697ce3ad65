import type { SeenMessage } from '../support/simulator.ts';

export type Victim = 'gateway' | 'worker' | 'agent' | 'temporal';

/** A line of the scripted agent's log. */
export interface AgentEvent {
  event: string;
  pid: number;
  at: number;
  sessionId?: string;
  text?: string;
  blocks?: { text?: string }[];
  interrupted?: boolean;
  title?: string;
  /** Of a call to one of longthread's tools, whose result is the `text`. */
  input?: { note?: string; description?: string };
  response?: { outcome?: { optionId?: string } };
}

export interface Kill {
  victim: Victim;
  signal: NodeJS.Signals;
  pid: number;
  at: number;
  /** When its successor was ready. Agents have none. */
  readyAt?: number;
  /** The agents that were in a turn, and that depended on the victim. */
  busy: number[];
}

export interface ThreadRecord {
  platform: string;
  id: string;
  bot: string;
  messages: SeenMessage[];
  /** When each "continuing" of the agent reached the chat. */
  continuedAt: number[];
}

/** All that is known of a run. None of it is longthread's own account of what happened. */
export interface Records {
  threads: ThreadRecord[];
  clicks: { command: string; allow: boolean; at: number }[];
  /** The last answer to each event's POST, by the wait's note. */
  posts: { note: string; status: number; at: number }[];
  agentLog: AgentEvent[];
  kills: Kill[];
  /** Processes that ended unasked, or that ended badly when asked. */
  crashes: string[];
  /** The command lines of the run's processes that outlived it. */
  leftOver: string[];
}
