import type { Hono } from 'hono';
import { loginToken } from '../console/login.ts';
import { consoleServer } from '../console/server.ts';
import type { Platform } from '../gateways/platforms.ts';
import type { Context } from './context.ts';
import type { HttpServer } from './http.ts';
import type { SharedServices } from './start-gateways.ts';

/** Serves the console, and prints its link. */
export function startConsole(
  { settings, signingKey, log, stack }: Context,
  parts: { http: HttpServer; services: SharedServices; platforms: Platform[] },
): void {
  const apis: Record<string, Hono> = {};
  for (const { routes } of parts.platforms) if (routes) apis.chat = routes;

  const server = consoleServer({ http: settings.http, signingKey, apis, bot: settings.name, log });
  stack.use(parts.http.mount(server));

  const link = new URL(settings.http.public_url ?? parts.http.url);
  if (['0.0.0.0', '[::]'].includes(link.hostname)) link.hostname = 'localhost';
  // A browser sends the part after # to nobody, so the token is in no proxy's log.
  link.hash = `token=${loginToken(signingKey)}`;
  // Not through `say`, which would mask it.
  console.log(`Console: ${link.href}`);
}
