import type { Session } from '../agents/session.ts';
import { isAgentCommand, type Prompt } from '../contracts/turn.ts';
import type { Update } from '../reply/updates.ts';
import type { Briefer } from './briefer.ts';
import type { TurnPage } from './journal.ts';

interface SteeringParts {
  page: TurnPage;
  briefer: Briefer;
  show: (update: Update) => void;
  /** Stops the turn, so that this message can begin the next. */
  giveWay: (prompt: Prompt) => void;
}

/**
 * Gets hurried messages to the agent: with the turn's prompt if that has not left yet, else by
 * steering, else by ending the turn. The workflow keeps each one until a report names it as taken.
 */
export class Steering {
  readonly #parts: SteeringParts;
  readonly #known = new Map<string, Prompt>();
  readonly #taken: Set<string>;
  /** Set while the agent is at work on a prompt. */
  #session: Session | undefined;
  #work = Promise.resolve();

  constructor(parts: SteeringParts) {
    this.#parts = parts;
    const { past } = parts.page;
    this.#taken = new Set(past.flatMap((note) => (note.kind === 'steered' ? note.messageId : [])));
  }

  get takenIds(): string[] {
    return [...this.#taken];
  }

  get taken(): Prompt[] {
    return [...this.#known.values()].filter(({ message }) => this.#taken.has(message.id));
  }

  get pending(): Prompt[] {
    return [...this.#known.values()].filter(({ message }) => !this.#taken.has(message.id));
  }

  /** An agent that waits for an answer would not read a message until it had one. */
  add(prompts: Prompt[], agentIsAsking: boolean): void {
    for (const prompt of prompts) {
      const { id } = prompt.message;
      const isNew = !this.#known.has(id) && !this.#taken.has(id);
      this.#known.set(id, prompt);
      if (isNew && (agentIsAsking || isAgentCommand(prompt))) this.#parts.giveWay(prompt);
    }
    this.#sendPending();
  }

  markTaken(prompt: Prompt): void {
    const { id } = prompt.message;
    this.#parts.page.note({ kind: 'steered', messageId: id });
    this.#taken.add(id);
    this.#parts.briefer.quoteIfUnposted(prompt);
  }

  /** Steers into this session until disposed of, which waits for the fate of a message under way. */
  into(session: Session): AsyncDisposable {
    this.#session = session;
    this.#sendPending();
    return {
      [Symbol.asyncDispose]: () => {
        this.#session = undefined;
        return this.#work;
      },
    };
  }

  #sendPending(): void {
    const session = this.#session;
    if (!session) return;
    this.#work = this.#work.then(async () => {
      for (const prompt of this.pending) {
        if (this.#session !== session) return;
        if (await this.#send(session, prompt)) continue;
        // Later ones must not overtake it.
        if (this.#session === session) this.#parts.giveWay(prompt);
        this.#session = undefined;
      }
    });
    // A failure is thrown when the turn's prompt ends, and must not count as unhandled until then.
    this.#work.catch(() => (this.#session = undefined));
  }

  async #send(session: Session, prompt: Prompt): Promise<boolean> {
    if (!session.canSteer) return false;
    const content = await this.#parts.briefer.requests(session, [prompt]);
    // What the agent says from here on belongs below the message.
    this.#parts.show({ kind: 'break' });
    if (!(await session.steer(content))) return false;
    this.markTaken(prompt);
    return true;
  }
}
