/**
 * Discord documents only the global limit; the others are the figures commonly seen in its headers.
 * https://discord.com/developers/docs/topics/rate-limits
 */
const LIMITS = {
  global: { limit: 50, perMs: 1000 },
  post: { limit: 5, perMs: 5000 },
  edit: { limit: 5, perMs: 5000 },
  remove: { limit: 5, perMs: 1000 },
  react: { limit: 1, perMs: 250 },
  rename: { limit: 2, perMs: 600_000 },
  typing: { limit: 5, perMs: 5000 },
};
export type Bucket = keyof typeof LIMITS;

export interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export function tooManyRequests(waitMs: number, headers = {}, global = false): Answer {
  return {
    status: 429,
    headers: {
      ...headers,
      'retry-after': String(Math.ceil(waitMs / 1000)),
      'x-ratelimit-scope': global ? 'global' : 'user',
      ...(global && { 'x-ratelimit-global': 'true' }),
    },
    body: { code: 0, message: 'You are being rate limited.', retry_after: waitMs / 1000, global },
  };
}

/** Windows that open with their first call, as Discord's do. */
export class RateLimits {
  readonly #windows = new Map<string, { used: number; endsAt: number }>();

  /** Counts a call, and gives either its refusal or the headers for its answer. */
  count(bucket: Bucket | undefined, channelId: string): Answer {
    const global = this.#count('global', '');
    if (global.remaining < 0) return tooManyRequests(global.waitMs, {}, true);
    if (!bucket) return { status: 200 };
    const { remaining, waitMs } = this.#count(bucket, channelId);
    // No header tells of this limit before it is hit.
    if (bucket === 'rename') return remaining < 0 ? tooManyRequests(waitMs) : { status: 200 };
    const headers = {
      'x-ratelimit-bucket': bucket,
      'x-ratelimit-limit': String(LIMITS[bucket].limit),
      'x-ratelimit-remaining': String(Math.max(remaining, 0)),
      'x-ratelimit-reset': String((Date.now() + waitMs) / 1000),
      'x-ratelimit-reset-after': String(waitMs / 1000),
    };
    return remaining < 0 ? tooManyRequests(waitMs, headers) : { status: 200, headers };
  }

  #count(bucket: Bucket, channelId: string): { remaining: number; waitMs: number } {
    const key = `${bucket}:${channelId}`;
    const now = Date.now();
    let window = this.#windows.get(key);
    if (!window || window.endsAt <= now) {
      window = { used: 0, endsAt: now + LIMITS[bucket].perMs };
      this.#windows.set(key, window);
    }
    return { remaining: LIMITS[bucket].limit - ++window.used, waitMs: window.endsAt - now };
  }
}
