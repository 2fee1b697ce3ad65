import { readdir, readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Logger } from 'pino';
import { SetupError } from '../config/setup-error.ts';

const PATIENCE_MS = 10_000;

/**
 * Ends any server that still has our database, as one does after `kill -9` of its longthread. It is
 * known by its command line, so a reused process id cannot mislead us. Hold the state_dir's lock.
 */
export async function endOrphanedServers(database: string, log: Logger): Promise<void> {
  for (const [pid, commandLine] of await commandLines()) {
    if (!commandLine.includes(` server start-dev --db-filename ${database} `)) continue;
    log.info({ pid }, 'Ending the Temporal server that an earlier run left behind');
    try {
      process.kill(pid, 'SIGKILL');
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
    }
    const deadline = Date.now() + PATIENCE_MS;
    while (await holdsFiles(pid)) {
      if (Date.now() > deadline) {
        throw new SetupError(`An old Temporal server (process ${pid}) will not end. End it first.`);
      }
      await sleep(10);
    }
  }
}

async function commandLines(): Promise<[number, string][]> {
  if (process.platform !== 'linux') {
    const { stdout } = await execa('ps', ['-xww', '-o', 'pid=,args='], { lines: true });
    return stdout.map((line) => [Number.parseInt(line), line]);
  }
  const pids = (await readdir('/proc')).map(Number).filter(Number.isInteger);
  return Promise.all(
    pids.map(async (pid) => [pid, (await readProc(pid, 'cmdline')).replaceAll('\0', ' ')]),
  );
}

/** A zombie that nobody reaps, as in a container with no init, has let go once its threads have. */
async function holdsFiles(pid: number): Promise<boolean> {
  if (process.platform !== 'linux') return (await commandLines()).some(([id]) => id === pid);
  const status = await readProc(pid, 'status');
  return status !== '' && !(/^State:\s+Z/m.test(status) && /^Threads:\s+1$/m.test(status));
}

/** Empty when the process has gone meanwhile, or is not ours to read. */
function readProc(pid: number, file: string): Promise<string> {
  return readFile(`/proc/${pid}/${file}`, 'utf8').catch(() => '');
}
