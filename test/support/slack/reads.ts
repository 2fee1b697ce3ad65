import { type Json, Refusal } from './display.ts';
import {
  BOT_ID,
  CHANNELS,
  type Message,
  TEAM,
  threadOf,
  USERS,
  type Workspace,
} from './workspace.ts';
import type { Methods } from './writes.ts';

/** The Web API's methods that only read. No page holds more than `pageSize` items. */
export function readMethods(workspace: Workspace, pageSize: number): Methods {
  const page = (key: string, items: Json[], { cursor = 0, limit = 100 }: Json) => {
    const end = Number(cursor) + Math.min(Number(limit), pageSize);
    const next_cursor = end < items.length ? String(end) : '';
    return { [key]: items.slice(Number(cursor), end), response_metadata: { next_cursor } };
  };
  const within =
    ({ oldest = 0, latest = Infinity, inclusive }: Json) =>
    ({ wire: { ts } }: Message) =>
      (Number(ts) > Number(oldest) && Number(ts) < Number(latest)) ||
      (inclusive === 'true' && [oldest, latest].includes(ts));
  const listed = (messages: Message[], args: Json) => {
    const wires = messages.map((message) => {
      const thread = workspace.thread(threadOf(message));
      const hasReplies = thread[0] === message && thread.length > 1;
      return {
        ...message.wire,
        ...(hasReplies && { thread_ts: message.wire.ts, latest_reply: thread.at(-1)?.wire.ts }),
        metadata: args.include_all_metadata === 'true' ? message.wire.metadata : undefined,
        reactions: message.reactions.map((name) => ({ name, users: [USERS.bot], count: 1 })),
      };
    });
    return page('messages', wires, args);
  };
  const people = Object.entries(USERS).map(([name, id]) => ({
    id,
    name,
    team_id: id === USERS.external ? 'T0ELSEWHERE' : TEAM,
    is_bot: id === USERS.bot || id === USERS.otherBot,
    is_restricted: id === USERS.guest,
    profile: { display_name: name, real_name: name },
  }));

  return {
    'auth.test': () => ({
      user: 'bot',
      user_id: USERS.bot,
      bot_id: BOT_ID,
      team: 'Acme',
      team_id: TEAM,
    }),
    'users.info': ({ user: id }) => {
      const user = people.find((person) => person.id === id);
      if (!user) throw new Refusal('user_not_found');
      return { user };
    },
    'users.list': (args) =>
      page(
        'members',
        people.filter(({ team_id }) => team_id === TEAM),
        args,
      ),
    'users.conversations': (args) => {
      const joined = Object.entries(CHANNELS).filter(([, id]) => id !== CHANNELS.unjoined);
      const direct = args.types?.split(',').includes('im') ? [...workspace.directChannels] : [];
      const channels = [
        ...joined.map(([name, id]) => ({ id, name })),
        ...direct.map((id) => ({ id, is_im: true })),
      ];
      return page('channels', channels, args);
    },
    'conversations.info': ({ channel: id }) => {
      if (workspace.directChannels.has(id)) return { channel: { id, is_im: true } };
      const [name] = Object.entries(CHANNELS).find(([, each]) => each === id) ?? [];
      if (!name) throw new Refusal('channel_not_found');
      const is_private = id === CHANNELS.private;
      const kind = { is_channel: !is_private, is_group: is_private, is_im: false, is_private };
      return { channel: { id, name, ...kind, is_member: id !== CHANNELS.unjoined } };
    },
    'conversations.history': (args) => {
      workspace.checkMember(args.channel);
      const atChannelLevel = ({ wire }: Message) =>
        (wire.thread_ts ?? wire.ts) === wire.ts || wire.subtype === 'thread_broadcast';
      const messages = workspace.inChannel(args.channel).filter(atChannelLevel);
      return listed(messages.filter(within(args)).toReversed(), args);
    },
    // The root comes back whatever the range.
    'conversations.replies': (args) => {
      workspace.checkMember(args.channel);
      const [root, ...replies] = workspace.thread(`${args.channel}:${args.ts}`);
      if (!root) throw new Refusal('thread_not_found');
      return listed([root, ...replies.filter(within(args))], args);
    },
  };
}
