import { afterEach, expect, jest, test } from '@jest/globals';
import { Hono } from 'hono';
import { pino } from 'pino';
import { loginToken, openSession } from '../../src/console/login.ts';
import { consoleServer } from '../../src/console/server.ts';

const KEY = 'a key that only this test knows';
const OWN = 'http://127.0.0.1:8420';

/** Requests go straight to the app. Their addresses are only names, and no socket is opened. */
function serve(public_url?: string) {
  const notes = new Hono()
    .get('/', (c) => c.json(['a note']))
    .post('/', async (c) => c.json(await c.req.json()))
    .get('/broken', () => {
      throw new Error('inner workings');
    });
  const http = { host: '127.0.0.1', port: 8420, console: true, public_url };
  const log = pino({ level: 'silent' });
  return consoleServer({ http, signingKey: KEY, apis: { notes }, bot: 'longthread', log });
}

const bearer = (value = openSession(KEY, loginToken(KEY))) => ({
  Authorization: `Bearer ${value}`,
});

afterEach(() => void jest.useRealTimers());

test('only the token of the link is swapped for a session, and no cookie is set', async () => {
  const app = serve();
  const logIn = (token: string) =>
    app.request(`${OWN}/api/login`, { method: 'POST', body: JSON.stringify({ token }) });
  expect((await logIn(loginToken('another key'))).status).toBe(401);
  const response = await logIn(loginToken(KEY));
  expect(response.headers.get('Set-Cookie')).toBeNull();
  const headers = bearer(((await response.json()) as { session: string }).session);
  expect(await (await app.request(`${OWN}/api/notes`, { headers })).json()).toEqual(['a note']);
});

test('the API refuses whoever has no session, a changed one or an old one', async () => {
  const status = async (headers: Record<string, string>) =>
    (await serve().request(`${OWN}/api/notes`, { headers })).status;
  const session = openSession(KEY, loginToken(KEY));
  expect(await status({})).toBe(401);
  expect(await status(bearer(loginToken(KEY)))).toBe(401);
  expect(await status(bearer(`9${session}`))).toBe(401);
  expect(await status(bearer(session))).toBe(200);
  jest.useFakeTimers({ now: Date.now() + 31 * 24 * 3_600_000 });
  expect(await status(bearer(session))).toBe(401);
});

test.each([
  [OWN, OWN, 200],
  ['http://localhost:9000', 'http://localhost:9000', 200],
  ['http://[::1]:8420', undefined, 200],
  ['http://bot.example', 'https://bot.example', 200],
  ['http://rebound.example:8420', undefined, 403],
  [OWN, 'http://127.0.0.1:3000', 403],
  [OWN, 'null', 403],
])('a request to %s from %s gets %d', async (address, origin, status) => {
  const headers = { ...bearer(), ...(origin && { Origin: origin }) };
  const response = await serve('https://bot.example').request(`${address}/api/notes`, { headers });
  expect(response.status).toBe(status);
});

test('the page comes with a policy that lets in nothing from elsewhere, and nothing inline', async () => {
  const response = await serve().request(`${OWN}/`);
  expect(await response.text()).toContain('<title>longthread</title>');
  const policy = response.headers.get('Content-Security-Policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toMatch(/unsafe|\*|http|data:/);
});

test('bad requests are refused in words, and a failure shows no inner workings', async () => {
  const answer = async (path: string, body?: string) => {
    const init = { method: body ? 'POST' : 'GET', headers: bearer(), body };
    const response = await serve().request(`${OWN}/api/${path}`, init);
    return `${response.status} ${((await response.json()) as { error: string }).error}`;
  };
  expect(await answer('notes', 'x'.repeat(2 ** 20 + 1))).toBe(
    '413 That is over the limit of 1 MB.',
  );
  expect(await answer('login', '{')).toBe('400 The request is not JSON.');
  expect(await answer('login', '{}')).toMatch(/^400 .*token/s);
  expect(await answer('notes/broken')).toBe(
    '500 That failed, because of an error that is in the log.',
  );
});
