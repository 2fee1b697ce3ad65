import type { Logger } from 'pino';
import { Budget } from '../../chat/budget.ts';
import { failedAs } from '../../chat/chat.ts';
import type { MessageEvent } from '../../chat/events.ts';
import type { ThreadRef } from '../../chat/places.ts';
import { threadKey } from '../../contracts/ids.ts';
import type { SlackApi } from './api.ts';
import { threadRef, timeOf, tsAt } from './ids.ts';
import { type Message, MessagePage, readThread } from './message.ts';
import type { Translator } from './translator.ts';

/** A first mention is looked for in threads that began up to this long before the gap. */
const LOOKBACK_MS = 14 * 24 * 60 * 60_000;
/** Less than Slack allows, so that a thread with a live message can read its own gap at once. */
const SCAN_LIMIT = { limit: 30, perMs: 60_000, reserve: 0 };

interface Root {
  channelId: string;
  message: Message;
}

const lastTs = ({ message }: Root): string => message.latest_reply ?? message.ts;

/**
 * Finds missed messages. A channel's history holds only roots, each with the time of its latest
 * reply, so the replies are read thread by thread.
 * https://docs.slack.dev/reference/methods/conversations.history
 */
export class CatchUp {
  readonly #api: SlackApi;
  readonly #translator: Translator;
  readonly #log: Logger;
  readonly #scan = new Budget(SCAN_LIMIT);

  constructor(api: SlackApi, translator: Translator, log: Logger) {
    this.#api = api;
    this.#translator = translator;
    this.#log = log;
  }

  /** Goes back a page at a time in all channels at once, so that recent threads come first. */
  async *inChannels(
    channelIds: string[],
    known: ThreadRef[],
    since: number,
  ): AsyncGenerator<MessageEvent[]> {
    const oldest = new Map(channelIds.map((id) => [id, since - LOOKBACK_MS]));
    for (const { channelId, rootId } of known) {
      const from = oldest.get(channelId) ?? Infinity;
      oldest.set(channelId, Math.min(from, timeOf(rootId) - 1));
    }
    const readers = new Set(oldest.entries().map(([id, from]) => this.#roots(id, from)));
    while (readers.size > 0) {
      const active: Root[] = [];
      for (const reader of readers) {
        const page = await reader.next();
        if (page.done) readers.delete(reader);
        else active.push(...page.value.filter((root) => timeOf(lastTs(root)) > since));
      }
      for (const root of active.toSorted((a, b) => Number(lastTs(b)) - Number(lastTs(a)))) {
        const events = await this.#under(root, since);
        if (events.length > 0) yield events;
      }
    }
  }

  async inThread(thread: ThreadRef, since: number): Promise<MessageEvent[]> {
    try {
      const messages = await readThread(this.#api, thread, { oldest: tsAt(since) });
      const missed = messages.filter(({ ts }) => timeOf(ts) > since);
      return await this.#translate(thread.channelId, missed);
    } catch (err) {
      if (!failedAs(err, 'unreachable')) throw err;
      this.#log.warn({ err, thread: threadKey(thread) }, 'Could not catch up on a Slack thread');
      return [];
    }
  }

  async #under({ channelId, message }: Root, since: number): Promise<MessageEvent[]> {
    if (!message.latest_reply) return this.#translate(channelId, [message]);
    await this.#scan.take('scan', () => 'urgent');
    return this.inThread(threadRef(channelId, message.ts), since);
  }

  async *#roots(channelId: string, from: number): AsyncGenerator<Root[], void> {
    const args = { channel: channelId, oldest: tsAt(from) };
    try {
      for await (const page of this.#api.pages('conversations.history', { id: channelId }, args)) {
        yield MessagePage.parse(page)
          .messages.filter(({ ts, thread_ts = ts }) => thread_ts === ts)
          .map((message) => ({ channelId, message }));
      }
    } catch (err) {
      if (!failedAs(err, 'unreachable')) throw err;
      this.#log.warn({ err, channel: channelId }, 'Could not catch up on a Slack channel');
    }
  }

  async #translate(channelId: string, messages: Message[]): Promise<MessageEvent[]> {
    const events = messages.map((message) => this.#translator.message(channelId, message));
    return (await Promise.all(events)).filter((event) => event !== undefined);
  }
}
