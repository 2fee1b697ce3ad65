import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { SocketModeReceiver, webApi } from '@slack/bolt';
import type { Logger } from 'pino';
import { z } from 'zod';
import { wait } from '../../chat/wait.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import { clientOptions, libraryLogger } from './client-options.ts';
import { toChatError } from './errors.ts';
import { onRefresh } from './refresh.ts';

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 30_000;
const HELLO_DUE_MS = 20_000;
/** A connection that lasts this long was a success, and the waits start small again. */
const STEADY_MS = 2000;
const TRIES_AT_START = 6;

/** The library pings every 1.7 s and drops a silent socket, but shows its pongs only here. */
const PONGS = 'undici:websocket:pong';
const Pong = z.object({ websocket: z.object({ url: z.string() }) });

/** Slack closes a socket some ten seconds after it has asked for a new one. */
const RETIRE_MS = 30_000;

type Ending = 'lost' | 'retiring';

export interface Envelope {
  type: string;
  body: unknown;
  ack: () => Promise<void>;
}

interface SocketHandlers {
  connected: () => void;
  envelope: (envelope: Envelope) => void;
  /** The socket has just shown that it works. */
  alive: () => void;
}

/**
 * Keeps one Socket Mode connection open. The library's own reconnecting is off: it ends in an
 * unhandled rejection when Slack refuses a token or stays away, and never waits out a mute server.
 */
export class Socket implements AsyncDisposable {
  problem: string | undefined = 'Not connected to Slack yet.';
  readonly #settings: SlackSettings;
  readonly #log: Logger;
  readonly #closing = new AbortController();
  #running: Promise<void> | undefined;

  constructor(settings: SlackSettings, log: Logger) {
    this.#settings = settings;
    this.#log = log;
  }

  /** Resolves on the first connection. */
  open(handlers: SocketHandlers): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    this.#running = this.#run(handlers, resolve).catch(reject);
    return promise;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort();
    await this.#running;
    this.problem = 'The connection to Slack was closed.';
  }

  async #run(handlers: SocketHandlers, opened: () => void): Promise<void> {
    const { signal } = this.#closing;
    let connectedAt: number | undefined;
    const connected = (): void => {
      if (connectedAt) this.#log.info('Connected to Slack again');
      connectedAt = Date.now();
      this.problem = undefined;
      handlers.connected();
      opened();
    };
    for (let failures = 0; !signal.aborted; failures++) {
      let leastWaitMs = 0;
      try {
        const ending = await this.#connectOnce({ ...handlers, connected });
        if (ending === 'lost') this.problem = 'The connection to Slack was lost. Reconnecting.';
        if (Date.now() - (connectedAt ?? 0) > STEADY_MS) failures = 0;
      } catch (error) {
        if (signal.aborted) break;
        if (error instanceof webApi.WebAPIRateLimitedError) leastWaitMs = error.retryAfter * 1000;
        const { problem, canPass } = this.#explain(error);
        this.problem = problem;
        if (!connectedAt && (!canPass || failures + 1 >= TRIES_AT_START)) {
          throw new SetupError(problem);
        }
        this.#log.warn(problem);
      }
      const waitMs = Math.min(FIRST_WAIT_MS * (2 ** failures - 1), LONGEST_WAIT_MS);
      await wait(Math.max(waitMs, leastWaitMs), signal);
    }
    throw new SetupError('Stopped before Slack was connected.');
  }

  /** Resolves when a connection is lost or due to be replaced, and rejects if there was none. */
  async #connectOnce(handlers: SocketHandlers): Promise<Ending> {
    const { app_token, api_url } = this.#settings;
    const { client } = new SocketModeReceiver({
      appToken: app_token,
      autoReconnectEnabled: false,
      logger: libraryLogger(this.#log, app_token),
      installerOptions: { clientOptions: clientOptions(api_url) },
    });
    let url: string | undefined;
    const onPong = (message: unknown): void => {
      if (url && Pong.safeParse(message).data?.websocket.url === url) handlers.alive();
    };
    const { promise: ended, resolve: end } = Promise.withResolvers<Ending>();
    const hangUp = (): void => void client.disconnect();
    const helloDue = setTimeout(hangUp, HELLO_DUE_MS);
    client.on('authenticated', (answer: { url: string }) => (url = URL.parse(answer.url)?.href));
    client.on('connected', () => {
      clearTimeout(helloDue);
      handlers.connected();
      handlers.alive();
    });
    client.on('slack_event', handlers.envelope);
    let retirement: NodeJS.Timeout | undefined;
    onRefresh(client, () => {
      retirement ??= setTimeout(hangUp, RETIRE_MS);
      end('retiring');
    });
    const release = (): void => {
      clearTimeout(retirement);
      this.#closing.signal.removeEventListener('abort', hangUp);
    };
    client.on('disconnected', () => {
      release();
      end('lost');
    });
    this.#closing.signal.addEventListener('abort', hangUp);
    subscribe(PONGS, onPong);
    try {
      const greeting = await Promise.race([client.start(), ended]);
      if (greeting === 'lost') throw new Error('the socket closed before its greeting');
      return await ended;
    } finally {
      clearTimeout(helloDue);
      unsubscribe(PONGS, onPong);
      if (!retirement) release();
    }
  }

  #explain(error: unknown): { problem: string; canPass: boolean } {
    const { kind, message } = toChatError('apps.connections.open', error, this.#settings.app_token);
    if (kind === 'unavailable' || !(error instanceof webApi.WebAPIPlatformError)) {
      return { problem: `${message}. Check the network and slack.api_url.`, canPass: true };
    }
    return {
      problem: `Slack refuses slack.app_token (${error.data.error}). At https://api.slack.com/apps, turn on Socket Mode, and under Basic Information make an App-Level Token (xapp-) with the scope connections:write.`,
      canPass: false,
    };
  }
}
