import type { SessionNotification, SessionUpdate } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { shorten } from '../chat/shorten.ts';
import type { Connection } from './connection.ts';
import { limitIn, signOfError, type Sign } from './limits.ts';
import { isWork } from './session-state.ts';
import { Turn, type TurnHandlers } from './turn.ts';

export interface Limited {
  kind: 'limited';
  reason: string;
  resetAt?: number;
}

const MAX_REASON_CHARS = 300;
/** An agent is left to wait out a limit for each minute by itself. */
const PATIENCE_MS = 120_000;

const CodexRetry = z.object({
  codex: z.object({
    error: z.object({ willRetry: z.literal(true), additionalDetails: z.string() }),
  }),
});

const OPENCODE_RETRY =
  /^timestamp=(?<time>\S+) .* message="stream error" .* session\.id=(?<id>\S+) small=false .* error\.error="(?:AI_\w+: )?(?<text>.*)"$/;

/** A turn that also watches for the signs of a rate or usage limit. */
export class WatchedTurn extends Turn {
  /** Resolves when the agent has long been waiting out a limit in silence. */
  readonly heldUp: Promise<Limited>;
  readonly #connection: Connection;
  readonly #sessionId: string;
  readonly #checks: NodeJS.Timeout;
  /** The latest sign, if the agent has done no work since. */
  #sign?: Sign;
  #workedAt = Date.now();
  #isSpeaking = false;

  constructor(connection: Connection, sessionId: string, handlers: TurnHandlers) {
    super(connection, sessionId, handlers);
    this.#connection = connection;
    this.#sessionId = sessionId;
    const { promise, resolve } = Promise.withResolvers<Limited>();
    this.heldUp = promise;
    const patience = Math.min(PATIENCE_MS, connection.host.stallMs / 2);
    this.#checks = setInterval(() => {
      const retry = this.#sign?.source === 'retry' ? this.#sign : this.#loggedRetry();
      const limit = retry && Date.now() - retry.at >= patience && this.#limitIn(retry);
      if (limit) resolve(limit);
    }, patience / 8);
  }

  override onUpdate(notification: SessionNotification): void {
    if (notification.sessionId === this.#sessionId) this.#watch(notification.update);
    super.onUpdate(notification);
  }

  override end(): void {
    clearInterval(this.#checks);
    super.end();
  }

  limitInError(error: unknown): Limited | undefined {
    return this.#limitIn(signOfError(error, Date.now()));
  }

  limitInAnswer(): Limited | undefined {
    return this.#sign?.source === 'answer' ? this.#limitIn(this.#sign) : undefined;
  }

  #watch(update: SessionUpdate): void {
    const at = Date.now();
    if (isWork(update)) {
      this.#workedAt = at;
      this.#sign = undefined;
    }
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      // An agent's own error is a whole message in one chunk, with no id. A model's text streams.
      const { text } = update.content;
      const isOwn = !update.messageId && (!this.#isSpeaking || text.startsWith('\n\nError: '));
      if (isOwn) this.#sign = { source: 'answer', text, at };
    }
    if (update.sessionUpdate === 'session_info_update') {
      const text = CodexRetry.safeParse(update['_meta']).data?.codex.error.additionalDetails;
      if (text) this.#sign = { source: 'retry', text, at };
    }
    this.#isSpeaking = update.sessionUpdate === 'agent_message_chunk';
  }

  /** OpenCode tells of a retry only in its log. */
  #loggedRetry(): Sign | undefined {
    const { time = '', text = '' } =
      this.#connection.process.logLines
        .map((line) => OPENCODE_RETRY.exec(line)?.groups)
        .findLast((retry) => retry?.id === this.#sessionId) ?? {};
    const at = Date.parse(time);
    if (!(at >= this.#workedAt)) return undefined;
    return { source: 'retry', text: text.replaceAll('\\n', ' ').replaceAll('\\"', '"'), at };
  }

  #limitIn(sign: Sign | undefined): Limited | undefined {
    const { introduction, process, mask } = this.#connection;
    const name = introduction?.agentInfo?.name ?? '';
    const limit =
      sign && limitIn(sign, { name, zone: process.env.TZ || Temporal.Now.timeZoneId() });
    if (!limit) return undefined;
    const reason = shorten(mask.text(limit.words).replaceAll(/\s+/g, ' '), MAX_REASON_CHARS);
    return { kind: 'limited', reason, resetAt: limit.resetAt };
  }
}
