import { z } from 'zod';
import { ChatError } from '../../chat/chat.ts';
import type { ChatEvent, MessageEvent } from '../../chat/events.ts';
import type { Post } from '../../chat/post.ts';
import type { SlackSettings } from '../../config/settings.ts';
import type { SlackApi } from './api.ts';
import { contentOf } from './blocks.ts';
import { isDirect, threadRef, timeOf } from './ids.ts';
import { attachmentMarkup, isShared, markupOf } from './markup.ts';
import { isOwn, isSpoken, Message } from './message.ts';
import type { People } from './people.ts';

const RESPONSE_DUE_MS = 15_000;

const Callback = z.object({ event: z.looseObject({ type: z.string() }) });
const LiveMessage = Message.extend({
  channel: z.string(),
  message: Message.optional(),
  previous_message: Message.optional(),
});
const NativeStop = z.object({
  channel: z.string(),
  thread_ts: z.string(),
  user: z.string(),
  event_ts: z.string(),
});
// https://docs.slack.dev/reference/interaction-payloads/block_actions-payload
const Click = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  container: z.object({ message_ts: z.string(), thread_ts: z.string().optional() }),
  message: z.object({ thread_ts: z.string().optional() }).optional(),
  actions: z.tuple([z.object({ action_id: z.string(), action_ts: z.string() })]),
});
const SlashCommand = z.object({
  text: z.string().default(''),
  channel_id: z.string(),
  user_id: z.string(),
  trigger_id: z.string(),
  response_url: z.string(),
});

/** Turns what Slack sends into chat events. What is no concern of ours becomes undefined. */
export class Translator {
  readonly #api: SlackApi;
  readonly #people: People;
  readonly #groupIds: string[];

  constructor(api: SlackApi, people: People, settings: SlackSettings) {
    this.#api = api;
    this.#people = people;
    this.#groupIds = settings.allowed_role_ids;
  }

  async envelope(type: string, body: unknown): Promise<ChatEvent | undefined> {
    if (type === 'slash_commands') return this.#slashCommand(SlashCommand.parse(body));
    if (type === 'interactive') return this.#click(Click.parse(body));
    if (type !== 'events_api') return undefined;
    const { event } = Callback.parse(body);
    if (event.type === 'agent_session_stopped') return this.#nativeStop(NativeStop.parse(event));
    if (event.type !== 'message' && event.type !== 'app_mention') return undefined;
    const message = LiveMessage.parse(event);
    if (message.previous_message) return this.#change(message, message.previous_message);
    // Editing a mention sends `app_mention` again.
    return message.edited ? undefined : this.message(message.channel, message);
  }

  async message(channelId: string, message: Message): Promise<MessageEvent | undefined> {
    const bot = await this.#api.identity();
    if (!isSpoken(message) || isOwn(message, bot)) return undefined;
    const markup = markupOf(message);
    const shared = message.attachments.find(isShared);
    const [{ sender, teamId }, text, quoted, others] = await Promise.all([
      this.#people.authorOf(message),
      this.#prompt(markup),
      shared && this.#people.plainText(attachmentMarkup(shared)),
      this.#withoutOwnMention(markup),
    ]);
    const thread = threadRef(channelId, message.thread_ts ?? message.ts);
    if (teamId && !sender.isBot) thread.starter = { id: sender.id, teamId };
    const opensThread = thread.rootId === message.ts;
    const opensWithMention = /^\s*<(@|!subteam\^)/.test(markup);
    return {
      kind: 'message',
      id: `${channelId}:${message.ts}`,
      at: timeOf(message.ts),
      sender,
      message: { channelId, id: message.ts },
      thread,
      opensThread,
      text,
      addressee: others !== markup ? 'bot' : opensWithMention ? 'other' : 'nobody',
      ...(quoted && { quote: { author: shared?.author_name ?? 'someone', text: quoted } }),
      // A private message in a thread shows only once the thread exists.
      respond: this.#privately(sender.id, channelId, opensThread ? undefined : thread.rootId),
    };
  }

