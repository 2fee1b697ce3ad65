import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { ProcessTable, type ProcessRow } from './process-table.ts';

const POLL_MS = 40;
const KILL_LIMIT_MS = 3000;

/**
 * Some processes and all that they started. Shell commands leave their agent's process group and
 * outlive their parents, so members are found by mark, by parent and by group. A pid alone never
 * makes a member, as it may have been reused.
 */
export class ProcessTree {
  readonly #isRoot: (row: ProcessRow) => boolean;
  readonly #log: Logger;
  readonly #table: ProcessTable;
  readonly #known = new Set<string>();

  constructor(isRoot: (row: ProcessRow) => boolean, log: Logger, table = new ProcessTable()) {
    this.#table = table;
    this.#isRoot = isRoot;
    this.#log = log;
  }

  /** The present members. They stay members when they later lose their parent. */
  async survey(): Promise<ProcessRow[]> {
    const all = await this.#table.list();
    const ownGroup = all.find(({ pid }) => pid === process.pid)?.group;
    const rows = all.filter(({ group }) => group !== ownGroup);
    const members = new Set(
      rows.filter((row) => this.#known.has(row.identity) || this.#isRoot(row)),
    );
    for (const member of members) {
      this.#known.add(member.identity);
      for (const row of rows) {
        if (row.parent === member.pid || row.group === member.group) members.add(row);
      }
    }
    return [...members];
  }

  /** Sends SIGTERM, and SIGKILL to what is left after `graceMs`. Returns how many there were. */
  async end(graceMs: number): Promise<number> {
    let members = await this.survey();
    const count = members.length;
    const killAt = performance.now() + graceMs;
    this.#signal(members, 'SIGTERM');
    while (members.length > 0) {
      if (performance.now() > killAt + KILL_LIMIT_MS) {
        this.#signal(members, 'SIGKILL');
        this.#log.warn({ pids: members.map(({ pid }) => pid) }, 'Agent processes did not end');
        break;
      }
      await sleep(POLL_MS);
      members = await this.survey();
      if (performance.now() >= killAt) this.#signal(members, 'SIGKILL');
    }
    return count;
  }

  #signal(members: ProcessRow[], signal: NodeJS.Signals): void {
    for (const { pid } of members) {
      try {
        process.kill(pid, signal);
      } catch (err) {
        this.#log.debug({ err, target: pid, signal }, 'A process could not be signalled');
      }
    }
  }
}
