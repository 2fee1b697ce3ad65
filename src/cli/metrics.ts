import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { Pool } from '../agents/pool.ts';
import { platformsIn, type Settings } from '../config/settings.ts';
import type { Meter } from '../turns/meter.ts';

const DELAY_BUCKETS = [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300];

/** https://undici.nodejs.org/#/docs/api/DiagnosticsChannel, which both chat libraries report to. */
const RESPONSES = 'undici:request:headers';
interface Exchange {
  request: { origin: string | URL };
  response: { statusCode: number };
}

/** What `/metrics` shows, in Prometheus's text format. */
export class Metrics implements Disposable {
  readonly #registry = new Registry();
  readonly #onResponse: (message: unknown) => void;
  #temporalUrl: string | undefined;

  constructor(settings: Settings) {
    const apis = platformsIn(settings).map(({ name, section }) => ({
      platform: name,
      origin: new URL(section.api_url).origin,
    }));
    const refusals = this.#counter('rate_limited_total', 'Calls that got HTTP 429', 'platform');
    for (const { platform } of apis) refusals.inc({ platform }, 0);
    this.#onResponse = (message) => {
      const { request, response } = message as Exchange;
      if (response.statusCode !== 429) return;
      const api = apis.find(({ origin }) => origin === new URL(request.origin).origin);
      if (api) refusals.inc({ platform: api.platform });
    };
    subscribe(RESPONSES, this.#onResponse);
  }

  /** Adds a worker's figures. Temporal's SDK serves its own at `temporalUrl`, on loopback. */
  watchWorker(pool: Pool, temporalUrl: string): Meter {
    this.#temporalUrl = temporalUrl;
    const gauge = (name: string, help: string, read: () => number): Gauge =>
      new Gauge({
        ...this.#named(name, help),
        collect() {
          this.set(read());
        },
      });
    gauge('pool_sessions', 'Agent processes that belong to a thread', () => pool.stats.sessions);
    gauge('pool_busy', 'Agent processes in a turn', () => pool.stats.busy);
    gauge('pool_spares', 'Agent processes started ahead of need', () => pool.stats.spares);
    gauge('queued_turns', 'Turns that wait for a place in the pool', () => pool.stats.waiting);

    const turns = this.#counter('turns_total', 'Turns that have ended', 'platform', 'ending');
    const recoveries = this.#counter(
      'recoveries_total',
      'Turns or sessions taken up again',
      'kind',
    );
    const waits = this.#delays('prompt_wait_seconds', 'From a message to the agent having it');
    const firstTexts = this.#delays(
      'first_text_seconds',
      'From the first text to the chat having it',
    );
    return {
      prompted: (platform, ms) => waits.observe({ platform }, ms / 1000),
      shown: (platform, ms) => firstTexts.observe({ platform }, ms / 1000),
      ended: (platform, ending) => turns.inc({ platform, ending }),
      recovered: (kind) => recoveries.inc({ kind }),
    };
  }

  async text(): Promise<string> {
    // These sample the event loop all the time, so they start only once somebody asks.
    if (!this.#registry.getSingleMetric('process_cpu_seconds_total')) {
      collectDefaultMetrics({ register: this.#registry });
    }
    const temporal = this.#temporalUrl ? await (await fetch(this.#temporalUrl)).text() : '';
    return `${await this.#registry.metrics()}${temporal}`;
  }

  [Symbol.dispose](): void {
    unsubscribe(RESPONSES, this.#onResponse);
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ ...this.#named(name, help), labelNames });
  }

  #delays(name: string, help: string): Histogram {
    const labelNames = ['platform'];
    return new Histogram({ ...this.#named(name, help), labelNames, buckets: DELAY_BUCKETS });
  }

  #named(name: string, help: string): { name: string; help: string; registers: Registry[] } {
    return { name: `longthread_${name}`, help, registers: [this.#registry] };
  }
}
