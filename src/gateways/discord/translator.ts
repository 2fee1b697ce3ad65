import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
  InteractionType,
  Routes,
} from 'discord.js';
import type {
  APIInteraction,
  APIMessage,
  Client,
  GatewayMessageCreateDispatchData,
} from 'discord.js';
import type { ClickEvent, CommandEvent, MessageEvent, RevisionEvent } from '../../chat/events.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { Post } from '../../chat/post.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { THREAD_LOCKED, toChatError } from './errors.ts';
import { directRef, onlyOnce, threadRef, timeOf } from './ids.ts';
import { obstacleIn } from './permissions.ts';
import { author, isSpoken, person, plainText, type Names } from './reading.ts';
import { renderPost } from './render.ts';

/** Only the gateway's copy of a message has `member`. */
type AnyMessage = APIMessage & Pick<GatewayMessageCreateDispatchData, 'member'>;

/** Where something happened. */
export interface Place {
  /** Absent in a DM. */
  guildId: string | undefined;
  /** The channel, or the thread's parent. */
  channelId: string;
  /** Absent at channel level. */
  thread?: ThreadRef;
}

/** Turns Discord's payloads, live or from history, into chat events. */
export class Translator {
  readonly #client: Client;
  readonly #roleIds: ReadonlySet<string>;

  constructor(client: Client, settings: DiscordSettings) {
    this.#client = client;
    this.#roleIds = new Set(settings.allowed_role_ids);
  }

  /** Asks Discord only about a thread that is not in the cache. */
  async place(channelId: string, guildId: string | undefined): Promise<Place> {
    if (!guildId) return { guildId, channelId, thread: directRef(channelId) };
    const channel = await this.#client.channels.fetch(channelId);
    if (!channel?.isThread() || !channel.parentId) return { guildId, channelId };
    return { guildId, channelId: channel.parentId, thread: threadRef(channelId, channel.parentId) };
  }

  isFromOthers(message: APIMessage): boolean {
    return isSpoken(message) && message.author.id !== this.#client.user?.id;
  }

  message(message: AnyMessage, place: Place): MessageEvent {
    const names = this.#names(place);
    const mentioned = [...message.mentions.map(({ id }) => id), ...message.mention_roles];
    // A reply pings its original's author unasked, so words that open with another's name win.
    const opening = /^\s*<@[!&]?(\d+)>/.exec(message.content)?.[1];
    const callsBot = mentioned
      .filter(names.isBot)
      .some((id) => !opening || message.content.includes(`${id}>`));
    return {
      kind: 'message',
      id: message.id,
      at: timeOf(message.id),
      sender: { ...author(message, message.member?.nick), isOutsider: false },
      message: { channelId: message.channel_id, id: message.id },
      thread: place.thread ?? threadRef(message.id, place.channelId),
      opensThread: !place.thread,
      text: plainText(message, names),
      addressee:
        callsBot || (opening && names.isBot(opening)) ? 'bot' : opening ? 'other' : 'nobody',
      quote: quoteOf(message, names),
      obstacle: this.#obstacle(place),
      respond: (post) => this.#reply(message, post),
    };
  }

  /** A pin or a link preview sends an update too, with the time of the last real edit, if any. */
  edit(message: APIMessage, editedAt: string, place: Place): RevisionEvent {
    const at = Date.parse(editedAt);
    const text = plainText(message, this.#names(place));
    return { ...revision(message.id, place), id: `${message.id}:edited:${at}`, at, text };
  }

  deletion(messageId: string, place: Place): RevisionEvent {
    return { ...revision(messageId, place), id: `${messageId}:deleted`, at: Date.now() };
  }

  interaction(
    interaction: APIInteraction,
    { channelId, thread }: Place,
    respond: (post: Post) => Promise<void>,
  ): CommandEvent | ClickEvent | undefined {
    const user = interaction.member?.user ?? interaction.user;
    if (!user) return undefined;
    const sender = { ...person(user, interaction.member?.nick), isOutsider: false };
    const base = { id: interaction.id, at: timeOf(interaction.id), sender, respond };

    if (interaction.type === InteractionType.MessageComponent) {
      const { id, message_reference: original } = interaction.message;
      // At channel level, our message is a reply to the one that would open the thread.
      const home = thread ?? threadRef(original?.message_id ?? id, channelId);
      return { ...base, kind: 'click', buttonId: interaction.data.custom_id, thread: home };
    }
    if (interaction.type !== InteractionType.ApplicationCommand) return undefined;
    if (interaction.data.type !== ApplicationCommandType.ChatInput) return undefined;
    const { name, options: [option] = [] } = interaction.data;
    const text = option?.type === ApplicationCommandOptionType.String ? option.value : '';
    return {
      ...base,
      kind: 'command',
      name,
      text,
      channelId,
      isDirect: !interaction.guild_id,
      thread,
    };
  }

  #names({ guildId }: Place): Names {
    const botId = this.#client.user?.id;
    const guild = this.#client.guilds.cache.get(guildId ?? '');
    return {
      // Autocomplete offers the bot's own role under the same name as the bot.
      isBot: (id) =>
        [id, guild?.roles.cache.get(id)?.tags?.botId].includes(botId ?? '') ||
        this.#roleIds.has(id),
      of: (id) => (guild?.roles.cache.get(id) ?? guild?.channels.cache.get(id))?.name,
    };
  }

  #obstacle({ guildId, channelId, thread }: Place): string | undefined {
    const channels = this.#client.guilds.cache.get(guildId ?? '')?.channels.cache;
    const inside = thread && channels?.get(thread.id);
    if (inside?.isThread() && inside.locked) return THREAD_LOCKED;
    const channel = channels?.get(channelId);
    return channel && obstacleIn(channel, !thread);
  }

  async #reply({ id, channel_id }: APIMessage, post: Post): Promise<void> {
    const body = {
      ...renderPost(post),
      ...onlyOnce(`response:${id}`),
      message_reference: { message_id: id, fail_if_not_exists: false },
    };
    await this.#client.rest
      .post(Routes.channelMessages(channel_id), { body })
      .catch((error: unknown) => {
        throw toChatError(error);
      });
  }
}

function revision(messageId: string, place: Place): Omit<RevisionEvent, 'id' | 'at'> {
  return {
    kind: 'revision',
    messageId,
    thread: place.thread ?? threadRef(messageId, place.channelId),
  };
}

function quoteOf(message: APIMessage, names: Names): MessageEvent['quote'] {
  // Discord does not say who wrote a forwarded message.
  const forwarded = message.message_snapshots?.[0]?.message;
  if (forwarded)
    return {
      author: 'a forwarded message',
      text: plainText({ ...forwarded, mentions: forwarded.mentions ?? [] }, names),
    };
  const original = message.referenced_message;
  return original
    ? { author: author(original).displayName, text: plainText(original, names) }
    : undefined;
}
