import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import type { AgentSettings } from '../config/agent.ts';
import type { Mask } from '../config/mask.ts';
import { AgentProcess } from './agent-process.ts';
import { answerQuestions, CursorPlan, CursorQuestions, reviewPlan } from './cursor.ts';
import { elicit, type Asker } from './elicitation.ts';
import { AgentError, causeOf, hasCode } from './errors.ts';
import { readForm } from './form.ts';
import type { Host } from './host.ts';
import type { Ask } from './permissions.ts';
import { alsoMasking } from './process-mask.ts';
import { isWork, SessionState, standardise } from './session-state.ts';
import { within } from './timing.ts';

const MAX_CAUSE_CHARS = 600;
/** More than the longest prompt. */
const REPLAY_CHARS = 300_000;
/** Standard error is another pipe, so the cause of an error may come just after it. */
const STDERR_LAG_MS = 100;

/** Whoever hears what the agent sends. */
interface Listener extends Asker {
  onUpdate(notification: acp.SessionNotification): void;
}

/** ACP spoken with one agent process. */
export class Connection {
  readonly agent: AgentSettings;
  readonly host: Host;
  readonly process: AgentProcess;
  /** What it shows to our MCP server. */
  readonly token: string | undefined;
  /** With no listener, updates are dropped and requests are answered as cancelled. */
  listener?: Listener;
  /** The end of what the agent has replayed of people's prompts, if it has replayed any. */
  replayedPrompts?: string;
  /** Its answer to `initialize`. */
  introduction?: acp.InitializeResponse;
  readonly #acp: acp.ClientConnection;
  readonly #states = new Map<string, SessionState>();
  #heardAt = 0;

  constructor(agent: AgentSettings, host: Host, token?: string) {
    this.agent = agent;
    this.host = host;
    this.token = token;
    const mask = token ? alsoMasking(host.mask, [token]) : host.mask;
    this.process = new AgentProcess(agent, { ...host, mask });
    const ask: Ask = async (request, signal) => this.listener?.ask(request, signal);
    this.#acp = acp
      .client({ name: 'longthread' })
      .onNotification('session/update', ({ params }) => {
        const { sessionId } = params;
        const update = standardise(params.update);
        if (isWork(update)) this.#heardAt = performance.now();
        this.stateOf(sessionId).hear(update);
        if (this.listener) this.listener.onUpdate({ sessionId, update });
        else this.#noteReplay(update);
      })
      .onRequest('session/request_permission', async ({ params, signal }) => {
        const optionId = await ask(params, signal);
        if (optionId === undefined) return { outcome: { outcome: 'cancelled' } };
        return { outcome: { outcome: 'selected', optionId } };
      })
      .onRequest('elicitation/create', ({ params, signal }) =>
        this.listener
          ? elicit(readForm(params), this.listener, this.mask, signal)
          : { action: 'cancel' },
      )
      .onRequest('cursor/create_plan', CursorPlan, ({ params, signal }) =>
        reviewPlan(params, ask, signal),
      )
      .onRequest('cursor/ask_question', CursorQuestions, ({ params, signal }) =>
        answerQuestions(params, ask, signal),
      )
      .connect(this.process.stream);
    void this.process.exited.then(() => this.#acp.close());
  }

  get peer(): acp.ClientContext {
    return this.#acp.agent;
  }

  get mask(): Mask {
    return this.process.mask;
  }

  get alive(): boolean {
    return this.process.running && !this.#acp.signal.aborted;
  }

  get closed(): Promise<void> {
    return this.#acp.closed;
  }

  stateOf(sessionId: string): SessionState {
    return this.#states.getOrInsertComputed(sessionId, () => new SessionState());
  }

  /** The SDK has no timeouts, so each step of opening a session passes through here. */
  async inTime<T>(step: string, request: Promise<T>): Promise<T> {
    const ms = this.host.timing.open;
    const answer = await within(
      ms,
      request.then((value) => ({ value })),
    );
    if (!answer) throw new AgentError(`The agent did not ${step} within ${ms / 1000} s.`);
    return answer.value;
  }

  /** Resolves once the agent has been silent for a short while, counted from now. */
  async silence(): Promise<void> {
    const { quiet, quietLimit } = this.host.timing;
    const limit = performance.now() + quietLimit;
    let wait = quiet;
    while (wait > 0 && this.alive) {
      await sleep(wait);
      // After a busy spell timers run first, while the agent's output is still in the pipe.
      await sleep(1);
      wait = Math.min(this.#heardAt + quiet, limit) - performance.now();
    }
  }

  /** Says why a request failed, masked and fit for the chat. */
  async explain(error: unknown): Promise<string> {
    const summary = await this.#summarise(error);
    const output = this.process.takeOutput();
    const reason = output ? `${summary}\nIts last output: ${output}` : summary;
    this.process.log.warn({ reason }, 'The agent failed');
    return reason;
  }

  #noteReplay(update: acp.SessionUpdate): void {
    if (update.sessionUpdate !== 'user_message_chunk' || update.content.type !== 'text') return;
    const text = `${this.replayedPrompts ?? ''}${update.content.text}`;
    this.replayedPrompts = text.length > 2 * REPLAY_CHARS ? text.slice(-REPLAY_CHARS) : text;
  }

  async #summarise(error: unknown): Promise<string> {
    if (error instanceof AgentError) return error.message;
    const cause = this.mask.text(causeOf(error)).slice(0, MAX_CAUSE_CHARS).replace(/\.$/, '');
    const { preset, auth_command: login = preset?.login } = this.agent;
    // -32000 is also JSON-RPC's general server error, so the agent's own words are kept.
    if (hasCode(error, 'loginNeeded')) {
      const how =
        login && !(preset?.loginNeedsTerminal && login === preset.login)
          ? `An admin can send \`/auth\` in a DM with the bot, or run \`${this.mask.text(login)}\` on its host`
          : "Log it in on the bot's host";
      return `${preset?.label ?? 'The agent'} needs a login (${cause}). ${how}. Then try again.`;
    }
    if (error instanceof acp.RequestError) {
      await sleep(STDERR_LAG_MS);
      return `The agent reported an error: ${cause}.`;
    }
    const exit = await within(this.host.timing.terminate, this.process.exited);
    return exit ? `The agent ${exit}.` : `The connection to the agent broke: ${cause}.`;
  }
}
