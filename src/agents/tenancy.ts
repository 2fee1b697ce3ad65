import type { Opened, Seat } from './seat.ts';
import type { Session } from './session.ts';

/** A thread's hold on its session. Until it is disposed of, the session is not put to sleep. */
export interface Lease extends Disposable {
  session: Session;
  origin: 'live' | Opened['origin'];
  /** The folder that the session works in. */
  cwd: string;
  /** What the thread should be told: each of its choices that could not be made. */
  notes: string[];
  /**
   * Says that the turn only waits for a person, so that another thread may have its place.
   * `onEvict` is then called, and the turn ends as cancelled. Undefined takes the offer back.
   */
  setEvictable(onEvict: (() => void) | undefined): void;
}

interface TenancyOptions {
  ttlMs: number;
  onExpired(): void;
  /** It became idle or evictable. */
  onAvailable(): void;
}

/** A thread in a seat: who holds its session, and since when nobody has. */
export class Tenancy {
  readonly thread: string;
  readonly seat: Seat;
  /** When it last became idle or evictable. */
  availableSince = 0;
  /** Its process predates a login, so it ends as soon as it is idle. */
  outdated = false;
  readonly #options: TenancyOptions;
  /** Each lease, with what to call on eviction if it allows that. */
  readonly #leases = new Map<Lease, (() => void) | undefined>();
  #expiry?: NodeJS.Timeout;

  constructor(thread: string, seat: Seat, options: TenancyOptions) {
    this.thread = thread;
    this.seat = seat;
    this.#options = options;
  }

  get state(): 'busy' | 'evictable' | 'idle' {
    if (this.#leases.size === 0) return this.availableSince ? 'idle' : 'busy';
    return this.#leases.values().every(Boolean) ? 'evictable' : 'busy';
  }

  lease(session: Session, origin: Lease['origin']): Lease {
    clearTimeout(this.#expiry);
    const lease: Lease = {
      session,
      origin,
      cwd: this.seat.agent.working_dir,
      notes: [],
      setEvictable: (onEvict) => {
        if (!this.#leases.has(lease)) return;
        this.#leases.set(lease, onEvict);
        this.#changed();
      },
      [Symbol.dispose]: () => {
        if (this.#leases.delete(lease)) this.#changed();
      },
    };
    this.#leases.set(lease, undefined);
    return lease;
  }

  /** Voids its leases, and returns the eviction callbacks that they had. */
  terminate(): (() => void)[] {
    clearTimeout(this.#expiry);
    const callbacks = [...this.#leases.values()].filter((onEvict) => onEvict !== undefined);
    this.#leases.clear();
    return callbacks;
  }

  #changed(): void {
    this.availableSince = performance.now();
    if (this.state === 'idle') {
      this.#expiry = setTimeout(() => this.#options.onExpired(), this.#options.ttlMs).unref();
    }
    if (this.state !== 'busy') this.#options.onAvailable();
  }
}
