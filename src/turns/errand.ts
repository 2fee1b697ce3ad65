import { randomUUID } from 'node:crypto';
import type { Logger } from 'pino';
import { AgentError } from '../agents/errors.ts';
import type { PermissionRequest } from '../agents/permissions.ts';
import type { Lease, Pool } from '../agents/pool.ts';
import type { Session } from '../agents/session.ts';
import type { Upload } from '../chat/post.ts';
import { threadKey } from '../contracts/ids.ts';
import {
  isAgentCommand,
  type Question,
  type SessionFacts,
  type TurnOrder,
} from '../contracts/turn.ts';
import type { Ending, Update } from '../reply/updates.ts';
import type { Briefer } from './briefer.ts';
import type { Note, TurnPage } from './journal.ts';
import { fitToCard } from './question-text.ts';
import type { Questions } from './questions.ts';
import { factsOf } from './session-facts.ts';
import type { Steering } from './steering.ts';
import type { Tally } from './tally.ts';
import { termsFor, type TermsParts } from './terms.ts';

/** A turn that has taken the host down this often is not tried again. */
const MAX_CRASHES = 3;

export interface ErrandParts extends TermsParts {
  pool: Pool;
  briefer: Briefer;
  steering: Steering;
  tally: Tally;
  page: TurnPage;
  questions: Questions;
  log: Logger;
  show: (update: Update) => void;
  showImage: (image: Upload) => void;
  waitingForSlot: (waiting: boolean) => void;
}

/** Why an errand came back without an ending: it was aborted, or gave up its pool slot. */
type Break = { kind: 'cancelled' } | { kind: 'evicted' };

/** The agent's side of a turn: gets a session, tells it what it must know, and relays its work. */
export class Errand {
  /** Set once a session has been prompted. */
  sessionId: string | undefined;
  folder: string | undefined;
  /** The agent's own title for the session, if the order asks for a name. Set by `quiet`. */
  title: string | undefined;
  /** Resolves when the agent has no more to say, and the session is back in the pool. */
  quiet: Promise<void> = Promise.resolve();
  /** The agent has shown that it has the prompts. */
  worked: boolean;
  /** The agent has ended its prompt, to be told the answer to its question. */
  isResting: boolean;
  allowAll: boolean;
  choices: TurnOrder['choices'];
  readonly #order: TurnOrder;
  readonly #parts: ErrandParts;
  readonly #crashes: number;
  #lease: Lease | undefined;
  #lastFacts: SessionFacts | undefined;
  #evicted = false;
  /** The agent has not yet shown that it has its latest prompt. */
  #isUnheard = false;
  /** It has begun, and has not been paused since. */
  #isOut = false;

  constructor(order: TurnOrder, parts: ErrandParts) {
    this.#order = order;
    this.#parts = parts;
    this.allowAll = order.allowAll;
    this.choices = order.choices;
    const { past } = parts.page;
    // A turn that got as far as a question is not what took the host down before that.
    const lately = past.slice(
      past.findLastIndex((note) => note.kind === 'asked' || note.kind === 'posed') + 1,
    );
    const count = (kind: Note['kind']): number =>
      lately.filter((note) => note.kind === kind).length;
    this.sessionId = past.findLast((note) => note.kind === 'sent')?.sessionId;
    this.worked = past.some((note) => note.kind === 'worked');
    this.isResting =
      past.findLast(({ kind }) => kind === 'sent' || kind === 'rested')?.kind === 'rested';
    this.#crashes = count('began') - count('paused');
  }

  /** The session that it holds right now. */
  get session(): Session | undefined {
    return this.#lease?.session;
  }

  get facts(): SessionFacts | undefined {
    return this.session ? factsOf(this.session) : this.#lastFacts;
  }

  async run(signal: AbortSignal): Promise<Ending | Break> {
    if (this.#crashes >= MAX_CRASHES) {
      const reason = `longthread went down ${MAX_CRASHES} times during this turn, so I have stopped it. Send a message to go on.`;
      return { kind: 'failed', reason };
    }
    this.#parts.page.note({ kind: 'began' });
    this.#isOut = true;
    let lease: Lease;
    try {
      lease = await this.#acquire(signal);
    } catch (error) {
      if (signal.aborted) return { kind: 'cancelled' };
      if (error instanceof AgentError) return { kind: 'failed', reason: error.message };
      throw error;
    }
    try {
      this.#lease = lease;
      this.folder = lease.cwd;
      this.#evicted = false;
      const outcome = await this.#prompt(lease, signal);
      return this.#evicted ? { kind: 'evicted' } : outcome;
    } finally {
      this.#lastFacts = this.facts;
      this.#lease = undefined;
      this.quiet = this.#windDown(lease).finally(() => lease[Symbol.dispose]());
    }
  }

