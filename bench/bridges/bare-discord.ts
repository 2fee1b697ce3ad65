import { once } from 'node:events';
import { ButtonStyle, Client, ComponentType, Events } from 'discord.js';
import type { BareEvents } from './bare.ts';
import type { Setup } from './setup.ts';

/** Five edits in five seconds, with one kept for the end of the reply. */
export const EDIT_EVERY_MS = 1250;

function body(content: string, label?: string) {
  if (!label) return { content, components: [] };
  const style = ButtonStyle.Secondary;
  const button = { type: ComponentType.Button, style, label, customId: label } as const;
  return { content, components: [{ type: ComponentType.ActionRow, components: [button] }] };
}

export async function connect({ settings }: Setup, events: BareEvents): Promise<void> {
  const client = new Client({
    intents: ['Guilds', 'GuildMessages', 'MessageContent'],
    rest: { api: settings.api_url },
  });
  client.on(Events.MessageCreate, (message) => {
    if (message.author.bot) return;
    const { channel } = message;
    // A new thread opens while the agent thinks.
    const place = channel.isThread() ? channel : message.startThread({ name: 'A thread' });
    const post = async (text: string, button?: string) => {
      const sent = await (await place).send(body(text, button));
      return (newer: string, newButton?: string) => sent.edit(body(newer, newButton));
    };
    events.onPrompt({ id: channel.isThread() ? channel.id : message.id, post }, message.content);
  });
  client.on(Events.InteractionCreate, (click) => {
    if (!click.isButton()) return;
    events.onClick(click.channelId, click.customId);
    void click.deferUpdate();
  });
  await Promise.all([once(client, Events.ClientReady), client.login(settings.bot_token)]);
}
