import { z } from 'zod';

/** Where a conversation lives. Its ids are known before the platform has made the thread. */
export const ThreadRef = z.object({
  platform: z.string(),
  /** Unique on its platform. */
  id: z.string(),
  /** The channel that holds the thread, or the DM itself. The access rule judges this one. */
  channelId: z.string(),
  /** The platform's own name for the thread: Discord's thread id, Slack's `thread_ts`. */
  rootId: z.string(),
  isDirect: z.boolean(),
  /** Who brought the bot here, for a platform that streams a reply to a named recipient. */
  starter: z.object({ id: z.string(), teamId: z.string() }).optional(),
});
export type ThreadRef = z.infer<typeof ThreadRef>;

/** One message. On Discord, the message that opens a thread lives in the parent channel. */
export const MessageRef = z.object({ channelId: z.string(), id: z.string() });
export type MessageRef = z.infer<typeof MessageRef>;

export const Person = z.object({
  id: z.string(),
  name: z.string(),
  displayName: z.string(),
  isBot: z.boolean(),
});
export type Person = z.infer<typeof Person>;

/** A person, or a role or user group, named in a message. */
export const Mention = z.object({
  kind: z.enum(['user', 'role']),
  id: z.string(),
  name: z.string(),
});
export type Mention = z.infer<typeof Mention>;

/** A file on a message. Only this reference is stored; `Chat.download` gets the bytes. */
export const Attachment = z.object({
  id: z.string(),
  name: z.string(),
  /** As the platform gives it, which may be wrong or missing. */
  contentType: z.string().optional(),
  bytes: z.number(),
  /** A voice message or clip. */
  isVoice: z.boolean(),
});
export type Attachment = z.infer<typeof Attachment>;
