import { LRUCache } from 'lru-cache';
import type { Logger } from 'pino';
import { failedAs, type Chat, type PastMessage } from '../../chat/chat.ts';
import type { MessageRef, ThreadRef } from '../../chat/places.ts';
import type { Draft, Post, Upload } from '../../chat/post.ts';
import type { SlackSettings } from '../../config/settings.ts';
import { threadKey } from '../../contracts/ids.ts';
import { type Args, type Method, SlackApi } from './api.ts';
import { contentOf, format, NO_PREVIEWS } from './blocks.ts';
import { emojiOf, nameOf } from './emoji.ts';
import { isRefusal } from './errors.ts';
import { downloadFile, shareFile, storeFile } from './files.ts';
import { History } from './history.ts';
import { channelRef, threadRef, tsAt } from './ids.ts';
import { bears, markFor, metadataWith } from './marks.ts';
import { isOwn, readThread } from './message.ts';
import { openDirect, People } from './people.ts';
import { AgentStatus } from './status.ts';
import { laneOf, Posted, Streams } from './streams.ts';

/** How far our clock may be ahead of Slack's. */
const CLOCK_SKEW_MS = 5 * 60_000;

/** The way out to Slack, over its Web API. */
export class SlackChat implements Chat {
  readonly format = format;
  readonly #api: SlackApi;
  readonly #log: Logger;
  readonly #settings: SlackSettings;
  readonly #history: History;
  readonly #status: AgentStatus;
  readonly #streams: Streams;
  /** When a post was first tried that may or may not have arrived, by its mark. */
  readonly #inDoubt = new LRUCache<string, number>({ max: 5000 });
  /** Marks by channel and `ts`. An edit replaces a stream's blocks, so it sets the mark again. */
  readonly #marks = new LRUCache<string, string>({ max: 5000 });
  /** Stored files by thread and key. Slack shares each only once, so a repeat makes no copy. */
  readonly #uploads = new LRUCache<string, { id: string; at: number }>({ max: 5000 });

