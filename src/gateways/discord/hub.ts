import { ChannelType, RequestMethod, RESTJSONErrorCodes as Code, Routes } from 'discord.js';
import type { APIGuildCategoryChannel, APITextChannel } from 'discord.js';
import type { RESTPostAPIGuildChannelJSONBody as NewChannel } from 'discord.js';
import { ChatError } from '../../chat/chat.ts';
import type { Hub, Section, SectionRequest } from '../../chat/hub.ts';
import type { PacedApi } from './api.ts';
import type { Emojis } from './emojis.ts';
import { hasCode, unless } from './errors.ts';
import { label } from './labels.ts';
import { areOurs, changesFor, type Audience } from './overwrites.ts';
import { inviteLink } from './permissions.ts';

const COMMANDS_CHANNEL = 'bot-commands';
/** https://discord.com/developers/docs/resources/guild#create-guild-channel */
const MAX_NAME = 100;
/** A new channel takes 100 overwrites, two of which are the bot's and everyone's. */
const MAX_MEMBERS = 98;
const NOT_IN_SERVER = [Code.UnknownMember, Code.UnknownUser, Code.UnknownPermissionOverwrite];

type Channel = APIGuildCategoryChannel | APITextChannel;
type Report = Awaited<ReturnType<Hub['install']>>;

