import { RESTJSONErrorCodes as Code, Routes, type APIMessage, type RouteLike } from 'discord.js';
import type { ThreadRef } from '../../chat/places.ts';
import { unless } from './errors.ts';
import { isTopLevel, lastIdAt } from './ids.ts';

/**
 * Every page comes newest first, whichever way one reads.
 * https://discord.com/developers/docs/resources/message#get-channel-messages
 */
export const PAGE_SIZE = 100;

export type Get = <T>(route: RouteLike, query?: Record<string, string>) => Promise<T>;

/** A channel's messages after `since` (epoch ms), oldest first. */
export async function* messagesAfter(
  get: Get,
  channelId: string,
  since: number,
): AsyncGenerator<APIMessage> {
  let after: string | undefined = lastIdAt(since);
  while (after) {
    const page: APIMessage[] = await readPage(get, channelId, { after });
    yield* page.toReversed();
    after = page.length === PAGE_SIZE ? page[0]?.id : undefined;
  }
}

/** All of a channel's messages, newest first. */
export async function* messagesBackwards(get: Get, channelId: string): AsyncGenerator<APIMessage> {
  let page = await readPage(get, channelId, {});
  for (;;) {
    yield* page;
    const oldest = page[PAGE_SIZE - 1];
    if (!oldest) return;
    page = await readPage(get, channelId, { before: oldest.id });
  }
}

/** The message that a thread hangs under. DMs, forum posts and some other threads have none. */
export async function starterOf(get: Get, thread: ThreadRef): Promise<APIMessage | undefined> {
  if (isTopLevel(thread)) return undefined;
  return unless(
    [
      Code.UnknownMessage,
      Code.CannotExecuteActionOnThisChannelType,
      Code.CannotSendMessagesInNonTextChannel,
    ],
    get<APIMessage>(Routes.channelMessage(thread.channelId, thread.rootId)),
  );
}

/** A thread that is not opened yet has no messages. */
async function readPage(
  get: Get,
  channelId: string,
  from: Record<string, string>,
): Promise<APIMessage[]> {
  const query = { limit: String(PAGE_SIZE), ...from };
  return (
    (await unless(
      [Code.UnknownChannel],
      get<APIMessage[]>(Routes.channelMessages(channelId), query),
    )) ?? []
  );
}
