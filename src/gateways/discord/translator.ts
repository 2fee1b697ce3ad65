import { Routes } from 'discord.js';
import type { APIMessage, Client, GatewayMessageCreateDispatchData } from 'discord.js';
import type { MessageEvent, RevisionEvent } from '../../chat/events.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { sendAnswer, type Send } from './answer.ts';
import { attachmentsOf } from './attachments.ts';
import { THREAD_LOCKED } from './errors.ts';
import { directRef, onlyOnce, threadRef, timeOf } from './ids.ts';
import { administers, obstacleIn } from './permissions.ts';
import { addressee, author, forwardedText, isSpoken, readText, type Names } from './reading.ts';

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
    const names = this.names(place);
    return {
      kind: 'message',
      id: message.id,
      at: timeOf(message.id),
      sender: { ...author(message, message.member?.nick), isOutsider: false },
      message: { channelId: message.channel_id, id: message.id },
      thread: place.thread ?? threadRef(message.id, place.channelId),
      opensThread: !place.thread,
      ...readText(message, names),
      attachments: attachmentsOf(message),
      server: this.#server(message, place),
      addressee: addressee(message, names),
      quote: quoteOf(message, names),
      obstacle: this.#obstacle(place),
      respond: (post, extras) => sendAnswer(this.#replyTo(message), post, extras?.file),
    };
  }

  /** A pin or a link preview sends an update too, with the time of the last real edit, if any. */
  edit(message: APIMessage, editedAt: string, place: Place): RevisionEvent {
    const at = Date.parse(editedAt);
    const { text } = readText(message, this.names(place));
    return { ...revision(message.id, place), id: `${message.id}:edited:${at}`, at, text };
  }

  deletion(messageId: string, place: Place): RevisionEvent {
    return { ...revision(messageId, place), id: `${messageId}:deleted`, at: Date.now() };
  }

  names({ guildId }: Place): Names {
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

  /** History does not give a sender's roles, so there only the owner is known to administer. */
  #server({ author: { id }, member }: AnyMessage, { guildId }: Place): MessageEvent['server'] {
    if (!guildId) return undefined;
    const guild = this.#client.guilds.cache.get(guildId);
    const roleIds = member ? [guildId, ...member.roles] : [];
    const held = roleIds.flatMap((role) => guild?.roles.cache.get(role)?.permissions ?? []);
    return { id: guildId, isAdmin: guild?.ownerId === id || administers(held) };
  }

  #obstacle({ guildId, channelId, thread }: Place): string | undefined {
    const channels = this.#client.guilds.cache.get(guildId ?? '')?.channels.cache;
    const inside = thread && channels?.get(thread.id);
    if (inside?.isThread() && inside.locked) return THREAD_LOCKED;
    const channel = channels?.get(channelId);
    return channel && obstacleIn(channel, !thread);
  }

  /** A response that is repeated leaves one copy of each of its messages. */
  #replyTo({ id, channel_id }: APIMessage): Send {
    let sent = 0;
    return (message, files) => {
      const body = {
        ...message,
        ...onlyOnce(`response:${id}:${sent++}:${message.content}`),
        message_reference: { message_id: id, fail_if_not_exists: false },
      };
      return this.#client.rest.post(Routes.channelMessages(channel_id), { body, files });
    };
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
  const forwarded = forwardedText(message, names);
  if (forwarded !== undefined) return { author: 'a forwarded message', text: forwarded };
  const original = message.referenced_message;
  return original
    ? { author: author(original).displayName, text: readText(original, names).text }
    : undefined;
}
