import type { Logger } from 'pino';
import type { ThreadLogs } from '../activities/thread-logs.ts';
import type { LoadedSettings } from '../config/load.ts';
import type { Mask } from '../config/mask.ts';
import type { StateDir } from '../config/state-dir.ts';
import type { Health } from './http.ts';
import type { Metrics } from './metrics.ts';

/** What every part of a running longthread is started with. */
export interface Context extends LoadedSettings {
  stateDir: StateDir;
  signingKey: string;
  mask: Mask;
  log: Logger;
  threadLogs: ThreadLogs;
  health: Health;
  metrics: Metrics;
  /** Parts put themselves here, and are shut down in reverse order. */
  stack: AsyncDisposableStack;
  /** Aborts in the last stage of a shutdown, to end whatever still waits for Temporal or a chat. */
  closing: AbortSignal;
  /** Prints one of the start-up lines. */
  say: (line: string) => void;
}
