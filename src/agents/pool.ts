import { hash } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { resolve } from 'node:path';
import type { AgentSettings } from '../config/agent.ts';
import type { PoolSettings } from '../config/settings.ts';
import { assign, launchesAlike, type Assignment, type Terms } from './assignment.ts';
import { Credentials } from './credentials.ts';
import { AgentError } from './errors.ts';
import type { Host } from './host.ts';
import { prepare } from './launch.ts';
import type { ListedSession } from './listing.ts';
import type { Choices } from './picker.ts';
import { ProcessTable } from './process-table.ts';
import { ProcessTree } from './process-tree.ts';
import { Seat, STOPPED } from './seat.ts';
import { Seating } from './seating.ts';
import type { Lease, Tenancy } from './tenancy.ts';
import { LONGEST_TIMER_MS, TIMING, type Timing } from './timing.ts';

export type { Lease };

interface PoolOptions extends Pick<Host, 'env' | 'mask' | 'log' | 'confine'> {
  agents: Record<string, AgentSettings>;
  defaultAgent: string;
  settings: PoolSettings;
  stateDir: string;
  /** Where our MCP server listens, on 127.0.0.1. Without it, agents get none of our tools. */
  toolsUrl?: string;
  timing?: Partial<Timing>;
}

interface SessionRequest extends Terms {
  thread: string;
  agent: string;
  /** The thread's saved session. Without one it starts afresh. */
  sessionId?: string;
  /** The model and mode that the session is brought to. */
  choices?: Choices;
  /** Gives up waiting or opening. It has no effect on a lease that was returned. */
  signal: AbortSignal;
  /** Called once, if every place is busy. */
  onWaiting(): void;
}

interface Waiter extends PromiseWithResolvers<Lease> {
  request: SessionRequest;
  agent: Assignment;
  tenancy?: Tenancy;
}

/** The agent processes of one host: one for each thread, and spares that wait for the next. */
export class Pool implements AsyncDisposable {
  readonly credentials = new Credentials();
  readonly #options: PoolOptions;
  readonly #host: Host;
  readonly #seating: Seating;
  readonly #queue = new Set<Waiter>();
  readonly #opening = new Set<Waiter>();
  /** Processes that run for a moment, beside the places, only to list sessions. */
  readonly #listers = new Set<Seat>();
  #refill?: NodeJS.Timeout;
  #clearing?: NodeJS.Timeout;
  /** One round of spares is started for each sign that the agent works, so none can crash-loop. */
  #sparesOwed = 0;
  #closed = false;

