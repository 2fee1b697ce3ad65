import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

export const HAS_PROC = existsSync('/proc/self/stat');

/** Linux counts CPU time in hundredths of a second. */
const TICK_MS = 10;
const QUIET = { windowMs: 500, cpuMs: 50 };

export interface Usage {
  processes: number;
  cpuMs: number;
  rssMiB: number;
  /** Open files, sockets and pipes. */
  handles: number;
}

/** Gives undefined for a process that has just ended, or is another user's. */
function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (/ENOENT|ESRCH|EACCES/.test(String(error))) return undefined;
    throw error;
  }
}

/** https://man7.org/linux/man-pages/man5/proc_pid_stat.5.html */
function readStat(pid: number) {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const cpuMs = (Number(fields[11]) + Number(fields[12])) * TICK_MS;
  return { pid, parent: Number(fields[1]), cpuMs };
}

type Stat = ReturnType<typeof readStat>;

/** An idle process uses too few ticks to compare. https://docs.kernel.org/scheduler/sched-stats.html */
function exactCpuMs(pid: number): number | undefined {
  const nanoseconds = readdirSync(`/proc/${pid}/task`)
    .map((task) => unlessGone(() => readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8')))
    .reduce((sum, line) => sum + Number.parseInt(line ?? '0'), 0);
  return nanoseconds > 0 ? nanoseconds / 1e6 : undefined;
}

function withDetails(stat: Stat) {
  const status = readFileSync(`/proc/${stat.pid}/status`, 'utf8');
  return {
    ...stat,
    cpuMs: exactCpuMs(stat.pid) ?? stat.cpuMs,
    command: readFileSync(`/proc/${stat.pid}/cmdline`, 'utf8'),
    rssMiB: Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024,
    handles: readdirSync(`/proc/${stat.pid}/fd`).length,
  };
}

type Row = ReturnType<typeof withDetails>;

function everyProcess(): Stat[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => unlessGone(() => readStat(Number(pid))) ?? []);
}

/** A process, and then its descendants. */
function tree(root: number, all = everyProcess()): Stat[] {
  const children = Map.groupBy(all, ({ parent }) => parent);
  const from = (stat: Stat): Stat[] => [stat, ...(children.get(stat.pid) ?? []).flatMap(from)];
  return all.filter(({ pid }) => pid === root).flatMap(from);
}

function total(rows: Row[]): Usage {
  const sum = (key: 'cpuMs' | 'rssMiB' | 'handles') => rows.reduce((n, row) => n + row[key], 0);
  const processes = rows.length;
  return { processes, cpuMs: sum('cpuMs'), rssMiB: sum('rssMiB'), handles: sum('handles') };
}

/** What a bridge uses: its own process, its embedded Temporal server, and all with its agents. */
export function usage(pid: number | undefined): Record<'own' | 'temporal' | 'all', Usage> {
  const rows = tree(pid!).flatMap((stat) => unlessGone(() => withDetails(stat)) ?? []);
  if (rows.length === 0) throw new Error('The bridge has ended.');
  return {
    own: total(rows.slice(0, 1)),
    temporal: total(rows.filter(({ command }) => command.includes('start-dev'))),
    all: total(rows),
  };
}

/** Counts the processes that work in these folders, and do not descend from `root`. */
export function orphans(root: number | undefined, folders: string[]): number {
  const all = everyProcess();
  const family = new Set(tree(root!, all));
  return all
    .filter((stat) => !family.has(stat))
    .map(({ pid }) => unlessGone(() => readlinkSync(`/proc/${pid}/cwd`)))
    .filter((cwd) => folders.some((folder) => cwd?.startsWith(folder))).length;
}

/** Waits until all that the benchmark has started uses next to no CPU, or for `limitMs`. */
export async function untilQuiet(limitMs = 15_000): Promise<void> {
  if (!HAS_PROC) return sleep(3000);
  const cpuMs = () =>
    tree(process.pid)
      .slice(1)
      .reduce((sum, stat) => sum + stat.cpuMs, 0);
  for (const deadline = Date.now() + limitMs; Date.now() < deadline;) {
    const before = cpuMs();
    await sleep(QUIET.windowMs);
    if (Math.abs(cpuMs() - before) <= QUIET.cpuMs) return;
  }
  console.error(`Still busy after ${limitMs / 1000} s. Going on.`);
}
