import type { Logger } from 'pino';
import type { MessageEvent } from '../../chat/events.ts';
import type { Inbox, Listener, Presence } from '../../chat/listener.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { about } from '../person-event.ts';
import { SlackApi } from './api.ts';
import { CatchUp } from './catch-up.ts';
import { People } from './people.ts';
import { allowedChannels, checkSetup } from './setup.ts';
import { type Envelope, Socket } from './socket.ts';
import { Translator } from './translator.ts';

/** The way in from Slack, over Socket Mode. */
export class SlackListener implements Listener {
  readonly #settings: SlackSettings;
  readonly #log: Logger;
  readonly #api: SlackApi;
  readonly #people: People;
  readonly #translator: Translator;
  readonly #catchUp: CatchUp;
  readonly #socket: Socket;
  /** Translating can wait for Slack, so all that the inbox is told goes through this line. */
  #line: Promise<unknown> = Promise.resolve();
  #inbox: Inbox | undefined;
  #aliveAt = 0;
  #closed = false;

  constructor(settings: SlackSettings, log: Logger) {
    this.#settings = settings;
    this.#log = log;
    this.#api = new SlackApi(settings, log);
    this.#people = new People(this.#api, settings.allowed_users, log);
    this.#translator = new Translator(this.#api, this.#people, settings, log);
    this.#catchUp = new CatchUp(this.#api, this.#translator, log);
    this.#socket = new Socket(settings, log);
  }

  get problem(): string | undefined {
    return this.#socket.problem;
  }

  get aliveAt(): number {
    return this.#aliveAt;
  }

  /** Slack takes its one slash command from the app's manifest, so there is no menu to fill. */
  async start(inbox: Inbox): Promise<Presence> {
    this.#inbox = inbox;
    const presence = await checkSetup(this.#api, this.#settings);
    const opened = this.#socket.open({
      connected: () => this.#inTurn(() => inbox.connected()),
      envelope: (envelope) => this.#receive(envelope, inbox),
      alive: () => {
        const now = Date.now();
        this.#inTurn(() => (this.#aliveAt = now));
      },
    });
    await Promise.all([opened, this.#people.warm()]);
    return presence;
  }

  async *missed(since: number, known: () => Promise<ThreadRef[]>): AsyncIterable<MessageEvent[]> {
    const [channels, threads] = await Promise.all([
      allowedChannels(this.#api, this.#settings, this.#inbox?.extraChannels()),
      known(),
    ]);
    const channelIds = channels.map(({ id }) => id);
    yield* this.#catchUp.inChannels(channelIds, threads, since);
  }

  missedIn(thread: ThreadRef, since: number): Promise<MessageEvent[]> {
    return this.#catchUp.inThread(thread, since);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed = true;
    this.#people.close();
    await this.#socket[Symbol.asyncDispose]();
    await this.#line;
  }

  #receive({ type, body, ack }: Envelope, inbox: Inbox): void {
    const acknowledge = (): Promise<void> =>
      ack().catch((err: unknown) => this.#log.debug({ err }, 'The socket closed before an ack'));
    // Slack sends an event again until it is acknowledged. A click or a command it sends once, and
    // shows an error unless the ack comes in 3 s.
    const isRepeated = type === 'events_api';
    if (!isRepeated) void acknowledge();
    const translated = this.#translator.envelope(type, body).catch((err: unknown) => {
      this.#log.error({ err, type }, 'Could not read what Slack sent');
      return undefined;
    });
    this.#inTurn(async () => {
      const event = await translated;
      if (this.#closed) return;
      // The next event waits for this one to be handed over, not for it to be stored.
      Promise.resolve(event && inbox.receive(event)).then(
        () => (isRepeated ? acknowledge() : undefined),
        (err: unknown) =>
          this.#log.warn({ err, ...(event && about(event)) }, 'A Slack event was not stored'),
      );
    });
  }

  #inTurn(step: () => unknown): void {
    // An event that the closing has cut short must be neither acknowledged nor passed by the mark.
    this.#line = this.#line
      .then(() => (this.#closed ? undefined : step()))
      .catch((err: unknown) => this.#log.error({ err }, 'Could not hand over a Slack event'));
  }
}
