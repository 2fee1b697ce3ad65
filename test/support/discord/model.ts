/** Discord's objects, in the shape that they have on the wire. */

export const TEXT = 0;
export const DM = 1;
export const CATEGORY = 4;
export const THREAD = 11;
export const FORUM = 15;

export const SUPPRESS_EMBEDS = 1 << 2;
export const MANAGE_SERVER = 1n << 5n;
export const VOICE_MESSAGE = 1 << 13;

export interface User {
  id: string;
  username: string;
  global_name: string | null;
  discriminator: string;
  avatar: null;
  primary_guild: null;
  public_flags: number;
  flags: number;
  bot?: boolean;
}

export interface Role {
  id: string;
  name: string;
  permissions: string;
  tags?: { bot_id: string };
}

export interface Channel {
  id: string;
  type: number;
  flags: number;
  last_message_id: string | null;
  name?: string;
  guild_id?: string;
  parent_id?: string | null;
  recipients?: User[];
  permission_overwrites?: { id: string; type: number; allow: string; deny: string }[];
  thread_metadata?: {
    archived: boolean;
    locked: boolean;
    archive_timestamp: string;
    auto_archive_duration: number;
  };
  [field: string]: unknown;
}

export interface Row {
  type: number;
  components: {
    type: number;
    id?: number;
    custom_id: string;
    label?: string;
    options?: { label: string; value: string }[];
  }[];
}

export interface Attachment {
  id: string;
  filename: string;
  [field: string]: unknown;
}

export interface Command {
  id: string;
  name: string;
  options?: Option[];
}

interface Option {
  name: string;
  type: number;
  required?: boolean;
  options?: Option[];
}

export interface Embed {
  description?: string;
  color?: number;
  author?: { name: string; icon_url?: string };
  footer?: { text: string };
}

export interface Message {
  id: string;
  channel_id: string;
  type: number;
  author: User;
  content: string;
  flags: number;
  mentions: User[];
  mention_roles: string[];
  embeds: Embed[];
  components: Row[];
  attachments: Attachment[];
  edited_timestamp: string | null;
  referenced_message?: Message | null;
  [field: string]: unknown;
}

/** A message, and what Discord knows of it beside. */
export interface Stored {
  message: Message;
  reactions: string[];
  pinged: string[];
}

/** https://discord.com/developers/docs/topics/opcodes-and-status-codes#json */
const ERRORS = {
  0: [404, '404: Not Found'],
  10003: [404, 'Unknown Channel'],
  10008: [404, 'Unknown Message'],
  10009: [404, 'Unknown Overwrite'],
  10013: [404, 'Unknown User'],
  10014: [400, 'Unknown Emoji'],
  10015: [404, 'Unknown Webhook'],
  10062: [404, 'Unknown interaction'],
  30010: [403, 'Maximum number of reactions reached (20)'],
  30013: [400, 'Maximum number of server channels reached (500)'],
  40005: [413, 'Request entity too large'],
  40060: [400, 'Interaction has already been acknowledged.'],
  50001: [403, 'Missing Access'],
  50005: [403, 'Cannot edit a message authored by another user'],
  50006: [400, 'Cannot send an empty message'],
  50007: [403, 'Cannot send messages to this user'],
  50008: [400, 'Cannot send messages in a non-text channel'],
  50013: [403, 'Missing Permissions'],
  50024: [400, 'Cannot execute action on this channel type'],
  50035: [400, 'Invalid Form Body'],
  50083: [400, 'Thread is archived'],
  160004: [400, 'A thread has already been created for this message'],
  160005: [403, 'Thread is locked'],
} as const;

export class Refusal extends Error {
  readonly code: number;
  readonly status: number;

  constructor(code: keyof typeof ERRORS, detail?: string) {
    const [status, message] = ERRORS[code];
    super(detail ? `${message}: ${detail}` : message);
    this.code = code;
    this.status = status;
  }
}

/** https://discord.com/developers/docs/topics/permissions#permissions-bitwise-permission-flags */
export const PERMISSIONS = {
  ManageChannels: 1n << 4n,
  ManageRoles: 1n << 28n,
  AddReactions: 1n << 6n,
  ViewChannel: 1n << 10n,
  SendMessages: 1n << 11n,
  EmbedLinks: 1n << 14n,
  AttachFiles: 1n << 15n,
  ReadMessageHistory: 1n << 16n,
  CreatePublicThreads: 1n << 35n,
  SendMessagesInThreads: 1n << 38n,
};
export type Permission = keyof typeof PERMISSIONS;

export function bits(names: Permission[]): bigint {
  return names.reduce((sum, name) => sum | PERMISSIONS[name], 0n);
}
