import { CommandsBody, parse } from './bodies.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

const MESSAGE_CONTENT_LIMITED = 1 << 19;
const UNUSED_APPLICATION_FIELDS = {
  icon: null,
  description: '',
  type: null,
  verify_key: '',
  redirect_uris: [],
  interactions_endpoint_url: null,
  role_connections_verification_url: null,
  approximate_guild_count: 1,
  approximate_user_install_count: 0,
  approximate_user_authorization_count: 0,
  explicit_content_filter: 0,
  team: null,
  eligible_oauth2_scopes: [],
};

/** What a bot asks about itself before it connects. */
export function applicationRoutes(world: World, gatewayUrl: () => string): Route[] {
  const get = (path: string, handle: Route['handle']): Route => ({
    method: 'GET',
    path,
    operation: 'other',
    handle,
  });
  const registered = (body: unknown) =>
    parse(CommandsBody, body).map(({ options, ...command }) => ({
      id: world.nextId(),
      application_id: world.bot.id,
      version: world.nextId(),
      type: 1,
      default_member_permissions: null,
      ...command,
      // Discord leaves out an empty list, and a `required` that is false.
      options: options?.length
        ? options.map((option) => ({ ...option, required: option.required || undefined }))
        : undefined,
    }));
  return [
    get('/gateway/bot', () => ({
      url: gatewayUrl(),
      shards: 1,
      session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
    })),
    get('/users/@me', () => ({ ...world.bot, mfa_enabled: false, locale: 'en-US' })),
    ...['', '/oauth2'].map((prefix) =>
      get(`${prefix}/applications/@me`, () => ({
        id: world.bot.id,
        name: world.bot.username,
        bot: world.bot,
        flags: world.contentIntent ? MESSAGE_CONTENT_LIMITED : 0,
        flags_new: String(world.contentIntent ? MESSAGE_CONTENT_LIMITED : 0),
        owner: world.bot,
        ...UNUSED_APPLICATION_FIELDS,
      })),
    ),
    get('/applications/*/commands', () => world.commands),
    get('/applications/*/guilds/*/commands', () => world.guildCommands),
    {
      method: 'PUT',
      path: '/applications/*/guilds/*/commands',
      operation: 'other',
      handle: ({ body }) => (world.guildCommands = registered(body)),
    },
    {
      method: 'PUT',
      path: '/applications/*/commands',
      operation: 'other',
      handle: ({ body }) => (world.commands = registered(body)),
    },
  ];
}