  async #change(
    { channel, ts, message: after }: z.infer<typeof LiveMessage>,
    before: Message,
  ): Promise<ChatEvent | undefined> {
    const thread = threadRef(channel, before.thread_ts ?? before.ts);
    const event = { id: `${channel}:${before.ts}:${ts}`, at: timeOf(ts), thread };
    // A deleted root that has replies is changed into a tombstone, and its thread lives on.
    if (!after && before.ts === thread.rootId) return { kind: 'deletion', ...event };
    if (before.bot_id || isOwn(before, await this.#api.identity())) return undefined;
    const revision = { kind: 'revision', ...event, messageId: before.ts } as const;
    if (!after || after.subtype === 'tombstone') return isSpoken(before) ? revision : undefined;
    if (after.text === before.text) return undefined;
    return { ...revision, text: await this.#prompt(markupOf(after)) };
  }

  async #click(click: z.infer<typeof Click>): Promise<ChatEvent> {
    const { user, channel, container, message, actions } = click;
    const [{ action_id, action_ts }] = actions;
    const rootId = message?.thread_ts ?? container.thread_ts ?? container.message_ts;
    return {
      kind: 'click',
      id: `${channel.id}:${action_ts}:${user.id}`,
      at: timeOf(action_ts),
      sender: (await this.#people.member(user.id)).sender,
      buttonId: action_id,
      thread: threadRef(channel.id, rootId),
      respond: this.#privately(user.id, channel.id, rootId),
    };
  }

  async #nativeStop(stop: z.infer<typeof NativeStop>): Promise<ChatEvent> {
    const { channel, thread_ts, user, event_ts } = stop;
    return {
      kind: 'command',
      id: `${channel}:${event_ts}:${user}`,
      at: timeOf(event_ts),
      sender: (await this.#people.member(user)).sender,
      name: 'cancel',
      text: '',
      channelId: channel,
      isDirect: isDirect(channel),
      thread: threadRef(channel, thread_ts),
      respond: this.#privately(user, channel, thread_ts),
    };
  }

  async #slashCommand(command: z.infer<typeof SlashCommand>): Promise<ChatEvent> {
    const line = await this.#people.plainText(command.text);
    const [, name = '', text = ''] = /^\/?(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
    return {
      kind: 'command',
      id: command.trigger_id,
      at: Date.now(),
      sender: (await this.#people.member(command.user_id)).sender,
      name: name.toLowerCase() || 'help',
      text,
      channelId: command.channel_id,
      isDirect: isDirect(command.channel_id),
      respond: (post) => respondAt(command.response_url, post),
    };
  }

  async #prompt(markup: string): Promise<string> {
    return (await this.#people.plainText(await this.#withoutOwnMention(markup))).trim();
  }

  async #withoutOwnMention(markup: string): Promise<string> {
    const ownIds = [(await this.#api.identity()).user_id, ...this.#groupIds];
    return markup.replace(/<(?:@|!subteam\^)(\w+)(?:\|[^<>]*)?> ?/g, (mention, id: string) =>
      ownIds.includes(id) ? '' : mention,
    );
  }

  #privately(user: string, channel: string, thread_ts?: string): (post: Post) => Promise<void> {
    return async (post) => {
      const args = { channel, user, thread_ts, ...contentOf(post) };
      await this.#api.call('chat.postEphemeral', { id: user }, args);
    };
  }
}

/** Unlike `chat.postEphemeral`, this works in a channel that the bot is not in. */
async function respondAt(url: string, post: Post): Promise<void> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ response_type: 'ephemeral', ...contentOf(post) }),
    signal: AbortSignal.timeout(RESPONSE_DUE_MS),
  }).catch((cause: unknown) => {
    throw new ChatError('unavailable', 'Slack could not be reached to answer a command.', {
      cause,
    });
  });
  await response.body?.cancel();
  if (response.ok) return;
  const kind = response.status >= 500 ? 'unavailable' : 'rejected';
  throw new ChatError(kind, `Slack refused the answer to a command with HTTP ${response.status}.`);
}