  constructor(options: PoolOptions) {
    const { env, mask, log, confine, settings, stateDir, toolsUrl: url } = options;
    this.#options = options;
    this.#host = {
      env,
      mask,
      log,
      confine,
      mark: hash('sha256', resolve(stateDir)).slice(0, 24),
      timing: { ...TIMING, ...options.timing },
      stallMs: Math.min(settings.stall_timeout_secs * 1000, LONGEST_TIMER_MS),
      processes: new ProcessTable(),
      unprompted: new Set(),
      tools: url ? { url, credentials: this.credentials } : undefined,
      warned: new Set(),
    };
    this.#seating = new Seating(this.#host, settings, () => queueMicrotask(() => this.#serve()));
  }

  /** Call it only as the sole user of the state folder: it ends the agents of any other run. */
  async start(): Promise<void> {
    const { mark, log, env, timing } = this.#host;
    const leftovers = new ProcessTree((row) => row.mark?.startsWith(`${mark}.`) ?? false, log);
    const count = await leftovers.end(timing.terminate);
    if (count > 0) log.info({ count }, 'Ended processes that an earlier run left behind');
    for (const agent of Object.values(this.#options.agents)) await prepare(agent, env);
    this.#sparesOwed = this.#options.settings.warm;
    this.#startSpares();
  }

  /** Whether a thread could start now without waiting. */
  get hasRoom(): boolean {
    return !this.#closed && this.#queue.size === 0 && this.#seating.hasRoom;
  }

  get stats(): { sessions: number; busy: number; waiting: number; spares: number } {
    const { tenants, spares } = this.#seating;
    const busy = [...tenants.values()].filter(({ state }) => state !== 'idle').length;
    return { sessions: tenants.size, busy, waiting: this.#queue.size, spares: spares.size };
  }

  /** Gets a thread its session. Rejects with an `AgentError`, also when `signal` is aborted. */
  async acquire(request: SessionRequest): Promise<Lease> {
    const agent = assign(this.#agentNamed(request.agent), request);
    if (this.#closed || request.signal.aborted) throw new AgentError(STOPPED);
    const waiter: Waiter = { request, agent, ...Promise.withResolvers<Lease>() };
    using _listener = addAbortListener(request.signal, () => this.#dismiss(waiter));
    this.#queue.add(waiter);
    this.#serve();
    if (this.#queue.has(waiter) && !this.#seating.tenants.has(request.thread)) request.onWaiting();
    const lease = await waiter.promise;
    if (!request.choices) return lease;

    const givenUp = Promise.withResolvers<undefined>();
    using _lateListener = addAbortListener(request.signal, () => givenUp.resolve(undefined));
    const notes = await Promise.race([lease.session.restore(request.choices), givenUp.promise]);
    if (notes) return Object.assign(lease, { notes });
    lease[Symbol.dispose]();
    throw new AgentError(STOPPED);
  }

  /** The sessions in a folder, newest first. Undefined if the agent cannot list them. */
  async listSessions(name: string, cwd?: string): Promise<ListedSession[] | undefined> {
    const agent = this.#agentNamed(name);
    const folder = cwd ?? agent.working_dir;
    if (this.#closed) throw new AgentError(STOPPED);
    const { spares, tenants } = this.#seating;
    const open = [...tenants.values()].map(({ seat }) => seat).filter(({ session }) => session);
    const running = [...spares, ...open].find((seat) => seat.agent.name === agent.name);
    if (running) return running.list(folder);

    const lister = new Seat(agent, this.#host, Promise.resolve(), (seat) => void seat.end());
    this.#listers.add(lister);
    return lister
      .list(folder)
      .finally(() => void lister.end().then(() => this.#listers.delete(lister)));
  }

  /** Call it after a login, which an agent reads only as it starts. Running turns go on. */
  refresh(name: string): void {
    const { agents, defaultAgent, settings } = this.#options;
    if (name === defaultAgent) this.#sparesOwed = settings.warm;
    if (agents[name]) this.#seating.outdate(agents[name].name);
    this.#serve();
  }

  /** Ends a thread's process, with all that it started. A running turn is cancelled. */
  async close(thread: string): Promise<void> {
    for (const waiter of [...this.#queue, ...this.#opening]) {
      if (waiter.request.thread === thread) this.#dismiss(waiter);
    }
    const tenancy = this.#seating.tenants.get(thread);
    if (tenancy) this.#seating.retire(tenancy.seat);
    await this.#seating.ended(thread);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#refill);
    clearTimeout(this.#clearing);
    for (const waiter of [...this.#queue, ...this.#opening]) this.#dismiss(waiter);
    for (const { seat } of this.#seating.tenants.values()) this.#seating.retire(seat);
    for (const seat of this.#seating.spares) this.#seating.retire(seat);
    await Promise.all([this.#seating.ended(), ...this.#listers.values().map((seat) => seat.end())]);
  }

  #agentNamed(name: string): AgentSettings {
    const agent = this.#options.agents[name];
    if (agent) return agent;
    throw new AgentError(`The agent "${name}" is not set up here. Use \`/reset\` to start afresh.`);
  }

  /** Serves the queue in order. A thread that already has a place needs no room. */
  #serve(): void {
    for (const waiter of this.#queue) {
      const { thread, sessionId } = waiter.request;
      if (this.#opening.values().some(({ request }) => request.thread === thread)) continue;
      const tenancy = this.#seating.tenants.get(thread);
      if (!tenancy && !this.#seating.hasRoom) continue;
      this.#queue.delete(waiter);

      const session =
        tenancy && launchesAlike(tenancy.seat.agent, waiter.agent) && tenancy.seat.session;
      if (session && session.id === sessionId) {
        waiter.resolve(tenancy.lease(session, 'live'));
      } else {
        if (tenancy) this.#seating.retire(tenancy.seat);
        void this.#open(waiter, this.#seating.admit(thread, waiter.agent));
      }
    }
    this.#planSpares();
  }

  /** A pool fills up within a day, and new threads would from then on wait for a cold start. */
  #planSpares(): void {
    clearTimeout(this.#clearing);
    if (this.#sparesOwed <= 0 || this.#closed) return;
    const { refill, stale } = this.#host.timing;
    if (this.#seating.free > 0)
      this.#refill ??= setTimeout(() => this.#startSpares(), refill).unref();
    const tenancy = this.#seating.inTheWayOfSpare;
    if (!tenancy) return;
    const delay = Math.max(refill, tenancy.availableSince + stale - performance.now());
    this.#clearing = setTimeout(() => this.#seating.retire(tenancy.seat), delay).unref();
  }

  async #open(waiter: Waiter, tenancy: Tenancy): Promise<void> {
    const { thread, agent, sessionId } = waiter.request;
    waiter.tenancy = tenancy;
    this.#opening.add(waiter);
    try {
      // The thread's last process may still hold a lock on the session.
      if (sessionId !== undefined) await this.#seating.ended(thread);
      const { session, origin } = await tenancy.seat.open(thread, sessionId);
      if (this.#seating.tenants.get(thread) !== tenancy) throw new AgentError(STOPPED);
      waiter.resolve(tenancy.lease(session, origin));
      if (agent === this.#options.defaultAgent) this.#sparesOwed = this.#options.settings.warm;
    } catch (error) {
      this.#seating.retire(tenancy.seat);
      waiter.reject(error);
    }
    this.#opening.delete(waiter);
    this.#serve();
  }

  #dismiss(waiter: Waiter): void {
    this.#queue.delete(waiter);
    if (this.#opening.delete(waiter) && waiter.tenancy) this.#seating.retire(waiter.tenancy.seat);
    waiter.reject(new AgentError(STOPPED));
  }

  #startSpares(): void {
    this.#refill = undefined;
    const { agents, defaultAgent, settings } = this.#options;
    const agent = agents[defaultAgent];
    const seating = this.#seating;
    this.#sparesOwed = Math.min(this.#sparesOwed, settings.warm - seating.spares.size);
    for (; agent && !this.#closed && this.#sparesOwed > 0 && seating.free > 0; this.#sparesOwed--) {
      const seat = seating.addSpare(agent);
      seat.warm().catch((err: unknown) => {
        this.#host.log.debug({ err }, 'A spare agent did not start');
        seating.retire(seat);
      });
    }
    this.#planSpares();
  }
}
