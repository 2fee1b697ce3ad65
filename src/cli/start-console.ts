import type { Hono } from 'hono';
import { agentsApi } from '../console/api/agents.ts';
import type { ApiParts } from '../console/api/parts.ts';
import { threadsApi } from '../console/api/threads.ts';
import { timersApi } from '../console/api/timers.ts';
import { usageApi } from '../console/api/usage.ts';
import { loginToken } from '../console/login.ts';
import { consoleServer } from '../console/server.ts';
import type { Platform } from '../gateways/platforms.ts';
import { admin } from '../gateways/web/places.ts';
import type { Context } from './context.ts';
import type { HttpServer } from './http.ts';
import type { SharedServices } from './start-gateways.ts';

/** Serves the console, and prints its link. */
export function startConsole(
  { settings, signingKey, env, log, stack }: Context,
  parts: { http: HttpServer; services: SharedServices; platforms: Platform[] },
): void {
  const apiParts: ApiParts = {
    ...parts.services,
    platforms: parts.platforms,
    admin: admin(env.USER || 'admin'),
    linkTo: async (thread) =>
      parts.platforms.find(({ name }) => name === thread.platform)?.linkTo(thread),
    log,
  };
  const apis: Record<string, Hono> = {
    threads: threadsApi(apiParts),
    agents: agentsApi(apiParts),
    timers: timersApi(apiParts),
    usage: usageApi(apiParts),
  };
  for (const { routes } of parts.platforms) if (routes) apis.chat = routes;

  const server = consoleServer({ http: settings.http, signingKey, apis, bot: settings.name, log });
  stack.use(parts.http.mount(server));

  // A browser sends the part after # to nobody, so the token is in no proxy's log.
  const linkAt = (base: string): string => `${new URL(base).href}#token=${loginToken(signingKey)}`;
  const { publicUrl, localUrl } = parts.http;
  // Not through `say`, which would mask it.
  console.log(`Console: ${linkAt(publicUrl)}`);
  // A proxy may pass on nothing but the events.
  if (publicUrl !== localUrl) console.log(`Console, on this machine: ${linkAt(localUrl)}`);
}
