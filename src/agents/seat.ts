import type { AgentCapabilities } from '@agentclientprotocol/sdk';
import { launchesAlike, systemPromptOf, type Assignment } from './assignment.ts';
import { Connection } from './connection.ts';
import type { Credential } from './credentials.ts';
import { AgentError, causeOf, hasCode } from './errors.ts';
import { initialize, newSession, withLogin } from './handshake.ts';
import type { Host } from './host.ts';
import { listSessions, type ListedSession } from './listing.ts';
import { reload } from './reload.ts';
import { Session } from './session.ts';

export interface Opened {
  session: Session;
  /** `replaced`: the saved session is gone for good, so this is a new one. */
  origin: 'new' | 'reloaded' | 'replaced';
}

export const STOPPED = 'The agent was stopped before it was ready.';
const RELOAD_ADVICE = 'The conversation is kept: try again, or use `/reset` to start afresh.';

/** One place in the pool: an agent process from before its start to after its end. */
export class Seat {
  agent: Assignment;
  readonly #host: Host;
  readonly #vacated: Promise<void>;
  readonly #onLost: (seat: Seat) => void;
  readonly #credential: Credential | undefined;
  #connection?: Connection;
  #started?: Promise<[Connection, AgentCapabilities]>;
  #freshId?: Promise<string>;
  /** The session that it made as a spare, if that is of no use to the thread. */
  #spareId?: Promise<string>;
  #session?: Session;
  #ended?: Promise<void>;
  /** We ended it, so what fails next is no fault of the agent's. */
  #dismissed = false;
  /** Kept, as a spare and the thread that took it can fail together. */
  #reason?: Promise<string>;

  /** The process starts after `vacated`. `onLost` is told when it can no longer be spoken to. */
  constructor(agent: Assignment, host: Host, vacated: Promise<void>, onLost: (seat: Seat) => void) {
    this.agent = agent;
    this.#host = host;
    this.#vacated = vacated;
    this.#onLost = onLost;
    this.#credential = host.tools?.credentials.issue();
  }

  /** Its session, while that can take a prompt. */
  get session(): Session | undefined {
    return this.#connection?.alive && !this.#ended ? this.#session : undefined;
  }

  /** Whether this spare can take a thread. A session's folder wins over its process's. */
  suits(agent: Assignment): boolean {
    const { working_dir: folder } = agent;
    const reaches =
      folder === this.agent.working_dir || this.#connection?.process.canWorkIn(folder);
    return launchesAlike(this.agent, agent) && reaches === true;
  }

  takeOn(agent: Assignment): void {
    if (agent.working_dir !== this.agent.working_dir || agent.instructions) {
      this.#spareId = this.#freshId;
      this.#freshId = undefined;
    }
    this.agent = agent;
  }

  /** Starts the process and makes a session ahead of need. */
  async warm(): Promise<void> {
    await this.#fresh().catch(async (error: unknown) => {
      throw new AgentError(await this.#explain(error));
    });
  }

  async open(thread: string, savedId: string | undefined): Promise<Opened> {
    if (this.#credential) this.#credential.thread = thread;
    try {
      const started = this.#start();
      await this.#vacated;
      this.#connection?.process.log.setBindings({ thread });
      const [connection] = await started;
      const reloaded = savedId !== undefined && (await this.#reload(savedId));
      const session = new Session(reloaded ? savedId : await this.#fresh(), connection);
      session.instructions = systemPromptOf(connection, this.agent);
      this.#session = session;
      void this.#closeUnused(reloaded ? (this.#spareId ?? this.#freshId) : this.#spareId);
      if (reloaded) return { session, origin: 'reloaded' };
      return { session, origin: savedId === undefined ? 'new' : 'replaced' };
    } catch (error) {
      const reason = await this.#explain(error);
      const resetMayHelp = savedId !== undefined && !hasCode(error, 'loginNeeded');
      throw new AgentError(resetMayHelp ? `${reason}\n${RELOAD_ADVICE}` : reason);
    }
  }

  /** Undefined if the agent cannot list its sessions. */
  async list(cwd: string): Promise<ListedSession[] | undefined> {
    try {
      const [connection, capabilities] = await this.#start();
      if (!capabilities.sessionCapabilities?.list) return undefined;
      // A session that is being made can only be left out once its id is known.
      await this.#freshId;
      return await withLogin(connection, () => listSessions(connection, cwd));
    } catch (error) {
      throw new AgentError(await (this.session ? this.#describe(error) : this.#explain(error)));
    }
  }

  /** Cancels its turn, then ends the process with all that it started. */
  end(): Promise<void> {
    this.#credential?.[Symbol.dispose]();
    this.#dismissed ||= !this.#ended && (this.#connection?.alive ?? true);
    return (this.#ended ??= this.#vacated.then(async () => {
      await this.#session?.close();
      await this.#connection?.process.stop();
    }));
  }

  #start(): Promise<[Connection, AgentCapabilities]> {
    return (this.#started ??= this.#vacated.then(async () => {
      if (this.#ended) throw new AgentError(STOPPED);
      const connection = new Connection(this.agent, this.#host, this.#credential?.token);
      this.#connection = connection;
      void connection.closed.then(() => this.#onLost(this));
      return [connection, await initialize(connection)];
    }));
  }

  #fresh(): Promise<string> {
    const { agent } = this;
    return (this.#freshId ??= this.#start().then(([connection]) => newSession(connection, agent)));
  }

  async #reload(savedId: string): Promise<boolean> {
    const [connection, capabilities] = await this.#start();
    await (this.#spareId ?? this.#freshId);
    return reload(connection, capabilities, savedId, this.agent);
  }

  /** A spare's own session can hold a child process of 130 MB. */
  async #closeUnused(id: Promise<string> | undefined): Promise<void> {
    const [connection, { sessionCapabilities }] = await this.#start();
    if (!id || !sessionCapabilities?.close) return;
    await id
      .then((sessionId) => connection.peer.request('session/close', { sessionId }))
      .catch((err: unknown) => connection.process.log.debug({ err }, 'A session stayed open'));
  }

  async #explain(error: unknown): Promise<string> {
    return this.#dismissed ? STOPPED : (this.#reason ??= this.#describe(error));
  }

  async #describe(error: unknown): Promise<string> {
    if (this.#connection) return this.#connection.explain(error);
    return `The agent could not start: ${this.#host.mask.text(causeOf(error))}`;
  }
}
