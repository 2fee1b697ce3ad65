import { once } from 'node:events';
import { get } from 'node:http';
import { expect, test } from '@jest/globals';
import { Client, Connection } from '@temporalio/client';
import { Hono } from 'hono';
import { listen } from '../../src/cli/listen.ts';
import { WAIT_LIMITS } from '../../src/contracts/waits.ts';
import { withoutProofs } from '../../src/contracts/event-proof.ts';
import { EventUrls } from '../../src/tools/event-url.ts';
import { eventsApp } from '../../src/tools/events.ts';
import { threadLine } from '../../src/tools/thread-line.ts';
import { recordingParts, SECRET, THREAD } from './rig.ts';

const ADDRESS = { thread: THREAD, waitId: '0123456789abcdef' };
const BASE = 'https://example.com/bot';

async function startEvents() {
  const parts = recordingParts();
  const urls = new EventUrls(BASE, 'key');
  const server = await listen(eventsApp({ ...parts, urls }), '127.0.0.1', 0);
  const url = urls.of(ADDRESS);
  /** Sends as a proxy would, which leaves `kept` of the base's path. */
  async function send(init: RequestInit = {}, to = url, kept = '') {
    const local = to.replace(BASE, `http://127.0.0.1:${server.port}${kept}`);
    const response = await fetch(local, { method: 'POST', ...init });
    await response.text();
    return response.status;
  }
  return { ...server, parts, url, send };
}

test.each(['', '/bot'])('one POST behind "%s" wakes the thread, with masked text', async (kept) => {
  using events = await startEvents();
  const init = { body: `{"broken ${SECRET}`, headers: { 'content-type': 'application/json' } };
  expect(await events.send(init, events.url, kept)).toBe(202);
  expect(await events.send(init, events.url, kept)).toBe(410);
  expect(events.parts.signals).toMatchObject([
    {
      thread: { platform: THREAD.platform, id: THREAD.id },
      kind: 'happened',
      waitId: ADDRESS.waitId,
      body: '{"broken [masked]',
    },
  ]);
});

test('a link preview, a large body or an outage does not spend the URL', async () => {
  using events = await startEvents();
  const full = 'x'.repeat(WAIT_LIMITS.eventBytes);
  for (const method of ['GET', 'HEAD', 'PUT']) expect(await events.send({ method })).toBe(405);
  expect(await events.send({ body: `${full}x` })).toBe(413);
  const chunked = { body: new Blob([full, 'x']).stream(), duplex: 'half' } as RequestInit;
  expect(await events.send(chunked)).toBe(413);
  expect(events.parts.signals).toEqual([]);

  events.parts.receipt = undefined;
  expect(await events.send()).toBe(503);
  events.parts.receipt = { kind: 'stored' };
  expect(await events.send({ body: full })).toBe(202);
});

test('a URL that we did not make never reaches Temporal', async () => {
  using events = await startEvents();
  const { url } = events;
  const others = [
    new EventUrls(BASE, 'another key').of(ADDRESS),
    url.replace('slack', 'discord'),
    url.replace('1700', '1701'),
    url.replace(ADDRESS.waitId, 'f'.repeat(16)),
    url.slice(0, -1),
    `${url.slice(0, -1)}é`,
    `${url}/more`,
    `${BASE}/events/%zz/%/a/b`,
    `${BASE}/events`,
  ];
  for (const other of others) expect([other, await events.send({}, other)]).toEqual([other, 404]);
  expect(events.parts.signals).toEqual([]);
});

test.each([{ kind: 'applied', text: 'Over.' }, { kind: 'no-thread' }] as const)(
  'a wait that is over answers 410 (%j)',
  async (receipt) => {
    using events = await startEvents();
    events.parts.receipt = receipt;
    expect(await events.send()).toBe(410);
  },
);

test('a log line keeps all of a URL but its secret', () => {
  const url = new EventUrls(BASE, 'key').of(ADDRESS);
  expect(withoutProofs(`curl "${url}"`)).toBe(`curl "${url.slice(0, -32)}[masked]"`);
});

test('a caller is not kept waiting while Temporal is away', async () => {
  const signal = { kind: 'happened', waitId: 'a', body: '', eventId: 'b', at: 1 } as const;
  expect(await threadLine(() => undefined)(THREAD, signal)).toBeUndefined();

  using notTemporal = await listen(new Hono(), '127.0.0.1', 0);
  // With no retries of the SDK's own, which would outlive the connection.
  const connection = Connection.lazy({
    address: `127.0.0.1:${notTemporal.port}`,
    interceptors: [],
  });
  const { log } = recordingParts();
  const closing = new AbortController().signal;
  const temporal = { client: new Client({ connection }), bot: 'bot', closing, log };
  expect(await threadLine(() => temporal, 200)(THREAD, signal)).toBeUndefined();
  await connection.close();
});

test.each(['..', '%2E%2e'])('a path cannot leave /events/ by %s', async (dots) => {
  using server = await listen(
    new Hono().get('/metrics', (c) => c.text('private')),
    '127.0.0.1',
    0,
  );
  const request = get({ host: '127.0.0.1', port: server.port, path: `/events/${dots}/metrics` });
  const [response] = await once(request, 'response');
  expect(response.resume().statusCode).toBe(400);
});
