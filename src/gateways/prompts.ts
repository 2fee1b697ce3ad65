import { LRUCache } from 'lru-cache';
import type { PastMessage } from '../chat/chat.ts';
import type { MessageEvent } from '../chat/events.ts';
import { persist } from '../chat/persist.ts';
import type { ThreadRef } from '../chat/places.ts';
import { shorten, titleFrom } from '../chat/shorten.ts';
import { typedCommand } from '../commands/catalog.ts';
import type { GatewayServices } from '../commands/command.ts';
import { LIMITS } from '../contracts/limits.ts';
import type { SignalOf, ThreadRules } from '../contracts/signals.ts';

/** How far back a thread that is not ours is read, to see who has spoken in it. */
const LOOK_BACK_MESSAGES = 100;
/** This many of them from the bot make it ours, though the mention is further back. */
const SURELY_A_CONVERSATION = 15;

type Meant = 'yes' | 'if-ours' | 'if-sole-bot';

/** Gets a prompt to its thread's workflow, and starts that workflow where the thread becomes ours. */
export class Prompts {
  readonly #parts: GatewayServices;
  /** Threads in which the bot has never spoken, so that chatter there costs no second reading. */
  readonly #foreign = new LRUCache<string, true>({ max: 10_000 });

  constructor(parts: GatewayServices) {
    this.#parts = parts;
  }

  /** Returns false if the message turns out to be in someone else's thread. */
  async deliver(event: MessageEvent, meant: Meant): Promise<boolean> {
    const { threads, projects, mask } = this.#parts;
    const { thread, opensThread } = event;
    const rules = projects.rulesAt(thread.channelId, this.#parts.rules);
    const signal = promptSignal(event, meant, rules);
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
          title: titleFrom(mask.text(event.text)),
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
      const latest: PastMessage[] = [];
      for await (const message of this.#parts.chat.history(thread)) {
        if (latest.push(message) === LOOK_BACK_MESSAGES) break;
      }
      const earlier = latest.filter(({ at }) => at < before);
      const own = earlier.filter(({ isOwn }) => isOwn).length;
      // A reminder, or the answer to a command, does not make someone's thread a conversation.
      const wasAsked = earlier.some(({ mentionsBot, text }) => mentionsBot && !typedCommand(text));
      return {
        weSpoke: own > 0 && (wasAsked || own >= SURELY_A_CONVERSATION),
        otherBotSpoke: latest.some(({ author, isOwn }) => author.isBot && !isOwn),
      };
    }, this.#parts.temporal.closing);
  }
}

function promptSignal(event: MessageEvent, meant: Meant, rules: ThreadRules): SignalOf<'prompt'> {
  const { id, at, message, sender, text, attachments } = event;
  const quote = event.quote && {
    author: event.quote.author,
    text: shorten(event.quote.text, LIMITS.quoteCharacters),
  };
  const prompt = { message, at, sender, text, quote, attachments };
  return {
    kind: 'prompt',
    eventId: id,
    at,
    prompt,
    mentioned: meant === 'yes',
    onlyIfSoleBot: meant === 'if-sole-bot',
    rules,
  };
}
