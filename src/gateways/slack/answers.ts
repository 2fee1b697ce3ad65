import type { Logger } from 'pino';
import { z } from 'zod';
import { ChatError, failedAs } from '../../chat/chat.ts';
import type { ResponseExtras } from '../../chat/events.ts';
import type { Post, Upload } from '../../chat/post.ts';
import { postTo, type SlackApi } from './api.ts';
import { type Content, contentOf, NO_PREVIEWS } from './blocks.ts';
import { shareFile, storeFile } from './files.ts';
import { openDirect } from './people.ts';

/** Who asked, and where. */
export const Asker = z.object({
  userId: z.string(),
  channelId: z.string(),
  /** Absent at channel level. */
  rootId: z.string().optional(),
  /** Takes five answers in half an hour, also where the bot is not a member. */
  responseUrl: z.string().optional(),
  /** Whether they clicked in a message that only they see. No other is ever replaced. */
  inPrivate: z.boolean().optional(),
});
export type Asker = z.infer<typeof Asker>;

/** Answers that one person sees. https://docs.slack.dev/interactivity/handling-user-interaction */
export class Answers {
  readonly #api: SlackApi;
  readonly #log: Logger;

  constructor(api: SlackApi, log: Logger) {
    this.#api = api;
    this.#log = log;
  }

  async send(asker: Asker, post: Post, { file, replace }: ResponseExtras = {}): Promise<void> {
    const { userId, rootId, responseUrl } = asker;
    const blocks = [...post.blocks];
    if (file) blocks.push({ kind: 'note', text: await this.#sendFile(userId, file) });
    const content = contentOf({ ...post, blocks }, { rootId });
    const replace_original = Boolean(replace && asker.inPrivate);
    if (responseUrl && (replace_original || !rootId)) {
      const body = JSON.stringify({ response_type: 'ephemeral', replace_original, ...content });
      const headers = { 'content-type': 'application/json' };
      try {
        return await postTo(responseUrl, 'an answer', { headers, body });
      } catch (err) {
        if (!failedAs(err, 'rejected')) throw err;
        this.#log.debug({ err }, 'A response URL is used up, so the answer goes another way');
      }
    }
    await this.#post(asker, content);
  }

  async #post({ userId, channelId, rootId }: Asker, content: Content): Promise<void> {
    const args = { channel: channelId, user: userId, thread_ts: rootId, ...content };
    try {
      await this.#api.call('chat.postEphemeral', { id: userId }, args);
    } catch (err) {
      if (!failedAs(err, 'unreachable')) throw err;
      this.#log.debug({ err }, 'The bot cannot answer in the channel, so it sends a DM');
      const direct = await openDirect(this.#api, userId);
      const message = { channel: direct.channelId, ...NO_PREVIEWS, ...content };
      await this.#api.call('chat.postMessage', direct, message);
    }
  }

  /** A private message cannot hold a file, so it goes to the person's DM. Returns what to say. */
  async #sendFile(userId: string, file: Upload): Promise<string> {
    try {
      const direct = await openDirect(this.#api, userId);
      const id = await storeFile(this.#api, direct, file);
      await shareFile(this.#api, direct, { id, title: file.name });
      return `I sent you ${file.name} in a direct message.`;
    } catch (err) {
      if (!(err instanceof ChatError)) throw err;
      this.#log.warn({ err, user: userId }, 'Could not send a file');
      return `${file.name} could not be sent. ${err.message}`;
    }
  }
}
