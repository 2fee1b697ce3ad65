import { z } from 'zod';
import type { ThreadRef } from '../../chat/places.ts';
import type { Args, Identity, SlackApi } from './api.ts';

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

/** A thread's messages, oldest first. The root may be among them whatever the `range`. */
export async function readThread(
  api: SlackApi,
  thread: ThreadRef,
  range: Args = {},
): Promise<Message[]> {
  const args = { channel: thread.channelId, ts: thread.rootId, ...range };
  const byTs = new Map<string, Message>();
  for await (const page of api.pages('conversations.replies', thread, args)) {
    for (const message of MessagePage.parse(page).messages) byTs.set(message.ts, message);
  }
  return [...byTs.values()].toSorted((a, b) => Number(a.ts) - Number(b.ts));
}
