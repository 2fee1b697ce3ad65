import type { AgentSettings } from '../config/agent.ts';
import type { PoolSettings } from '../config/settings.ts';
import type { Assignment } from './assignment.ts';
import type { Host } from './host.ts';
import { Seat } from './seat.ts';
import { Tenancy } from './tenancy.ts';
import { LONGEST_TIMER_MS } from './timing.ts';

/**
 * Who has each of the `max_sessions` places: a thread, a spare, or a process that is ending.
 * Nothing here waits, so no two threads can be promised the same place.
 */
export class Seating {
  readonly tenants = new Map<string, Tenancy>();
  readonly spares = new Set<Seat>();
  readonly #host: Host;
  readonly #settings: PoolSettings;
  readonly #onRoom: () => void;
  /** Seats that are ending, with their threads. */
  readonly #ending = new Map<Seat, string | undefined>();
  /** Those of them whose place nobody has been promised. */
  readonly #vacating = new Set<Seat>();

  constructor(host: Host, settings: PoolSettings, onRoom: () => void) {
    this.#host = host;
    this.#settings = settings;
    this.#onRoom = onRoom;
  }

  get free(): number {
    return this.#settings.max_sessions - this.tenants.size - this.spares.size - this.#vacating.size;
  }

  get hasRoom(): boolean {
    return this.tenants.size < this.#settings.max_sessions || this.#leastNeeded() !== undefined;
  }

  /**
   * The session that the next thread would displace, if a spare should have its place before then.
   * Spares never take half of the places, or a small pool would have none left for follow-ups.
   */
  get inTheWayOfSpare(): Tenancy | undefined {
    const { warm, max_sessions } = this.#settings;
    const spares = this.spares.size + 1;
    if (this.free + this.#vacating.size > 0 || spares > warm || spares * 2 >= max_sessions)
      return undefined;
    const tenancy = this.#leastNeeded();
    return tenancy?.state === 'idle' ? tenancy : undefined;
  }

  /** Seats a thread, at the least cost to others. Check `hasRoom` first. */
  admit(thread: string, agent: Assignment): Tenancy {
    const seat = this.spares.values().find((spare) => spare.suits(agent));
    if (seat) this.spares.delete(seat);
    seat?.takeOn(agent);
    const tenancy: Tenancy = new Tenancy(thread, seat ?? this.#newSeat(agent, this.#makeRoom()), {
      ttlMs: Math.min(this.#settings.session_ttl_hours * 3_600_000, LONGEST_TIMER_MS),
      onExpired: () => this.retire(tenancy.seat),
      onAvailable: () => {
        this.#retireOutdated();
        this.#onRoom();
      },
    });
    this.tenants.set(thread, tenancy);
    return tenancy;
  }

  addSpare(agent: AgentSettings): Seat {
    const seat = this.#newSeat(agent, Promise.resolve());
    this.spares.add(seat);
    return seat;
  }

  /** Takes a seat from its thread, or from the spares, and starts to end it. */
  retire(seat: Seat): void {
    const tenancy = this.tenants.values().find((tenant) => tenant.seat === seat);
    if (!tenancy && !this.spares.delete(seat)) return;
    if (tenancy) this.tenants.delete(tenancy.thread);
    tenancy?.terminate();
    this.#ending.set(seat, tenancy?.thread);
    this.#vacating.add(seat);
    void seat.end().then(() => {
      this.#ending.delete(seat);
      this.#vacating.delete(seat);
      this.#onRoom();
    });
    this.#onRoom();
  }

  /** Ends an agent's spares now, and its other processes as each becomes idle. */
  outdate(name: string): void {
    for (const seat of this.spares) if (seat.agent.name === name) this.retire(seat);
    for (const tenancy of this.tenants.values())
      tenancy.outdated ||= tenancy.seat.agent.name === name;
    this.#retireOutdated();
  }

  /** Resolves when the retired processes of a thread, or of all threads, have ended. */
  async ended(thread?: string): Promise<void> {
    const ending = [...this.#ending].filter(([, owner]) => !thread || owner === thread);
    await Promise.all(ending.map(([seat]) => seat.end()));
  }

  #retireOutdated(): void {
    for (const { outdated, state, seat } of this.tenants.values()) {
      if (outdated && state === 'idle') this.retire(seat);
    }
  }

  #newSeat(agent: AgentSettings, vacated: Promise<void>): Seat {
    return new Seat(agent, this.#host, vacated, (seat) => this.retire(seat));
  }

  /** Claims a place, and resolves when the process that had it is gone. */
  #makeRoom(): Promise<void> {
    if (this.free > 0) return Promise.resolve();
    if (this.#vacating.size === 0) this.#displace();
    const [seat] = this.#vacating;
    if (!seat) throw new Error('A thread was admitted to a full pool');
    this.#vacating.delete(seat);
    return seat.end();
  }

  #displace(): void {
    const [spare] = this.spares;
    if (spare) return this.retire(spare);
    const tenancy = this.#leastNeeded();
    if (!tenancy) return;
    this.#host.log.info({ thread: tenancy.thread }, 'The pool is full, so a session goes to sleep');
    // Queued before the seat ends, so that the holder hears of it before its turn is cancelled.
    for (const onEvict of tenancy.terminate()) queueMicrotask(onEvict);
    this.retire(tenancy.seat);
  }

  #leastNeeded(): Tenancy | undefined {
    const oldestFirst = [...this.tenants.values()].sort(
      (a, b) => a.availableSince - b.availableSince,
    );
    return (
      oldestFirst.find(({ state }) => state === 'idle') ??
      oldestFirst.find(({ state }) => state === 'evictable')
    );
  }
}
