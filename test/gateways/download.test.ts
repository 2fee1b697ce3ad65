import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { download } from '../../src/gateways/download.ts';
import { until } from '../support/until.ts';

const asked: string[] = [];
const server = createServer(({ url = '' }, response) => {
  asked.push(url);
  const [, route, next] = url.split('/');
  if (route === 'to') response.writeHead(302, { location: `/${next}` }).end();
  else if (route === 'loop') response.writeHead(302, { location: url }).end();
  else if (route === 'status') response.writeHead(Number(next)).end();
  else if (route === 'endless') response.write('x'.repeat(11));
  else if (route !== 'silent') response.writeHead(200, { 'content-type': 'a/b' }).end('0123456789');
});
beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => server.close().closeAllConnections());

const get = (path, signal = new AbortController().signal) =>
  download(`http://127.0.0.1:${(server.address() as any).port}${path}`, {
    allows: ({ pathname }) => pathname !== '/forbidden',
    maxBytes: 10,
    signal,
  });

test('a redirect is followed only to an allowed address', async () => {
  expect(await get('/to/file')).toEqual({ data: Buffer.from('0123456789'), contentType: 'a/b' });
  await expect(get('/to/forbidden')).rejects.toThrow('own servers');
  expect(asked).not.toContain('/forbidden');
});

test.each([
  ['/endless', 'rejected', 'larger than'],
  ['/loop', 'rejected', 'redirects too often'],
  ['/status/403', 'rejected', 'may not read'],
  ['/status/404', 'message-gone', 'is gone'],
  ['/status/503', 'unavailable', 'HTTP 503'],
])('%s is %s, and the error says "%s"', async (path, kind, words) => {
  await expect(get(path)).rejects.toMatchObject({ kind, message: expect.stringContaining(words) });
});

test('a download ends when its time is up', async () => {
  const deadline = new AbortController();
  const downloading = get('/silent', deadline.signal);
  await until(() => asked.includes('/silent'));
  deadline.abort();
  await expect(downloading).rejects.toThrow('took too long');
});
