import { CommandsBody, parse } from './bodies.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

const MESSAGE_CONTENT_LIMITED = 1 << 19;

/** What a bot asks about itself before it connects. */
export function applicationRoutes(world: World, gatewayUrl: () => string): Route[] {
  const get = (path: string, handle: Route['handle']): Route => ({
    method: 'GET',
    path,
    operation: 'other',
    handle,
  });
  return [
    get('/gateway/bot', () => ({
      url: gatewayUrl(),
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
    })),
    get('/users/@me', () => ({ ...world.bot, mfa_enabled: false, locale: 'en-US' })),
    get('/applications/@me', () => ({
      id: world.bot.id,
      name: world.bot.username,
      bot: world.bot,
      flags: world.contentIntent ? MESSAGE_CONTENT_LIMITED : 0,
    })),
    get('/applications/*/commands', () => world.commands),
    {
      method: 'PUT',
      path: '/applications/*/commands',
      operation: 'other',
      handle({ body }) {
        world.commands = parse(CommandsBody, body).map((command) => ({
          id: world.nextId(),
          application_id: world.bot.id,
          version: world.nextId(),
          type: 1,
          default_member_permissions: null,
          ...command,
          // Discord leaves out a `required` that is false.
          options: command.options?.map((option) => ({
            ...option,
            required: option.required || undefined,
          })),
        }));
        return world.commands;
      },
    },
  ];
}
