import { RESTJSONErrorCodes as Code, Routes } from 'discord.js';
import type {
  APIChannel,
  APIMessage,
  APIThreadChannel,
  Client,
  Guild,
  RouteLike,
} from 'discord.js';
import type { MessageEvent } from '../../chat/events.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { toChatError, unless } from './errors.ts';
import { directRef, threadRef, timeOf } from './ids.ts';
import { messagesAfter, PAGE_SIZE, starterOf, type Get } from './pages.ts';
import { holdsThreads, lacking, takesMessages, TO_READ } from './permissions.ts';
import type { Place, Translator } from './translator.ts';

/** One place that the bot may no longer read must not keep it from reading the others. */
const OUT_OF_REACH = [Code.MissingAccess, Code.MissingPermissions, Code.UnknownChannel];
const NO_DM = [
  Code.UnknownUser,
  Code.CannotSendMessagesToThisUser,
  Code.InvalidRecipients,
  Code.InvalidFormBodyOrContentType,
];

interface ThreadList {
  threads: APIThreadChannel[];
  has_more?: boolean;
}

/** Reads from history what the socket did not deliver. */
export class MissedMessages {
  readonly #client: Client;
  readonly #settings: DiscordSettings;
  readonly #translator: Translator;
  readonly #extraChannels: () => Iterable<string>;

  constructor(
    client: Client,
    settings: DiscordSettings,
    translator: Translator,
    extraChannels: () => Iterable<string>,
  ) {
    this.#extraChannels = extraChannels;
    this.#client = client;
    this.#settings = settings;
    this.#translator = translator;
  }

  /**
   * Whether a server in an outage may hold a channel that the bot listens in.
   * https://discord.com/developers/docs/events/gateway#guild-availability
   */
  get isBlind(): boolean {
    const { guilds, channels } = this.#client;
    const isUp = (id: string): boolean => {
      const channel = channels.cache.get(id);
      return channel !== undefined && 'guild' in channel && channel.guild.available;
    };
    if (guilds.cache.every(({ available }) => available)) return false;
    return !this.#listed()?.values().every(isUp);
  }

  /** The channels that the bot listens in, or undefined if that is all of them. */
  #listed(): Set<string> | undefined {
    const { allowed_channels: allowed } = this.#settings;
    return allowed.length > 0 ? new Set([...allowed, ...this.#extraChannels()]) : undefined;
  }

  async *everywhere(since: number): AsyncGenerator<MessageEvent[]> {
    for (const guild of this.#client.guilds.cache.values()) {
      if (guild.available) yield* this.#inGuild(guild, since);
    }
    if (!this.#settings.allow_dm) return;
    for (const channelId of await this.#directChannels(since)) {
      const batch = await this.inThread(directRef(channelId), since);
      if (batch.length > 0) yield batch;
    }
  }

  async inThread(thread: ThreadRef, since: number): Promise<MessageEvent[]> {
    const parent = this.#client.channels.cache.get(thread.channelId);
    const place = {
      guildId: parent && 'guildId' in parent ? parent.guildId : undefined,
      channelId: thread.channelId,
    };
    const [starter, inside] = await Promise.all([
      timeOf(thread.rootId) > since
        ? unless(OUT_OF_REACH, starterOf(this.#get, thread))
        : undefined,
      this.#read(thread.rootId, { ...place, thread }, since),
    ]);
    return [...this.#translate(starter ? [starter] : [], place), ...inside];
  }

  async *#inGuild(guild: Guild, since: number): AsyncGenerator<MessageEvent[]> {
    const listed = this.#listed();
    const channels = guild.channels.cache
      .filter((channel) => listed?.has(channel.id) ?? true)
      .filter((channel) => holdsThreads(channel) && lacking(channel, TO_READ).length === 0);
    if (channels.size === 0) return;
    const active = await unless(
      OUT_OF_REACH,
      this.#get<ThreadList>(Routes.guildActiveThreads(guild.id)),
    );

    for (const [channelId, channel] of channels) {
      const place = { guildId: guild.id, channelId };
      const openers = takesMessages(channel) ? await this.#read(channelId, place, since) : [];
      const batches = new Map(openers.map((event) => [event.thread.id, [event]]));
      const threads = [
        ...(active?.threads.filter(({ parent_id }) => parent_id === channelId) ?? []),
        ...((await unless(OUT_OF_REACH, this.#archivedSince(channelId, since))) ?? []),
      ];
      const lively = new Set(
        threads.filter((thread) => hasNews(thread, since)).map(({ id }) => id),
      );
      for (const id of new Set(batches.keys()).union(lively)) {
        const thread = threadRef(id, channelId);
        const inside = lively.has(id) ? await this.#read(id, { ...place, thread }, since) : [];
        const batch = [...(batches.get(id) ?? []), ...inside];
        if (batch.length > 0) yield batch;
      }
    }
  }

  /** The last archived come first. https://discord.com/developers/docs/resources/channel#list-public-archived-threads */
  async #archivedSince(channelId: string, since: number): Promise<APIThreadChannel[]> {
    const found: APIThreadChannel[] = [];
    const query: Record<string, string> = { limit: String(PAGE_SIZE) };
    for (;;) {
      const page = await this.#get<ThreadList>(Routes.channelThreads(channelId, 'public'), query);
      found.push(...page.threads);
      const before = page.threads.at(-1)?.thread_metadata?.archive_timestamp;
      if (!page.has_more || !before || Date.parse(before) <= since) return found;
      query.before = before;
    }
  }

  /** No route lists a bot's DMs, but opening one that exists returns it. */
  async #directChannels(since: number): Promise<Set<string>> {
    const ids = new Set<string>();
    for (const recipient_id of this.#settings.allowed_users) {
      const opening = this.#client.rest.post(Routes.userChannels(), { body: { recipient_id } });
      const channel = (await unless(NO_DM, opening)) as APIChannel | undefined;
      if (channel && hasNews(channel, since)) ids.add(channel.id);
    }
    return ids;
  }

  async #read(channelId: string, place: Place, since: number): Promise<MessageEvent[]> {
    const reading = Array.fromAsync(messagesAfter(this.#get, channelId, since));
    return this.#translate((await unless(OUT_OF_REACH, reading)) ?? [], place);
  }

  #translate(messages: APIMessage[], place: Place): MessageEvent[] {
    return messages
      .filter((message) => this.#translator.isFromOthers(message))
      .map((message) => this.#translator.message(message, place));
  }

  readonly #get: Get = <T>(route: RouteLike, query?: Record<string, string>) =>
    this.#client.rest.get(route, { query: new URLSearchParams(query) }).catch((error: unknown) => {
      throw toChatError(error);
    }) as Promise<T>;
}

function hasNews(channel: APIChannel, since: number): boolean {
  const last = 'last_message_id' in channel && channel.last_message_id;
  return last ? timeOf(last) > since : false;
}
