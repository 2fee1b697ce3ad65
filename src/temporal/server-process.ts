import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { SetupError } from '../config/setup-error.ts';

const START_TIMEOUT_MS = 60_000;
/** The server waits for open polls when asked to stop, and loses nothing when killed. */
const STOP_TIMEOUT_MS = 1_000;
const RESTART_PAUSE_MS = 1_000;
const LINES_KEPT = 5;

export interface ServerCommand {
  cli: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

interface Run {
  ready: Promise<void>;
  /** Gives the last thing that the server said. */
  ended: Promise<string>;
}

/** Starts the server, and starts it again whenever it dies, until disposed of. */
export async function superviseServer(
  command: ServerCommand,
  log: Logger,
): Promise<AsyncDisposable> {
  const stopping = new AbortController();
  const { signal } = stopping;
  let run = launch(command, signal, log);
  await run.ready;

  async function keepAlive(): Promise<void> {
    for (;;) {
      const output = await run.ended;
      if (signal.aborted) return;
      log.error({ output }, 'The embedded Temporal server stopped. Starting it again.');
      run = launch(command, signal, log);
      await run.ready.then(
        () => log.info('The embedded Temporal server is back'),
        // The loop's next round reports why.
        () => sleep(signal.aborted ? 0 : RESTART_PAUSE_MS),
      );
    }
  }
  const supervising = keepAlive();

  return {
    async [Symbol.asyncDispose]() {
      stopping.abort();
      await supervising;
    },
  };
}

function launch({ cli, args, env }: ServerCommand, signal: AbortSignal, log: Logger): Run {
  // In a process group of its own, a terminal's Ctrl-C does not reach it: turns drain first.
  const child = spawn(cli, args, { env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  const ready = Promise.withResolvers<void>();
  const ended = Promise.withResolvers<string>();
  const output: string[] = [];

  const kill = (): boolean => child.kill('SIGKILL');
  let killer = setTimeout(kill, START_TIMEOUT_MS);
  const stop = (): void => {
    clearTimeout(killer);
    killer = setTimeout(kill, STOP_TIMEOUT_MS);
    child.kill('SIGTERM');
  };
  signal.addEventListener('abort', stop);
  process.on('exit', kill);

  // An answer on the port could be another server's. The banner can only be this one's.
  createInterface(child.stdout).on('line', (line) => {
    if (!/Server: +\S+:\d+/.test(line)) return;
    if (!signal.aborted) clearTimeout(killer);
    ready.resolve();
  });
  createInterface(child.stderr).on('line', (line) => {
    log.debug({ line }, 'Temporal server output');
    if (output.push(line) > LINES_KEPT) output.shift();
  });
  child.on('error', (error) => output.push(error.message));
  child.on('close', (code, killedBy) => {
    clearTimeout(killer);
    signal.removeEventListener('abort', stop);
    process.off('exit', kill);
    const cause = [`it ended with ${killedBy ?? `status ${code}`}`, ...output].join('\n');
    ready.reject(new SetupError(`The embedded Temporal server did not start: ${cause}`));
    ended.resolve(cause);
  });
  return { ready: ready.promise, ended: ended.promise };
}
