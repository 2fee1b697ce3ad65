import { Routes, type APIChannel, type APIMessage, type APIRole } from 'discord.js';
import type { PastMessage } from '../../chat/chat.ts';
import type { ThreadRef } from '../../chat/places.ts';
import { filesOn } from './attachments.ts';
import { buttonsOn } from './controls.ts';
import { timeOf } from './ids.ts';
import { withoutEscapes } from './markup.ts';
import { messagesBackwards, starterOf, type Get } from './pages.ts';
import { addressee, author, forwardedText, isSpoken, readText, type Names } from './reading.ts';

interface Bot {
  id: string;
  /** The roles that call it, beside its own. */
  roleIds: readonly string[];
}

/** What was said in a thread, newest first. A page is read only when the one before is used up. */
export async function* readHistory(
  get: Get,
  thread: ThreadRef,
  bot: Bot,
): AsyncGenerator<PastMessage> {
  let roles: Map<string, APIRole> | undefined;
  const names: Names = {
    isBot: (id) => [id, roles?.get(id)?.tags?.bot_id].includes(bot.id) || bot.roleIds.includes(id),
    of: (id) => roles?.get(id)?.name,
  };
  for await (const message of withStarter(get, thread)) {
    if (!isSpoken(message)) continue;
    if (message.mention_roles.length > 0) roles ??= await rolesAround(get, thread);
    const isOwn = message.author.id === bot.id;
    const text = readText(message, names).text || (forwardedText(message, names) ?? '');
    yield {
      id: message.id,
      at: timeOf(message.id),
      author: author(message),
      isOwn,
      text: isOwn ? withoutEscapes(text) : text,
      mentionsBot: addressee(message, names) === 'bot',
      files: filesOn(message).map(({ filename, url }) => ({ name: filename, url })),
      buttonIds: buttonsOn(message).map(({ custom_id }) => custom_id),
    };
  }
}

async function* withStarter(get: Get, thread: ThreadRef): AsyncGenerator<APIMessage> {
  for await (const message of messagesBackwards(get, thread.rootId)) {
    yield message;
    // A forum post holds its own first message.
    if (message.id === thread.rootId) return;
  }
  const starter = await starterOf(get, thread);
  if (starter) yield starter;
}

async function rolesAround(get: Get, { channelId }: ThreadRef): Promise<Map<string, APIRole>> {
  const channel = await get<APIChannel>(Routes.channel(channelId));
  const guildId = 'guild_id' in channel && channel.guild_id;
  const roles = guildId ? await get<APIRole[]>(Routes.guildRoles(guildId)) : [];
  return new Map(roles.map((role) => [role.id, role]));
}
