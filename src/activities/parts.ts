import type { Logger } from 'pino';
import type { Confinement } from '../agents/confinement.ts';
import type { Pool } from '../agents/pool.ts';
import type { Chats } from '../chat/chat.ts';
import type { Mask } from '../config/mask.ts';
import type { Settings } from '../config/settings.ts';
import type { TemporalAccess, Threads } from '../temporal/threads.ts';
import type { Host } from '../turns/host.ts';
import type { Workspaces } from '../workspaces/index.ts';
import type { ThreadLogs } from './thread-logs.ts';

/** What a worker's activities are built from. */
export interface ActivityParts {
  host: Host;
  pool: Pool;
  confinement: Confinement;
  workspaces: Workspaces;
  chats: Chats;
  /** The names of those that `chats` can find. */
  platforms: string[];
  threads: Threads;
  temporal: TemporalAccess;
  settings: Settings;
  env: NodeJS.ProcessEnv;
  signingKey: string;
  mask: Mask;
  log: Logger;
  threadLogs: ThreadLogs;
}
