import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTick } from 'node:timers/promises';
import type { Pool } from '../agents/pool.ts';
import type { Session } from '../agents/session.ts';
import type { Mask } from '../config/mask.ts';
import type { Progress, TurnOrder, TurnReport } from '../contracts/turn.ts';
import type { Ending, Update } from '../reply/updates.ts';
import type { Accounts } from './accounts.ts';
import { Briefer } from './briefer.ts';
import type { Desk } from './desk.ts';
import { Display, type DisplayParts } from './display.ts';
import { Errand } from './errand.ts';
import { nameFrom } from './naming.ts';
import { plainQuestion } from './question-text.ts';
import { Questions } from './questions.ts';
import { Steering } from './steering.ts';
import type { Tally } from './tally.ts';
import type { TermsParts } from './terms.ts';
import { Uploads } from './uploads.ts';

const OVER_BUDGET = { kind: 'stopped', by: 'the budget' } as const;

interface TurnParts extends DisplayParts, TermsParts {
  pool: Pool;
  mask: Mask;
  accounts: Accounts;
}

/**
 * One turn on its host, from the first order to the last reaction. It runs by itself: activities
 * come and go, and only an order or a shutdown stops it. It emits `change` when its report does.
 */
export class Turn extends EventEmitter<{ change: [] }> {
  /** Resolves when nothing is left to do, or the turn has been abandoned. */
  readonly done: Promise<void>;
  readonly #order: TurnOrder;
  readonly #parts: TurnParts;
  readonly #tally: Tally;
  readonly #display: Display;
  readonly #uploads: Uploads;
  readonly #questions: Questions;
  readonly #steering: Steering;
  readonly #errand: Errand;
  readonly #halt = new AbortController();
  readonly #toolTitles = new Map<string, string>();
  /** Why the turn was halted. A halt with no ending is a handover. */
  #imposed: Ending | undefined;
  #ended: TurnReport | undefined;
  /** Something of ours broke, such as the journal's disk, so no report will come. */
  #fault: { error: unknown } | undefined;
  #abandoned = false;
  #agentIsDone = false;

