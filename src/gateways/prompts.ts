import { LRUCache } from 'lru-cache';
import type { Chat } from '../chat/chat.ts';
import type { MessageEvent } from '../chat/events.ts';
import { persist } from '../chat/persist.ts';
import type { ThreadRef } from '../chat/places.ts';
import type { Mask } from '../config/mask.ts';
import { LIMITS } from '../contracts/limits.ts';
import type { SignalOf, ThreadRules } from '../contracts/signals.ts';
import type { Threads } from '../temporal/threads.ts';

const TITLE_CHARACTERS = 60;
/** How far back a thread that is not ours is read, to see who has spoken in it. */
const LOOK_BACK_MESSAGES = 100;

export interface PromptsParts {
  chat: Chat;
  threads: Threads;
  rules: ThreadRules;
  mask: Mask;
  closing: AbortSignal;
}

/** Gets a prompt to its thread's workflow, and starts that workflow where the thread becomes ours. */
export class Prompts {
  readonly #parts: PromptsParts;
  /** Threads in which the bot has never spoken, so that chatter there costs no second reading. */
  readonly #foreign = new LRUCache<string, true>({ max: 10_000 });

  constructor(parts: PromptsParts) {
    this.#parts = parts;
  }

  /** Returns false if the message turns out to be in someone else's thread. */
  async deliver(event: MessageEvent, meant: 'yes' | 'if-ours' | 'if-sole-bot'): Promise<boolean> {
    const { threads, rules, mask } = this.#parts;
    const { thread, opensThread } = event;
    const signal = promptSignal(event, meant === 'if-sole-bot', rules);
    // What was said before the thread became ours must never turn into a prompt on a catch-up.
    const start = (known: {
      opened: boolean;
      needsRecap?: boolean;
      otherBotSpoke?: boolean;
    }): Promise<void> =>
      threads.start(
        {
          version: 1,
          thread,
          title: title(mask.text(event.text)),
          rules,
          floor: event.at - 1,
          ...known,
        },
        signal,
      );

    if (opensThread) {
      await start({ opened: false });
    } else if (!(await threads.tell(thread, signal))) {
      if (meant !== 'yes' && this.#foreign.has(thread.id)) return false;
      const { weSpoke, otherBotSpoke } = await this.#speakers(thread, event.at);
      if (meant !== 'yes' && !weSpoke) {
        this.#foreign.set(thread.id, true);
        return false;
      }
      await start({ opened: true, needsRecap: true, otherBotSpoke });
    }
    return true;
  }

  /** Whether the thread's latest messages hold one from another bot. */
  async hasOtherBot({ thread, at }: MessageEvent): Promise<boolean> {
    return (await this.#speakers(thread, at)).otherBotSpoke;
  }

  #speakers(
    thread: ThreadRef,
    before: number,
  ): Promise<{ weSpoke: boolean; otherBotSpoke: boolean }> {
    return persist(async () => {
      const speakers = { weSpoke: false, otherBotSpoke: false };
      let read = 0;
      for await (const { at, author, isOwn } of this.#parts.chat.history(thread)) {
        speakers.weSpoke ||= isOwn && at < before;
        speakers.otherBotSpoke ||= author.isBot && !isOwn;
        if (++read === LOOK_BACK_MESSAGES) break;
      }
      return speakers;
    }, this.#parts.closing);
  }
}

function promptSignal(
  event: MessageEvent,
  onlyIfSoleBot: boolean,
  rules: ThreadRules,
): SignalOf<'prompt'> {
  const { id, at, message, sender, text } = event;
  const quote = event.quote && {
    author: event.quote.author,
    text: shorten(event.quote.text, LIMITS.quoteCharacters),
  };
  const prompt = { message, at, sender, text, quote };
  return { kind: 'prompt', eventId: id, at, prompt, onlyIfSoleBot, rules };
}

function title(text: string): string {
  return shorten(text.replaceAll(/\s+/g, ' ').trim(), TITLE_CHARACTERS) || 'New conversation';
}

function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const cut = new Intl.Segmenter().segment(text).containing(length - 1)?.index;
  return `${text.slice(0, cut).trimEnd()}…`;
}
