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

export async function serveHttp(
  { host, port }: HttpSettings,
  { health, metrics }: { health: Health; metrics: Metrics },
): Promise<Disposable & { url: string; note?: string }> {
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
    [Symbol.dispose]() {
      server.close();
      reserved[Symbol.dispose]();
    },
  };
}
