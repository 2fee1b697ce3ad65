import { setTimeout as sleep } from 'node:timers/promises';
import { now, type Report, type Script } from './script.ts';

const PATIENCE_MS = 30_000;
/** Longer than a refusal makes one thread wait on either platform. */
const TAIL_PATIENCE_MS = 8000;

type Moment = Report['event'] | 'first-shown' | 'all-shown';

/** The times of one turn, from the agent and from the simulator. What never happens is at Infinity. */
export class Turn {
  readonly script: Script;
  readonly saidAt = now();
  thread = '';
  readonly #shownAt = new Map<number, number>();
  #tokensAt: number[] = [];
  readonly #moments = new Map<Moment, PromiseWithResolvers<number>>();

  constructor(script: Script) {
    this.script = script;
  }

  reported({ event, at, tokensAt }: Report): void {
    this.#tokensAt = tokensAt ?? this.#tokensAt;
    this.#moment(event).resolve(at);
  }

  shown(index: number, at: number): void {
    this.#shownAt.getOrInsert(index, at);
    this.#moment('first-shown').resolve(at);
    if (this.#shownAt.size === this.script.tokens) this.#moment('all-shown').resolve(at);
  }

  when(moment: Moment, patienceMs = PATIENCE_MS): Promise<number> {
    return Promise.race([
      this.#moment(moment).promise,
      sleep(patienceMs, Infinity, { ref: false }),
    ]);
  }

  /** From the message until the agent had it, which needs no write to the platform. */
  async toAgent(): Promise<number> {
    return (await this.when('prompted')) - this.saidAt;
  }

  /** What the person waits for the first text, less the agent's own time. */
  async addedDelay(patienceMs?: number): Promise<number> {
    const shownAt = await this.when('first-shown', patienceMs);
    if (shownAt === Infinity) return Infinity;
    const thinking = (await this.when('first-token')) - (await this.when('prompted'));
    return shownAt - this.saidAt - thinking;
  }

  /** From the last token until the whole reply was on screen. */
  async tail(patienceMs = TAIL_PATIENCE_MS): Promise<number> {
    if ((await this.when('ended')) === Infinity) return Infinity;
    return (await this.when('all-shown', patienceMs)) - this.#tokensAt.at(-1)!;
  }

  /** For each token that has shown, how long after the agent sent it. Known once the turn has ended. */
  get ages(): number[] {
    return [...this.#shownAt].map(([index, at]) => at - this.#tokensAt[index]!);
  }

  #moment(moment: Moment): PromiseWithResolvers<number> {
    return this.#moments.getOrInsertComputed(moment, () => Promise.withResolvers());
  }
}
