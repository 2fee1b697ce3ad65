import { setTimeout as sleep } from 'node:timers/promises';
import { Events, GatewayDispatchEvents as Dispatch, InteractionType } from 'discord.js';
import type { APIInteraction, GatewayDispatchPayload } from 'discord.js';
import type { Logger } from 'pino';
import type { ChatEvent, MessageEvent } from '../../chat/events.ts';
import type { CommandListing, Inbox, Listener, Presence } from '../../chat/listener.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { about } from '../person-event.ts';
import { Connection } from './connection.ts';
import { formFor } from './controls.ts';
import { toChatError } from './errors.ts';
import { threadRef } from './ids.ts';
import { InteractionReply, openForm } from './interaction-reply.ts';
import { controlEvent } from './interactions.ts';
import { MissedMessages } from './missed.ts';
import { checkApplication, describePresence } from './setup.ts';
import { registerCommands } from './slash-commands.ts';
import { Translator, type Place } from './translator.ts';

const LOOK_UP_RETRY_MS = 1000;

/**
 * The way in from Discord. It reads raw payloads, which look the same live and in history;
 * discord.js's own events drop messages in channels that it has not cached, and can change order.
 */
export class DiscordListener implements Listener {
  readonly #settings: DiscordSettings;
  readonly #log: Logger;
  readonly #connection: Connection;
  readonly #translator: Translator;
  readonly #missed: MissedMessages;
  readonly #stopped = new AbortController();
  /** Ends with the last step in line. Steps run one by one, so that events keep their order. */
  #line: Promise<unknown> = Promise.resolve();
  #inbox: Inbox | undefined;
  #aliveAt = 0;
  /** Whether a new session still waits for its servers. */
  #isLoading = false;

  constructor(settings: DiscordSettings, log: Logger) {
    this.#settings = settings;
    this.#log = log;
    this.#connection = new Connection(settings, log, () => this.#markAlive());
    this.#translator = new Translator(this.#connection.client, settings);
    this.#missed = new MissedMessages(
      this.#connection.client,
      settings,
      this.#translator,
      () => this.#inbox?.extraChannels() ?? [],
    );
  }

  get problem(): string | undefined {
    return this.#connection.problem;
  }

  get aliveAt(): number {
    return this.#aliveAt;
  }

  async start(inbox: Inbox, commands: readonly CommandListing[]): Promise<Presence> {
    const { client } = this.#connection;
    this.#inbox = inbox;
    client.on(Events.Raw, (packet: GatewayDispatchPayload) => this.#dispatch(packet, inbox));
    client.on(Events.GuildAvailable, () => {
      // Nothing is replayed when a server comes back from an outage.
      if (!this.#isLoading) this.#inLine(() => inbox.connected());
    });
    try {
      const applicationId = await checkApplication(client.rest);
      await this.#connection.open();
      void registerCommands(client, applicationId, commands, this.#log, this.#stopped.signal);
      await this.#line;
      return describePresence(client, applicationId, this.#settings);
    } catch (error) {
      await this[Symbol.asyncDispose]();
      throw error;
    }
  }

  missed(since: number): AsyncIterable<MessageEvent[]> {
    return this.#missed.everywhere(since);
  }

  missedIn(thread: ThreadRef, since: number): Promise<MessageEvent[]> {
    return this.#missed.inThread(thread, since);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#stopped.signal.aborted) return;
    this.#stopped.abort();
    await this.#connection[Symbol.asyncDispose]();
  }

  #dispatch({ t, d }: GatewayDispatchPayload, inbox: Inbox): void {
    const translator = this.#translator;
    const deliver = (event: ChatEvent): void => void this.#deliver(inbox, event);
    switch (t) {
      case Dispatch.Ready: {
        // A new session replays nothing. Its events wait until the servers are in the cache.
        const { client } = this.#connection;
        const cached = new Promise((resolve) =>
          client.once(Events.ShardReady, () => resolve((this.#isLoading = false))),
        );
        this.#isLoading = true;
        this.#inLine(() => cached.then(() => inbox.connected()));
        return this.#markAlive();
      }
      case Dispatch.MessageCreate:
        if (!translator.isFromOthers(d)) return;
        return this.#at(d, (place) => deliver(translator.message(d, place)));
      case Dispatch.MessageUpdate: {
        const editedAt = d.edited_timestamp;
        if (!editedAt || !translator.isFromOthers(d)) return;
        return this.#at(d, (place) => deliver(translator.edit(d, editedAt, place)));
      }
      case Dispatch.MessageDelete:
        return this.#at(d, (place) => deliver(translator.deletion(d.id, place)));
      case Dispatch.MessageDeleteBulk:
        return this.#at(d, (place) =>
          d.ids.forEach((id) => deliver(translator.deletion(id, place))),
        );
      case Dispatch.ThreadDelete: {
        const thread = threadRef(d.id, d.parent_id ?? '');
        const id = `${d.id}:thread-deleted`;
        return this.#inLine(() => deliver({ kind: 'deletion', id, at: Date.now(), thread }));
      }
      case Dispatch.InteractionCreate:
        return this.#interact(d, inbox);
      default:
    }
  }

  #interact(interaction: APIInteraction, inbox: Inbox): void {
    const { type, channel, guild_id } = interaction;
    const { rest } = this.#connection.client;
    if (!channel || type === InteractionType.ApplicationCommandAutocomplete) return;
    const form = type === InteractionType.MessageComponent && formFor(interaction);
    if (form) return void openForm(rest, interaction, form, this.#log);

    const reply = new InteractionReply(rest, interaction, this.#log);
    this.#at({ channel_id: channel.id, guild_id }, (place) => {
      const names = this.#translator.names(place);
      const event = controlEvent(interaction, place, names, reply.respond.bind(reply));
      void Promise.resolve(event && this.#deliver(inbox, event)).then(() => reply.finish());
    });
  }

  async #deliver(inbox: Inbox, event: ChatEvent): Promise<void> {
    try {
      await inbox.receive(event);
    } catch (error) {
      this.#log.error({ err: error, ...about(event) }, 'A Discord event was not taken in');
    }
  }

  /** Runs `step` in its turn, once the place is known. While Discord fails, the line waits. */
  #at(source: { channel_id: string; guild_id?: string }, step: (place: Place) => void): void {
    this.#inLine(async () => {
      while (!this.#stopped.signal.aborted) {
        const place = await this.#translator
          .place(source.channel_id, source.guild_id)
          .catch(toChatError);
        if (!(place instanceof Error)) return step(place);
        this.#log.warn(`Could not look up channel ${source.channel_id}. ${place.message}`);
        if (place.kind !== 'unavailable') return;
        await sleep(LOOK_UP_RETRY_MS);
      }
    });
  }

  /** A server in an outage sends no events, so a heartbeat then proves nothing. */
  #markAlive(): void {
    if (this.#missed.isBlind) return;
    const now = Date.now();
    this.#inLine(() => {
      // A new session learns of an outage only once its servers are loaded.
      if (!this.#missed.isBlind) this.#aliveAt = now;
    });
  }

  #inLine(step: () => unknown): void {
    this.#line = this.#line
      .then(() => (this.#stopped.signal.aborted ? undefined : step()))
      .catch((error: unknown) =>
        this.#log.error({ err: error }, 'A Discord event could not be read'),
      );
  }
}
