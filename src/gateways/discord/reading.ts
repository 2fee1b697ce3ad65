import { MessageType, type APIMessage, type APIUser } from 'discord.js';
import type { Person } from '../../chat/places.ts';

/** Users, roles, channels and custom emoji. https://discord.com/developers/docs/reference#message-formatting */
const MENTION = /<(@!?|@&|#)(\d+)>( ?)|<a?(:\w+:)\d+>/g;

export interface Names {
  /** Whether a mention of this user or role calls the bot. */
  isBot: (id: string) => boolean;
  /** The name of a role or channel. */
  of: (id: string) => string | undefined;
}

/** Whether someone wrote it, unlike a notice of a pin, a rename or a join. */
export function isSpoken({ type }: APIMessage): boolean {
  return type === MessageType.Default || type === MessageType.Reply;
}

export function person(user: APIUser, nickname?: string | null): Person {
  return {
    id: user.id,
    name: user.username,
    displayName: nickname ?? user.global_name ?? user.username,
    isBot: user.bot ?? false,
  };
}

/** A message's words, less the bot's own mention. Other mentions read `@name (id)`. */
export function plainText(
  { content, mentions }: Pick<APIMessage, 'content' | 'mentions'>,
  names: Names,
): string {
  return content
    .replace(MENTION, (_, sign: string, id: string, space: string, emoji?: string) => {
      if (emoji) return emoji;
      if (names.isBot(id)) return '';
      const name = mentions.find((user) => user.id === id)?.username ?? names.of(id) ?? 'unknown';
      return `${sign.charAt(0)}${name} (${id})${space}`;
    })
    .trim();
}

/** A webhook counts as a bot. */
export function author(message: APIMessage, nickname?: string | null): Person {
  const sender = person(message.author, nickname);
  return message.webhook_id ? { ...sender, isBot: true } : sender;
}
