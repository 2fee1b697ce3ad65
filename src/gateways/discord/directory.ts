import { Client, ClientUser, DiscordAPIError, Routes } from 'discord.js';
import type { APIApplication, APIGuildMember, APIMessage, APIUser } from 'discord.js';
import type { Presence } from '../../chat/listener.ts';
import { discordSchema } from '../../config/platforms.ts';
import type { DiscordSettings } from '../../config/settings.ts';
import { SetupError } from '../../config/setup-error.ts';
import { parseSection, type Directory, type Entry, type Guide } from '../directory.ts';
import { apiUrl } from './api.ts';
import { BAD_TOKEN } from './errors.ts';
import { holdsThreads, inviteLink, lacking, takesMessages, TO_READ } from './permissions.ts';
import { checkApplication, describePresence, unreachable } from './setup.ts';

/** How many channels are read for the people who spoke there last. */
const CHANNELS_READ = 10;

export const guide: Guide = {
  tokens: [{ key: 'bot_token', variable: 'DISCORD_BOT_TOKEN', label: 'bot token' }],
  hubQuestion:
    'May the bot make a private channel for each project? That needs Manage Channels and Manage Roles.',
  steps: async () => [
    'Open https://discord.com/developers/applications and press New Application.',
    'On its Bot page, switch on Message Content Intent, and save.',
    'On the same page, press Reset Token, and copy the token.',
  ],
  open: (section) => new DiscordDirectory(parseSection('discord', discordSchema, section)),
};

/** Its client never logs in, and is filled over REST instead, which spends no identify. */
class DiscordDirectory implements Directory {
  readonly #settings: DiscordSettings;
  readonly #client: Client;

  constructor(settings: DiscordSettings) {
    this.#settings = settings;
    this.#client = new Client({ intents: [], rest: { api: apiUrl(settings), retries: 1 } });
    this.#client.rest.setToken(settings.bot_token);
  }

  async checkToken(): Promise<string> {
    return `The token is that of ${(await this.#get<APIUser>(Routes.user())).username}.`;
  }

  async checkApp(): Promise<string[]> {
    await checkApplication(this.#client.rest);
    return [];
  }

  async invitation(forHub: boolean): Promise<string> {
    const { id } = await this.#application();
    return `Open this link, and choose your server:\n${inviteLink(id, { forHub })}`;
  }

  async channels(): Promise<Entry[]> {
    await this.#survey();
    return [...this.#client.guilds.cache.values()].flatMap((guild) =>
      guild.channels.cache
        .filter((channel) => holdsThreads(channel) && lacking(channel, TO_READ).length === 0)
        .map(({ id, name }) => ({ id, label: `#${name} in ${guild.name}` })),
    );
  }

  /** Listing all members takes a privileged intent, so these are the owners and recent speakers. */
  async people(channelIds: string[]): Promise<Entry[]> {
    const { owner, team } = await this.#application();
    const users = team ? team.members.map(({ user }) => user) : owner ? [owner] : [];
    const guilds = [...this.#client.guilds.cache.values()];
    for (const { ownerId } of guilds) users.push(await this.#get<APIUser>(Routes.user(ownerId)));
    const channels = guilds
      .flatMap((guild) => [...guild.channels.cache.values()])
      .filter(({ id }) => channelIds.length === 0 || channelIds.includes(id))
      .filter((channel) => takesMessages(channel) && lacking(channel, TO_READ).length === 0);
    for (const { id } of channels.slice(0, CHANNELS_READ)) {
      const messages = await this.#get<APIMessage[]>(Routes.channelMessages(id));
      users.push(...messages.filter(({ webhook_id }) => !webhook_id).map(({ author }) => author));
    }
    return entriesOf(users);
  }

  /** https://discord.com/developers/docs/resources/guild#search-guild-members */
  async findPeople(name: string): Promise<Entry[]> {
    const query = { query: name.replace(/^@/, ''), limit: '50' };
    const found = await Array.fromAsync(this.#client.guilds.cache.keys(), (id) =>
      this.#get<APIGuildMember[]>(Routes.guildMembersSearch(id), query),
    );
    return entriesOf(found.flat().map(({ user }) => user));
  }

  async presence(): Promise<Presence> {
    await this.#survey();
    return describePresence(this.#client, (await this.#application()).id, this.#settings);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#client.destroy();
  }

  /** Fetches what the gateway would send on connecting: servers, channels and the bot's roles. */
  async #survey(): Promise<void> {
    const client = this.#client;
    // The library makes its own user only at login, and needs one to work out permissions.
    client.user ??= Reflect.construct(ClientUser, [client, await this.#get(Routes.user())]);
    try {
      for (const id of (await client.guilds.fetch()).keys()) {
        const guild = await client.guilds.fetch({ guild: id, force: true });
        await Promise.all([guild.channels.fetch(), guild.members.fetchMe({ force: true })]);
        // The library takes a server that came without its channels for one in an outage.
        guild.available = true;
      }
    } catch (cause) {
      throw explain(cause);
    }
  }

  #application(): Promise<APIApplication> {
    return this.#get(Routes.currentApplication());
  }

  async #get<T>(route: `/${string}`, query?: Record<string, string>): Promise<T> {
    try {
      return (await this.#client.rest.get(route, { query: new URLSearchParams(query) })) as T;
    } catch (cause) {
      throw explain(cause);
    }
  }
}

function explain(cause: unknown): SetupError {
  if (!(cause instanceof DiscordAPIError)) return unreachable(cause);
  return new SetupError(cause.status === 401 ? BAD_TOKEN : `Discord refused: ${cause.message}.`);
}

/** Anyone can take another's display name, so the unique one comes first. */
function entriesOf(users: APIUser[]): Entry[] {
  return users
    .filter(({ bot }) => !bot)
    .map(({ id, username, global_name: shown }) => ({
      id,
      label: shown ? `@${username} (${shown})` : `@${username}`,
    }));
}
