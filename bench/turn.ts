import { setTimeout as sleep } from 'node:timers/promises';
import { now, type Report, type Script } from './script.ts';

const PATIENCE_MS = 30_000;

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

  /** What the person waits for the first text, less the agent's own time. */
  async addedDelay(): Promise<number> {
    const shownAt = await this.when('first-shown');
    if (shownAt === Infinity) return Infinity;
    const thinking = (await this.when('first-token')) - (await this.when('prompted'));
    return shownAt - this.saidAt - thinking;
  }

  /** From the agent's sending of each token until it was on screen. */
  async ages(): Promise<number[]> {
    if ((await this.when('all-shown')) === Infinity) return [Infinity];
    await this.when('ended');
    return this.#tokensAt.map((at, index) => this.#shownAt.get(index)! - at);
  }

  #moment(moment: Moment): PromiseWithResolvers<number> {
    return this.#moments.getOrInsertComputed(moment, () => Promise.withResolvers());
  }
}
