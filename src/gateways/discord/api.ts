import { RateLimitError, RequestMethod, REST, RESTEvents, Routes } from 'discord.js';
import type { APIApplication, APIUser, RawFile, RouteLike } from 'discord.js';
import { Budget, type Priority, type RateLimit } from '../../chat/budget.ts';
import { wait } from '../../chat/wait.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { toChatError } from './errors.ts';
import type { Get } from './pages.ts';

/** https://discord.com/developers/docs/topics/rate-limits#global-rate-limit */
const GLOBAL_LIMIT: RateLimit = { limit: 50, perMs: 1000, reserve: 5 };
/** Discord does not publish these, so its headers overrule them. */
const CHANNEL_LIMITS = {
  post: { limit: 5, perMs: 5000, reserve: 1 },
  edit: { limit: 5, perMs: 5000, reserve: 1 },
  react: { limit: 1, perMs: 300, reserve: 0 },
} satisfies Record<string, RateLimit>;
/** What discord.js adds by default to each wait for a rate limit. */
const LIBRARY_MARGIN_MS = 50;

export interface Call {
  method: RequestMethod;
  route: RouteLike;
  query?: Record<string, string>;
  /** Called for each try, as it leaves. */
  body?: () => unknown;
  files?: RawFile[];
  signal?: AbortSignal;
  /** A longer wait for a rate limit fails the call, with the `RateLimitError` as its cause. */
  maxWaitMs?: number;
  /** Calls of one lane take turns with those of other lanes. */
  lane: string;
  priority: () => Priority;
  /** The limit that the call counts against, beside the global one. */
  limit?: { kind: keyof typeof CHANNEL_LIMITS; channelId: string };
}

export function apiUrl(settings: DiscordSettings): string {
  return settings.api_url.replace(/\/$/, '');
}

function isReaction(route: string): boolean {
  return route.includes('/reactions/');
}

function unhurried(lane: string): Pick<Call, 'lane' | 'priority'> {
  return { lane, priority: () => 'normal' };
}

/** Discord's REST API, paced by our own budgets so that what waits can still change. */
export class PacedApi {
  readonly #rest: REST;
  readonly #token: string;
  readonly #global = new Budget(GLOBAL_LIMIT);
  readonly #budgets = new Map<string, Budget>();
  #sweptAt = performance.now();
  #clockOffsetMs = 0;
  #botId: string | undefined;
  #applicationId: string | undefined;

  constructor(settings: DiscordSettings) {
    this.#token = settings.bot_token;
    this.#rest = new REST({
      api: apiUrl(settings),
      retries: 0,
      // The library would wait and then send a stale body, so it is told to throw instead.
      // Reactions have no body, and its queue keeps them in order.
      rejectOnRateLimit: ({ route }) => !isReaction(route),
      // With the library's margin on top of ours, reactions would pile up in it and leave in bunches.
      offset: (route) => (isReaction(route) ? 0 : LIBRARY_MARGIN_MS),
    });
    this.#rest.on(RESTEvents.Response, (_, { headers }) => {
      const date = headers.get('date');
      if (date) this.#clockOffsetMs = Date.parse(date) - Date.now();
    });
  }

  /** A time of ours by Discord's clock, going by its last answer. It errs early, by about a second. */
  theirTime(ours: number): number {
    return ours + this.#clockOffsetMs;
  }

  async ownId(): Promise<string> {
    return (this.#botId ??= (await this.get<APIUser>(Routes.user())).id);
  }

  async applicationId(): Promise<string> {
    this.#applicationId ??= (await this.get<APIApplication>(Routes.currentApplication())).id;
    return this.#applicationId;
  }

  readonly get: Get = <T>(route: RouteLike, query?: Record<string, string>) =>
    this.call<T>({ method: RequestMethod.Get, route, query, ...unhurried(route) });

  /** A write that is in no hurry, and whose body does not change. */
  send<T>(method: RequestMethod, route: RouteLike, body?: object): Promise<T> {
    return this.call({ method, route, body: () => body, ...unhurried(route) });
  }

  /** Waits for its turn, sits out 429s, and rejects with a `ChatError`. */
  async call<T>(call: Call): Promise<T> {
    const { method, route, query, body, files, signal, lane, priority, limit } = call;
    const takeTurn = async (): Promise<void> => {
      if (limit) await this.#budget(limit).take(lane, priority);
      await this.#global.take(lane, priority);
    };
    await takeTurn();
    for (;;) {
      const request = {
        method,
        fullRoute: route,
        query: new URLSearchParams(query),
        body: body?.(),
        files,
        signal,
      };
      try {
        signal?.throwIfAborted();
        // The library forgets its token after one 401, which would hide the cause from then on.
        return (await this.#rest.setToken(this.#token).request(request)) as T;
      } catch (error) {
        if (!(error instanceof RateLimitError)) throw toChatError(error);
        const waitMs = Math.max(error.retryAfter, error.timeToReset);
        if (waitMs > (call.maxWaitMs ?? Infinity)) throw toChatError(error);
        const budget = error.global ? this.#global : limit && this.#budget(limit);
        // These are equal when the library, going by earlier headers, sent nothing. That is no
        // reason to slow down, and the call keeps its turn.
        if (!budget || error.retryAfter === error.timeToReset) {
          await wait(waitMs, signal);
        } else {
          budget.pause(waitMs);
          await takeTurn();
        }
      }
    }
  }

  #budget({ kind, channelId }: NonNullable<Call['limit']>): Budget {
    if (performance.now() - this.#sweptAt > 60_000) {
      this.#sweptAt = performance.now();
      for (const [key, budget] of this.#budgets) if (budget.idle) this.#budgets.delete(key);
    }
    return this.#budgets.getOrInsertComputed(
      `${kind}:${channelId}`,
      () => new Budget(CHANNEL_LIMITS[kind]),
    );
  }
}
