import type { MessageEvent, Sender } from '../chat/events.ts';
import type { Role } from '../commands/command.ts';
import type { AccessSettings } from '../config/settings.ts';

interface Place {
  channelId: string;
  isDirect: boolean;
}

/** The setting that keeps everyone out of this place, if one does. */
export function closedBy(access: AccessSettings, place: Place): string | undefined {
  if (place.isDirect) return access.allow_dm ? undefined : 'allow_dm';
  const isOpen = access.allow_all_channels || access.allowed_channels.includes(place.channelId);
  return isOpen ? undefined : 'allowed_channels';
}

/** The setting that keeps this sender from acting here, or undefined if they may. */
export function refusedBy(
  access: AccessSettings,
  sender: Sender,
  place: Place,
  role: Role,
): string | undefined {
  const closed = closedBy(access, place);
  if (closed) return closed;
  if (role === 'admin') {
    // An open channel never makes anyone an admin.
    const admins = access.admin_users.length > 0 ? access.admin_users : access.allowed_users;
    return admins.includes(sender.id) && !sender.isBot ? undefined : 'admin_users';
  }
  if (role === 'approver' && (sender.isBot || access.approvers.length > 0)) {
    return access.approvers.includes(sender.id) && !sender.isBot ? undefined : 'approvers';
  }
  if (sender.isBot) {
    if (access.allow_bot_messages === 'off') return 'allow_bot_messages';
    if (access.trusted_bot_ids.includes(sender.id)) return undefined;
  }
  if (access.allowed_users.includes(sender.id)) return undefined;
  // An open channel vouches for the team's own members, but not in a DM and not for guests.
  return access.allow_all_users && !place.isDirect && !sender.isOutsider
    ? undefined
    : 'allowed_users';
}

/**
 * Whether a message is meant for this bot: `yes`, wherever it is; `if-ours`, in a thread that the
 * bot is in; `if-sole-bot`, only while no other bot has spoken there; or `no`.
 */
export function isForBot(
  access: AccessSettings,
  { addressee, thread, opensThread, sender }: MessageEvent,
): 'yes' | 'if-ours' | 'if-sole-bot' | 'no' {
  if (addressee === 'bot' || thread.isDirect) return 'yes';
  if (addressee === 'other' || opensThread) return 'no';
  if (sender.isBot) return access.allow_bot_messages === 'all' ? 'if-ours' : 'no';
  const modes = {
    involved: 'if-ours',
    'multibot-mentions': 'if-sole-bot',
    mentions: 'no',
  } as const;
  return modes[access.allow_user_messages];
}
