import { isIPv6 } from 'node:net';
import { Hono } from 'hono';
import { reservePort } from '../config/ports.ts';
import { DEFAULT_PORTS, type HttpSettings } from '../config/settings.ts';
import { listen } from './listen.ts';
import type { Metrics } from './metrics.ts';

/** Says what is wrong with one part, or nothing if it works. */
type Check = () => string | undefined | Promise<string | undefined>;

/** The checks behind `/readyz`, by the name of their part. */
export type Health = Map<string, Check>;

export interface HttpServer extends Disposable {
  url: string;
  /** An address that works on this machine. */
  localUrl: string;
  /** The address to hand out: `public_url`, or else the local one. */
  publicUrl: string;
  /** Says that the port has moved, if it has. */
  note?: string;
  /** Gives `app` every address but those of the probes and the events, until the result is disposed of. */
  mount(app: Hono): Disposable;
}

export async function serveHttp(
  { host, port, console: hasConsole, public_url }: HttpSettings,
  { health, metrics }: { health: Health; metrics: Metrics },
  events: (publicUrl: string) => Hono,
): Promise<HttpServer> {
  const reserved = await reservePort({
    key: '[http] port',
    host,
    port,
    defaultPort: DEFAULT_PORTS.http,
  });
  const urlOf = (name: string): string =>
    `http://${isIPv6(name) ? `[${name}]` : name}:${reserved.port}`;
  const localUrl = urlOf(['0.0.0.0', '::'].includes(host) ? 'localhost' : host);
  const publicUrl = public_url ?? localUrl;

  let mounted: Hono | undefined;
  const app = new Hono()
    .get('/healthz', (c) => c.text('ok\n'))
    .get('/metrics', async (c) => c.text(await metrics.text()))
    .get('/readyz', async (c) => {
      const lines = await Promise.all(
        health.entries().map(async ([part, check]) => {
          const problem = await check();
          return problem ? `${part}: ${problem}\n` : '';
        }),
      );
      const problems = lines.join('');
      return problems ? c.text(problems, 503) : c.text('ready\n');
    })
    .route('/', events(publicUrl))
    .all('*', (c) => {
      if (mounted) return mounted.fetch(c.req.raw);
      if (!hasConsole) return c.notFound();
      return c.text('The console is not being served right now. Try again in a moment.\n', 503);
    });

  const server = await listen(app, host, reserved.port);
  return {
    url: urlOf(host),
    localUrl,
    publicUrl,
    note: reserved.note,
    mount(added) {
      mounted = added;
      return { [Symbol.dispose]: () => (mounted = undefined) };
    },
    [Symbol.dispose]() {
      server[Symbol.dispose]();
      reserved[Symbol.dispose]();
    },
  };
}
