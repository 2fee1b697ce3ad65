import { addAbortListener } from 'node:events';
import type { ContentBlock, StopReason } from '@agentclientprotocol/sdk';
import type { Connection } from './connection.ts';
import { AgentError, hasCode } from './errors.ts';
import { savedSessions } from './listing.ts';
import { Picker, type Choices } from './picker.ts';
import type { Selector } from './selectors.ts';
import type { Usage } from './session-state.ts';
import { offersSteering, steer } from './steering.ts';
import { within } from './timing.ts';
import { tokensIn, type Tokens } from './tokens.ts';
import type { Turn, TurnHandlers } from './turn.ts';
import { WatchedTurn, type Limited } from './watched-turn.ts';

export type Outcome =
  | { kind: 'finished' | 'refused' | 'token-limit' | 'request-limit' | 'cancelled' }
  | { kind: 'failed'; reason: string }
  | Limited;

/** https://agentclientprotocol.com/protocol/prompt-turn#stop-reasons */
const OUTCOMES: Record<StopReason, Outcome> = {
  end_turn: { kind: 'finished' },
  refusal: { kind: 'refused' },
  max_tokens: { kind: 'token-limit' },
  max_turn_requests: { kind: 'request-limit' },
  cancelled: { kind: 'cancelled' },
};

const TITLE_MS = 1_000;

const MUTED: TurnHandlers = { onUpdate: () => undefined, onPermission: async () => 'deny' };

/** One conversation with one agent process, a turn at a time. */
export class Session {
  readonly id: string;
  /** The standing instructions that it has been given in this process. */
  instructions: string | undefined;
  /** What the result of its latest prompt said. */
  tokens: Tokens | undefined;
  readonly #connection: Connection;
  readonly #closing = new AbortController();
  readonly #picker: Picker;
  /** A prompt of our own, which a person's prompt waits for. */
  #command?: Promise<Outcome>;
  #turn?: Turn;
  #stop?: AbortSignal;
  #running?: Promise<Outcome>;
  #quiet = Promise.resolve();

  constructor(id: string, connection: Connection) {
    this.id = id;
    this.#connection = connection;
    this.#picker = new Picker(connection, id, (command) => this.#sendCommand(command));
  }

  /** Its menus of models and modes, masked, and without the modes that the policy rules out. */
  get selectors(): Selector[] {
    return this.#picker.selectors;
  }

  get usage(): Usage | undefined {
    return this.#connection.stateOf(this.id).usage;
  }

  /** What a prompt may hold beside text and links. */
  get accepts(): { image: boolean; audio: boolean; embeddedContext: boolean } {
    const { image, audio, embeddedContext } =
      this.#connection.introduction?.agentCapabilities?.promptCapabilities ?? {};
    return { image: !!image, audio: !!audio, embeddedContext: !!embeddedContext };
  }

