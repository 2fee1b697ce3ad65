import { webApi } from '@slack/bolt';
import type { Logger } from 'pino';
import { z } from 'zod';
import { Budget, type Priority, type RateLimit } from '../../chat/budget.ts';
import { ChatError } from '../../chat/chat.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { CALL_TIMEOUT_MS, clientOptions, libraryLogger } from './client-options.ts';
import { toChatError } from './errors.ts';

// Per method and workspace, but posts per channel: https://docs.slack.dev/apis/web-api/rate-limits
const TIER_2: RateLimit = { limit: 20, perMs: 60_000, reserve: 5 };
const TIER_3: RateLimit = { limit: 50, perMs: 60_000, reserve: 15 };
const TIER_4: RateLimit = { limit: 100, perMs: 60_000, reserve: 15 };
const LIMITS = {
  'agents.sessions.setStatus': TIER_3,
  'auth.test': TIER_4,
  'chat.appendStream': TIER_4,
  'chat.delete': TIER_3,
  'chat.postEphemeral': TIER_4,
  'chat.postMessage': { limit: 5, perMs: 5000, reserve: 1 },
  'chat.startStream': TIER_2,
  'chat.stopStream': TIER_2,
  'chat.update': TIER_3,
  'conversations.history': TIER_3,
  'conversations.open': TIER_3,
  'conversations.replies': TIER_3,
  'files.completeUploadExternal': TIER_4,
  'files.getUploadURLExternal': TIER_4,
  'files.info': TIER_4,
  'reactions.add': TIER_3,
  'reactions.remove': TIER_2,
  'users.conversations': TIER_3,
  'users.info': TIER_4,
  'views.open': TIER_4,
} satisfies Record<string, RateLimit>;

export type Method = keyof typeof LIMITS;
export type Args = Record<string, unknown>;
export type Result = webApi.WebAPICallResult;

/** Whose call it is, for a fair share of the limit. Without a `priority` it is urgent. */
export interface Lane {
  id: string;
  channelId?: string;
  priority?: () => Priority;
}

const Identity = z.object({
  user: z.string().default('longthread'),
  user_id: z.string(),
  bot_id: z.string().optional(),
  team: z.string().default('Slack'),
  team_id: z.string(),
  response_metadata: z.object({ scopes: z.array(z.string()).optional() }),
});
export type Identity = z.infer<typeof Identity>;

/** Posts to an address that Slack gave out. It is a secret itself, and takes no token. */
export async function postTo(
  url: string,
  what: string,
  request: Pick<RequestInit, 'headers' | 'body'>,
  dueMs = CALL_TIMEOUT_MS,
): Promise<void> {
  const signal = AbortSignal.timeout(dueMs);
  const response = await fetch(url, { method: 'POST', ...request, signal }).catch(
    (cause: unknown) => {
      throw new ChatError('unavailable', `Slack could not be reached to send ${what}.`, { cause });
    },
  );
  await response.body?.cancel();
  if (response.ok) return;
  const kind = response.status >= 500 ? 'unavailable' : 'rejected';
  throw new ChatError(kind, `Slack refused ${what} with HTTP ${response.status}.`);
}

/** Slack's Web API, inside its rate limits. Calls reject with a `ChatError`. */
export class SlackApi {
  readonly #client: webApi.WebClient;
  readonly #token: string;
  readonly #log: Logger;
  readonly #budgets = new Map<string, Budget>();
  #identity: Identity | undefined;

  constructor({ bot_token, api_url }: SlackSettings, log: Logger) {
    const logger = libraryLogger(log, bot_token);
    this.#client = new webApi.WebClient(bot_token, { ...clientOptions(api_url), logger });
    this.#token = bot_token;
    this.#log = log;
  }

  async identity(): Promise<Identity> {
    return (this.#identity ??= Identity.parse(await this.call('auth.test', { id: '' }, {})));
  }

  /** Waits its turn and sits out every 429. A function makes the arguments as each try leaves. */
  async call(method: Method, lane: Lane, args: Args | (() => Args)): Promise<Result> {
    for (;;) {
      await this.turn(method, lane);
      const result = await this.send(method, lane, typeof args === 'function' ? args() : args);
      if (result) return result;
    }
  }

  /** Yields each page of a list. https://docs.slack.dev/apis/web-api/pagination */
  async *pages(method: Method, lane: Lane, args: Args): AsyncGenerator<Result> {
    let cursor: string | undefined;
    do {
      const page = await this.call(method, lane, { limit: 999, ...args, cursor });
      yield page;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
  }

  /** Resolves when one `send` may follow. */
  turn(method: Method, lane: Lane): Promise<void> {
    return this.#budget(method, lane).take(lane.id, lane.priority ?? (() => 'urgent'));
  }

  /** Whether one `send` may follow right now. */
  tryTurn(method: Method, lane: Lane): boolean {
    return this.#budget(method, lane).tryTake();
  }

  /** One try. After a 429, which has no effect at Slack, it returns nothing. */
  async send(method: Method, lane: Lane, args: Args): Promise<Result | undefined> {
    try {
      return await this.#client.apiCall(method, args);
    } catch (error) {
      if (!(error instanceof webApi.WebAPIRateLimitedError)) {
        throw toChatError(method, error, this.#token);
      }
      this.#log.debug({ method, seconds: error.retryAfter }, 'Slack asks us to wait');
      this.#budget(method, lane).pause(error.retryAfter * 1000);
      return undefined;
    }
  }

  #budget(method: Method, { channelId }: Lane): Budget {
    const key = method === 'chat.postMessage' ? `${method} ${channelId}` : method;
    return this.#budgets.getOrInsertComputed(key, () => new Budget(LIMITS[method]));
  }
}
