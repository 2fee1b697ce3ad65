import type { MessageEvent, Sender } from '../chat/events.ts';
import type { Role } from '../commands/command.ts';
import type { AccessSettings } from '../config/settings.ts';
import { needsMention, type Project } from '../contracts/project.ts';
import type { Projects } from '../temporal/projects.ts';

interface Place {
  channelId: string;
  isDirect: boolean;
  /** Present in a channel of the hub: the people who installed it. */
  installers?: string[];
}

/** A place with what the access rule must know of the hub. */
export function withHub(projects: Projects, place: Place): Place {
  return { ...place, installers: projects.installersAt(place.channelId) };
}

/** The setting that keeps everyone out of this place, if one does. */
export function closedBy(access: AccessSettings, place: Place): string | undefined {
  if (place.isDirect) return access.allow_dm ? undefined : 'allow_dm';
  return isOpened(access, place) || place.installers ? undefined : 'allowed_channels';
}

function isOpened(access: AccessSettings, { channelId }: Place): boolean {
  return access.allow_all_channels || access.allowed_channels.includes(channelId);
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
  if (!access.allow_all_users || place.isDirect || sender.isOutsider) return 'allowed_users';
  // A channel that the settings open vouches for the team's own members. One that we made does not.
  const named = [...access.admin_users, ...access.approvers, ...(place.installers ?? [])];
  return isOpened(access, place) || named.includes(sender.id) ? undefined : 'allowed_users';
}

/** Whether a message with no mention starts a thread, as it does in most projects' channels. */
export function startsUnasked(project: Project | undefined, event: MessageEvent): boolean {
  const { opensThread, addressee, sender, at } = event;
  if (!project || needsMention(project) || at < project.listensSince) return false;
  return opensThread && addressee === 'nobody' && !sender.isBot;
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
