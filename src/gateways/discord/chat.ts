import {
  channelLink,
  RateLimitError,
  RequestMethod,
  RESTJSONErrorCodes as Code,
  Routes,
} from 'discord.js';
import type { APIChannel, APIMessage } from 'discord.js';
import type { Logger } from 'pino';
import type { Priority } from '../../chat/budget.ts';
import { ChatError, type Chat, type PastMessage } from '../../chat/chat.ts';
import type { Hub } from '../../chat/hub.ts';
import type { MessageRef, ThreadRef } from '../../chat/places.ts';
import { plain, type Draft, type Post, type Upload } from '../../chat/post.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { threadKey } from '../../contracts/ids.ts';
import { PacedApi, type Call } from './api.ts';
import { downloadFrom } from './attachments.ts';
import { Banners, wordsOf, type Write } from './banners.ts';
import { Emojis } from './emojis.ts';
import { hasCode, toUploadError, unless } from './errors.ts';
import { readHistory } from './history.ts';
import { DiscordHub } from './hub.ts';
import { channelRef, directRef, isTopLevel, onlyOnce, threadRef } from './ids.ts';
import { messagesAfter } from './pages.ts';
import { wordsOn } from './reading.ts';
import { discordFormat, renderPost, threadName } from './render.ts';

/** The sign lasts 10 s. https://discord.com/developers/docs/resources/channel#trigger-typing-indicator */
const TYPING_EVERY_MS = 8000;
/** A name changes twice in 10 minutes at most. https://github.com/discord/discord-api-docs/issues/1900 */
const RENAME_WAIT_MS = 2000;

const urgent = (): Priority => 'urgent';
const low = (): Priority => 'low';

/** The way out to Discord, over REST alone. */
export class DiscordChat implements Chat {
  readonly format = discordFormat;
  readonly hub: Hub;
  readonly #api: PacedApi;
  readonly #banners: Banners;
  readonly #settings: DiscordSettings;
  readonly #log: Logger;
  readonly #typing = new Map<string, NodeJS.Timeout>();

  constructor(settings: DiscordSettings, log: Logger) {
    this.#api = new PacedApi(settings);
    this.#settings = settings;
    this.#log = log;
    const emojis = new Emojis(this.#api, log);
    this.hub = new DiscordHub(this.#api, emojis);
    this.#banners = new Banners(emojis);
  }

  channel(channelId: string): ThreadRef {
    return channelRef(channelId);
  }

  threadUnder(channelId: string, messageId: string): ThreadRef {
    return threadRef(messageId, channelId);
  }

  async direct(userId: string): Promise<ThreadRef> {
    const { id } = await this.#api.call<APIChannel>({
      method: RequestMethod.Post,
      route: Routes.userChannels(),
      body: () => ({ recipient_id: userId }),
      lane: userId,
      priority: urgent,
    });
    return directRef(id);
  }