  constructor(settings: SlackSettings, log: Logger) {
    this.#api = new SlackApi(settings, log);
    this.#log = log;
    this.#settings = settings;
    const people = new People(this.#api, [], log);
    this.#history = new History(this.#api, people, settings.allowed_role_ids);
    this.#status = new AgentStatus(this.#api, log);
    this.#streams = new Streams(this.#api, this.#status, log);
  }

  channel(channelId: string): ThreadRef {
    return channelRef(channelId);
  }

  threadUnder(channelId: string, messageId: string): ThreadRef {
    return threadRef(channelId, messageId);
  }

  direct(userId: string): Promise<ThreadRef> {
    return openDirect(this.#api, userId);
  }

  /** On Slack the first reply makes the thread, and a thread has no title. */
  openThread(): Promise<void> {
    return Promise.resolve();
  }

  async post(thread: ThreadRef, key: string, draft: Draft): Promise<string> {
    const mark = markFor(key);
    const triedAt = this.#inDoubt.get(mark);
    this.#inDoubt.set(mark, triedAt ?? Date.now());
    const ts =
      (triedAt === undefined ? undefined : await this.#find(thread, mark, triedAt)) ??
      (await this.#streams.start(thread, mark, draft)) ??
      (await this.#write('chat.postMessage', thread, draft, {
        thread_ts: thread.rootId || undefined,
        ...NO_PREVIEWS,
        ...metadataWith(mark),
      }));
    this.#inDoubt.delete(mark);
    this.#marks.set(`${thread.channelId}:${ts}`, mark);
    return ts;
  }

  findPost(thread: ThreadRef, key: string, _: Post, since: number): Promise<string | undefined> {
    return this.#find(thread, markFor(key), since);
  }

  async edit(thread: ThreadRef, ts: string, draft: Draft): Promise<void> {
    if (await this.#streams.follow(thread, ts, draft)) return;
    const mark = this.#marks.get(`${thread.channelId}:${ts}`);
    const update = (): Promise<string> =>
      this.#write('chat.update', thread, draft, { ts, ...metadataWith(mark) });
    try {
      await update();
    } catch (error) {
      if (!isRefusal(error, 'streaming_state_conflict')) throw error;
      await this.#streams.stop(thread, ts, mark);
      await update();
    }
  }

  async upload(thread: ThreadRef, key: string, file: Upload, caption?: string): Promise<void> {
    const earlier = this.#uploads.get(`${thread.id}:${key}`);
    if (earlier) {
      const range = { oldest: tsAt(earlier.at - CLOCK_SKEW_MS) };
      const messages = await readThread(this.#api, thread, range);
      if (messages.some(({ files }) => files.some(({ id }) => id === earlier.id))) return;
    }
    const stored = earlier ?? { id: await storeFile(this.#api, thread, file), at: Date.now() };
    this.#uploads.set(`${thread.id}:${key}`, stored);
    await shareFile(this.#api, thread, { id: stored.id, title: file.name }, caption);
  }

  async remove(thread: ThreadRef, ts: string): Promise<void> {
    try {
      await this.#api.call('chat.delete', thread, { channel: thread.channelId, ts });
    } catch (error) {
      if (!isRefusal(error, 'message_not_found')) throw error;
    }
  }

  setWorking(thread: ThreadRef, working: boolean): Promise<void> {
    return this.#status.set(thread, working);
  }

  react(message: MessageRef, emoji: string): Promise<void> {
    return this.#setReaction('reactions.add', message, emoji);
  }

  unreact(message: MessageRef, emoji: string): Promise<void> {
    return this.#setReaction('reactions.remove', message, emoji);
  }

  /** Read from the thread, since `reactions.get` would take one more scope. */
  async ownReactions(thread: ThreadRef, { id }: MessageRef): Promise<string[]> {
    const bot = await this.#api.identity();
    const range = { oldest: id, latest: id, inclusive: true };
    const message = (await readThread(this.#api, thread, range)).find(({ ts }) => ts === id);
    return (message?.reactions ?? [])
      .filter(({ users }) => users.includes(bot.user_id))
      .flatMap(({ name }) => emojiOf(name) ?? []);
  }

  download(...[{ attachment }, limits]: Parameters<Chat['download']>): Promise<Uint8Array> {
    return downloadFile(this.#api, this.#settings, attachment.id, limits);
  }

  history(thread: ThreadRef): AsyncIterable<PastMessage> {
    return this.#history.of(thread);
  }

  async #write(method: Method, thread: ThreadRef, draft: Draft, args: Args): Promise<string> {
    const write = async (asText: boolean): Promise<string> => {
      const result = await this.#api.call(method, laneOf(thread, draft), () => ({
        channel: thread.channelId,
        ...args,
        ...contentOf(draft.render(), { asText }),
      }));
      return Posted.parse(result).ts;
    };
    try {
      return await write(false);
    } catch (err) {
      // Slack turns Markdown into blocks of its own, which can break limits that we cannot see.
      if (!failedAs(err, 'rejected')) throw err;
      this.#log.warn(
        { err, thread: threadKey(thread) },
        'Slack refused a message, so it goes as text',
      );
      return write(true);
    }
  }

  async #find(thread: ThreadRef, mark: string, since: number): Promise<string | undefined> {
    const range = { oldest: tsAt(since - CLOCK_SKEW_MS), include_all_metadata: true };
    const [bot, messages] = await Promise.all([
      this.#api.identity(),
      readThread(this.#api, thread, range),
    ]);
    const ts = messages.find((message) => isOwn(message, bot) && bears(message, mark))?.ts;
    if (ts) this.#marks.set(`${thread.channelId}:${ts}`, mark);
    return ts;
  }

  async #setReaction(method: Method, message: MessageRef, emoji: string): Promise<void> {
    const name = nameOf(emoji);
    const args = { channel: message.channelId, timestamp: message.id, name };
    try {
      await this.#api.call(method, message, args);
    } catch (error) {
      if (!isRefusal(error, 'already_reacted', 'no_reaction')) throw error;
    }
  }
}
