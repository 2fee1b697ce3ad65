import { PageSize, parse, ThreadBody } from './bodies.ts';
import { reach } from './message-routes.ts';
import { Refusal, TEXT, type Channel } from './model.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

/** https://discord.com/developers/docs/topics/threads */
export function channelRoutes(world: World): Route[] {
  const archivedAt = (thread: Channel) => Date.parse(thread.thread_metadata!.archive_timestamp);
  return [
    {
      method: 'GET',
      path: '/channels/*',
      operation: 'read',
      handle: ({ params }) => reach(world, params[0]!),
    },
    {
      method: 'PATCH',
      path: '/channels/*',
      operation: 'other',
      bucket: (body) => (body.name ? 'rename' : undefined),
      handle({ params, body }) {
        const thread = reach(world, params[0]!, 'SendMessagesInThreads');
        if (!thread.thread_metadata) {
          reach(world, thread.id, 'ManageChannels').parent_id = body.parent_id;
          world.dispatch('CHANNEL_UPDATE', thread);
          return thread;
        }
        if (thread.thread_metadata.locked) throw new Refusal(160005);
        const { archived = thread.thread_metadata.archived, name } = body;
        if (name) {
          if (archived) throw new Refusal(50083);
          if (thread.owner_id !== world.bot.id) throw new Refusal(50013);
          thread.name = parse(ThreadBody, body).name;
        }
        world.setThreadState(thread, { archived });
        return thread;
      },
    },
    {
      method: 'POST',
      path: '/channels/*/messages/*/threads',
      operation: 'open-thread',
      status: 201,
      handle({ params: [channelId = '', id = ''], body }) {
        const parent = reach(world, channelId, 'CreatePublicThreads');
        if (parent.type !== TEXT) throw new Refusal(50024);
        const { name } = parse(ThreadBody, body);
        const starter = world.messagesIn(channelId).get(id)?.message;
        if (!starter) throw new Refusal(10008);
        if (world.channels.has(id)) throw new Refusal(160004);
        const thread = world.addThread(channelId, name, world.bot.id, id);
        starter.flags |= 1 << 5;
        world.announce('MESSAGE_UPDATE', starter);
        world.addMessage(thread, { author: world.bot, type: 21, referenced_message: starter });
        return thread;
      },
    },
    {
      method: 'GET',
      path: '/guilds/*/roles',
      operation: 'read',
      handle: () => [...world.roles.values()],
    },
    {
      method: 'GET',
      path: '/guilds/*/threads/active',
      operation: 'read',
      handle: () => ({ threads: world.threads(false).reverse(), members: [], has_more: false }),
    },
    {
      method: 'GET',
      path: '/channels/*/threads/archived/public',
      operation: 'read',
      handle({ params, query }) {
        const parent = reach(world, params[0]!, 'ReadMessageHistory');
        const limit = parse(PageSize, query.get('limit') ?? 50);
        const before = query.has('before') ? Date.parse(query.get('before')!) : Infinity;
        const threads = world
          .threads(true)
          .filter((thread) => thread.parent_id === parent.id && archivedAt(thread) < before)
          .sort((a, b) => archivedAt(b) - archivedAt(a));
        return { threads: threads.slice(0, limit), members: [], has_more: threads.length > limit };
      },
    },
    {
      method: 'POST',
      path: '/users/@me/channels',
      operation: 'other',
      handle: ({ body }) => world.directChannel(body.recipient_id),
    },
  ];
}
