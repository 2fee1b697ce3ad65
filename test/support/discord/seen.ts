import type { SeenMessage } from '../simulator.ts';
import { componentsOf } from './controls.ts';
import { SUPPRESS_EMBEDS, TEXT, type Stored } from './model.ts';
import type { World } from './world.ts';

/** Code and links are drawn as they stand; elsewhere a backslash hides before punctuation. */
const MARKUP = /```.*?```|`[^`]+`|https?:\/\/[^\s<]+|\\([^\p{L}\p{N}\s])|^-# /gmsu;

export function readable(content: string): string {
  return content
    .replace(MARKUP, (whole, escaped?: string) => escaped ?? (whole === '-# ' ? '' : whole))
    .replaceAll('\u200b', '');
}

export interface SeenOnDiscord extends SeenMessage {
  /** Around the message's text, if that is in an embed. */
  embed?: { colour?: number; author?: string; icon?: string; footer?: string };
}

export function seen(world: World, { message, reactions, pinged }: Stored): SeenOnDiscord {
  const [embed] = message.flags & SUPPRESS_EMBEDS ? [] : message.embeds;
  // The bot's reply to a message at channel level is listed with that message.
  const opener = (message.author === world.bot && message.referenced_message) || message;
  const atChannelLevel = world.channels.get(message.channel_id)?.type === TEXT;
  return {
    id: message.id,
    thread: atChannelLevel ? opener.id : message.channel_id,
    author: message.author.id,
    text: readable([embed?.description, message.content].filter(Boolean).join('\n')),
    ...(embed && {
      embed: {
        colour: embed.color,
        author: embed.author?.name,
        icon: embed.author?.icon_url,
        footer: embed.footer?.text,
      },
    }),
    buttons: componentsOf(message).flatMap(({ label }) => label ?? []),
    menu: componentsOf(message).flatMap(({ options = [] }) => options.map(({ label }) => label)),
    files: message.attachments.map((attachment) => world.files.read(attachment)),
    reactions: [...reactions],
    pinged: [...pinged],
  };
}

/** What was said in a thread and beside its first message, oldest first. */
export function storedAround(world: World, thread: string): Stored[] {
  const starter = world.find(thread)?.message;
  const beside = starter && starter.channel_id !== thread ? starter.channel_id : '';
  return [...world.messagesIn(beside).values(), ...world.messagesIn(thread).values()]
    .filter(({ message }) => message.type === 0 || message.type === 19)
    .filter(({ message: { id, channel_id, referenced_message } }) =>
      [id, channel_id, referenced_message?.id].includes(thread),
    )
    .sort((a, b) => Number(BigInt(a.message.id) - BigInt(b.message.id)));
}
