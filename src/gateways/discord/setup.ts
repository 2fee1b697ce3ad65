import { ApplicationFlags, DiscordAPIError, Routes } from 'discord.js';
import type { APIApplication, Client, REST } from 'discord.js';
import type { Presence } from '../../chat/listener.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import { BAD_TOKEN } from './errors.ts';
import {
  ALL_PERMISSIONS,
  holdsThreads,
  inviteLink,
  lacking,
  permissionProblem,
} from './permissions.ts';

export const NO_CONTENT_INTENT =
  'The Message Content intent is off, so the bot cannot read messages. Open https://discord.com/developers/applications, choose the application, then Bot, and switch on Message Content Intent.';

/**
 * Checks the token and the intent, and returns the application's id. It uses REST, because too
 * many connections in a day reset the token.
 * https://discord.com/developers/docs/events/gateway#identifying
 */
export async function checkApplication(rest: REST): Promise<string> {
  const { id, flags } = (await rest.get(Routes.currentApplication()).catch((cause: unknown) => {
    if (cause instanceof DiscordAPIError && cause.status === 401) throw new SetupError(BAD_TOKEN);
    throw unreachable(cause);
  })) as APIApplication;
  const intent =
    ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;
  if (!(flags & intent)) throw new SetupError(NO_CONTENT_INTENT);
  return id;
}

export function unreachable(cause: unknown): SetupError {
  return new SetupError(
    `Could not reach Discord (${String(cause)}). Check the network and discord.api_url.`,
  );
}

/** Where a connected bot listens, and what would keep it from answering there. */
export function describePresence(
  client: Client,
  applicationId: string,
  settings: DiscordSettings,
): Presence {
  const places: string[] = [];
  const warnings: string[] = [];
  if (client.guilds.cache.size === 0) {
    warnings.push(`The bot is in no server yet. Invite it: ${inviteLink(applicationId)}`);
  }
  const [up, down] = client.guilds.cache.partition(({ available }) => available);
  for (const id of down.keys()) {
    warnings.push(`Discord has an outage in server ${id}. The bot catches up there when it ends.`);
  }
  if (settings.allowed_channels.length === 0) {
    places.push(...up.map(({ name }) => `every channel in ${name}`));
  }
  for (const id of settings.allowed_channels) {
    const channel = client.channels.cache.get(id);
    if (!channel || channel.isDMBased() || lacking(channel, ['ViewChannel']).length > 0) {
      warnings.push(
        `The bot cannot see channel ${id} of discord.allowed_channels. Check the id, and give the bot View Channel there.`,
      );
    } else if (holdsThreads(channel)) {
      places.push(`#${channel.name} in ${channel.guild.name}`);
      const problem = permissionProblem(channel, ALL_PERMISSIONS);
      if (problem) warnings.push(problem);
    } else {
      warnings.push(
        `"${channel.name}" (${id}) of discord.allowed_channels is not a text channel or a forum. List the channel that holds the threads.`,
      );
    }
  }
  if (settings.allow_dm) places.push('direct messages');
  return { botName: client.user?.username ?? applicationId, places, warnings };
}
