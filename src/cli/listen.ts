import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';

/** Serves `app` until the result is disposed of. Port 0 is any free one. */
export async function listen(
  app: Hono,
  hostname: string,
  port: number,
): Promise<{ port: number } & Disposable> {
  // The chat libraries use the global Request and Response too.
  const server = serve({ fetch: app.fetch, hostname, port, overrideGlobalObjects: false });
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]() {
      server.close();
      if ('closeAllConnections' in server) server.closeAllConnections();
    },
  };
}
