import type { Logger } from 'pino';
import { failedAs, type Chat } from '../chat/chat.ts';
import { wait } from '../chat/wait.ts';
import type { MessageRef } from '../chat/places.ts';

const TRIES = 4;
const RETRY_MS = 250;

/** The bot's reactions on one message. */
export interface Marks {
  message: MessageRef;
  wanted: string[];
  /** After a failed call, an emoji may or may not be there. */
  held: Map<string, 'yes' | 'maybe'>;
}

interface Change {
  marks: Marks;
  emoji: string;
  call: 'react' | 'unreact';
}

/**
 * Moves reactions towards the wanted ones, one call at a time. Each call is chosen as it leaves,
 * so states that are out of date cost nothing: Slack allows only about 20 removals a minute.
 * https://docs.slack.dev/reference/methods/reactions.remove
 */
export class ReactionBoard {
  readonly #chat: Chat;
  readonly #log: Logger;
  readonly #signal: AbortSignal;
  readonly #marks: Marks[];
  readonly #failures = new Map<string, number>();
  #work = Promise.resolve();
  #queued = false;

  constructor(chat: Chat, marks: Marks[], log: Logger, signal: AbortSignal) {
    this.#chat = chat;
    this.#marks = marks;
    this.#log = log;
    this.#signal = signal;
  }

  /** Resolves when there is nothing more to do or to try. Never rejects. */
  settle(): Promise<void> {
    if (!this.#queued) {
      this.#queued = true;
      this.#work = this.#work.then(async () => {
        this.#queued = false;
        for (let change = this.#next(); change; change = this.#next()) await this.#make(change);
      });
    }
    return this.#work;
  }

  /** Gives the calls that were given up on another round of tries. */
  forgive(): void {
    this.#failures.clear();
  }

  /** Takes the reactions that `read` finds as the ones that are there. Never rejects. */
  adopt(read: (message: MessageRef) => Promise<string[]>): Promise<void> {
    this.#work = this.#work.then(async () => {
      for (const marks of this.#marks) {
        let done = false;
        const key = `read ${marks.message.id}`;
        while (!done && this.#mayTry(key)) {
          done = await this.#try(key, async () => {
            marks.held = new Map((await read(marks.message)).map((emoji) => [emoji, 'yes']));
          });
        }
      }
    });
    return this.#work;
  }

  #next(): Change | undefined {
    const changes = this.#marks.toReversed().flatMap((marks) => {
      const adds = marks.wanted
        .filter((emoji) => marks.held.get(emoji) !== 'yes')
        .map((emoji): Change => ({ marks, emoji, call: 'react' }));
      const removals = [...marks.held.keys()]
        .filter((emoji) => !marks.wanted.includes(emoji))
        .map((emoji): Change => ({ marks, emoji, call: 'unreact' }));
      // Adding first keeps the row of reactions from vanishing, but old ones must not pile up.
      return removals.length > 1 ? [...removals, ...adds] : [...adds, ...removals];
    });
    return changes.find((change) => this.#mayTry(keyOf(change)));
  }

  async #make(change: Change): Promise<void> {
    const { marks, emoji, call } = change;
    marks.held.set(emoji, 'maybe');
    if (!(await this.#try(keyOf(change), () => this.#chat[call](marks.message, emoji)))) return;
    if (call === 'react') marks.held.set(emoji, 'yes');
    else marks.held.delete(emoji);
  }

  #mayTry(key: string): boolean {
    return !this.#signal.aborted && (this.#failures.get(key) ?? 0) < TRIES;
  }

  async #try(key: string, call: () => Promise<void>): Promise<boolean> {
    try {
      await call();
      this.#failures.delete(key);
      return true;
    } catch (error) {
      const passing = failedAs(error, 'unavailable');
      const failures = passing ? (this.#failures.get(key) ?? 0) + 1 : TRIES;
      this.#failures.set(key, failures);
      if (failures < TRIES) await wait(RETRY_MS * 2 ** failures, this.#signal);
      else this.#log.warn({ err: error, reaction: key }, 'Could not update a status reaction');
      return false;
    }
  }
}

function keyOf({ marks, emoji, call }: Change): string {
  return `${call} ${emoji} ${marks.message.id}`;
}
