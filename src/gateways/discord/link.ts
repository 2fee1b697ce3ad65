import { channelLink, Routes } from 'discord.js';
import type { ThreadRef } from '../../chat/places.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { PacedApi } from './api.ts';

/** A link names the server, which only the channel knows. A DM has none. */
export async function linkTo(thread: ThreadRef, settings: DiscordSettings): Promise<string> {
  const route = Routes.channel(thread.channelId);
  const { guild_id } = await new PacedApi(settings).get<{ guild_id?: string }>(route);
  return channelLink(thread.rootId, guild_id ?? '@me');
}
