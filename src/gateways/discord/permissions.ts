import { ChannelType, PermissionFlagsBits, PermissionsBitField } from 'discord.js';
import type { GuildBasedChannel, PermissionResolvable } from 'discord.js';

/** What the bot needs, by the names that Discord's settings show. */
const NAMES = {
  ViewChannel: 'View Channel',
  ReadMessageHistory: 'Read Message History',
  SendMessages: 'Send Messages',
  SendMessagesInThreads: 'Send Messages in Threads',
  CreatePublicThreads: 'Create Public Threads',
  AddReactions: 'Add Reactions',
} as const;
type Permission = keyof typeof NAMES;

export const ALL_PERMISSIONS = Object.keys(NAMES) as Permission[];
export const TO_READ: Permission[] = ['ViewChannel', 'ReadMessageHistory'];

/** Whether these permissions make someone an administrator of their server. */
export function administers(permissions: PermissionResolvable): boolean {
  // Administrator implies every other.
  return new PermissionsBitField(permissions).has('ManageGuild');
}

export function inviteLink(applicationId: string, { forHub = false } = {}): string {
  const { EmbedLinks, AttachFiles, ManageChannels, ManageRoles } = PermissionFlagsBits;
  const extra = [EmbedLinks, AttachFiles, ...(forHub ? [ManageChannels, ManageRoles] : [])];
  const permissions = PermissionsBitField.resolve([...ALL_PERMISSIONS, ...extra]);
  return `https://discord.com/oauth2/authorize?client_id=${applicationId}&scope=bot+applications.commands&permissions=${permissions}`;
}

/** The names of those of `needed` that the bot is known to lack in a channel. */
export function lacking(channel: GuildBasedChannel, needed: Permission[]): string[] {
  const { me } = channel.guild.members;
  const held = me && channel.permissionsFor(me);
  return held ? needed.filter((name) => !held.has(name)).map((name) => NAMES[name]) : [];
}

/** Says which of `needed` are missing in a channel, with the fix. */
export function permissionProblem(
  channel: GuildBasedChannel,
  needed: Permission[],
): string | undefined {
  const missing = new Intl.ListFormat('en').format(lacking(channel, needed));
  if (!missing) return undefined;
  return `The bot lacks ${missing} in #${channel.name}. Grant that under Edit Channel, Permissions.`;
}

/** Whether messages at this channel's own level can open threads. */
export function takesMessages({ type }: GuildBasedChannel): boolean {
  return type === ChannelType.GuildText || type === ChannelType.GuildAnnouncement;
}

export function holdsThreads(channel: GuildBasedChannel): boolean {
  return takesMessages(channel) || channel.isThreadOnly();
}

/** Why the bot could not answer in a thread of this channel. */
export function obstacleIn(channel: GuildBasedChannel, opensThread: boolean): string | undefined {
  if (!holdsThreads(channel))
    return 'This channel cannot hold threads. Ask in a text channel or a forum.';
  return permissionProblem(channel, [
    'SendMessagesInThreads',
    ...(opensThread ? (['CreatePublicThreads'] as const) : []),
  ]);
}
