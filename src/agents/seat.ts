import type { AgentCapabilities } from '@agentclientprotocol/sdk';
import type { AgentSettings } from '../config/agent.ts';
import { Connection } from './connection.ts';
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
  readonly agent: AgentSettings;
  readonly #host: Host;
  readonly #vacated: Promise<void>;
  readonly #onLost: (seat: Seat) => void;
  #connection?: Connection;
  #started?: Promise<[Connection, AgentCapabilities]>;
  #freshId?: Promise<string>;
  #session?: Session;
  #ended?: Promise<void>;
  /** We ended it, so what fails next is no fault of the agent's. */
  #dismissed = false;
  /** Kept, as a spare and the thread that took it can fail together. */
  #reason?: Promise<string>;

  /** The process starts after `vacated`. `onLost` is told when it can no longer be spoken to. */
  constructor(
    agent: AgentSettings,
    host: Host,
    vacated: Promise<void>,
    onLost: (seat: Seat) => void,
  ) {
    this.agent = agent;
    this.#host = host;
    this.#vacated = vacated;
    this.#onLost = onLost;
  }

  /** Its session, while that can take a prompt. */
  get session(): Session | undefined {
    return this.#connection?.alive && !this.#ended ? this.#session : undefined;
  }

  /** Starts the process and makes a session ahead of need. */
  async warm(): Promise<void> {
    await this.#fresh().catch(async (error: unknown) => {
      throw new AgentError(await this.#explain(error));
    });
  }

  async open(savedId: string | undefined): Promise<Opened> {
    try {
      const [connection] = await this.#start();
      const reloaded = savedId !== undefined && (await this.#reload(savedId));
      const session = new Session(reloaded ? savedId : await this.#fresh(), connection);
      this.#session = session;
      if (reloaded) return { session, origin: 'reloaded' };
      return { session, origin: savedId === undefined ? 'new' : 'replaced' };
    } catch (error) {
      const reason = await this.#explain(error);
      const resetMayHelp = savedId !== undefined && !hasCode(error, 'loginNeeded');
      throw new AgentError(resetMayHelp ? `${reason}\n${RELOAD_ADVICE}` : reason);
    }
  }

  /** Undefined if the agent cannot list its sessions. */
  async list(): Promise<ListedSession[] | undefined> {
    try {
      const [connection, capabilities] = await this.#start();
      if (!capabilities.sessionCapabilities?.list) return undefined;
      // A session that is being made can only be left out once its id is known.
      await this.#freshId;
      return await withLogin(connection, () => listSessions(connection));
    } catch (error) {
      throw new AgentError(await (this.session ? this.#describe(error) : this.#explain(error)));
    }
  }

  /** Cancels its turn, then ends the process with all that it started. */
  end(): Promise<void> {
    this.#dismissed ||= !this.#ended && (this.#connection?.alive ?? true);
    return (this.#ended ??= this.#vacated.then(async () => {
      await this.#session?.close();
      await this.#connection?.process.stop();
    }));
  }

  #start(): Promise<[Connection, AgentCapabilities]> {
    return (this.#started ??= this.#vacated.then(async () => {
      if (this.#ended) throw new AgentError(STOPPED);
      const connection = new Connection(this.agent, this.#host);
      this.#connection = connection;
      void connection.closed.then(() => this.#onLost(this));
      return [connection, await initialize(connection)];
    }));
  }

  #fresh(): Promise<string> {
    return (this.#freshId ??= this.#start().then(([connection]) => newSession(connection)));
  }

  async #reload(savedId: string): Promise<boolean> {
    const [connection, capabilities] = await this.#start();
    const unusedId = await this.#freshId;
    if (!(await reload(connection, capabilities, savedId))) return false;
    // A spare's own session can hold a child process of 130 MB.
    if (unusedId && capabilities.sessionCapabilities?.close) {
      connection.peer
        .request('session/close', { sessionId: unusedId })
        .catch((err: unknown) => connection.process.log.debug({ err }, 'A session stayed open'));
    }
    return true;
  }

  async #explain(error: unknown): Promise<string> {
    return this.#dismissed ? STOPPED : (this.#reason ??= this.#describe(error));
  }

  async #describe(error: unknown): Promise<string> {
    if (this.#connection) return this.#connection.explain(error);
    return `The agent could not start: ${this.#host.mask.text(causeOf(error))}`;
  }
}
