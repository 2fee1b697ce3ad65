import { join } from 'node:path';
import { Connection } from '@temporalio/client';
import { msToTs } from '@temporalio/common/lib/time';
import { execa } from 'execa';
import type { Logger } from 'pino';
import { reservePort } from '../config/ports.ts';
import { DEFAULT_PORTS, type TemporalSettings } from '../config/settings.ts';
import { SetupError } from '../config/setup-error.ts';
import { PINNED_SERVER } from './cli.ts';
import { prepareDatabase, recordVersion } from './database.ts';
import { endOrphanedServers } from './orphans.ts';
import { SERVER_FLAGS } from './server-flags.ts';
import { superviseServer } from './server-process.ts';

const LOOPBACK = '127.0.0.1';

interface EmbeddedOptions {
  cli: string;
  /** The path of a state_dir that the caller has opened, and so locked. */
  stateDir: string;
  settings: TemporalSettings;
  log: Logger;
  /** Called once its process runs, about a second before it is ready. */
  onLaunched?: () => void;
}

export interface EmbeddedTemporal extends AsyncDisposable {
  address: string;
  uiUrl: string;
  /** For the start-up lines. */
  notes: string[];
}

/** Runs a Temporal server for this machine alone, on a SQLite file. */
export async function startEmbeddedTemporal(options: EmbeddedOptions): Promise<EmbeddedTemporal> {
  const { cli, stateDir, settings, log } = options;
  const database = join(stateDir, 'temporal.db');
  const { namespace } = settings;
  // None of our tokens, and none of the user's settings for Temporal's CLI.
  const env = { PATH: process.env.PATH, HOME: stateDir };

  const [version] = await Promise.all([serverVersion(cli, env), endOrphanedServers(database, log)]);
  await using stack = new AsyncDisposableStack();
  const grpc = stack.use(
    await reservePort({
      key: '[temporal] port',
      port: settings.port,
      defaultPort: DEFAULT_PORTS.temporal,
    }),
  );
  const ui = stack.use(
    await reservePort({
      key: '[temporal] ui_port',
      port: settings.ui_port,
      defaultPort: DEFAULT_PORTS.temporalUi,
    }),
  );
  const backupNotes = await prepareDatabase(database, version);

  const args = [
    ['server', 'start-dev', '--db-filename', database],
    ['--ip', LOOPBACK, '--port', String(grpc.port), '--ui-port', String(ui.port)],
    ['--namespace', namespace, '--log-level', 'error'],
    SERVER_FLAGS,
    version === PINNED_SERVER ? [] : await noNewsFlag(cli, env),
  ].flat();
  const starting = superviseServer({ cli, args, env }, log);
  options.onLaunched?.();
  stack.use(await starting);
  await recordVersion(database, version);
  const address = `${LOOPBACK}:${grpc.port}`;
  await setRetention(address, namespace, settings.retention_days);

  const running = stack.move();
  return {
    address,
    uiUrl: `http://${LOOPBACK}:${ui.port}`,
    notes: [grpc.note, ui.note, ...backupNotes].filter((note) => note !== undefined),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}

/** The CLI's own version is no guide: conda-forge's build calls itself 0.0.0-DEV. */
export async function serverVersion(cli: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await execa(cli, ['--version'], { env, extendEnv: false, reject: false });
  const version = /Server (\d[\w.-]*)/.exec(stdout)?.[1];
  if (version) return version;
  throw new SetupError(
    `${cli} is not a working Temporal CLI. Delete it, or set TEMPORAL_CLI to one that is.`,
  );
}

/** The UI of later versions fetches its makers' news. The pinned one does not, and lacks the flag. */
async function noNewsFlag(cli: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const { stdout } = await execa(cli, ['server', 'start-dev', '--help'], { env, extendEnv: false });
  return stdout.match(/--ui-disable-news-fetch/) ?? [];
}

async function setRetention(address: string, namespace: string, days: number): Promise<void> {
  const connection = Connection.lazy({ address });
  try {
    await connection.workflowService.updateNamespace({
      namespace,
      config: { workflowExecutionRetentionTtl: msToTs(`${days} days`) },
    });
  } finally {
    await connection.close();
  }
}