  /** While only a person can move the turn on, its pool slot may go to another thread. */
  offerSlot(offered: boolean): void {
    const evict = (): void => {
      this.#evicted = true;
      this.pause();
    };
    this.#lease?.setEvictable(offered ? evict : undefined);
  }

  /** Call this before ending the agent on purpose. */
  pause(): void {
    this.#parts.questions.orphan();
    if (this.#isOut) this.#parts.page.note({ kind: 'paused' });
    this.#isOut = false;
  }

  rest(): void {
    this.#parts.page.note({ kind: 'rested' });
    this.isResting = true;
    this.pause();
  }

  /** Asks without holding the agent up. */
  pose(request: PermissionRequest): boolean {
    this.#noteWork();
    return this.#parts.questions.pose(this.#questionOf(request));
  }

  async #windDown({ session, cwd }: Lease): Promise<void> {
    await session.quiet();
    if (this.#order.wantsName && !this.#evicted) this.title = await session.title(cwd);
  }

  async #acquire(signal: AbortSignal): Promise<Lease> {
    const { pool, show, waitingForSlot } = this.#parts;
    const thread = threadKey(this.#order.thread);
    // A process from the thread's earlier time on this host has missed what happened since.
    if (this.#order.moved) await pool.close(thread);
    const note = (text: string): void => show({ kind: 'note', text });
    const lease = await pool.acquire({
      ...(await termsFor(this.#order, this.#parts, { signal, note })),
      thread,
      agent: this.#order.agent,
      sessionId: this.sessionId ?? this.#order.sessionId,
      choices: this.choices,
      signal,
      onWaiting: () => {
        waitingForSlot(true);
        note('All agents are busy. This will run as soon as one is free.');
      },
    });
    waitingForSlot(false);
    return lease;
  }

  async #prompt(lease: Lease, signal: AbortSignal): Promise<Ending | Break> {
    const { page, briefer, steering, tally, questions, show, showImage, log } = this.#parts;
    const joining = this.#order.prompts.some(isAgentCommand) ? [] : steering.pending;
    const content = await briefer.opening(lease, {
      sent: this.sessionId !== undefined,
      worked: this.worked,
      rested: this.isResting,
      answered: questions.grant(),
      steered: steering.taken,
      joining,
    });
    if (signal.aborted) return { kind: 'cancelled' };
    this.sessionId = lease.session.id;
    tally.begin(lease.session, lease.origin);
    page.note({ kind: 'sent', sessionId: this.sessionId });
    // What the agent says now belongs below its question's card.
    if (this.isResting) show({ kind: 'break' });
    this.isResting = false;
    this.#isUnheard = true;
    for (const prompt of joining) steering.markTaken(prompt);
    const outcome = lease.session.prompt(
      content,
      {
        onUpdate: (update) => {
          this.#noteWork();
          show(update);
        },
        onImage: showImage,
        onUsage: () => tally.read(lease.session),
        onPermission: (permission, withdrawn) => this.#ask(permission, withdrawn),
        onAutoDecision: ({ title }, effect) =>
          log.info({ audit: 'decision', by: 'policy', effect, title }, 'Decision'),
      },
      signal,
    );
    await using _ = steering.into(lease.session);
    return await outcome.finally(() => tally.finish(lease.session));
  }

  async #ask(permission: PermissionRequest, withdrawn: AbortSignal): Promise<string | undefined> {
    const { questions, show, log } = this.#parts;
    const { title, choices } = permission;
    this.#noteWork();
    const granted = questions.redeem(permission);
    if (granted !== undefined) return granted;
    const allow = choices.find(({ effect }) => effect === 'allow');
    if (allow && this.allowAll) {
      log.info({ audit: 'decision', by: 'allow-all', effect: 'allow', title }, 'Decision');
      return allow.id;
    }

    const question = this.#questionOf(permission);
    show({ kind: 'break' });
    this.#parts.page.note({ kind: 'asked' });
    return questions.ask(question, withdrawn);
  }

  #questionOf(request: PermissionRequest): Question {
    const { fingerprint, choices, isQuestion, takesText } = request;
    const { shown, overflow } = fitToCard(request);
    if (overflow) this.#parts.show(overflow);
    return { id: randomUUID(), ...shown, fingerprint, choices, isQuestion, takesText };
  }

  #noteWork(): void {
    if (this.#isUnheard) this.#parts.page.note({ kind: 'worked' });
    this.#isUnheard = false;
    this.worked = true;
  }
}