  async openThread(thread: ThreadRef, title: string): Promise<void> {
    if (isTopLevel(thread)) return;
    try {
      await this.#api.call({
        method: RequestMethod.Post,
        route: Routes.threads(thread.channelId, thread.rootId),
        body: () => ({ name: threadName(title) }),
        lane: thread.id,
        priority: urgent,
      });
    } catch (error) {
      if (hasCode(error, Code.ThreadAlreadyCreatedForMessage)) return;
      // A forum post, or a thread whose first message is gone, is refused but exists all the same.
      const lookUp = this.#api.get(Routes.channel(thread.rootId));
      if (!(await unless([Code.UnknownChannel], lookUp))) throw error;
    }
  }

  async renameThread(thread: ThreadRef, title: string): Promise<void> {
    if (isTopLevel(thread)) return;
    try {
      await this.#reopening(thread.rootId, {
        method: RequestMethod.Patch,
        route: Routes.channel(thread.rootId),
        body: () => ({ name: threadName(title) }),
        lane: thread.id,
        priority: low,
        maxWaitMs: RENAME_WAIT_MS,
      });
    } catch (error) {
      if (!(error instanceof ChatError && error.cause instanceof RateLimitError)) throw error;
      this.#log.debug(
        { thread: threadKey(thread) },
        'A thread was renamed too often, and keeps its name',
      );
    }
  }

  post(thread: ThreadRef, key: string, draft: Draft): Promise<string> {
    return this.#banners.show(thread, draft, this.#writer(thread, draft, key));
  }

  /** Discord's history does not keep the nonce, so the message is known by its content. */
  async findPost(
    thread: ThreadRef,
    _key: string,
    post: Post,
    since: number,
  ): Promise<string | undefined> {
    const forms = wordsOf(post);
    const botId = await this.#api.ownId();
    const from = this.#api.theirTime(since);
    let newest: string | undefined;
    // `from` errs early, so an older message with the same words may be among these.
    for await (const message of messagesAfter(this.#api.get, thread.rootId, from)) {
      if (message.author.id === botId && forms.includes(wordsOn(message))) newest = message.id;
    }
    return newest;
  }

  async edit(thread: ThreadRef, messageId: string, draft: Draft): Promise<void> {
    await this.#banners.show(thread, draft, this.#writer(thread, draft), messageId);
  }

  async upload(thread: ThreadRef, key: string, file: Upload, caption?: string): Promise<void> {
    const body = { ...(caption && renderPost(plain(caption))), ...onlyOnce(`${thread.id}:${key}`) };
    try {
      await this.#api.call({
        method: RequestMethod.Post,
        route: Routes.channelMessages(thread.rootId),
        body: () => body,
        files: [file],
        ...pacing('post', thread, { urgent: false }),
      });
    } catch (error) {
      throw toUploadError(error, file.name);
    }
  }

  async remove(thread: ThreadRef, messageId: string): Promise<void> {
    const removal = this.#reopening(thread.rootId, {
      method: RequestMethod.Delete,
      route: Routes.channelMessage(thread.rootId, messageId),
      lane: thread.id,
      priority: () => 'normal',
    });
    await unless([Code.UnknownMessage], removal);
  }

  async setWorking(thread: ThreadRef, working: boolean): Promise<void> {
    if (!working) {
      clearInterval(this.#typing.get(thread.id));
      this.#typing.delete(thread.id);
    } else if (!this.#typing.has(thread.id)) {
      let waiting = false;
      const type = (): void => {
        if (waiting) return;
        waiting = true;
        const route = Routes.channelTyping(thread.rootId);
        // A sign that sat out a rate limit could show after the turn has ended.
        this.#api
          .call({ method: RequestMethod.Post, route, lane: thread.id, priority: low, maxWaitMs: 0 })
          .catch((error: unknown) =>
            this.#log.debug({ thread: threadKey(thread) }, `No typing sign: ${String(error)}`),
          )
          .finally(() => (waiting = false));
      };
      this.#typing.set(thread.id, setInterval(type, TYPING_EVERY_MS).unref());
      type();
    }
  }

  react(message: MessageRef, emoji: string): Promise<void> {
    return this.#reaction(RequestMethod.Put, message, emoji);
  }

  unreact(message: MessageRef, emoji: string): Promise<void> {
    return this.#reaction(RequestMethod.Delete, message, emoji);
  }

  async ownReactions(_thread: ThreadRef, { channelId, id }: MessageRef): Promise<string[]> {
    const { reactions = [] } = await this.#api.get<APIMessage>(
      Routes.channelMessage(channelId, id),
    );
    return reactions.flatMap(({ me, emoji }) =>
      me && !emoji.id && emoji.name ? [emoji.name] : [],
    );
  }

  async download(
    { thread, message, attachment }: Parameters<Chat['download']>[0],
    limits: Parameters<Chat['download']>[1],
  ): Promise<Uint8Array> {
    const fresh = await this.#api.call<APIMessage>({
      method: RequestMethod.Get,
      route: Routes.channelMessage(message.channelId, message.id),
      signal: limits.signal,
      lane: thread.id,
      priority: urgent,
    });
    return downloadFrom(fresh, attachment.id, this.#settings.api_url, limits);
  }

  async *history(thread: ThreadRef): AsyncIterable<PastMessage> {
    const bot = { id: await this.#api.ownId(), roleIds: this.#settings.allowed_role_ids };
    yield* readHistory(this.#api.get, thread, bot);
  }

  /** A link names the server, which only the channel knows. A DM has none. */
  async linkTo({ channelId, rootId }: ThreadRef): Promise<string> {
    const { guild_id } = await this.#api.get<{ guild_id?: string }>(Routes.channel(channelId));
    return channelLink(rootId, guild_id ?? '@me');
  }

  #writer(thread: ThreadRef, draft: Draft, key = ''): Write {
    return (body, messageId) =>
      messageId
        ? this.#reopening(thread.rootId, {
            method: RequestMethod.Patch,
            route: Routes.channelMessage(thread.rootId, messageId),
            body,
            ...pacing('edit', thread, draft),
          })
        : this.#api.call({
            method: RequestMethod.Post,
            route: Routes.channelMessages(thread.rootId),
            body: () => ({ ...body(), ...onlyOnce(`${thread.id}:${key}`) }),
            ...pacing('post', thread, draft),
          });
  }

  #reaction(method: RequestMethod, { channelId, id }: MessageRef, emoji: string): Promise<void> {
    return this.#reopening(channelId, {
      method,
      route: Routes.channelMessageOwnReaction(channelId, id, encodeURIComponent(emoji)),
      lane: id,
      priority: low,
      limit: { kind: 'react', channelId },
    });
  }

  /** Only a new message reopens a thread by itself. https://discord.com/developers/docs/topics/threads#active-archived-threads */
  async #reopening<T>(threadId: string, call: Call): Promise<T> {
    try {
      return await this.#api.call(call);
    } catch (error) {
      if (!hasCode(error, Code.InvalidActionOnArchivedThread)) throw error;
      await this.#api.call({
        method: RequestMethod.Patch,
        route: Routes.channel(threadId),
        body: () => ({ archived: false }),
        lane: call.lane,
        priority: call.priority,
      });
      return this.#api.call(call);
    }
  }
}

function pacing(
  kind: 'post' | 'edit',
  thread: ThreadRef,
  draft: Pick<Draft, 'urgent'>,
): Pick<Call, 'lane' | 'priority' | 'limit'> {
  return {
    lane: thread.id,
    priority: () => (draft.urgent ? 'urgent' : 'normal'),
    limit: { kind, channelId: thread.rootId },
  };
}
