import { randomInt } from 'node:crypto';
import type { Logger } from 'pino';
import type { Chat } from '../chat/chat.ts';
import { wait } from '../chat/wait.ts';
import type { MessageRef, ThreadRef } from '../chat/places.ts';
import type { ReactionSettings } from '../config/settings.ts';
import { ReactionBoard, type Marks } from './reaction-board.ts';
import type { Update } from './updates.ts';

export const MOODS = ['😊', '😎', '🤓', '😌', '🙂', '😄'];
export const STALL_FACES = { soft: '🥱', hard: '😨' };

export interface StatusReactionsOptions {
  chat: Chat;
  thread: ThreadRef;
  /** The turn's prompts, oldest first. The last one shows the status. */
  messages: MessageRef[];
  settings: ReactionSettings;
  log: Logger;
}

/** Shows how a turn is doing, as reactions on the message that asked for it. Never fails. */
export class StatusReactions {
  readonly #options: StatusReactionsOptions;
  readonly #marks: Marks[];
  readonly #board: ReactionBoard;
  readonly #abandoned = new AbortController();
  /** The emoji of each tool call that is not over, by id, oldest first. */
  readonly #tools = new Map<string, string>();
  #status: string;
  #waiting = false;
  #debounce: NodeJS.Timeout | undefined;
  #stallTimers: NodeJS.Timeout[] = [];
  #finished: Promise<void> | undefined;

  constructor(options: StatusReactionsOptions) {
    const { chat, messages, settings, log } = options;
    const { queued } = settings.emojis;
    this.#options = options;
    this.#status = queued;
    // A message that waited got the queued emoji elsewhere, and it is ours to remove.
    this.#marks = (settings.enabled ? messages : []).map((message, index) => ({
      message,
      wanted: [queued],
      held: new Map([[queued, index < messages.length - 1 ? 'yes' : 'maybe']]),
    }));
    this.#board = new ReactionBoard(chat, this.#marks, log, this.#abandoned.signal);
  }

  get #over(): boolean {
    return this.#finished !== undefined || this.#abandoned.signal.aborted;
  }

  start(): void {
    if (this.#over) return;
    void this.#show([this.#status]);
    this.#watchForStall();
  }

  /** After a restart: takes over what an earlier process left, so that none of it sticks. */
  recover(): Promise<void> {
    const { chat, thread, settings } = this.#options;
    const known = Object.values(settings.emojis);
    return this.#board.adopt(async (message) => {
      const found = await chat.ownReactions(thread, message);
      return found.map((emoji) => known.find((each) => bare(each) === bare(emoji)) ?? emoji);
    });
  }

  add(update: Update): void {
    if (this.#over || update.kind === 'note' || update.kind === 'break') return;
    const { emojis } = this.#options.settings;
    if (update.kind === 'tool') {
      const emoji = emojis[update.activity === 'other' ? 'tool' : update.activity];
      if (update.state === 'done' || update.state === 'failed') this.#tools.delete(update.id);
      else this.#tools.set(update.id, emoji);
    }
    this.#status = [...this.#tools.values()].at(-1) ?? emojis.thinking;
    this.#refresh();
  }

  /** While the turn waits for a person or for a place in the pool, its silence is no stall. */
  waiting(waiting: boolean): void {
    if (this.#over) return;
    this.#waiting = waiting;
    this.#refresh();
  }

  /** Resolves when the chat shows the result or, if it is to be removed, no longer does. */
  finish(result: 'done' | 'error' | 'stopped'): Promise<void> {
    this.#clearTimers();
    return (this.#finished ??= this.#conclude(result));
  }

  abandon(): void {
    this.#clearTimers();
    this.#abandoned.abort();
  }

  async #conclude(result: 'done' | 'error' | 'stopped'): Promise<void> {
    const { emojis, timing, remove_after_reply } = this.#options.settings;
    for (const marks of this.#marks) marks.wanted = [];
    this.#board.forgive();
    const done = [emojis.done, ...this.#mood()];
    await this.#show({ done, error: [emojis.error], stopped: [] }[result]);
    if (!remove_after_reply || result === 'stopped' || this.#marks.length === 0) return;
    const holdMs = result === 'done' ? timing.done_hold_ms : timing.error_hold_ms;
    await wait(holdMs, this.#abandoned.signal);
    await this.#show([]);
  }

  /** A face at random, unless an earlier process has already picked one. */
  #mood(): string[] {
    const held = MOODS.findIndex((mood) => this.#marks.at(-1)?.held.has(mood));
    const index = held < 0 ? randomInt(MOODS.length) : held;
    return MOODS.slice(index, index + 1);
  }

  /** Shows the status once the debounce is over, whatever it is by then. */
  #refresh(): void {
    this.#debounce ??= setTimeout(() => {
      this.#debounce = undefined;
      void this.#show([this.#status]);
    }, this.#options.settings.timing.debounce_ms);
    this.#watchForStall();
  }

  #watchForStall(): void {
    for (const timer of this.#stallTimers.splice(0)) clearTimeout(timer);
    if (this.#waiting || this.#tools.size > 0) return;
    const { stall_soft_ms, stall_hard_ms } = this.#options.settings.timing;
    this.#stallTimers = [
      setTimeout(() => void this.#show([STALL_FACES.soft]), stall_soft_ms),
      setTimeout(() => void this.#show([STALL_FACES.hard]), stall_hard_ms),
    ];
  }

  #show(emojis: string[]): Promise<void> {
    const last = this.#marks.at(-1);
    if (last) last.wanted = emojis;
    return this.#board.settle();
  }

  #clearTimers(): void {
    for (const timer of [this.#debounce, ...this.#stallTimers]) clearTimeout(timer);
  }
}

/** Platforms add and drop the selector that asks for an emoji's colour form. */
function bare(emoji: string): string {
  return emoji.replaceAll('\ufe0f', '');
}
