import { ChannelBody, EmojiBody, Overwrite, parse } from './bodies.ts';
import { reach } from './message-routes.ts';
import { bits, Refusal, TEXT } from './model.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

/** Making channels and emoji. https://discord.com/developers/docs/resources/guild#create-guild-channel */
export function hubRoutes(world: World): Route[] {
  const route = (method: string, path: string, handle: Route['handle']): Route => ({
    method,
    path,
    operation: method === 'GET' ? 'read' : 'other',
    handle,
  });
  const need = (mask: bigint) => {
    if (mask & ~BigInt(world.botRole.permissions)) throw new Refusal(50013);
  };
  const exists = ({ id }: { id: string }) => world.users.has(id) || world.roles.has(id);

  function setOverwrite([channelId, id]: string[], body?: unknown): void {
    const channel = reach(world, channelId!, 'ManageRoles');
    const added = body ? [{ id: id!, ...parse(Overwrite, body) }] : [];
    if (!added.every(exists)) throw new Refusal(10009);
    for (const { allow, deny } of added) need(BigInt(allow) | BigInt(deny));
    const others = channel.permission_overwrites!.filter((each) => each.id !== id);
    channel.permission_overwrites = [...others, ...added];
    world.dispatch('CHANNEL_UPDATE', channel);
  }

  return [
    route('GET', '/guilds/*/channels', () => world.guildChannels()),
    route('POST', '/guilds/*/channels', ({ body }) => {
      const { type, name, parent_id = null, permission_overwrites: all } = parse(ChannelBody, body);
      need(bits(['ManageChannels']));
      for (const { allow, deny } of all) need(BigInt(allow) | BigInt(deny));
      const channels = world.guildChannels();
      if (channels.length >= 500) throw new Refusal(30013);
      if (parent_id) reach(world, parent_id, 'ManageChannels');
      if (parent_id && channels.filter((each) => each.parent_id === parent_id).length >= 50) {
        throw new Refusal(50035, 'parent_id[CHANNEL_PARENT_MAX_CHANNELS]');
      }
      const kept =
        type === TEXT ? name.toLowerCase().replaceAll(' ', '-').replaceAll('.', '') : name;
      return world.addChannel(kept, type, { parent_id, permission_overwrites: all.filter(exists) });
    }),
    route('PUT', '/channels/*/permissions/*', ({ params, body }) => setOverwrite(params, body)),
    route('DELETE', '/channels/*/permissions/*', ({ params }) => setOverwrite(params)),
    route('GET', '/applications/*/emojis', () => ({ items: world.emojis })),
    route('POST', '/applications/*/emojis', ({ body }) => {
      const emoji = { id: world.nextId(), ...parse(EmojiBody, body) };
      if (world.emojis.some(({ name }) => name === emoji.name)) throw new Refusal(50035, 'name');
      world.emojis.push(emoji);
      return emoji;
    }),
  ];
}
