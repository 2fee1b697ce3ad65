import { z } from 'zod';
import type { ThreadRef } from '../../chat/places.ts';
import type { Args, Identity, Result, SlackApi } from './api.ts';

/** Any piece of Block Kit. Other apps' blocks come in many shapes, so little is assumed. */
const Node = z.looseObject({ type: z.string().optional() });

const Attachment = z.object({
  is_share: z.boolean().optional(),
  is_msg_unfurl: z.boolean().optional(),
  author_name: z.string().nullish(),
  pretext: z.string().nullish(),
  title: z.string().nullish(),
  text: z.string().nullish(),
  fallback: z.string().nullish(),
  fields: z.array(z.object({ title: z.string().nullish(), value: z.unknown() })).nullish(),
  blocks: z.array(Node).optional(),
});
export type Attachment = z.infer<typeof Attachment>;

/** A file from another workspace, or one that was deleted, comes with little but its id. */
export const SharedFile = z.object({
  id: z.string(),
  name: z.string().catch('file'),
  mimetype: z.string().optional().catch(undefined),
  size: z.number().catch(0),
  subtype: z.string().nullish(),
  permalink: z.string().catch(''),
  url_private_download: z.string().nullish(),
});
export type SharedFile = z.infer<typeof SharedFile>;

/** A message as events and history give it. https://docs.slack.dev/reference/events/message */
export const Message = z.object({
  ts: z.string(),
  thread_ts: z.string().optional(),
  latest_reply: z.string().optional(),
  subtype: z.string().optional(),
  user: z.string().nullish(),
  username: z.string().nullish(),
  bot_id: z.string().nullish(),
  bot_profile: z.object({ name: z.string().optional() }).nullish(),
  text: z.string().catch(''),
  edited: z.unknown().optional(),
  blocks: z.array(Node).catch([]),
  attachments: z.array(Attachment).catch([]),
  files: z.array(SharedFile).catch([]),
  reactions: z.array(z.object({ name: z.string(), users: z.array(z.string()) })).catch([]),
  metadata: z.object({ event_payload: z.record(z.string(), z.unknown()).optional() }).nullish(),
});
export type Message = z.infer<typeof Message>;

export const MessagePage = z.object({ messages: z.array(Message) });

const SPOKEN = [undefined, 'file_share', 'thread_broadcast', 'me_message', 'bot_message'];

/** Whether someone said it, as opposed to Slack's notices of joins, topics and the like. */
export const isSpoken = (message: Message): boolean => SPOKEN.includes(message.subtype);

export function isOwn({ user, bot_id }: Message, bot: Identity): boolean {
  return user === bot.user_id || (Boolean(bot_id) && bot_id === bot.bot_id);
}

/** The pages of a thread, or of a channel's top level. */
export function pagesOf(api: SlackApi, place: ThreadRef, range: Args = {}): AsyncGenerator<Result> {
  const args = { channel: place.channelId, ...range };
  if (!place.rootId) return api.pages('conversations.history', place, args);
  return api.pages('conversations.replies', place, { ...args, ts: place.rootId });
}

/** A thread's messages, oldest first. The root may be among them whatever the `range`. */
export async function readThread(
  api: SlackApi,
  thread: ThreadRef,
  range: Args = {},
): Promise<Message[]> {
  const byTs = new Map<string, Message>();
  for await (const page of pagesOf(api, thread, range)) {
    for (const message of MessagePage.parse(page).messages) byTs.set(message.ts, message);
  }
  return [...byTs.values()].toSorted((a, b) => Number(a.ts) - Number(b.ts));
}