  get canSteer(): boolean {
    return offersSteering(this.#connection);
  }

  /** The agent's own title for it, masked. OpenCode shows one only in its list of sessions. */
  async title(cwd: string): Promise<string | undefined> {
    const { introduction, mask, process } = this.#connection;
    const listed = async (): Promise<string | null | undefined> => {
      if (!introduction?.agentCapabilities?.sessionCapabilities?.list) return undefined;
      for await (const { sessionId, title } of savedSessions(this.#connection, cwd)) {
        if (sessionId === this.id) return title;
      }
      return undefined;
    };
    const title =
      this.#connection.stateOf(this.id).title ??
      (await within(
        TITLE_MS,
        listed().catch((err: unknown) => process.log.debug({ err }, 'No title was listed')),
      ));
    return title ? mask.text(title) : undefined;
  }

  /** Picks one of a selector's options. Rejects with an `AgentError`. */
  select(kind: Selector['kind'], value: string): Promise<void> {
    return this.#picker.select(kind, value);
  }

  /** Makes the choices that do not hold yet, and returns a note on each that failed. */
  restore(choices: Choices): Promise<string[]> {
    return this.#picker.restore(choices);
  }

  /** Puts a message into the running turn. If false, it still has to be sent as a prompt. */
  async steer(content: ContentBlock[]): Promise<boolean> {
    const isOpen = this.#running && !this.#command && !this.#stop?.aborted;
    return this.canSteer && isOpen ? steer(this.#connection, this.id, content) : false;
  }

  /** Runs a turn, and never rejects. It is cancelled by `signal`, or when the session is closed. */
  async prompt(
    content: ContentBlock[],
    handlers: TurnHandlers,
    signal: AbortSignal,
  ): Promise<Outcome> {
    if (this.#command) await this.#command;
    const stop = AbortSignal.any([signal, this.#closing.signal]);
    if (signal.aborted) return { kind: 'cancelled' };
    if (stop.aborted || this.#running) {
      const state = stop.aborted ? 'has stopped' : 'is still busy with another turn';
      return { kind: 'failed', reason: `The agent ${state}. Send your message again.` };
    }
    this.#turn?.flush();
    this.#connection.host.unprompted.delete(this.id);
    const turn = new WatchedTurn(this.#connection, this.id, handlers);
    this.#connection.listener = this.#turn = turn;
    this.#stop = stop;
    this.#running = this.#run(turn, content, stop);
    const outcome = await this.#running;
    this.#running = undefined;
    this.#quiet = this.#connection.silence().then(() => turn.flush());
    turn.end();
    return signal.aborted ? { kind: 'cancelled' } : outcome;
  }

  /** Whether a reloaded session's latest prompts hold this text. Undefined if none was replayed. */
  recalls(text: string): boolean | undefined {
    return this.#connection.replayedPrompts?.includes(text);
  }

  /** Resolves once nothing more seems to follow the last result. Await it before the next prompt. */
  quiet(): Promise<void> {
    return this.#quiet;
  }

  /** Cancels the running turn and takes no more. The pool calls this before it ends the process. */
  async close(): Promise<void> {
    // A turn whose agent has died is not cancelled: it is about to fail with the cause.
    if (this.#connection.alive || !this.#running) this.#closing.abort();
    await this.#running;
  }

  /** Sends one of the agent's own slash commands, and shows nobody its answer. */
  async #sendCommand(text: string): Promise<void> {
    if (this.#running || this.#command) {
      throw new AgentError('The agent is busy. Try again when its turn has ended.');
    }
    const timeout = AbortSignal.timeout(this.#connection.host.timing.open);
    this.#command = this.prompt([{ type: 'text', text }], MUTED, timeout).finally(async () => {
      await this.#quiet;
      this.#command = undefined;
    });
    const outcome = await this.#command;
    if (outcome.kind === 'finished') return;
    throw new AgentError('reason' in outcome ? outcome.reason : 'The agent did not take it.');
  }

  async #run(turn: WatchedTurn, prompt: ContentBlock[], stop: AbortSignal): Promise<Outcome> {
    const connection = this.#connection;
    // What it printed before this turn explains nothing in it.
    connection.process.takeOutput();
    this.tokens = undefined;
    const result = connection.peer.request('session/prompt', { sessionId: this.id, prompt }).then(
      (response) => {
        this.tokens = tokensIn(response);
        const outcome = OUTCOMES[response?.stopReason] ?? OUTCOMES.end_turn;
        return { outcome: (outcome.kind === 'finished' && turn.limitInAnswer()) || outcome };
      },
      (error: unknown) => ({ error }),
    );
    const stopped = Promise.withResolvers<'stopped'>();
    using _listener = addAbortListener(stop, () => stopped.resolve('stopped'));
    const stalled = turn.stalled.then(() => 'stalled' as const);
    const first = await Promise.race([result, stopped.promise, stalled, turn.heldUp]);

    if (typeof first === 'object') {
      if ('outcome' in first) return first.outcome;
      if ('error' in first) return turn.limitInError(first.error) ?? this.#fail(first.error);
    }
    await this.#cancel(turn, result);
    if (typeof first === 'object') return first;
    if (first === 'stopped') return { kind: 'cancelled' };
    const silence = `The agent was silent for ${connection.host.stallMs / 1000} s`;
    return this.#fail(new AgentError(`${silence}, so its turn was stopped.`));
  }

  /** https://agentclientprotocol.com/protocol/prompt-turn#cancellation */
  async #cancel(turn: Turn, result: Promise<object>): Promise<void> {
    const { peer, process, host } = this.#connection;
    peer
      .notify('session/cancel', { sessionId: this.id })
      .catch((err: unknown) => process.log.debug({ err }, 'The agent was gone before the cancel'));
    turn.withdrawQuestions();
    if (await within(host.timing.cancel, result)) return;
    process.log.warn('The agent ignored a cancel and is being ended');
    this.#connection.listener = undefined;
    void process.stop(host.timing.quiet);
  }

  async #fail(error: unknown): Promise<Outcome> {
    const reason = await this.#connection.explain(error);
    if (!hasCode(error, 'loginNeeded')) {
      return { kind: 'failed', reason: `${reason}\nSend another message to go on.` };
    }
    // An agent reads its login as it starts, so the next try needs a new process.
    void this.#connection.process.stop();
    return { kind: 'failed', reason };
  }
}
