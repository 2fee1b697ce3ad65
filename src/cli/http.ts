import { once } from 'node:events';
import { isIPv6 } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { reservePort } from '../config/ports.ts';
import { DEFAULT_PORTS, type HttpSettings } from '../config/settings.ts';
import type { Metrics } from './metrics.ts';

/** Says what is wrong with one part, or nothing if it works. */
type Check = () => string | undefined | Promise<string | undefined>;

/** The checks behind `/readyz`, by the name of their part. */
export type Health = Map<string, Check>;

export interface HttpServer extends Disposable {
  url: string;
  /** Says that the port has moved, if it has. */
  note?: string;
  /** Gives `app` every address but those of the probes, until the result is disposed of. */
  mount(app: Hono): Disposable;
}

export async function serveHttp(
  { host, port, console: hasConsole }: HttpSettings,
  { health, metrics }: { health: Health; metrics: Metrics },
): Promise<HttpServer> {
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
    .all('*', (c) => {
      if (mounted) return mounted.fetch(c.req.raw);
      if (!hasConsole) return c.notFound();
      return c.text('The console is not being served right now. Try again in a moment.\n', 503);
    });

  const reserved = await reservePort({
    key: '[http] port',
    host,
    port,
    defaultPort: DEFAULT_PORTS.http,
  });
  const server = serve({
    fetch: app.fetch,
    hostname: host,
    port: reserved.port,
    // The chat libraries use the global Request and Response too.
    overrideGlobalObjects: false,
  });
  await once(server, 'listening');
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${reserved.port}`,
    note: reserved.note,
    mount(added) {
      mounted = added;
      return { [Symbol.dispose]: () => (mounted = undefined) };
    },
    [Symbol.dispose]() {
      server.close();
      if ('closeAllConnections' in server) server.closeAllConnections();
      reserved[Symbol.dispose]();
    },
  };
}
