import type { Logger } from 'pino';
import type { PermissionRequest } from '../agents/permissions.ts';
import { shorten } from '../chat/shorten.ts';
import { LIMITS } from '../contracts/limits.ts';
import { PASSED_OVER, TYPED, type Question, type TurnOrder } from '../contracts/turn.ts';
import type { Asked } from '../contracts/waits.ts';
import type { TurnPage } from './journal.ts';

const MAX_POSED = 5;

interface Open {
  question: Question;
  /** Absent once the process that asked is gone. */
  reply?: (choiceId: string | undefined) => void;
}

/**
 * A turn's open questions. An ACP request dies with its process, so an answer that outlives the
 * asker becomes a grant: good once, in this turn, for the very same action.
 */
export class Questions {
  readonly #open = new Map<string, Open>();
  readonly #page: TurnPage;
  readonly #log: Logger;
  readonly #onChange: () => void;
  readonly #applied: Question[] = [];
  #grants: Question[] = [];

  constructor(
    order: TurnOrder,
    { page, log }: { page: TurnPage; log: Logger },
    onChange: () => void,
  ) {
    this.#page = page;
    this.#log = log;
    this.#onChange = onChange;
    const lastWork = page.past.findLastIndex((note) => note.kind === 'worked');
    const posed = page.past.flatMap((note) => (note.kind === 'posed' ? note.question : []));
    for (const question of [...posed, ...order.questions]) {
      const appliedAt = page.past.findLastIndex(
        (note) => note.kind === 'answered' && note.questionId === question.id,
      );
      // In doubt, an approval is never used again, and a plain answer is never lost.
      const isInDoubt = question.isQuestion && question.answer && appliedAt > lastWork;
      if (appliedAt === -1 || isInDoubt) this.#open.set(question.id, { question });
    }
  }

  /** Whether a request of the agent's waits for a person. */
  get holdUpAgent(): boolean {
    return this.#open.values().some(({ reply }) => reply);
  }

  /** The latest questions that grant nothing, for a turn that must go on as another. */
  get plain(): Asked[] {
    const all = [...this.#applied, ...this.open].filter(({ isQuestion }) => isQuestion);
    return all.slice(-MAX_POSED).map(({ title, detail, answer }) => ({
      question: detail ? `${title}\n${detail.text}` : title,
      answer: answer && shorten(answer.choice.label, LIMITS.answerCharacters),
    }));
  }

  /** What the workflow must keep. That includes answers that no agent has been given yet. */
  get open(): Question[] {
    return [...this.#open.values()].map(({ question }) => question);
  }

  get needsPerson(): boolean {
    return this.open.some(({ answer }) => !answer);
  }

  /** People have written messages instead of answering, and those are prompts of their own. */
  get arePassedOver(): boolean {
    const { open } = this;
    return open.length > 0 && open.every(({ answer }) => answer?.choice.id === PASSED_OVER);
  }

  /** Asks what no request waits for. The answer is kept for the agent's next prompt. */
  pose(question: Question): boolean {
    if (this.open.some(({ fingerprint }) => fingerprint === question.fingerprint)) return true;
    if (this.#open.size >= MAX_POSED) return false;
    this.#page.note({ kind: 'posed', question });
    this.#open.set(question.id, { question });
    this.#onChange();
    return true;
  }

  /** Resolves with the chosen id, or with nothing if the agent takes the request back. */
  ask(question: Question, withdrawn: AbortSignal): Promise<string | undefined> {
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const entry: Open = { question, reply: resolve };
    this.#open.set(question.id, entry);
    withdrawn.addEventListener('abort', () => {
      resolve(undefined);
      if (entry.reply && this.#open.delete(question.id)) this.#onChange();
    });
    this.#onChange();
    return promise;
  }

  /** Takes the answers out of the workflow's copy of the questions. */
  answer(questions: Question[]): void {
    for (const { id, answer } of questions) {
      const entry = this.#open.get(id);
      if (!entry || !answer) continue;
      entry.question = { ...entry.question, answer };
      if (!entry.reply) continue;
      this.#apply(entry.question);
      entry.reply(answer.choice.id);
    }
  }

  /** The asking process is about to be ended. Its questions stay open. */
  orphan(): void {
    for (const entry of this.#open.values()) entry.reply = undefined;
  }

  /** Turns the answers that outlived their asker into grants, and returns them. */
  grant(): Question[] {
    this.#grants = this.open.filter(({ answer }) => answer);
    for (const question of this.#grants) this.#apply(question);
    return [...this.#grants];
  }

  /** Spends the grant for this request, if there is one, and returns the id of the choice. */
  redeem({ fingerprint, choices }: PermissionRequest): string | undefined {
    const grant = this.#grants.find((question) => question.fingerprint === fingerprint);
    this.#grants = this.#grants.filter((other) => other !== grant);
    const given = grant?.answer?.choice;
    if (given?.id.startsWith(TYPED) || given?.id === PASSED_OVER) return given.id;
    const same = choices.filter(({ effect }) => effect === given?.effect);
    return same.find(({ effect, label }) => effect !== 'answer' || label === given?.label)?.id;
  }

  #apply(question: Question): void {
    const { id, title, answer } = question;
    this.#applied.push(question);
    this.#page.note({ kind: 'answered', questionId: id });
    this.#open.delete(id);
    const line = { user: answer?.by.id, effect: answer?.choice.effect, title };
    this.#log.info({ audit: 'decision', ...line }, 'Decision');
  }
}
