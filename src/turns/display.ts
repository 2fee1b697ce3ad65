import type { Logger } from 'pino';
import type { Chat } from '../chat/chat.ts';
import { persist } from '../chat/persist.ts';
import { fixed, type Upload } from '../chat/post.ts';
import type { Settings } from '../config/settings.ts';
import { buttonId } from '../contracts/buttons.ts';
import { withoutProofs } from '../contracts/event-proof.ts';
import type { Progress, TurnOrder } from '../contracts/turn.ts';
import { StatusReactions } from '../reply/reactions.ts';
import { Reply } from '../reply/reply.ts';
import type { Ending, Update } from '../reply/updates.ts';
import { bannerFacts, speakerOf } from './banner.ts';
import type { TurnPage } from './journal.ts';
import type { Meter } from './meter.ts';

/** After this long the person has probably looked away, so the end of the turn pings them. */
const LONG_TURN_MS = 60_000;
const OPENING_CHARACTERS = 500;

export interface DisplayParts {
  host: string;
  chat: Chat;
  page: TurnPage;
  settings: Settings;
  meter: Meter;
  log: Logger;
}

/** All that a turn shows in the chat: its thread, reply, reactions and sign of work. */
export class Display {
  readonly reply: Reply;
  /** The start of the answer. */
  opening = '';
  readonly #reactions: StatusReactions;
  readonly #order: TurnOrder;
  readonly #parts: DisplayParts;
  readonly #ready: Promise<void>;
  readonly #abandoned = new AbortController();
  #working = false;
  #hasText = false;
  /** The end of the answer. */
  #tail = '';

  constructor(order: TurnOrder, parts: DisplayParts, progress: () => Progress) {
    const { host, chat, page, settings, log } = parts;
    const { thread, prompts } = order;
    this.#order = order;
    this.#parts = parts;
    this.#ready = this.#prepare();
    const speaker = speakerOf(order, settings);
    this.reply = new Reply({
      chat,
      thread,
      key: `${order.id}:${host}`,
      ready: this.#ready,
      stopButton: { id: buttonId('stop', order.id), label: 'Stop' },
      banner: speaker && { ...speaker, facts: (ending) => bannerFacts(order, progress(), ending) },
      tables: settings.markdown.tables,
      toolDisplay: settings.reactions.tool_display,
      journal: {
        past: page.past.flatMap((note) => (note.kind === 'reply' ? [note.entry] : [])),
        append: (entry) => page.note({ kind: 'reply', entry }),
      },
      log,
    });
    const messages = prompts.filter(({ unposted }) => !unposted).map(({ message }) => message);
    this.#reactions = new StatusReactions({
      chat,
      thread,
      messages,
      settings: settings.reactions,
      log,
    });
  }

  async start(): Promise<void> {
    this.#setWorking(true);
    if (this.#order.begun || this.#parts.page.past.length > 0) await this.#reactions.recover();
    this.#reactions.start();
  }

  add(update: Update): void {
    this.reply.add(
      update.kind === 'tool' ? { ...update, title: withoutProofs(update.title) } : update,
    );
    this.#reactions.add(update);
    if (update.kind !== 'text') return;
    this.opening += update.text.slice(0, OPENING_CHARACTERS - this.opening.length);
    this.#tail = (this.#tail + update.text).slice(-OPENING_CHARACTERS);
    if (this.#hasText) return;
    this.#hasText = true;
    const givenAt = performance.now();
    const { platform } = this.#order.thread;
    void this.reply
      .flush()
      .then(() => this.#parts.meter.shown(platform, performance.now() - givenAt));
  }

  /** Posts a file below what the reply has said so far. */
  async upload(
    key: string,
    file: Upload,
    caption: string | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const { id, thread } = this.#order;
    const { chat } = this.#parts;
    const { uploadBytes } = chat.format;
    if (file.data.length > uploadBytes) {
      throw new Error(`This chat takes files of up to ${Math.floor(uploadBytes / 2 ** 20)} MiB.`);
    }
    this.add({ kind: 'break' });
    await Promise.all([this.#ready, this.reply.flush()]);
    await persist(() => chat.upload(thread, `${id}:${key}`, file, caption), signal);
  }

  /** The turn waits for a person or for a pool slot, which is no stall. */
  waiting(waiting: boolean): void {
    this.#reactions.waiting(waiting);
    this.#setWorking(!waiting);
  }

  async finishReply(ending: Ending): Promise<void> {
    const { startedAt, prompts } = this.#order;
    const isOver = ending.kind !== 'stopped' && ending.kind !== 'limited';
    const isNews = isOver && Date.now() - startedAt > LONG_TURN_MS;
    const asker = prompts.findLast(({ sender }) => !sender.isBot)?.sender;
    // Some agents give their limit both as an answer and as an error.
    const isSaid = ending.kind === 'limited' && this.#tail.includes(ending.reason);
    await this.reply.finish(
      isSaid ? { ...ending, reason: '' } : ending,
      isNews ? asker?.id : undefined,
    );
    this.#setWorking(false);
  }

  finishReactions({ kind }: Ending): Promise<void> {
    if (kind === 'stopped' || kind === 'limited') return this.#reactions.finish('stopped');
    return this.#reactions.finish(kind === 'finished' && this.reply.hasAnswer ? 'done' : 'error');
  }

  abandon(): void {
    this.#abandoned.abort();
    this.reply.abandon();
    this.#reactions.abandon();
    this.#setWorking(false);
  }

  /** Runs beside the agent's start, so that opening a thread adds nothing to the first text. */
  async #prepare(): Promise<void> {
    const { thread, title, moved, begun } = this.#order;
    const { chat, page } = this.#parts;
    const { signal } = this.#abandoned;
    if (title !== undefined) await persist(() => chat.openThread(thread, title), signal);
    if (!moved || !begun || page.past.length > 0) return;
    await persist(() => this.#closeLostReply(), signal).catch((error: unknown) => {
      this.#parts.log.warn({ err: error }, 'The lost host’s reply keeps its Stop button');
    });
  }

  /** The lost host's last message would keep its Stop button for good. */
  async #closeLostReply(): Promise<void> {
    const { id, thread, prompts } = this.#order;
    const { chat } = this.#parts;
    const turnBegins = Math.min(...prompts.map(({ at }) => at));
    for await (const message of chat.history(thread)) {
      if (message.at < turnBegins) return;
      if (!message.isOwn || !message.buttonIds.includes(buttonId('stop', id))) continue;
      const text = message.text || '…';
      await chat.edit(thread, message.id, fixed({ blocks: [{ kind: 'markdown', text }] }));
    }
  }

  #setWorking(working: boolean): void {
    if (working === this.#working) return;
    this.#working = working;
    this.#ready
      .then(() => this.#parts.chat.setWorking(this.#order.thread, working))
      .catch((error: unknown) => this.#parts.log.debug({ err: error }, 'No sign of work shown'));
  }
}