  constructor(order: TurnOrder, parts: TurnParts) {
    super();
    this.#order = order;
    this.#parts = parts;
    this.#tally = parts.accounts.tally(order, parts.page);
    this.#display = new Display(order, parts, () => this.progress);
    this.#uploads = new Uploads(this.#display, parts, this.#halt.signal);
    this.#questions = new Questions(order, parts, () => this.#questionsChanged());
    const show = (update: Update): void => this.#show(update);
    const briefer = new Briefer(order, { ...parts, show, halted: this.#halt.signal });
    this.#steering = new Steering({
      page: parts.page,
      briefer,
      show,
      giveWay: ({ sender }) =>
        this.#impose({ kind: 'stopped', by: `${sender.displayName}’s next message` }),
    });
    this.#errand = new Errand(order, {
      ...parts,
      briefer,
      steering: this.#steering,
      tally: this.#tally,
      questions: this.#questions,
      show,
      showImage: (image) => this.#uploads.show(image),
      waitingForSlot: (waiting) => this.#display.waiting(waiting),
    });
    const { lost } = this.#display.reply;
    lost.addEventListener('abort', () => this.#impose(failure(lost.reason)));
    if (order.stoppedBy) this.#impose({ kind: 'stopped', by: order.stoppedBy });
    this.done = this.#run().catch((error: unknown) => {
      this.#fault = { error };
      this.#display.abandon();
      this.emit('change');
      throw error;
    });
  }

  get sessionId(): string | undefined {
    return this.#errand.sessionId;
  }

  get progress(): Progress {
    const { sessionId, facts, folder } = this.#errand;
    return { sessionId, facts, folder, spend: this.#tally.count.spend };
  }

  /** Absent while the agent starts, and while the turn has no process. */
  get session(): Session | undefined {
    return this.#errand.session;
  }

  /** Present while the agent is at work. */
  get desk(): Desk | undefined {
    const { session, folder } = this.#errand;
    if (!session || !folder || this.#halt.signal.aborted) return undefined;
    return {
      thread: this.#order.thread,
      turnId: this.#order.id,
      folder,
      uploadBytes: this.#parts.chat.format.uploadBytes,
      ask: (question, choices) => this.#errand.pose(plainQuestion(question, choices)),
      send: (file, caption) => this.#uploads.send(file, caption),
    };
  }

  /** Only the reply is left to finish. */
  get agentIsDone(): boolean {
    return this.#agentIsDone;
  }

  /** Whether the turn goes on by itself, rather than waiting for a person or being over. */
  get isWorking(): boolean {
    return !this.#ended && !this.#isHeldUp;
  }

  /** An agent works on after `ask_user`, until it ends its prompt. */
  get #isHeldUp(): boolean {
    return this.#isAsking && (this.#questions.holdUpAgent || !this.#errand.session);
  }

  get #isAsking(): boolean {
    return this.#questions.needsPerson && !this.#halt.signal.aborted;
  }

  /** Takes what is new in a later order. Orders may repeat, and may overtake each other. */
  update({ stoppedBy, allowAll, choices, questions, hurried = [] }: TurnOrder): void {
    if (stoppedBy) this.#impose({ kind: 'stopped', by: stoppedBy });
    this.#errand.allowAll ||= allowAll;
    this.#errand.choices = choices;
    this.#questions.answer(questions);
    this.#steering.add(hurried, this.#isAsking);
    if (questions.length > 0) this.#questionsChanged();
  }

  /** Waits until the turn has ended or needs a person. */
  async report(signal: AbortSignal): Promise<TurnReport> {
    for (;;) {
      // What led up to a question must stand above its card.
      if (this.#isAsking) await this.#display.reply.flush();
      if (this.#ended) return this.#ended;
      if (this.#fault) throw this.#fault.error;
      if (this.#isAsking) {
        return { kind: 'asking', ...this.progress, questions: this.#questions.open };
      }
      await once(this, 'change', { signal });
    }
  }

  /** Stops the agent and all writes, and leaves the journal for whoever continues. */
  abandon(): void {
    if (this.#abandoned) return;
    this.#abandoned = true;
    this.#display.abandon();
    this.#errand.pause();
    this.#halt.abort();
    this.emit('change');
  }

  async #run(): Promise<void> {
    const working = this.#work().catch((error: unknown) => {
      this.#parts.log.error({ err: error }, 'A turn failed');
      return failure(error);
    });
    // The prompt leaves first; nobody is waiting for a reaction.
    const started = nextTick().then(() => this.#display.start());
    const ending = await working;
    this.#agentIsDone = true;
    if (!ending || this.#abandoned) return;

    await this.#uploads.settled;
    await Promise.all([this.#display.finishReply(ending), this.#errand.quiet]);
    await this.#display.reply.flush();
    if (this.#abandoned) return;
    this.#tally.close();
    this.#ended = this.#endReport(ending);
    if (this.#parts.page.end(this.#ended)) {
      this.#parts.log.info(ending, 'Turn ended');
      this.#parts.meter.ended(this.#order.thread.platform, ending.kind);
    }
    this.emit('change');

    await started;
    const recorded = this.#parts.accounts.record(this.#order, this.#tally.count.spend);
    await Promise.all([recorded, this.#display.finishReactions(ending)]);
    if (!this.#abandoned) this.#parts.page.settle();
  }

  #endReport(ending: Ending): TurnReport {
    const { wantsName, prompts, agent } = this.#order;
    const others = Object.keys(this.#parts.settings.agents).filter((name) => name !== agent);
    const isOverBudget = ending.kind === 'stopped' && ending.by === OVER_BUDGET.by;
    return {
      kind: 'ended',
      ending: ending.kind,
      ...this.progress,
      name: wantsName ? nameFrom(this.#errand.title, this.#display.opening, prompts) : undefined,
      steered: this.#steering.takenIds,
      gauge: this.#tally.count.gauge,
      spentToday: this.#parts.accounts.spentToday(this.#order),
      limit:
        ending.kind === 'limited'
          ? {
              resetAt: ending.resetAt,
              worked: this.#errand.worked,
              ranTool: this.#toolTitles.size > 0,
              asked: this.#questions.plain,
              others,
            }
          : undefined,
      overBudget: isOverBudget ? 'stopped' : undefined,
    };
  }

  async #work(): Promise<Ending | undefined> {
    const { signal } = this.#halt;
    const earlier = this.#display.reply.ending;
    if (earlier) return earlier;
    while (!signal.aborted) {
      if (this.#isAsking) {
        await once(this, 'change');
        continue;
      }
      if (this.#errand.isResting && this.#questions.arePassedOver) return { kind: 'finished' };
      const outcome = await this.#errand.run(signal);
      const rests = outcome.kind === 'finished' && this.#questions.open.length > 0;
      if (rests) {
        this.#errand.rest();
        this.#questionsChanged();
      }
      if (rests || outcome.kind === 'evicted') await this.#errand.quiet;
      else if (outcome.kind === 'cancelled') this.#impose({ kind: 'stopped', by: 'the agent' });
      else return this.#imposed ?? outcome;
    }
    return this.#imposed;
  }

  #show(update: Update): void {
    if (this.#abandoned) return;
    this.#display.add(update);
    if (update.kind === 'tool' && this.#toolTitles.get(update.id) !== update.title) {
      // Agents name a cost just before they end, too. Only a new call shows that there is more to come.
      if (
        !this.#toolTitles.has(update.id) &&
        this.#parts.accounts.isOverBudget(this.#order, this.#tally.count.spend)
      )
        this.#impose(OVER_BUDGET);
      this.#toolTitles.set(update.id, update.title);
      this.#parts.log.info({ audit: 'tool', call: update.id, title: update.title }, 'Tool call');
    }
    if (this.#display.reply.overflowed) this.#impose({ kind: 'stopped', by: 'the size limit' });
  }

  #questionsChanged(): void {
    this.#errand.offerSlot(this.#isHeldUp);
    if (!this.#ended && !this.#abandoned) this.#display.waiting(this.#isHeldUp);
    this.emit('change');
  }

  #impose(ending: Ending): void {
    this.#imposed ??= ending;
    this.#halt.abort();
    this.emit('change');
  }
}

function failure(error: unknown): Ending {
  return { kind: 'failed', reason: Error.isError(error) ? error.message : String(error) };
}
