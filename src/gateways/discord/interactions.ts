import { ApplicationCommandOptionType, ApplicationCommandType, InteractionType } from 'discord.js';
import type { APIChatInputApplicationCommandInteractionData, APIInteraction } from 'discord.js';
import type { ClickEvent, CommandEvent } from '../../chat/events.ts';
import type { Mention } from '../../chat/places.ts';
import { typedInto } from './controls.ts';
import { channelRef, timeOf } from './ids.ts';
import { administers } from './permissions.ts';
import { person, readText, type Names } from './reading.ts';
import type { Place } from './translator.ts';

/** A slash command, a click, a pick or a filled-in form, as a chat event. */
export function controlEvent(
  interaction: APIInteraction,
  { guildId, channelId, thread }: Place,
  names: Names,
  respond: ClickEvent['respond'],
): CommandEvent | ClickEvent | undefined {
  const { id, type, data, member } = interaction;
  const user = member?.user ?? interaction.user;
  if (!user) return undefined;
  const sender = { ...person(user, member?.nick), isOutsider: false };
  const place = thread ?? channelRef(channelId);
  const base = { id, at: timeOf(id), sender, respond, place, thread };

  if (type === InteractionType.MessageComponent) {
    const value = 'values' in data ? data.values[0] : undefined;
    return { ...base, kind: 'click', buttonId: data.custom_id, value };
  }
  if (type === InteractionType.ModalSubmit) {
    return { ...base, kind: 'click', buttonId: data.custom_id, value: typedInto(data) };
  }
  if (type !== InteractionType.ApplicationCommand) return undefined;
  if (data.type !== ApplicationCommandType.ChatInput) return undefined;
  // Discord gives the owner every permission here.
  const isAdmin = administers(BigInt(member?.permissions ?? 0));
  const server = guildId ? { id: guildId, isAdmin } : undefined;
  const sub = data.options?.find((each) => each.type === ApplicationCommandOptionType.Subcommand);
  const name = sub ? `${data.name} ${sub.name}` : data.name;
  const { options } = sub ?? data;
  return { ...base, kind: 'command', name, server, ...readOptions({ ...data, options }, names) };
}

function readOptions(
  { options = [], resolved }: APIChatInputApplicationCommandInteractionData,
  { of }: Names,
): Pick<CommandEvent, 'input' | 'mentions'> {
  const users = Object.values(resolved?.users ?? {});
  // A command needs no mention to call the bot, so each one in it is meant for what it names.
  const names: Names = { isBot: () => false, of: (id) => resolved?.roles?.[id]?.name ?? of(id) };
  const input: Record<string, string> = {};
  const mentions = new Map<string, Mention>();
  for (const option of options) {
    if (!('value' in option)) continue;
    const read = readText({ content: String(option.value), mentions: users }, names);
    input[option.name] = read.text;
    for (const mention of read.mentions) mentions.set(mention.id, mention);
  }
  return { input, mentions: [...mentions.values()] };
}
