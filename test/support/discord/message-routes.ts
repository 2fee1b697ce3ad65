import { MessageBody, PageSize, parse } from './bodies.ts';
import type { NewFile } from './files.ts';
import { DM, FORUM, Refusal, THREAD } from './model.ts';
import type { Channel, Embed, Permission, Row, Stored } from './model.ts';
import type { Route } from './rest.ts';
import type { World } from './world.ts';

/** Discord says "a few minutes". */
const NONCE_LIFE_MS = 120_000;

/** The channel, if the bot can see it and holds these permissions there. */
export function reach(world: World, id: string, ...permissions: Permission[]): Channel {
  const channel = world.channel(id);
  if (!world.may(channel, 'ViewChannel')) throw new Refusal(50001);
  if (!permissions.every((permission) => world.may(channel, permission))) throw new Refusal(50013);
  return channel;
}

/** https://discord.com/developers/docs/resources/message */
export function messageRoutes(world: World): Route[] {
  const nonces = new Map<string, { stored: Stored; at: number }>();

  function read([channelId, id]: string[], ...permissions: Permission[]): Stored {
    const stored = world.messagesIn(reach(world, channelId!, ...permissions).id).get(id!);
    if (!stored) throw new Refusal(10008);
    return stored;
  }

  function change(params: string[], ...permissions: Permission[]): Stored {
    const stored = read(params, ...permissions);
    if (world.channel(params[0]!).thread_metadata?.archived) throw new Refusal(50083);
    return stored;
  }

  function writable(id: string): Channel {
    const isThread = world.channel(id).type === THREAD;
    const channel = reach(world, id, isThread ? 'SendMessagesInThreads' : 'SendMessages');
    if (channel.type === FORUM) throw new Refusal(50008);
    if (channel.type === DM && !world.writable) throw new Refusal(50007);
    if (channel.thread_metadata?.locked) throw new Refusal(160005);
    return channel;
  }

  /** https://github.com/discord/discord-api-docs/issues/2601 */
  function permitted(channel: Channel, embeds: Embed[]): Embed[] {
    return world.may(channel, 'EmbedLinks') ? embeds : [];
  }

  function post(channel: Channel, body: MessageBody, files: NewFile[]): Stored {
    if (files.length > 0) reach(world, channel.id, 'AttachFiles');
    const { content = '', components = [], flags = 0, message_reference: reference } = body;
    const embeds = permitted(channel, body.embeds ?? []);
    if (!content && components.length + embeds.length + files.length === 0) {
      throw new Refusal(body.embeds?.length ? 50013 : 50006);
    }
    const earlier = body.enforce_nonce && nonces.get(body.nonce ?? '');
    if (earlier && Date.now() - earlier.at < NONCE_LIFE_MS) return earlier.stored;

    const original = reference && world.messagesIn(channel.id).get(reference.message_id)?.message;
    if (reference?.fail_if_not_exists && !original) throw new Refusal(50035, 'Unknown message');
    const stored = world.addMessage(channel, {
      author: world.bot,
      content,
      embeds,
      components: numbered(components),
      attachments: world.files.upload(files),
      flags,
      ...(original && { type: 19, referenced_message: original }),
    });
    stored.pinged = pings(body, original?.author.id);
    if (body.nonce) nonces.set(body.nonce, { stored, at: Date.now() });
    world.onWrite(stored);
    return stored;
  }

  const messages = '/channels/*/messages';
  const reaction = {
    path: `${messages}/*/reactions/*/@me`,
    operation: 'react',
    bucket: 'react',
  } as const;
  return [
    {
      method: 'POST',
      path: messages,
      operation: 'post',
      bucket: 'post',
      handle: ({ params, body, files }) =>
        wire(post(writable(params[0]!), parse(MessageBody, body), files)),
    },
    {
      method: 'PATCH',
      path: `${messages}/*`,
      operation: 'edit',
      bucket: 'edit',
      handle({ params, body }) {
        const stored = change(params);
        const { message } = stored;
        if (message.author !== world.bot) throw new Refusal(50005);
        if (!world.writable) throw new Refusal(50013);
        const { content, components, flags, ...rest } = { ...message, ...parse(MessageBody, body) };
        const embeds = permitted(world.channel(message.channel_id), rest.embeds);
        if (!content && components.length + embeds.length === 0) throw new Refusal(50006);
        const edited_timestamp = new Date().toISOString();
        Object.assign(message, {
          content,
          embeds,
          components: numbered(components),
          flags,
          edited_timestamp,
        });
        world.announce('MESSAGE_UPDATE', message);
        world.onWrite(stored);
        return wire(stored);
      },
    },
    {
      method: 'DELETE',
      path: `${messages}/*`,
      operation: 'other',
      bucket: 'remove',
      handle: ({ params }) => world.removeMessage(change(params).message),
    },
    {
      method: 'GET',
      path: `${messages}/*`,
      operation: 'read',
      handle: ({ params }) => wire(read(params, 'ReadMessageHistory')),
    },
    {
      method: 'GET',
      path: messages,
      operation: 'read',
      handle({ params, query }) {
        const channel = reach(world, params[0]!);
        if (!world.may(channel, 'ReadMessageHistory')) return [];
        return page([...world.messagesIn(channel.id).values()], query).map(wire);
      },
    },
    {
      method: 'PUT',
      ...reaction,
      handle({ params }) {
        const { reactions } = change(params, 'AddReactions', 'ReadMessageHistory');
        const emoji = params[2]!;
        if (!/^\p{RGI_Emoji}$|^\p{Extended_Pictographic}$/v.test(emoji)) throw new Refusal(10014);
        if (reactions.includes(emoji)) return;
        if (reactions.length === 20) throw new Refusal(30010);
        reactions.push(emoji);
      },
    },
    {
      method: 'DELETE',
      ...reaction,
      handle({ params }) {
        const stored = change(params);
        stored.reactions = stored.reactions.filter((emoji) => emoji !== params[2]);
      },
    },
    {
      method: 'POST',
      path: '/channels/*/typing',
      operation: 'other',
      bucket: 'typing',
      handle: ({ params }) => void writable(params[0]!),
    },
  ];
}

