import type { Logger } from 'pino';
import type { AgentSettings } from '../config/agent.ts';
import type { Mask } from '../config/mask.ts';
import type { Credentials } from './credentials.ts';
import type { Launch } from './launch.ts';
import type { ProcessTable } from './process-table.ts';
import type { Timing } from './timing.ts';

/** What all agent processes of one pool share. */
export interface Host {
  /** The bridge's environment, of which agents get an allowed part. */
  env: NodeJS.ProcessEnv;
  /** Begins the mark of every process. It is the same for every run on one state folder. */
  mark: string;
  mask: Mask;
  log: Logger;
  processes?: ProcessTable;
  timing: Timing;
  stallMs: number;
  /** The ids of sessions that this run has made and never prompted, such as those of spares. */
  unprompted: Set<string>;
  /** Our MCP server. */
  tools?: { url: string; credentials: Credentials };
  /** The warnings that are not to be logged again for each session. */
  warned?: Set<string>;
  confine?: (agent: AgentSettings, launch: Launch) => Launch;
}
