import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import type { Hono } from 'hono';

type Options = Parameters<typeof serve>[0];

/** A proxy that passes on only `/events/` may not see that `/events/../metrics` leaves it. */
const CLIMBS = /^[^?]*\/(\.|%2e){2}/i;

/** Serves `app` until the result is disposed of. Port 0 is any free one. */
export async function listen(
  app: Hono,
  hostname: string,
  port: number,
): Promise<{ port: number } & Disposable> {
  const fetch: Options['fetch'] = (request, { incoming }) =>
    CLIMBS.test(incoming.url ?? '')
      ? new Response('A path may not hold "..".\n', { status: 400 })
      : app.fetch(request);
  // The chat libraries use the global Request and Response too.
  const server = serve({ fetch, hostname, port, overrideGlobalObjects: false });
  await once(server, 'listening');
  return {
    port: (server.address() as AddressInfo).port,
    [Symbol.dispose]() {
      server.close();
      if ('closeAllConnections' in server) server.closeAllConnections();
    },
  };
}
