import { z } from 'zod';

/** What the console can ask of one host. All but `log` are answered with a `HostReport`. */
export const HostWish = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('report') }),
  /** `check` opens a session and prompts nothing, so it spends no tokens. */
  z.object({ kind: z.enum(['check', 'restart']), agent: z.string() }),
  z.object({ kind: z.literal('log'), thread: z.string() }),
]);
export type HostWish = z.infer<typeof HostWish>;

export interface HostRequest {
  host: string;
  wish: HostWish;
}

export interface AgentReport {
  name: string;
  command: string;
  isInstalled: boolean;
  /** The shell line that installs it, if its preset has one. */
  install?: string;
  permissions: string;
  confinement: string;
  /** The latest check since it was restarted from the console. */
  check?: { at: number; problem?: string };
}

export interface HostReport {
  pool: { size: number; sessions: number; busy: number; waiting: number; spares: number };
  agents: AgentReport[];
}

export interface LogLine {
  at: number;
  level: string;
  message: string;
  /** The line's other fields, as text. */
  detail: string;
  turn?: string;
  /** Set if the line records a tool call. */
  tool?: { id: string; title: string };
}

/** On one host's own queue. */
export interface InspectionActivities {
  inspect: (wish: HostWish) => Promise<HostReport | LogLine[]>;
}

export const INSPECTION_LIMITS = { pickUpMs: 6_000, checkMs: 45_000 } as const;
