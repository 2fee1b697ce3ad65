import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Fault, Operation } from '../simulator.ts';
import { type Json, Refusal } from './display.ts';
import type { Methods } from './writes.ts';

export const BOT_TOKEN = 'xoxb-simulated-bot-token';
export const APP_TOKEN = 'xapp-simulated-app-token';

export const SCOPES = [
  ...['assistant', 'chat', 'files', 'im', 'reactions'].map((kind) => `${kind}:write`),
  ...['channels', 'files', 'groups', 'im', 'users'].map((kind) => `${kind}:read`),
  ...['channels', 'groups', 'im'].map((kind) => `${kind}:history`),
  'commands',
];

/** A fault of every platform, an HTTP status, or one of Slack's own error codes. */
export type SlackFault = Fault | { status: number } | { error: string };

export interface Call {
  method: string;
  operation: Operation;
  status: number;
  /** Slack's error code, if the answer was `ok: false`. */
  error?: string;
  at: number;
}

/** Each method's kind, calls a minute and scope. https://docs.slack.dev/apis/web-api/rate-limits */
const METHODS: Record<string, [Operation, number, string?]> = {
  'chat.postMessage': ['post', 60, 'chat:write'],
  'chat.startStream': ['post', 20, 'chat:write'],
  'chat.update': ['edit', 50, 'chat:write'],
  'chat.appendStream': ['edit', 100, 'chat:write'],
  'chat.stopStream': ['edit', 20, 'chat:write'],
  'chat.delete': ['other', 50, 'chat:write'],
  'chat.postEphemeral': ['other', 100, 'chat:write'],
  'agents.sessions.setStatus': ['other', 50, 'assistant:write'],
  'agents.sessions.rename': ['other', 50, 'assistant:write'],
  'reactions.add': ['react', 50, 'reactions:write'],
  'reactions.remove': ['react', 20, 'reactions:write'],
  'conversations.history': ['read', 50, 'channels:history'],
  'conversations.replies': ['read', 50, 'channels:history'],
  'conversations.info': ['other', 50, 'channels:read'],
  'conversations.open': ['other', 50, 'im:write'],
  'files.info': ['other', 100, 'files:read'],
  'files.getUploadURLExternal': ['other', 100, 'files:write'],
  'files.completeUploadExternal': ['other', 100, 'files:write'],
  'views.open': ['other', 100],
  'users.conversations': ['other', 50, 'channels:read'],
  'users.list': ['other', 20, 'users:read'],
  'users.info': ['other', 100, 'users:read'],
};
const POST_BURST = 5;

interface Options {
  methods: Methods;
  scopes: string[];
  rateLimits: boolean;
  delay: (action: () => void) => void;
}

/** What stands between a request and its method: tokens, scopes, rate limits and faults. */
export class WebApi {
  readonly calls: Call[] = [];
  readonly #options: Options;
  readonly #faults = new Map<string, SlackFault[]>();
  /** When each limit's allowance is whole again. */
  readonly #refilledAt = new Map<string, number>();

  constructor(options: Options) {
    this.#options = options;
  }

  fail(operationOrMethod: string, fault: SlackFault, times: number): void {
    this.#faults.getOrInsert(operationOrMethod, []).push(...Array(times).fill(fault));
  }

  heal(): void {
    this.#faults.clear();
  }

  handle(method: string, body: string, request: IncomingMessage, response: ServerResponse): void {
    const { delay, scopes } = this.#options;
    const args: Json = Object.fromEntries(new URLSearchParams(body));
    for (const key of ['blocks', 'chunks', 'metadata', 'files', 'view'])
      args[key] &&= JSON.parse(args[key]);
    const operation = METHODS[method]?.[0] ?? 'other';
    const fault = this.#faults.get(method)?.shift() ?? this.#faults.get(operation)?.shift();
    const answer = (status: number, result: Json, headers = {}) => {
      this.calls.push({ method, operation, status, error: result.error, at: Date.now() });
      delay(() => {
        if (fault === 'lost-response') return void request.socket.destroy();
        response.writeHead(status, { 'x-oauth-scopes': scopes.join(','), ...headers });
        response.end(JSON.stringify({ ok: !result.error, ...result }));
      });
    };

    if (fault === 'server-error') return answer(500, { error: 'internal_error' });
    if (typeof fault === 'object') return answer('status' in fault ? fault.status : 200, fault);
    const waitSecs = fault === 'rate-limit' ? 1 : this.#spend(method, args.channel);
    if (waitSecs > 0) return answer(429, { error: 'ratelimited' }, { 'retry-after': waitSecs });
    answer(200, this.#run(method, args, request.headers.authorization));
  }

  #run(method: string, args: Json, authorization?: string): Json {
    const { methods, scopes } = this.#options;
    const token = method === 'apps.connections.open' ? APP_TOKEN : BOT_TOKEN;
    const needed = METHODS[method]?.[2];
    if (authorization !== `Bearer ${token}`) return { error: 'invalid_auth' };
    if (needed && !scopes.includes(needed)) return { error: 'missing_scope', needed };
    if (!methods[method]) return { error: 'unknown_method' };
    try {
      return methods[method](args) ?? {};
    } catch (error) {
      if (error instanceof Refusal) return { error: error.message };
      throw error;
    }
  }

  /** Counts a call, or returns the seconds to wait. Posts count per channel, in short bursts. */
  #spend(method: string, channel: string): number {
    const perMinute = METHODS[method]?.[1];
    if (!perMinute || !this.#options.rateLimits) return 0;
    const [key, burst] =
      method === 'chat.postMessage' ? [channel, POST_BURST] : [method, perMinute];
    const stepMs = 60_000 / perMinute;
    const now = Date.now();
    const refilledAt = Math.max(now, this.#refilledAt.get(key) ?? 0) + stepMs;
    const waitMs = refilledAt - now - burst * stepMs;
    if (waitMs > 0) return Math.ceil(waitMs / 1000);
    this.#refilledAt.set(key, refilledAt);
    return 0;
  }
}
