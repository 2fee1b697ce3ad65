import { bits, CATEGORY, FORUM, MANAGE_SERVER, TEXT, type Permission } from './model.ts';
import type { World } from './world.ts';

/** What the owners of the server and of the application can see and do. */
export class Moderator {
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  /** Lets one more person into the server, and returns their id. */
  admit(name: string): string {
    return this.#world.addUser(name).id;
  }

  /** The id of the role that Discord made for the bot. */
  get botRole(): string {
    return this.#world.botRole.id;
  }

  /** The role that everyone has shares the server's id. */
  get everyoneRole(): string {
    return this.#world.guildId;
  }

  /** The names of the registered slash commands. */
  get commands(): string[] {
    return this.#world.commands.map(({ name }) => name);
  }

  /** The names of the commands that are registered for this server alone. */
  get guildCommands(): string[] {
    return this.#world.guildCommands.map(({ name }) => name);
  }

  get serverId(): string {
    return this.#world.guildId;
  }

  /** The categories and channels. `viewers` are those let in by name; everyone sees a public one. */
  get channels() {
    const view = (mask: string) => (BigInt(mask) & bits(['ViewChannel'])) !== 0n;
    return this.#world
      .guildChannels()
      .map(({ id, name, type, parent_id, permission_overwrites: all = [] }) => ({
        id,
        name,
        isCategory: type === CATEGORY,
        parent: parent_id ?? undefined,
        isPrivate: all.some((each) => each.id === this.everyoneRole && view(each.deny)),
        viewers: all.filter(({ allow }) => view(allow)).map((each) => each.id),
      }));
  }

  /** The application's emoji. Each image is a data URL. */
  get emojis() {
    return this.#world.emojis;
  }

  addChannel(name: string, parent_id: string | null = null): string {
    return this.#world.addChannel(name, TEXT, { parent_id }).id;
  }

  addCategory(name: string): string {
    return this.#world.addChannel(name, CATEGORY).id;
  }

  renameChannel(id: string, name: string): void {
    this.#world.dispatch('CHANNEL_UPDATE', Object.assign(this.#world.channel(id), { name }));
  }

  /** The channels of a deleted category stay. */
  deleteChannel(id: string): void {
    const world = this.#world;
    world.dispatch('CHANNEL_DELETE', world.channel(id));
    world.channels.delete(id);
    for (const child of world.guildChannels()) {
      if (child.parent_id === id)
        world.dispatch('CHANNEL_UPDATE', Object.assign(child, { parent_id: null }));
    }
  }

  /** Gives someone a role with Manage Server. Alice owns the server. */
  makeAdmin(user: string): void {
    const role = Object.assign(this.#world.addRole('admin'), {
      permissions: String(MANAGE_SERVER),
    });
    this.#world.dispatch('GUILD_ROLE_UPDATE', { guild_id: this.serverId, role });
    this.#world.held.getOrInsert(user, []).push(role.id);
  }

  /** Takes permissions from the bot's role. */
  revoke(...permissions: Permission[]): void {
    const role = this.#world.botRole;
    role.permissions = String(BigInt(role.permissions) & ~bits(permissions));
    this.#world.dispatch('GUILD_ROLE_UPDATE', { guild_id: this.serverId, role });
  }

  addGuildCommand(name: string): void {
    this.#world.guildCommands.push({ id: this.#world.nextId(), name });
  }

  limitUploads(bytes: number): void {
    this.#world.files.uploadBytes = bytes;
  }

  /** https://discord.com/developers/docs/events/gateway#guild-availability */
  setOutage(inOutage: boolean): void {
    const world = this.#world;
    world.inOutage = inOutage;
    if (inOutage) world.dispatch('GUILD_DELETE', { id: world.guildId, unavailable: true });
    else world.dispatch('GUILD_CREATE', world.guild());
  }

  threadName(thread: string): string | undefined {
    return this.#world.channels.get(thread)?.name;
  }

  addRole(name: string): string {
    return this.#world.addRole(name).id;
  }

  addForum(name: string): string {
    return this.#world.addChannel(name, FORUM).id;
  }

  /** Makes a thread that hangs under no message. */
  addThread(channel: string, name: string): string {
    return this.#world.addThread(channel, name, '1').id;
  }

  archive(thread: string, { locked = false } = {}): void {
    this.#world.setThreadState(this.#world.channel(thread), { archived: true, locked });
  }

  bulkDelete(channel_id: string, ids: string[]): void {
    for (const id of ids) this.#world.messagesIn(channel_id).delete(id);
    this.#world.dispatch('MESSAGE_DELETE_BULK', { ids, channel_id, guild_id: this.#world.guildId });
  }

  /** Sets what the bot is denied in one channel. */
  deny(channelId: string, ...permissions: Permission[]): void {
    const channel = this.#world.channel(channelId);
    const deny = String(bits(permissions));
    channel.permission_overwrites = [{ id: this.#world.bot.id, type: 1, allow: '0', deny }];
    this.#world.dispatch('CHANNEL_UPDATE', channel);
  }

  setWritable(writable: boolean): void {
    const { botRole: role, guildId: guild_id } = this.#world;
    const writing = bits(['SendMessages', 'SendMessagesInThreads', 'CreatePublicThreads']);
    role.permissions = String((BigInt(role.permissions) & ~writing) | (writable ? writing : 0n));
    this.#world.writable = writable;
    this.#world.dispatch('GUILD_ROLE_UPDATE', { guild_id, role });
  }

  /** Takes effect at the bot's next connection, as do the two below. */
  switchOffContentIntent(): void {
    this.#world.contentIntent = false;
  }

  resetToken(): void {
    this.#world.tokenValid = false;
  }

  removeBot(): void {
    this.#world.joined = false;
  }

  /** Undoes the three above. */
  restoreBot(): void {
    Object.assign(this.#world, { contentIntent: true, tokenValid: true, joined: true });
  }
}
