import { RESTJSONErrorCodes as Code, type APIMessage } from 'discord.js';
import { LRUCache } from 'lru-cache';
import type { ThreadRef } from '../../chat/places.ts';
import type { Draft, Post } from '../../chat/post.ts';
import type { Emojis } from './emojis.ts';
import { hasCode } from './errors.ts';
import { wordsOn } from './reading.ts';
import { renderEmbed, renderPost, type MessageBody } from './render.ts';

const TRY_AGAIN_MS = 600_000;

/** Sends a new message or, given an id, an edit. */
export type Write = (body: () => MessageBody, messageId?: string) => Promise<APIMessage>;

/**
 * Shows a post with a banner as an embed, where the bot may. Without Embed Links, Discord refuses
 * some writes and drops the embed from others. https://github.com/discord/discord-api-docs/issues/2601
 */
export class Banners {
  readonly #emojis: Emojis;
  /** The channels that took no embed lately. */
  readonly #plainIn = new LRUCache<string, true>({ max: 1000, ttl: TRY_AGAIN_MS });

  constructor(emojis: Emojis) {
    this.#emojis = emojis;
  }

  /** Posts the draft or, given an id, edits that message. Returns the message's id. */
  async show(thread: ThreadRef, draft: Draft, write: Write, messageId?: string): Promise<string> {
    let embedded = false;
    const body = (): MessageBody => {
      const post = draft.render();
      const banner = this.#plainIn.has(thread.channelId) ? undefined : post.banner;
      embedded = banner !== undefined;
      return banner
        ? renderEmbed(post, banner, this.#emojis.iconFor(banner.colour))
        : renderPost(post);
    };
    let written: APIMessage | undefined;
    try {
      written = await write(body, messageId);
      if (!embedded || written.embeds.length > 0) return written.id;
    } catch (error) {
      const codes = [Code.MissingPermissions, Code.CannotSendAnEmptyMessage];
      if (!embedded || !hasCode(error, ...codes)) throw error;
    }
    const { id } = await write(() => renderPost(draft.render()), written?.id ?? messageId);
    this.#plainIn.set(thread.channelId, true);
    return id;
  }
}

/** The words of each form that a post may have been sent in. */
export function wordsOf(post: Post): string[] {
  const embed = post.banner ? [renderEmbed(post, post.banner)] : [];
  return [renderPost(post), ...embed].map(wordsOn);
}
