import { OverwriteType, PermissionFlagsBits, PermissionsBitField } from 'discord.js';
import type { APIOverwrite } from 'discord.js';
import { ALL_PERMISSIONS, TO_READ } from './permissions.ts';

/** A bot can grant only what it holds. https://discord.com/developers/docs/resources/guild#create-guild-channel */
const FOR_MEMBERS = String(
  PermissionsBitField.resolve([...TO_READ, 'SendMessages', 'SendMessagesInThreads']),
);
const FOR_BOT = String(PermissionsBitField.resolve([...ALL_PERMISSIONS, 'ManageChannels']));
const VIEW = PermissionFlagsBits.ViewChannel;

/** Who sees a section. */
export interface Audience {
  serverId: string;
  botId: string;
  members: ReadonlySet<string>;
}

/** Discord does not say who made a channel, so ours are known by exactly what they grant the bot. */
export function areOurs(overwrites: APIOverwrite[] | undefined, botId: string): boolean {
  return overwrites?.some(({ id, allow }) => id === botId && allow === FOR_BOT) ?? false;
}

/**
 * What makes a channel private to its audience, in an order that never locks the bot out.
 * What an administrator added by hand is left alone.
 */
export function changesFor(
  present: APIOverwrite[],
  { serverId, botId, members }: Audience,
): { set: APIOverwrite[]; remove: string[] } {
  const byId = new Map(present.map((overwrite) => [overwrite.id, overwrite]));
  const set = areOurs(present, botId) ? [] : [granting(botId, FOR_BOT)];
  // The role that everyone has shares the server's id.
  const { allow = '0', deny = '0' } = byId.get(serverId) ?? {};
  if (!(BigInt(deny) & VIEW)) {
    set.push({
      id: serverId,
      type: OverwriteType.Role,
      allow: String(BigInt(allow) & ~VIEW),
      deny: String(BigInt(deny) | VIEW),
    });
  }
  for (const id of members) if (id !== botId && !byId.has(id)) set.push(granting(id, FOR_MEMBERS));
  const former = present.filter(
    (each) =>
      each.type === OverwriteType.Member &&
      each.allow === FOR_MEMBERS &&
      each.id !== botId &&
      !members.has(each.id),
  );
  return { set, remove: former.map(({ id }) => id) };
}

function granting(id: string, allow: string): APIOverwrite {
  return { id, type: OverwriteType.Member, allow, deny: '0' };
}
