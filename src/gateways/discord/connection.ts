import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Events, GatewayCloseCodes, GatewayIntentBits, Options } from 'discord.js';
import { SimpleShardingStrategy, Status } from 'discord.js';
import type { Logger } from 'pino';
import type { DiscordSettings } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import { apiUrl } from './api.ts';
import { BAD_TOKEN } from './errors.ts';
import { NO_CONTENT_INTENT, unreachable } from './setup.ts';

const WATCH_EVERY_MS = 500;
const LOGIN_TIMEOUT_MS = 60_000;
const MAX_BACKOFF_MS = 30_000;

/** https://discord.com/developers/docs/topics/opcodes-and-status-codes#gateway-gateway-close-event-codes */
const FATAL_CLOSES: Record<number, string> = {
  [GatewayCloseCodes.AuthenticationFailed]: BAD_TOKEN,
  [GatewayCloseCodes.DisallowedIntents]: NO_CONTENT_INTENT,
};

type SocketManager = ConstructorParameters<typeof SimpleShardingStrategy>[0];
type Socket = Pick<WebSocket, 'readyState'> & { terminate(): void };
/** discord.js hides this event's name behind an enum of its own. */
const HEARTBEAT = 'heartbeat' as Parameters<SocketManager['on']>[0];

/** A discord.js client, with what it lacks: a deadline for closing, a backoff and a final stop. */
export class Connection implements AsyncDisposable {
  readonly client: Client;
  readonly #token: string;
  readonly #onHeartbeat: () => void;
  readonly #fatal = Promise.withResolvers<SetupError>();
  #fatalProblem: string | undefined;
  #strategy: SimpleShardingStrategy | undefined;
  #watch: NodeJS.Timeout | undefined;
  #closing = new Set<Socket>();
  #failures = 0;
  #disposed = false;

  /** `onHeartbeat` is called when Discord shows that a socket with a live session still works. */
  constructor(settings: DiscordSettings, log: Logger, onHeartbeat: () => void) {
    const { Guilds, GuildMessages, DirectMessages, MessageContent } = GatewayIntentBits;
    const onlyOurselves = {
      maxSize: 0,
      keepOverLimit: ({ id }: { id: string }) => id === this.client.user?.id,
    };
    this.#token = settings.bot_token;
    this.#onHeartbeat = onHeartbeat;
    this.client = new Client({
      intents: [Guilds, GuildMessages, DirectMessages, MessageContent],
      rest: { api: apiUrl(settings) },
      ws: { buildStrategy: (manager) => this.#supervise(manager) },
      // We read only channels, roles and our own membership from the cache.
      makeCache: Options.cacheWithLimits({
        MessageManager: 0,
        GuildMessageManager: 0,
        DMMessageManager: 0,
        ThreadMemberManager: 0,
        UserManager: onlyOurselves,
        GuildMemberManager: onlyOurselves,
      }),
      sweepers: { threads: { interval: 3600, lifetime: 3600 } },
    });
    this.client.rest.setToken(this.#token);
    // The library's debug lines hold a part of the token, so they are never logged.
    this.client
      .on(Events.Error, (error) => log.warn(`Discord's client failed: ${error.message}`))
      .on(Events.ShardError, (error) => log.warn(`Discord's socket failed: ${error.message}`))
      .on(Events.ShardReconnecting, () => {
        if (!this.#disposed && this.#failures++ === 0) log.info('Reconnecting to Discord');
      })
      .on(Events.ShardDisconnect, ({ code }) => {
        this.#fatalProblem =
          FATAL_CLOSES[code] ?? `Discord closed the connection for good, with code ${code}.`;
        this.#fatal.resolve(new SetupError(this.#fatalProblem));
        log.error(this.#fatalProblem);
      });
  }

  get problem(): string | undefined {
    if (this.#fatalProblem) return this.#fatalProblem;
    const isOpen = this.#sockets().some(({ readyState }) => readyState === WebSocket.OPEN);
    const hasSession = this.client.ws.shards.first()?.status === Status.Ready;
    return isOpen && hasSession ? undefined : 'Not connected to Discord.';
  }

  /** Resolves once the servers are in the cache. */
  async open(): Promise<void> {
    this.#watch = setInterval(() => this.#cutStuckSockets(), WATCH_EVERY_MS).unref();
    const ready = new Promise((resolve) => this.client.once(Events.ClientReady, resolve));
    const failure = await Promise.race([
      Promise.all([this.client.login(this.#token), ready]).then(() => undefined, unreachable),
      this.#fatal.promise,
      sleep(LOGIN_TIMEOUT_MS, unreachable('its gateway did not answer'), { ref: false }),
    ]);
    if (failure) throw failure;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#disposed = true;
    this.#fatal.resolve(new SetupError('Stopped before Discord was connected.'));
    const sockets = this.#sockets();
    // The library leaves alone a socket that is still connecting, and drops its error handler.
    for (const socket of sockets)
      if (socket.readyState === WebSocket.CONNECTING) socket.terminate();
    await Promise.race([this.client.destroy(), sleep(WATCH_EVERY_MS, undefined, { ref: false })]);
    for (const socket of sockets) socket.terminate();
    clearInterval(this.#watch);
  }

  #supervise(manager: SocketManager): SimpleShardingStrategy {
    // The library reconnects every half second, even once it is destroyed. Each try begins by
    // looking up the session, which is the one place where it can be held back.
    const retrieveSessionInfo = manager.options.retrieveSessionInfo.bind(manager.options);
    manager.options.retrieveSessionInfo = async (shardId) => {
      if (
        this.#failures > 2 &&
        this.#sockets().every(({ readyState }) => readyState === WebSocket.CLOSED)
      ) {
        await sleep(Math.min(2 ** this.#failures * 100, MAX_BACKOFF_MS), undefined, { ref: false });
      }
      if (this.#disposed) await Promise.withResolvers().promise;
      return retrieveSessionInfo(shardId);
    };
    manager.on(HEARTBEAT, () => {
      if (this.problem) return;
      this.#failures = 0;
      this.#onHeartbeat();
    });
    return (this.#strategy = new SimpleShardingStrategy(manager));
  }

  /** After a missed heartbeat the library closes politely, and waits 30 s for a dead peer. */
  #cutStuckSockets(): void {
    const closing = new Set(
      this.#sockets().filter(({ readyState }) => readyState === WebSocket.CLOSING),
    );
    for (const socket of closing.intersection(this.#closing)) socket.terminate();
    this.#closing = closing;
  }

  /** The library has no public way to its sockets. */
  #sockets(): Socket[] {
    const shards: Map<number, { connection: Socket | null }> | undefined =
      this.#strategy?.['shards'];
    return [...(shards?.values() ?? [])].flatMap(({ connection }) => connection ?? []);
  }
}
