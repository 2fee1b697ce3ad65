import type { SeenMessage, Simulator } from '../support/simulator.ts';
import { Dice } from './dice.ts';
import type { Records, ThreadRecord } from './records.ts';

const LOOK_MS = 300;
const IMPATIENT_MS = 3_000;

/** The people on one platform. They write whether or not the bot is there, and answer its cards. */
export class People implements Disposable {
  readonly chat: Simulator;
  readonly clicks: Records['clicks'] = [];
  unacknowledgedClicks = 0;
  readonly #seed: number;
  readonly #threads = new Map<number, string>();
  readonly #said: SeenMessage[] = [];
  readonly #clickAt = new Map<string, number>();
  readonly #continuations = new Map<string, { thread: string; at: number }>();
  readonly #looking = setInterval(() => this.#answerCards(), LOOK_MS);

  constructor(chat: Simulator, seed: number) {
    this.chat = chat;
    this.#seed = seed;
    chat.onWrite(({ id, thread, text }) => {
      for (const nth of (text.match(/continuing/g) ?? []).keys()) {
        this.#continuations.getOrInsert(`${id} ${nth}`, { thread, at: Date.now() });
      }
    });
  }

  say(threadNumber: number, text: string): void {
    const { chat } = this;
    const thread = this.#threads.get(threadNumber);
    const user = this.#said.length % 2 ? chat.users.alice : chat.users.bob;
    const mention = thread ? '' : `${chat.mention(chat.users.bot)} `;
    const message = chat.say(mention + text, { thread, user });
    this.#threads.set(threadNumber, message.thread);
    this.#said.push(message);
  }

  redeliver(back: number): void {
    this.chat.redeliver(this.#said.at(-back) ?? this.#said[0]!);
  }

  threads(): ThreadRecord[] {
    const { chat } = this;
    const continuations = [...this.#continuations.values()];
    return [...this.#threads.values()].map((id) => ({
      platform: chat.platform,
      id,
      bot: chat.users.bot,
      messages: chat.messages(id),
      continuedAt: continuations.filter(({ thread }) => thread === id).map(({ at }) => at),
    }));
  }

  [Symbol.dispose](): void {
    clearInterval(this.#looking);
  }

  /** A card that stays open is pressed again, so second clicks are common. */
  #answerCards(): void {
    const messages = this.#threads.values().flatMap((id) => this.chat.messages(id));
    for (const card of messages.filter(({ buttons }) => buttons.includes('Allow once'))) {
      const command = /\bc\d+/.exec(card.text)?.[0] ?? '';
      const dice = new Dice(`${command} ${this.#seed}`);
      const allow = !dice.oneIn(4);
      const at = Date.now();
      if (at < this.#clickAt.getOrInsert(card.id, at + dice.between(0, 1500))) continue;
      this.#clickAt.set(card.id, at + IMPATIENT_MS);
      this.clicks.push({ command, allow, at });
      this.chat.click(card, allow ? 'Allow once' : 'Deny').catch(() => {
        this.unacknowledgedClicks += 1;
      });
    }
  }
}
