import type { Sender } from '../../chat/events.ts';
import type { Person, ThreadRef } from '../../chat/places.ts';
import type { AccessSettings } from '../../config/settings.ts';
import { NOTICES } from './wire.ts';

const ADMIN_ID = 'admin';

export const BOT: Person = {
  id: 'bot',
  name: 'longthread',
  displayName: 'longthread',
  isBot: true,
};

/** Whoever holds the console's link. */
export function admin(name: string): Sender {
  return { id: ADMIN_ID, name, displayName: name, isBot: false, isOutsider: false };
}

export function threadRef(id: string): ThreadRef {
  return { platform: 'web', id, channelId: NOTICES, rootId: id, isDirect: false };
}

/** From the console's own address. */
export function linkTo({ id }: ThreadRef): string {
  return `#/chat/${id}`;
}

/** The console's login has decided already, so this lets the admin do everything. */
export const ACCESS: AccessSettings = {
  allow_all_channels: true,
  allow_all_users: false,
  allow_dm: true,
  allowed_channels: [],
  allowed_users: [ADMIN_ID],
  admin_users: [ADMIN_ID],
  approvers: [],
  allowed_role_ids: [],
  trusted_bot_ids: [],
  allow_user_messages: 'involved',
  allow_bot_messages: 'off',
  max_bot_turns: 100,
  message_processing_mode: 'per-thread',
};
