import { Refusal } from './model.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

/** Finding servers and people with no gateway. https://discord.com/developers/docs/resources/guild */
export function directoryRoutes(world: World): Route[] {
  const get = (path: string, handle: Route['handle']): Route => ({
    method: 'GET',
    path,
    operation: 'other',
    handle,
  });
  const user = (id = '') => {
    const found = world.users.get(id);
    if (!found) throw new Refusal(10013);
    return found;
  };
  const member = (id?: string) => ({ ...world.member(user(id)), user: user(id) });
  const server = { id: world.guildId, name: 'Acme', icon: null, features: [] };
  return [
    get('/users/@me/guilds', () =>
      world.joined ? [{ ...server, owner: false, permissions: world.botRole.permissions }] : [],
    ),
    get('/users/*', ({ params }) => user(params[0])),
    // Unlike the gateway's copy, it has no channels or members.
    get('/guilds/*', () => ({
      ...server,
      owner_id: world.ownerId,
      roles: [...world.roles.values()],
    })),
    get('/guilds/*/members/search', ({ query }) =>
      [...world.users.values()]
        .filter(({ username }) => username.startsWith(query.get('query')!))
        .map(({ id }) => member(id)),
    ),
    get('/guilds/*/members/*', ({ params }) => member(params[1])),
  ];
}
