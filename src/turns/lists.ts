import { LRUCache } from 'lru-cache';
import type { Terms } from '../agents/assignment.ts';
import { AgentError } from '../agents/errors.ts';
import type { Pool } from '../agents/pool.ts';
import type { Selector } from '../agents/selectors.ts';
import type { Session } from '../agents/session.ts';
import { threadKey } from '../contracts/ids.ts';
import { NO_SESSION, type Finding, type HostInquiry } from '../contracts/inquiry.ts';
import type { TurnOrder } from '../contracts/turn.ts';
import type { Journal } from './journal.ts';
import { lookUp } from './list-page.ts';
import { termsFor, type TermsParts } from './terms.ts';
import type { Turn } from './turn.ts';

/** Longer than a picked session takes to show in Temporal's list of threads. */
const CLAIM_MS = 10_000;

interface ListParts extends TermsParts {
  pool: Pool;
  journal: Journal;
  /** This host's turns that have not ended. */
  turns: () => { order: TurnOrder; turn: Turn }[];
  leaving: AbortSignal;
}

/** Shows an agent's models, modes and saved sessions, and picks from them. */
export class Lists {
  readonly #parts: ListParts;
  /** The thread that has just picked each session, so that two cannot pick one at once. */
  readonly #claims = new LRUCache<string, string>({ max: 1_000, ttl: CLAIM_MS });

  constructor(parts: ListParts) {
    this.#parts = parts;
  }

  async inquire(inquiry: HostInquiry): Promise<Finding> {
    const { list } = inquiry;
    try {
      if (list === 'session') return await this.#sessions(inquiry);
      return await this.#withSession(inquiry, (session) => select(session, list, inquiry));
    } catch (error) {
      if (error instanceof AgentError) return nothing(error.message);
      throw error;
    }
  }

  async #sessions(inquiry: HostInquiry): Promise<Finding> {
    const { agent, sessionId } = inquiry;
    const { cwd } = await this.#terms(inquiry);
    const sessions = await this.#parts.pool.listSessions(agent, cwd);
    if (!sessions)
      return nothing(`${agent} cannot list its sessions, so none can be resumed here.`);
    if (sessions.length === 0) return nothing(`${agent} has no saved sessions in its folder.`);
    const options = sessions.map(({ id, title, updatedAt }) => ({
      value: id,
      name: title?.trim() || id,
      description: [updatedAt?.slice(0, 10), id].filter(Boolean).join(' · '),
    }));
    const finding = lookUp({ current: sessionId, options }, inquiry);
    if (finding.kind !== 'picked') return finding;

    const thread = threadKey(inquiry.thread);
    const atWork = this.#parts.turns().find(({ turn }) => turn.sessionId === finding.value);
    const holder = atWork ? threadKey(atWork.order.thread) : this.#claims.get(finding.value);
    if (holder && holder !== thread) {
      return nothing(
        'That session is in use in another thread. Continue there, or /reset that one.',
      );
    }
    this.#claims.set(finding.value, thread);
    return finding;
  }

  #terms(inquiry: HostInquiry): Promise<Terms> {
    return termsFor(inquiry, this.#parts, { signal: this.#parts.leaving, note: () => undefined });
  }

  async #withSession(
    inquiry: HostInquiry,
    use: (session: Session) => Promise<Finding>,
  ): Promise<Finding> {
    const { thread, agent, sessionId, turnId, choices } = inquiry;
    const { pool, journal, turns, leaving } = this.#parts;
    const key = threadKey(thread);
    // First, so that no turn can begin between the look at the turns and the call to the pool.
    const terms = await this.#terms(inquiry);
    // Asking the pool for any other session than a running turn's would end that turn.
    const running = turns().find(({ order }) => threadKey(order.thread) === key);
    if (running && running.order.agent !== agent) return NO_SESSION;
    if (running && !running.turn.agentIsDone) {
      const { session } = running.turn;
      return session
        ? use(session)
        : nothing('The agent is not up yet. Try again once its turn has moved on.');
    }
    // The workflow may not have the report of a turn that has only just ended.
    const report = turnId === undefined ? undefined : journal.report(turnId);
    const id = running?.turn.sessionId ?? report?.sessionId ?? sessionId;
    if (id === undefined) return NO_SESSION;

    const full = new AbortController();
    const signal = AbortSignal.any([full.signal, leaving]);
    try {
      using lease = await pool.acquire({
        ...terms,
        thread: key,
        agent,
        sessionId: id,
        signal,
        onWaiting: () => full.abort(),
      });
      if (lease.origin !== 'live') await lease.session.restore(choices);
      return await use(lease.session);
    } catch (error) {
      if (!full.signal.aborted) throw error;
      return nothing('All agents are busy. Try again when one is free.');
    }
  }
}

async function select(
  session: Session,
  kind: Selector['kind'],
  inquiry: HostInquiry,
): Promise<Finding> {
  const selector = session.selectors.find((each) => each.kind === kind);
  if (!selector) {
    return nothing(
      `${inquiry.agent} offers no choice of ${kind} here. Set it in the agent’s own settings.`,
    );
  }
  const finding = lookUp(selector, inquiry);
  if (finding.kind === 'picked') await session.select(kind, finding.value);
  return finding;
}

function nothing(reason: string): Finding {
  return { kind: 'nothing', reason };
}
