import { setTimeout as sleep } from 'node:timers/promises';
import { START_MS, type Cluster } from './cluster.ts';
import type { Step } from './plan.ts';
import type { Kill } from './records.ts';
import type { Service } from './service.ts';
import { openPrompts } from './turns.ts';

type Order = Extract<Step, { kind: 'kill' }>;

const LOOK_MS = 100;
const IDLE_MS = 2_000;

/** Kills the run's own processes, and only while an agent that depends on them is in a turn. */
export class Killer {
  readonly #cluster: Cluster;
  readonly #makeWork: () => void;
  readonly #kills: { kill: Kill; service?: Service }[] = [];

  constructor(cluster: Cluster, makeWork: () => void) {
    this.#cluster = cluster;
    this.#makeWork = makeWork;
  }

  get kills(): Kill[] {
    return this.#kills.map(({ kill, service }) => ({
      ...kill,
      readyAt: service?.readyAt.find((at) => at > kill.at),
    }));
  }

  async strike(order: Order): Promise<void> {
    await sleep(order.afterMs);
    const deadline = Date.now() + START_MS;
    let idleSince = Date.now();
    while (!(await this.#try(order))) {
      if (Date.now() > deadline) throw new Error(`No ${order.victim} came to be at work.`);
      if (!this.#cluster.services.every(({ isSteady }) => isSteady)) idleSince = Date.now();
      if (Date.now() - idleSince > IDLE_MS) {
        this.#makeWork();
        idleSince = Date.now();
      }
      await sleep(LOOK_MS);
    }
  }

  async #try({ victim, signal, choice, forGood }: Order): Promise<boolean> {
    const cluster = this.#cluster;
    const only = victim === 'gateway' || victim === 'temporal' ? cluster[victim] : undefined;
    const open = openPrompts(cluster.agentLog());
    for (const { kill } of this.#kills) open.delete(kill.pid);
    if (open.size === 0 || only?.isReady === false) return false;

    const agents = cluster.processes().flatMap(({ pid, parent }) => {
      const worker = cluster.workers.find((each) => each.isReady && each.pid === parent);
      return worker && open.has(pid) ? [{ pid, worker }] : [];
    });
    const target = agents[choice % agents.length];
    if (!target) return false;
    if (victim === 'agent') return this.#killAgent(target.pid);

    const service = only ?? target.worker;
    const busy = agents.filter(({ worker }) => only ?? worker === service).map(({ pid }) => pid);
    this.#kills.push({ service, kill: { victim, signal, pid: service.pid, at: Date.now(), busy } });
    service.kill(signal);
    if (forGood) service.stayDown();
    return true;
  }

  /** It is frozen first, so that its log names the very turn in which it died. */
  async #killAgent(pid: number): Promise<boolean> {
    if (!send(pid, 'SIGSTOP')) return false;
    await sleep(20);
    const isBusy = openPrompts(this.#cluster.agentLog()).has(pid);
    if (!send(pid, isBusy ? 'SIGKILL' : 'SIGCONT') || !isBusy) return false;
    this.#kills.push({
      kill: { victim: 'agent', signal: 'SIGKILL', pid, at: Date.now(), busy: [pid] },
    });
    return true;
  }
}

/** Returns false if the process has just ended by itself. */
function send(pid: number, signal: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return false;
    throw error;
  }
}
