import { RequestMethod, RESTJSONErrorCodes as Code, Routes } from 'discord.js';
import type { APIChannel, APIMessage, APIUser, RouteLike } from 'discord.js';
import type { Logger } from 'pino';
import type { Priority } from '../../chat/budget.ts';
import type { Chat, PastMessage } from '../../chat/chat.ts';
import type { MessageRef, ThreadRef } from '../../chat/places.ts';
import type { Draft, Post } from '../../chat/post.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { PacedApi, type Call } from './api.ts';
import { downloadFrom } from './attachments.ts';
import { hasCode, unless } from './errors.ts';
import { readHistory } from './history.ts';
import { channelRef, directRef, isTopLevel, onlyOnce, threadRef } from './ids.ts';
import { messagesAfter, type Get } from './pages.ts';
import { discordFormat, renderPost, threadName } from './render.ts';

/** The sign lasts 10 s. https://discord.com/developers/docs/resources/channel#trigger-typing-indicator */
const TYPING_EVERY_MS = 8000;

const urgent = (): Priority => 'urgent';
const low = (): Priority => 'low';

/** The way out to Discord, over REST alone. */
export class DiscordChat implements Chat {
  readonly format = discordFormat;
  readonly #api: PacedApi;
  readonly #settings: DiscordSettings;
  readonly #log: Logger;
  readonly #typing = new Map<string, NodeJS.Timeout>();
  #botId: string | undefined;

  constructor(settings: DiscordSettings, log: Logger) {
    this.#api = new PacedApi(settings);
    this.#settings = settings;
    this.#log = log;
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
      const lookUp = this.#get(Routes.channel(thread.rootId));
      if (!(await unless([Code.UnknownChannel], lookUp))) throw error;
    }
  }

  async post(thread: ThreadRef, key: string, draft: Draft): Promise<string> {
    const message = await this.#api.call<APIMessage>({
      method: RequestMethod.Post,
      route: Routes.channelMessages(thread.rootId),
      body: () => ({ ...renderPost(draft.render()), ...onlyOnce(`${thread.id}:${key}`) }),
      ...pacing('post', thread, draft),
    });
    return message.id;
  }

  /** Discord's history does not keep the nonce, so the message is known by its content. */
  async findPost(
    thread: ThreadRef,
    _key: string,
    post: Post,
    since: number,
  ): Promise<string | undefined> {
    const { content } = renderPost(post);
    const botId = await this.#ownId();
    const from = this.#api.theirTime(since);
    let newest: string | undefined;
    // `from` errs early, so an older message with the same words may be among these.
    for await (const message of messagesAfter(this.#get, thread.rootId, from)) {
      if (message.author.id === botId && message.content === content) newest = message.id;
    }
    return newest;
  }

  async edit(thread: ThreadRef, messageId: string, draft: Draft): Promise<void> {
    await this.#reopening(thread.rootId, {
      method: RequestMethod.Patch,
      route: Routes.channelMessage(thread.rootId, messageId),
      body: () => renderPost(draft.render()),
      ...pacing('edit', thread, draft),
    });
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
        this.#api
          .call({ method: RequestMethod.Post, route, lane: thread.id, priority: low })
          .catch((error: unknown) => this.#log.debug(`No typing sign: ${String(error)}`))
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
    const { reactions = [] } = await this.#get<APIMessage>(Routes.channelMessage(channelId, id));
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
    const bot = { id: await this.#ownId(), roleIds: this.#settings.allowed_role_ids };
    yield* readHistory(this.#get, thread, bot);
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
  async #reopening(threadId: string, call: Call): Promise<void> {
    try {
      await this.#api.call(call);
    } catch (error) {
      if (!hasCode(error, Code.InvalidActionOnArchivedThread)) throw error;
      await this.#api.call({
        method: RequestMethod.Patch,
        route: Routes.channel(threadId),
        body: () => ({ archived: false }),
        lane: call.lane,
        priority: call.priority,
      });
      await this.#api.call(call);
    }
  }

  readonly #get: Get = <T>(route: RouteLike, query?: Record<string, string>) =>
    this.#api.call<T>({
      method: RequestMethod.Get,
      route,
      query,
      lane: route,
      priority: () => 'normal',
    });

  async #ownId(): Promise<string> {
    return (this.#botId ??= (await this.#get<APIUser>(Routes.user())).id);
  }
}

function pacing(
  kind: 'post' | 'edit',
  thread: ThreadRef,
  draft: Draft,
): Pick<Call, 'lane' | 'priority' | 'limit'> {
  return {
    lane: thread.id,
    priority: () => (draft.urgent ? 'urgent' : 'normal'),
    limit: { kind, channelId: thread.rootId },
  };
}
