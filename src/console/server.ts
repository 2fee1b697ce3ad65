import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Hono } from 'hono';
import { etag } from 'hono/etag';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import type { Logger } from 'pino';
import { z } from 'zod';
import { ChatError } from '../chat/chat.ts';
import type { HttpSettings } from '../config/settings.ts';
import { UPLOAD_LIMITS } from '../gateways/web/wire.ts';
import { ASSET_TYPES, findAssets } from './assets.ts';
import { atMost, loggedIn, ownSiteOnly, strictHeaders } from './guards.ts';
import { openSession } from './login.ts';

export interface ConsoleParts {
  http: HttpSettings;
  signingKey: string;
  /** Each is served under `/api/<name>`, behind the login. A page shows only if its API is here. */
  apis: Record<string, Hono>;
  bot: string;
  log: Logger;
}

const CHAT_STATUS = {
  unavailable: 503,
  unreachable: 410,
  'message-gone': 404,
  rejected: 400,
} as const;

const Login = z.object({ token: z.string() });

/** The console's page and API. A route refuses by throwing an `HTTPException` with a message. */
export function consoleServer({ http, signingKey, apis, bot, log }: ConsoleParts): Hono {
  const app = new Hono().use(strictHeaders(), ownSiteOnly(http));

  // The page holds no data, so it needs no login. It is built when it is first asked for.
  let assets: Promise<string> | undefined;
  for (const [file, type] of Object.entries(ASSET_TYPES)) {
    app.get(file === 'index.html' ? '/' : `/${file}`, etag(), async (c) => {
      assets ??= findAssets().catch((error: unknown) => {
        assets = undefined;
        throw error;
      });
      const content = await readFile(join(await assets, file));
      return c.body(content, 200, { 'Content-Type': type, 'Cache-Control': 'no-cache' });
    });
  }

  app.post('/api/login', atMost(1), async (c) => {
    const session = openSession(signingKey, Login.parse(await c.req.json()).token);
    if (session) {
      log.info({ audit: 'login' }, 'Someone logged in to the console');
      return c.json({ session });
    }
    throw new HTTPException(401, { message: 'That link is not, or no longer, the right one.' });
  });

  app.use('/api/*', loggedIn(signingKey), (c, next) => {
    // The extra megabyte is for the message's text.
    const megabytes = c.req.path === '/api/chat/messages' ? UPLOAD_LIMITS.megabytes + 1 : 1;
    return atMost(megabytes)(c, next);
  });
  app.get('/api/about', (c) => c.json({ bot, apis: Object.keys(apis) }));
  for (const [name, routes] of Object.entries(apis)) app.route(`/api/${name}`, routes);

  app.notFound((c) => c.json({ error: 'There is nothing at this address.' }, 404));
  app.onError((error, c) => {
    const refusal = asRefusal(error);
    if (refusal) return c.json({ error: refusal.message }, refusal.status);
    log.error({ err: error, path: c.req.path }, 'A request to the console failed');
    return c.json({ error: 'That failed, because of an error that is in the log.' }, 500);
  });
  return app;
}

function asRefusal(error: Error): { status: ContentfulStatusCode; message: string } | undefined {
  if (error instanceof HTTPException) return error;
  if (error instanceof ChatError)
    return { status: CHAT_STATUS[error.kind], message: error.message };
  if (error instanceof z.ZodError) return { status: 400, message: z.prettifyError(error) };
  if (error instanceof SyntaxError) return { status: 400, message: 'The request is not JSON.' };
  return undefined;
}
