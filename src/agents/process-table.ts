import { readdir, readFile } from 'node:fs/promises';
import { execa } from 'execa';

/** The variable that marks an agent's process, and by inheritance all that it starts. */
export const MARK = 'LONGTHREAD_AGENT';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** The pid with its start time, which no later process shares. */
  identity: string;
  mark: string | undefined;
}

/** Reads all processes once for all who ask together, as every agent does in a shutdown. */
export class ProcessTable {
  #reading: Promise<unknown> = Promise.resolve();
  #next: Promise<ProcessRow[]> | undefined;

  /** The running processes, from a reading that begins after this call. Zombies are left out. */
  list(): Promise<ProcessRow[]> {
    this.#next ??= Promise.allSettled([this.#reading]).then(() => {
      this.#next = undefined;
      return process.platform === 'linux' ? listFromProc() : listFromPs();
    });
    return (this.#reading = this.#next);
  }
}

function markIn(environment: string): string | undefined {
  return new RegExp(`(?:^|[\\0 ])${MARK}=([\\w.-]+)`).exec(environment)?.[1];
}

/** https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html */
async function listFromProc(): Promise<ProcessRow[]> {
  const pids = (await readdir('/proc')).filter((name) => /^\d+$/.test(name));
  // A file cannot be read when its process has just ended, or belongs to another user.
  const read = (path: string): Promise<string> => readFile(path, 'latin1').catch(() => '');
  const rows = await Array.fromAsync(pids, async (pid) => {
    const [stat, environment] = await Promise.all([
      read(`/proc/${pid}/stat`),
      read(`/proc/${pid}/environ`),
    ]);
    const [state, parent, group, ...rest] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!state || state === 'Z') return [];
    const identity = `${pid} ${rest[16]}`;
    const mark = markIn(environment);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), identity, mark };
  });
  return rows.flat();
}

/** On macOS, `-E` adds the environment to the command, and `lstart` has five words. */
async function listFromPs(): Promise<ProcessRow[]> {
  const columns = 'pid=,ppid=,pgid=,state=,lstart=,command=';
  const { stdout } = await execa('/bin/ps', ['-axEww', '-o', columns], {
    env: { LC_ALL: 'C' },
    lines: true,
  });
  return stdout.flatMap((line) => {
    const [pid, parent, group, state, ...rest] = line.trim().split(/\s+/);
    if (!state || state.startsWith('Z')) return [];
    const identity = [pid, ...rest.slice(0, 5)].join(' ');
    const mark = markIn(line);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), identity, mark };
  });
}
