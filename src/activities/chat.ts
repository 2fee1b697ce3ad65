import { activityInfo, cancelled } from '@temporalio/activity';
import type { Logger } from 'pino';
import { ChatError, type Chat, type Chats } from '../chat/chat.ts';
import type { ThreadRef } from '../chat/places.ts';
import { fixed, type Post } from '../chat/post.ts';
import type { ChatActivities } from '../contracts/activities.ts';
import { threadKey } from '../contracts/ids.ts';
import { keepAlive } from './heartbeat.ts';

/** Allows for a platform's clock that runs behind Temporal's. */
const CLOCK_MARGIN_MS = 2_000;

export function chatActivities(chats: Chats, log: Logger): ChatActivities {
  const posting = new Map<string, Promise<string>>();

  /** Only an outage is worth Temporal's retries. */
  async function write<T>(
    thread: ThreadRef,
    call: (chat: Chat) => Promise<T>,
  ): Promise<T | undefined> {
    using _ = keepAlive();
    try {
      return await Promise.race([call(chats(thread.platform)), cancelled()]);
    } catch (error) {
      if (!(error instanceof ChatError) || error.kind === 'unavailable') throw error;
      log.warn({ thread: threadKey(thread), kind: error.kind }, error.message);
      return undefined;
    }
  }

  return {
    openThread: (thread, title) => write(thread, (chat) => chat.openThread(thread, title)),
    renameThread: (thread, title) =>
      write(thread, async (chat) => chat.renameThread?.(thread, title)),
    // A retry can begin while the first try is still under way, and must wait for that one.
    post: (thread, key, post) =>
      write(thread, (chat) => {
        const id = `${threadKey(thread)}:${key}`;
        return posting.getOrInsertComputed(id, () =>
          postOnce(chat, thread, id, post).finally(() => posting.delete(id)),
        );
      }),
    edit: (thread, id, post) => write(thread, (chat) => chat.edit(thread, id, fixed(post))),
    setReaction: (thread, message, emoji, on) =>
      write(thread, (chat) => (on ? chat.react(message, emoji) : chat.unreact(message, emoji))),
  };
}

async function postOnce(chat: Chat, thread: ThreadRef, key: string, post: Post): Promise<string> {
  const { attempt, scheduledTimestampMs } = activityInfo();
  const since = scheduledTimestampMs - CLOCK_MARGIN_MS;
  const earlier = attempt > 1 ? await chat.findPost(thread, key, post, since) : undefined;
  return earlier ?? chat.post(thread, key, fixed(post));
}
