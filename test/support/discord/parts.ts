import { pino } from 'pino';
import type { ChatEvent } from '../../../src/chat/events.ts';
import type { CommandListing } from '../../../src/chat/listener.ts';
import { discordSchema } from '../../../src/config/platforms.ts';
import { DiscordChat } from '../../../src/gateways/discord/chat.ts';
import { DiscordListener } from '../../../src/gateways/discord/listener.ts';
import { found } from '../until.ts';
import type { DiscordSimulator } from './simulator.ts';

const COMMANDS: CommandListing[] = [
  {
    name: 'remind',
    description: 'Set a reminder',
    options: [
      { name: 'targets', description: 'Whom', type: 'text', required: true },
      { name: 'days', description: 'When', type: 'integer', required: false },
      { name: 'loud', description: 'How', type: 'boolean' },
    ],
  },
  { name: 'reset', description: 'Forget the session' },
  { name: 'cancel', description: 'Stop the turn' },
];

function settingsFor(discord: DiscordSimulator, keys: object) {
  return discordSchema.parse({
    ...discord.settings,
    allowed_users: [discord.users.alice],
    ...keys,
  });
}

export function chatFor(discord: DiscordSimulator): DiscordChat {
  return new DiscordChat(settingsFor(discord, {}), pino({ level: 'silent' }));
}

/** A listener, not yet started, with an inbox and a log that keep all that they are given. */
export function listenerFor(discord: DiscordSimulator, keys: object = {}) {
  const logged: string[] = [];
  const log = pino({ level: 'trace' }, { write: (line) => logged.push(line) });
  const listener = new DiscordListener(settingsFor(discord, keys), log);
  const events: any[] = [];
  /** The ids of the events, and `connected` for each new session. */
  const order: string[] = [];
  const inbox = {
    extra: new Set<string>(),
    extraChannels: (): ReadonlySet<string> => inbox.extra,
    connected: () => void order.push('connected'),
    receive: async (event: ChatEvent) => {
      events.push(event);
      order.push(event.id);
    },
  };
  return {
    listener,
    inbox,
    events,
    order,
    logged,
    start: (commands: CommandListing[] = COMMANDS) => listener.start(inbox, commands),
    eventOf: ({ id }: { id: string }) => found(() => events.find((event) => event.id === id)),
    [Symbol.asyncDispose]: () => listener[Symbol.asyncDispose](),
  };
}
