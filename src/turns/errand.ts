import { randomUUID } from 'node:crypto';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Logger } from 'pino';
import { AgentError } from '../agents/errors.ts';
import type { PermissionRequest } from '../agents/permissions.ts';
import type { Lease, Pool } from '../agents/pool.ts';
import type { Chat } from '../chat/chat.ts';
import { threadKey } from '../contracts/ids.ts';
import { isAgentCommand, type TurnOrder } from '../contracts/turn.ts';
import type { Ending, Update } from '../reply/updates.ts';
import { hasReceived, interruption, recap, request } from './briefing.ts';
import type { Note, TurnPage } from './journal.ts';
import { fitToCard } from './question-text.ts';
import type { Questions } from './questions.ts';
import { transcript } from './transcript.ts';

/** A turn that has taken the host down this often is not tried again. */
const MAX_CRASHES = 3;

export interface ErrandParts {
  pool: Pool;
  chat: Chat;
  page: TurnPage;
  questions: Questions;
  log: Logger;
  show: (update: Update) => void;
  waitingForSlot: (waiting: boolean) => void;
}

/** Why an errand came back without an ending: it was aborted, or gave up its pool slot. */
type Break = { kind: 'cancelled' } | { kind: 'evicted' };

/** The agent's side of a turn: gets a session, tells it what it must know, and relays its work. */
export class Errand {
  /** Set once a session has been prompted. */
  sessionId: string | undefined;
  /** Resolves when the agent has no more to say, and the session is back in the pool. */
  quiet: Promise<void> = Promise.resolve();
  allowAll: boolean;
  readonly #order: TurnOrder;
  readonly #parts: ErrandParts;
  readonly #crashes: number;
  #worked: boolean;
  #lease: Lease | undefined;
  #evicted = false;

  constructor(order: TurnOrder, parts: ErrandParts) {
    this.#order = order;
    this.#parts = parts;
    this.allowAll = order.allowAll;
    const { past } = parts.page;
    const count = (kind: Note['kind']): number => past.filter((note) => note.kind === kind).length;
    this.sessionId = past.findLast((note) => note.kind === 'sent')?.sessionId;
    this.#worked = count('worked') > 0;
    this.#crashes = count('sent') - count('paused') - count('answered');
  }

  async run(signal: AbortSignal): Promise<Ending | Break> {
    if (this.#crashes >= MAX_CRASHES) {
      const reason = `longthread went down ${MAX_CRASHES} times during this turn, so I have stopped it. Send a message to go on.`;
      return { kind: 'failed', reason };
    }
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
      this.#evicted = false;
      const outcome = await this.#prompt(lease, signal);
      return this.#evicted ? { kind: 'evicted' } : outcome;
    } finally {
      this.#lease = undefined;
      this.quiet = lease.session.quiet().finally(() => lease[Symbol.dispose]());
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
    if (this.#lease) this.#parts.page.note({ kind: 'paused' });
  }

  async #acquire(signal: AbortSignal): Promise<Lease> {
    const { pool, show, waitingForSlot } = this.#parts;
    const thread = threadKey(this.#order.thread);
    // A process from the thread's earlier time on this host has missed what happened since.
    if (this.#order.moved) await pool.close(thread);
    const lease = await pool.acquire({
      thread,
      agent: this.#order.agent,
      sessionId: this.sessionId ?? this.#order.sessionId,
      signal,
      onWaiting: () => {
        waitingForSlot(true);
        show({ kind: 'note', text: 'All agents are busy. This will run as soon as one is free.' });
      },
    });
    waitingForSlot(false);
    return lease;
  }

  async #prompt(lease: Lease, signal: AbortSignal): Promise<Ending | Break> {
    const content = await this.#brief(lease);
    if (signal.aborted) return { kind: 'cancelled' };
    const { page, show, log } = this.#parts;
    this.sessionId = lease.session.id;
    page.note({ kind: 'sent', sessionId: this.sessionId });
    return lease.session.prompt(
      content,
      {
        onUpdate: (update) => {
          this.#noteWork();
          show(update);
        },
        onPermission: (permission, withdrawn) => this.#ask(permission, withdrawn),
        onAutoDecision: ({ title }, effect) =>
          log.info({ audit: 'decision', by: 'policy', effect, title }, 'Decision'),
      },
      signal,
    );
  }

  /** The prompts, unless the agent has begun them: half-done work is never asked for again. */
  async #brief({ session, origin }: Lease): Promise<ContentBlock[]> {
    const { thread, prompts, begun, moved, needsRecap } = this.#order;
    const { questions, show } = this.#parts;
    const answered = questions.grant();
    const maybeSent = begun || this.sessionId !== undefined;
    const isBlank = origin === 'new' || origin === 'replaced';
    const recalls = maybeSent && hasReceived(session, prompts);
    // What a lost host did is in no journal here, so only the session can clear it.
    const hasBegun = this.#worked || recalls || (moved && begun && (isBlank || recalls !== false));

    const remark = (text: string): void => show({ kind: 'note', text });
    if (moved) remark('This thread’s host is gone. Files that only it had did not come along.');
    if (origin === 'replaced') {
      remark('The earlier session could not be reloaded. The agent has only a recap of the chat.');
    }
    if (hasBegun && answered.length === 0) remark('Interrupted by a restart. Continuing.');

    const content = hasBegun
      ? [interruption(answered, isBlank || recalls === false ? prompts : undefined)]
      : request(thread, prompts);
    const lacksPast = origin === 'replaced' || (hasBegun ? isBlank : needsRecap);
    if (!lacksPast || (!hasBegun && prompts.some(isAgentCommand))) return content;
    return [...(await this.#recap()), ...content];
  }

  async #recap(): Promise<ContentBlock[]> {
    const { chat, show, log } = this.#parts;
    try {
      const text = await transcript(chat, this.#order);
      return text ? [recap(text)] : [];
    } catch (error) {
      log.warn({ err: error }, 'Could not read the thread for a recap');
      show({ kind: 'note', text: 'The earlier messages of this thread could not be read.' });
      return [];
    }
  }

  async #ask(permission: PermissionRequest, withdrawn: AbortSignal): Promise<string | undefined> {
    const { questions, show, log } = this.#parts;
    const { title, fingerprint, choices } = permission;
    this.#noteWork();
    const granted = questions.redeem(permission);
    if (granted !== undefined) return granted;
    const allow = choices.find(({ effect }) => effect === 'allow');
    if (allow && this.allowAll) {
      log.info({ audit: 'decision', by: 'allow-all', effect: 'allow', title }, 'Decision');
      return allow.id;
    }

    const { shown, overflow } = fitToCard(permission);
    if (overflow) show(overflow);
    show({ kind: 'break' });
    const question = { id: randomUUID(), askedAt: Date.now(), ...shown, fingerprint, choices };
    return questions.ask(question, withdrawn);
  }

  #noteWork(): void {
    if (!this.#worked) this.#parts.page.note({ kind: 'worked' });
    this.#worked = true;
  }
}
