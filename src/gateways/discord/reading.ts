import { EmbedType, MessageType, type APIMessage, type APIUser } from 'discord.js';
import type { MessageEvent } from '../../chat/events.ts';
import type { Mention, Person } from '../../chat/places.ts';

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

type Written = Pick<APIMessage, 'content'> & Partial<Pick<APIMessage, 'embeds'>>;

/** The text of a message and of its embeds, but not of the previews of its links. */
export function wordsOn({ content, embeds = [] }: Written): string {
  const written = embeds.filter(({ type = EmbedType.Rich }) => type === EmbedType.Rich);
  return [...written.map(({ description }) => description), content].filter(Boolean).join('\n');
}

/** A message's words, less the bot's own mention. Other mentions read `@name (id)`. */
export function readText(
  message: Written & Pick<APIMessage, 'mentions'>,
  names: Names,
): { text: string; mentions: Mention[] } {
  const mentions = new Map<string, Mention>();
  const users = message.mentions;
  const text = wordsOn(message).replace(
    MENTION,
    (_, sign: string, id: string, space: string, emoji?: string) => {
      if (emoji) return emoji;
      if (names.isBot(id)) return '';
      const name = users.find((user) => user.id === id)?.username ?? names.of(id) ?? 'unknown';
      // Everyone in a server is a role too, and must not be pinged as one.
      if (name === '@everyone') return name + space;
      if (sign !== '#') mentions.set(id, { kind: sign === '@&' ? 'role' : 'user', id, name });
      return `${sign.charAt(0)}${name} (${id})${space}`;
    },
  );
  return { text: text.trim(), mentions: [...mentions.values()] };
}

export function forwardedText(message: APIMessage, names: Names): string | undefined {
  const forwarded = message.message_snapshots?.[0]?.message;
  return forwarded && readText({ ...forwarded, mentions: forwarded.mentions ?? [] }, names).text;
}

export function addressee(message: APIMessage, names: Names): MessageEvent['addressee'] {
  const mentioned = [...message.mentions.map(({ id }) => id), ...message.mention_roles];
  // A reply pings its original's author unasked, so words that open with another's name win.
  const opening = /^\s*<@[!&]?(\d+)>/.exec(message.content)?.[1];
  const callsBot = mentioned
    .filter(names.isBot)
    .some((id) => !opening || message.content.includes(`${id}>`));
  if (callsBot || (opening && names.isBot(opening))) return 'bot';
  return opening ? 'other' : 'nobody';
}

/** A webhook counts as a bot. */
export function author(message: APIMessage, nickname?: string | null): Person {
  const sender = person(message.author, nickname);
  return message.webhook_id ? { ...sender, isBot: true } : sender;
}
