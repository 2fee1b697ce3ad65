import { randomUUID } from 'node:crypto';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import type { Mask } from '../config/mask.ts';
import { threadKey } from '../contracts/ids.ts';
import { WAIT_LIMITS } from '../contracts/waits.ts';
import { EVENTS_PATH, type EventUrls } from './event-url.ts';
import type { ThreadLine } from './thread-line.ts';

const REMEMBERED_URLS = 1000;
const ROUTE = '/:platform/:id/:waitId/:proof';

const ANSWERS = {
  202: 'Accepted. The thread will wake.\n',
  404: 'There is no such event. Check that the URL is whole.\n',
  405: 'POST to this URL to wake the thread.\n',
  410: 'This URL has been used, or its wait was cancelled or has timed out.\n',
  413: `The body is over ${WAIT_LIMITS.eventBytes} bytes. Send less, or a link. The URL still works.\n`,
  503: 'The thread cannot be reached right now. Try again.\n',
};

/** Takes the POSTs that threads wait for. The URL is the only credential. */
export function eventsApp(parts: {
  urls: EventUrls;
  line: ThreadLine;
  mask: Mask;
  log: Logger;
}): Hono {
  const { urls, line, mask, log } = parts;
  // The workflow decides what is spent. This only keeps a sender in a loop out of its history.
  const spent = new LRUCache<string, true>({ max: REMEMBERED_URLS });

  const events = new Hono()
    .all(ROUTE, async (c, next) => {
      const { platform, id, waitId, proof } = c.req.param();
      if (!urls.isGenuine({ thread: { platform, id }, waitId }, proof)) return answer(404);
      // A chat fetches each link that it sees, to preview it.
      if (c.req.method !== 'POST') return answer(405, { allow: 'POST' });
      return spent.has(proof) ? answer(410) : next();
    })
    .post(
      ROUTE,
      bodyLimit({ maxSize: WAIT_LIMITS.eventBytes, onError: () => answer(413) }),
      async (c) => {
        const { platform, id, waitId, proof } = c.req.param();
        const thread = { platform, id };
        const body = mask.text(await c.req.text());
        const event = { eventId: randomUUID(), at: Date.now() };
        const receipt = await line(thread, { kind: 'happened', waitId, body, ...event });
        if (!receipt) return answer(503, { 'retry-after': '5' });

        spent.set(proof, true);
        const isOver = receipt.kind === 'no-thread' || (receipt.kind === 'applied' && receipt.text);
        const status = isOver ? 410 : 202;
        log.info({ audit: 'event', thread: threadKey(thread), wait: waitId, status }, 'Event');
        return answer(status);
      },
    )
    .all('*', () => answer(404))
    .onError((error) => {
      log.warn({ err: error }, 'Could not take an event');
      return answer(503);
    });

  // A proxy may pass on the path of `public_url`, or take it off.
  const paths = new Set([EVENTS_PATH, new URL(urls.base + EVENTS_PATH).pathname]);
  return paths.values().reduce((app, path) => app.route(path, events), new Hono());
}

function answer(status: keyof typeof ANSWERS, headers?: Record<string, string>): Response {
  return new Response(ANSWERS[status], { status, headers });
}
