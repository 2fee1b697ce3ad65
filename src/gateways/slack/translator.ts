import type { Logger } from 'pino';
import { z } from 'zod';
import type { ChatEvent, MessageEvent } from '../../chat/events.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { Answers } from './answers.ts';
import type { SlackApi } from './api.ts';
import { attachmentOf } from './files.ts';
import { threadRef, timeOf } from './ids.ts';
import { Interactions } from './interactions.ts';
import { attachmentMarkup, isShared, markupOf, withoutMentionsOf } from './markup.ts';
import { isOwn, isSpoken, Message } from './message.ts';
import type { People } from './people.ts';

const Callback = z.object({ event: z.looseObject({ type: z.string() }) });
const LiveMessage = Message.extend({
  channel: z.string(),
  message: Message.optional(),
  previous_message: Message.optional(),
});

/** Turns what Slack sends into chat events. What is no concern of ours becomes undefined. */
export class Translator {
  readonly #api: SlackApi;
  readonly #people: People;
  readonly #answers: Answers;
  readonly #interactions: Interactions;
  readonly #groupIds: string[];

  constructor(api: SlackApi, people: People, settings: SlackSettings, log: Logger) {
    this.#api = api;
    this.#people = people;
    this.#answers = new Answers(api, log);
    this.#interactions = new Interactions(api, people, this.#answers, log);
    this.#groupIds = settings.allowed_role_ids;
  }

  async envelope(type: string, body: unknown): Promise<ChatEvent | undefined> {
    if (type === 'slash_commands') return this.#interactions.slashCommand(body);
    if (type === 'interactive') return this.#interactions.interaction(body);
    if (type !== 'events_api') return undefined;
    const { event } = Callback.parse(body);
    if (event.type === 'agent_session_stopped') return this.#interactions.nativeStop(event);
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
    const others = await this.#withoutOwnMention(markup);
    const [{ sender, teamId }, { text, mentions }, quoted] = await Promise.all([
      this.#people.senderOf(message),
      this.#people.read(others),
      shared && this.#people.read(attachmentMarkup(shared)),
    ]);
    const thread = threadRef(channelId, message.thread_ts ?? message.ts);
    if (teamId && !sender.isBot) thread.starter = { id: sender.id, teamId };
    const opensThread = thread.rootId === message.ts;
    // A private message in a thread shows only once the thread exists.
    const asker = { userId: sender.id, channelId, rootId: opensThread ? undefined : thread.rootId };
    const opensWithMention = /^\s*<(@|!subteam\^)/.test(markup);
    return {
      kind: 'message',
      id: `${channelId}:${message.ts}`,
      at: timeOf(message.ts),
      sender,
      message: { channelId, id: message.ts },
      thread,
      opensThread,
      text: text.trim(),
      mentions,
      attachments: message.files.map(attachmentOf),
      addressee: others !== markup ? 'bot' : opensWithMention ? 'other' : 'nobody',
      ...(quoted?.text && {
        quote: { author: shared?.author_name ?? 'someone', text: quoted.text },
      }),
      respond: (post, extras) => this.#answers.send(asker, post, extras),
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
    const { text } = await this.#people.read(await this.#withoutOwnMention(markupOf(after)));
    return { ...revision, text: text.trim() };
  }

  async #withoutOwnMention(markup: string): Promise<string> {
    return withoutMentionsOf([(await this.#api.identity()).user_id, ...this.#groupIds], markup);
  }
}