/** Makes categories and channels. Each call first reads the server, so a repeat makes nothing twice. */
export class DiscordHub implements Hub {
  readonly #api: PacedApi;
  readonly #emojis: Emojis;
  /** Calls go one by one: two at once would both find a channel missing. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(api: PacedApi, emojis: Emojis) {
    this.#api = api;
    this.#emojis = emojis;
  }

  install(request: SectionRequest): Promise<Report> {
    return this.#inLine(() => this.#install(request));
  }

  openChannel({ serverId, categoryId }: Section, name: string): Promise<string> {
    return this.#inLine(async () => {
      const channels = await this.#api.get<Channel[]>(Routes.guildChannels(serverId));
      const category = channels.find(({ id }) => id === categoryId);
      if (!category) {
        throw new ChatError('unreachable', "The agent's category was deleted. Run /install again.");
      }
      const wanted = channelName(name);
      if (wanted === COMMANDS_CHANNEL) {
        throw new ChatError('rejected', `#${wanted} is taken. Choose another name.`);
      }
      const found = await this.#childNamed(channels, category, wanted);
      return (found ?? (await this.#makeChild(serverId, category, wanted))).id;
    });
  }

  async channelExists(channelId: string): Promise<boolean> {
    const lookUp = this.#api.get(Routes.channel(channelId));
    return (await unless([Code.UnknownChannel], lookUp)) !== undefined;
  }

  async #install(request: SectionRequest): Promise<Report> {
    const { serverId, agent, members, known, projectChannelIds } = request;
    const audience = { serverId, botId: await this.#api.ownId(), members: new Set(members) };
    if (audience.members.size > MAX_MEMBERS) {
      const advice = 'List fewer users, and give a role access under Edit Category, Permissions.';
      throw new ChatError('rejected', `A category takes ${MAX_MEMBERS} people by name. ${advice}`);
    }
    const channels = await this.#api.get<Channel[]>(Routes.guildChannels(serverId));
    const ours = channels.filter((each) => areOurs(each.permission_overwrites, audience.botId));
    const name = categoryName(agent);

    const oldCategory =
      channels.find(({ id }) => id === known?.categoryId) ??
      ours.find((each) => each.type === ChannelType.GuildCategory && each.name === name);
    const category =
      oldCategory ??
      (await this.#make(serverId, {
        type: ChannelType.GuildCategory,
        name,
        permission_overwrites: changesFor([], audience).set,
      }));
    const oldCommands =
      channels.find(({ id }) => id === known?.commandsChannelId) ??
      (await this.#childNamed(channels, category, COMMANDS_CHANNEL));

    // Discord keeps the channels of a deleted category, outside any.
    const ids = new Set([oldCommands?.id, ...projectChannelIds]);
    const loose = channels.filter(({ id, parent_id }) => ids.has(id) && !parent_id);
    for (const { id } of loose) {
      await this.#api.send(RequestMethod.Patch, Routes.channel(id), { parent_id: category.id });
    }
    const children = ours.filter(({ id, parent_id }) => ids.has(id) || parent_id === category.id);
    let mended = false;
    for (const channel of new Set([category, oldCommands ?? category, ...loose, ...children])) {
      if (await this.#admit(channel, audience)) mended = true;
    }
    const commands = oldCommands ?? (await this.#makeChild(serverId, category, COMMANDS_CHANNEL));

    const section = { serverId, categoryId: category.id, commandsChannelId: commands.id };
    const report: Report = { section, made: [], kept: [] };
    report[oldCategory ? 'kept' : 'made'].push(`category ${category.name}`);
    report[oldCommands ? 'kept' : 'made'].push(`#${commands.name}`);
    report[(await this.#emojis.install(agent)) ? 'made' : 'kept'].push('emoji');
    if (mended) report.made.push('changes to who has access');
    return report;
  }

  /** Brings up to date who sees a channel. Returns whether that changed. */
  async #admit(channel: Channel, audience: Audience): Promise<boolean> {
    const present = channel.permission_overwrites ?? [];
    const { set, remove } = changesFor(present, audience);
    const after = new Map(present.map((each) => [each.id, each]));
    let changed = remove.length > 0;
    for (const { id, ...body } of set) {
      const change = this.#api.send(
        RequestMethod.Put,
        Routes.channelPermission(channel.id, id),
        body,
      );
      if (
        (await unless(
          NOT_IN_SERVER,
          change.then(() => true),
        )) === undefined
      )
        continue;
      after.set(id, { id, ...body });
      changed = true;
    }
    for (const id of remove) {
      const change = this.#api.send(RequestMethod.Delete, Routes.channelPermission(channel.id, id));
      await unless(NOT_IN_SERVER, change);
      after.delete(id);
    }
    channel.permission_overwrites = [...after.values()];
    return changed;
  }

  /** A channel that someone else moved here may be public, so the name alone is not enough. */
  async #childNamed(all: Channel[], category: Channel, name: string): Promise<Channel | undefined> {
    const botId = await this.#api.ownId();
    const grantOn = (channel: Channel): string | undefined =>
      channel.permission_overwrites?.find(({ id }) => id === botId)?.allow;
    return all.find(
      (each) =>
        each.type === ChannelType.GuildText &&
        each.parent_id === category.id &&
        each.name === name &&
        (areOurs(each.permission_overwrites, botId) || grantOn(each) === grantOn(category)),
    );
  }

  /** Private from its first moment: overwrites set just after can be lost. https://github.com/discord/discord-api-docs/issues/6573 */
  #makeChild(serverId: string, category: Channel, name: string): Promise<Channel> {
    const { id: parent_id, permission_overwrites } = category;
    return this.#make(serverId, {
      type: ChannelType.GuildText,
      name,
      parent_id,
      permission_overwrites,
    });
  }

  #make(serverId: string, channel: NewChannel): Promise<Channel> {
    return this.#api.send(RequestMethod.Post, Routes.guildChannels(serverId), channel);
  }

  #inLine<T>(step: () => Promise<T>): Promise<T> {
    const done = this.#line.then(step).catch(async (cause: unknown) => {
      const advice = await this.#adviceFor(cause);
      throw advice ? new ChatError('rejected', advice, { cause }) : cause;
    });
    this.#line = Promise.allSettled([done]);
    return done;
  }

  /** https://support.discord.com/hc/en-us/articles/33694251638295 */
  async #adviceFor(error: unknown): Promise<string | undefined> {
    if (hasCode(error, Code.MaximumNumberOfGuildChannelsReached)) {
      return "The server has reached Discord's limit of 500 channels. Delete some, then try again.";
    }
    // A full category has no error code of its own.
    if (String(error).includes('CHANNEL_PARENT_MAX_CHANNELS')) {
      return "The category has reached Discord's limit of 50 channels. Delete or move some, then try again.";
    }
    if (!hasCode(error, Code.MissingPermissions, Code.MissingAccess)) return undefined;
    const link = inviteLink(await this.#api.applicationId(), { forHub: true });
    return `The bot needs Manage Channels, Manage Roles and its usual permissions, in the server and in the agent's category. Grant them with this link, then try again: ${link}`;
  }
}

/** Two agents may share a label, but must not share a category. */
function categoryName({ name, label: shown }: SectionRequest['agent']): string {
  return label(channelName(shown) === channelName(name) ? shown : `${shown} (${name})`, MAX_NAME);
}

/** A name in a form that Discord keeps as it is, so that it can be found again. */
function channelName(name: string): string {
  const words = name.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? ['project'];
  return words.join('-').slice(0, MAX_NAME);
}