/** Every page is sorted newest first, but `after` picks the oldest messages above it. */
function page(all: Stored[], query: URLSearchParams): Stored[] {
  const limit = parse(PageSize, query.get('limit') ?? 50);
  const [after, before] = [query.get('after'), query.get('before')];
  if (after?.startsWith('-')) throw new Refusal(50035, 'after is not a snowflake');
  const picked = after
    ? all.filter(({ message }) => BigInt(message.id) > BigInt(after)).slice(0, limit)
    : all.filter(({ message }) => !before || BigInt(message.id) < BigInt(before)).slice(-limit);
  return picked.reverse();
}

/** https://discord.com/developers/docs/resources/message#allowed-mentions-object */
function pings(
  { content = '', allowed_mentions: allowed }: MessageBody,
  repliedTo?: string,
): string[] {
  const named = (pattern: RegExp, kind: 'users' | 'roles') =>
    [...content.matchAll(pattern)]
      .map(([, id]) => id!)
      .filter((id) => allowed.parse.includes(kind) || allowed[kind].includes(id));
  const everyone = allowed.parse.includes('everyone') && /@(everyone|here)/.test(content);
  return [
    ...new Set([
      ...named(/<@!?(\d+)>/g, 'users'),
      ...named(/<@&(\d+)>/g, 'roles'),
      ...(everyone ? ['everyone'] : []),
      ...(repliedTo && allowed.replied_user ? [repliedTo] : []),
    ]),
  ];
}

/** Discord gives an id to each component that has none. */
export function numbered(rows: Row[]): Row[] {
  let id = 0;
  return rows.map((row) => ({
    ...row,
    id: ++id,
    components: row.components.map((button) => ({ ...button, id: button.id ?? ++id })),
  }));
}

function wire({ message, reactions }: Stored): object {
  const counted = reactions.map((name) => ({
    emoji: { id: null, name },
    me: true,
    me_burst: false,
    count: 1,
    count_details: { normal: 1, burst: 0 },
    burst_colors: [],
  }));
  return { ...message, ...(counted.length > 0 && { reactions: counted }) };
}
