import {
  checkBlocks,
  emojiNamed,
  type Json,
  pingsIn,
  Refusal,
  visibleText,
  withChunks,
} from './display.ts';
import {
  BOT_ID,
  directChannel,
  type Message,
  threadOf,
  USERS,
  type Workspace,
} from './workspace.ts';

export type Methods = Record<string, (args: Json) => Json>;

const STREAM_LIFE_MS = 5 * 60_000;
const STREAM_BYTES = 10_600;

/** `markdown_text` stands for one Markdown block, and goes with no other content. */
function contentIn({ text = '', blocks, markdown_text }: Json): Json {
  if (!markdown_text) return { text, blocks };
  if (text || blocks) throw new Refusal('markdown_text_conflict');
  return { text, blocks: [{ type: 'markdown', text: markdown_text }] };
}

const chunksIn = ({ chunks = [], markdown_text }: Json): Json[] =>
  markdown_text ? [{ type: 'markdown_text', text: markdown_text }] : chunks;

/** The Web API's methods that change something. `agent` says what the workspace offers. */
export function writeMethods(
  workspace: Workspace,
  agent: { streaming: boolean; agentStatus: boolean },
): Methods {
  const checkWritable = (channel: string) => {
    workspace.checkMember(channel);
    if (!workspace.writable) throw new Refusal('restricted_action');
  };
  const target = (channel: string, ts: string) => {
    checkWritable(channel);
    return workspace.get(ts, channel);
  };
  const written = (message: Message) => {
    for (const id of pingsIn(message.wire.text, message.wire.blocks)) message.pinged.add(id);
    workspace.wrote(message);
    return { channel: message.channel, ts: message.wire.ts };
  };
  const create = ({ channel, thread_ts, text = '', blocks, metadata }: Json) => {
    checkWritable(channel);
    if (thread_ts && workspace.thread(`${channel}:${thread_ts}`).length === 0) {
      throw new Refusal('thread_not_found');
    }
    checkBlocks(blocks);
    const fields = { user: USERS.bot, bot_id: BOT_ID, thread_ts, text, blocks, metadata };
    const message = workspace.add(channel, fields);
    workspace.announce(message);
    return message;
  };
  const isStreaming = ({ streamingSince = -Infinity }: Message) =>
    Date.now() - streamingSince < STREAM_LIFE_MS;
  const grown = (blocks: Json[], chunks: Json[] = []) => {
    const next = withChunks(blocks, chunks);
    if (Buffer.byteLength(visibleText('', next)) > STREAM_BYTES) throw new Refusal('msg_too_long');
    checkBlocks(next);
    return next;
  };
  const append = (args: Json) => {
    const message = target(args.channel, args.ts);
    if (message.stoppedByUser) throw new Refusal('stopped_by_user');
    if (!isStreaming(message)) throw new Refusal('message_not_in_streaming_state');
    workspace.change(message, { blocks: grown(message.wire.blocks, chunksIn(args)) });
    return message;
  };

  return {
    'chat.postMessage': (args) => {
      const content = contentIn(args);
      if (!content.text && !content.blocks?.length) throw new Refusal('no_text');
      return written(create({ ...args, ...content }));
    },
    'chat.update': ({ channel, ts, metadata, ...args }) => {
      const { text, blocks } = contentIn(args);
      const message = target(channel, ts);
      if (message.wire.user !== USERS.bot) throw new Refusal('cant_update_message');
      if (isStreaming(message)) throw new Refusal('streaming_state_conflict');
      if (Buffer.byteLength(text) > 4000) throw new Refusal('msg_too_long');
      checkBlocks(blocks);
      workspace.change(message, { text, blocks, ...(metadata && { metadata }) });
      return written(message);
    },
    'chat.delete': ({ channel, ts }) => workspace.remove(target(channel, ts)),
    'chat.postEphemeral': ({ channel, user, thread_ts, ...args }) => {
      workspace.checkMember(channel);
      const content = contentIn(args);
      checkBlocks(content.blocks);
      workspace.addEphemeral(channel, user, { ...content, thread_ts });
    },
    'conversations.open': ({ users }) => {
      if (!Object.values(USERS).includes(users)) throw new Refusal('user_not_found');
      workspace.directChannels.add(directChannel(users));
      return { channel: { id: directChannel(users) } };
    },

    'chat.startStream': ({ channel, thread_ts, recipient_user_id, recipient_team_id, ...args }) => {
      if (!agent.streaming) throw new Refusal('feature_disabled');
      if (!channel.startsWith('D') && !(recipient_user_id && recipient_team_id)) {
        throw new Refusal('missing_recipient_user_id');
      }
      const message = create({ channel, thread_ts, blocks: grown([], chunksIn(args)) });
      message.streamingSince = Date.now();
      return written(message);
    },
    'chat.appendStream': (args) => written(append(args)),
    'chat.stopStream': (args) => {
      const message = append(args);
      message.streamingSince = undefined;
      if (args.metadata) message.wire.metadata = args.metadata;
      if (agent.agentStatus) {
        workspace.statuses.set(threadOf(message), args.session_status ?? 'active');
      }
      return written(message);
    },
    'agents.sessions.setStatus': ({ channel_id, thread_ts, status }) => {
      if (!agent.agentStatus) throw new Refusal('feature_disabled');
      workspace.statuses.set(`${channel_id}:${thread_ts}`, status);
    },
    'agents.sessions.rename': ({ channel_id }) => {
      if (!agent.agentStatus) throw new Refusal('feature_disabled');
      workspace.checkMember(channel_id);
    },

    'reactions.add': ({ channel, timestamp, name }) => {
      const message = target(channel, timestamp);
      if (!emojiNamed(name)) throw new Refusal('invalid_name');
      if (message.reactions.includes(name)) throw new Refusal('already_reacted');
      message.reactions.push(name);
      workspace.wrote(message);
    },
    'reactions.remove': ({ channel, timestamp, name }) => {
      const message = target(channel, timestamp);
      if (!message.reactions.includes(name)) throw new Refusal('no_reaction');
      message.reactions = message.reactions.filter((other) => other !== name);
      workspace.wrote(message);
    },
  };
}
