import { setImmediate } from 'node:timers/promises';
import { Budget } from '../../chat/budget.ts';
import type { PastMessage } from '../../chat/chat.ts';
import type { ThreadRef } from '../../chat/places.ts';
import type { SlackApi } from './api.ts';
import { timeOf } from './ids.ts';
import { buttonIdsOf, markupOf, withoutMentionsOf } from './markup.ts';
import { isOwn, isSpoken, type Message, MessagePage, pagesOf } from './message.ts';
import type { People } from './people.ts';

/** Pages after the first get a part of what Slack allows, so that other threads can still read. */
const FURTHER_PAGES = { limit: 25, perMs: 60_000, reserve: 0 };
const MESSAGES_PER_PAUSE = 100;

/** Reads what was said, however much it is, while other threads go on. */
export class History {
  readonly #api: SlackApi;
  readonly #people: People;
  readonly #groupIds: string[];
  readonly #pages = new Budget(FURTHER_PAGES);

  constructor(api: SlackApi, people: People, groupIds: string[]) {
    this.#api = api;
    this.#people = people;
    this.#groupIds = groupIds;
  }

  async *of(thread: ThreadRef): AsyncGenerator<PastMessage> {
    const bot = await this.#api.identity();
    let count = 0;
    for await (const message of this.#newestFirst(thread)) {
      if (++count % MESSAGES_PER_PAUSE === 0) await setImmediate();
      if (!isSpoken(message)) continue;
      const markup = markupOf(message);
      const others = withoutMentionsOf([bot.user_id, ...this.#groupIds], markup);
      yield {
        id: message.ts,
        at: timeOf(message.ts),
        author: await this.#people.pastAuthorOf(message),
        isOwn: isOwn(message, bot),
        text: (await this.#people.read(others)).text,
        mentionsBot: others !== markup,
        files: message.files.map(({ name, permalink }) => ({ name, url: permalink })),
        buttonIds: buttonIdsOf(message),
      };
    }
  }

  /** Slack lists a channel newest first, but a thread oldest first, so that is read to its end. */
  async *#newestFirst(thread: ThreadRef): AsyncGenerator<Message> {
    const replies = new Map<string, Message>();
    for await (const page of pagesOf(this.#api, thread)) {
      const { messages } = MessagePage.parse(page);
      if (thread.rootId) for (const message of messages) replies.set(message.ts, message);
      else yield* messages;
      if (page.response_metadata?.next_cursor) await this.#pages.take(thread.id, () => 'urgent');
    }
    yield* [...replies.values()].toSorted((a, b) => Number(b.ts) - Number(a.ts));
  }
}
