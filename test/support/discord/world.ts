import { Files } from './files.ts';
import { bits, DM, PERMISSIONS, Refusal, TEXT, THREAD } from './model.ts';
import type { Channel, Command, Message, Permission, Role, Stored, User } from './model.ts';

const EPOCH = 1_420_070_400_000n;

const idAt = (time: number) => (BigInt(time) - EPOCH) << 22n;

type NewMessage = Partial<Message> & Pick<Message, 'author'>;

/** One server and its people. Each change is told to `dispatch`, as the gateway would tell it. */
export class World {
  #lastId = 0n;
  #backfilled = 0n;
  /** How far Discord's clock is ahead of this machine's. */
  readonly clockSkewMs: number;
  dispatch: (type: string, data: object) => void = () => {};
  onWrite: (stored: Stored) => void = () => {};

  readonly token = 'c2ltdWxhdGVkLWJvdA.simulated.discord-token-for-tests';
  readonly guildId: string;
  readonly users = new Map<string, User>();
  readonly roles = new Map<string, Role>();
  readonly channels = new Map<string, Channel>();
  readonly #messages = new Map<string, Map<string, Stored>>();
  readonly bot: User;
  readonly botRole: Role;
  readonly files = new Files(() => this.nextId());
  commands: Command[] = [];
  guildCommands: Command[] = [];
  readonly emojis: { id: string; name: string; image: string }[] = [];
  ownerId = '1';
  /** The roles that people hold, by user. */
  readonly held = new Map<string, string[]>();
  inOutage = false;
  contentIntent = true;
  tokenValid = true;
  joined = true;
  writable = true;

  constructor(clockSkewMs: number) {
    this.clockSkewMs = clockSkewMs;
    this.guildId = this.nextId();
    this.bot = this.addUser('bot', true);
    this.roles.set(this.guildId, { id: this.guildId, name: '@everyone', permissions: '0' });
    this.botRole = this.addRole('bot', { bot_id: this.bot.id });
  }

  /** https://discord.com/developers/docs/reference#snowflakes */
  nextId(): string {
    const fromClock = idAt(Date.now() + this.clockSkewMs);
    this.#lastId = fromClock > this.#lastId ? fromClock : this.#lastId + 1n;
    return String(this.#lastId);
  }

  addUser(username: string, bot = false): User {
    const user: User = {
      id: this.nextId(),
      username,
      global_name: null,
      discriminator: '0',
      avatar: null,
      primary_guild: null,
      public_flags: 0,
      flags: 0,
      ...(bot && { bot }),
    };
    this.users.set(user.id, user);
    return user;
  }

  addRole(name: string, tags?: Role['tags']): Role {
    const all = Object.values(PERMISSIONS).reduce((sum, bit) => sum | bit);
    const role = { id: this.nextId(), name, permissions: String(tags ? all : 0n), tags };
    this.roles.set(role.id, role);
    this.dispatch('GUILD_ROLE_CREATE', { guild_id: this.guildId, role });
    return role;
  }

  addChannel(name: string, type = TEXT, fields: Partial<Channel> = {}): Channel {
    const place = { guild_id: this.guildId, parent_id: null, position: 0 };
    const channel = this.#add({ type, name, ...place, permission_overwrites: [], ...fields });
    this.dispatch('CHANNEL_CREATE', channel);
    return channel;
  }

  addThread(parentId: string, name: string, ownerId: string, id = this.nextId()): Channel {
    const thread = this.#add({
      id,
      type: THREAD,
      name,
      guild_id: this.guildId,
      parent_id: parentId,
      owner_id: ownerId,
      message_count: 0,
      member_count: 1,
      total_message_sent: 0,
      thread_metadata: {
        archived: false,
        locked: false,
        archive_timestamp: new Date().toISOString(),
        auto_archive_duration: 1440,
      },
    });
    this.dispatch('THREAD_CREATE', { ...thread, newly_created: true });
    return thread;
  }

  directChannel(userId: string): Channel {
    const user = this.users.get(userId);
    if (!user) throw new Refusal(10013);
    const known = this.channels.values().find((channel) => channel.recipients?.[0] === user);
    return known ?? this.#add({ type: DM, recipients: [user] });
  }

  #add(fields: Partial<Channel> & { type: number }): Channel {
    const channel = { id: this.nextId(), flags: 0, last_message_id: null, ...fields };
    this.channels.set(channel.id, channel);
    this.#messages.set(channel.id, new Map());
    return channel;
  }

  channel(id: string): Channel {
    const channel = this.channels.get(id);
    if (!channel) throw new Refusal(10003);
    return channel;
  }

  setThreadState(thread: Channel, state: { archived: boolean; locked?: boolean }): void {
    Object.assign(thread.thread_metadata!, state, { archive_timestamp: new Date().toISOString() });
    this.dispatch('THREAD_UPDATE', thread);
  }

  /** Whether the bot holds a permission in a channel. A thread takes after its parent. */
  may(channel: Channel, permission: Permission): boolean {
    if (channel.type === DM) return true;
    const holder = channel.type === THREAD ? this.channel(channel.parent_id!) : channel;
    let held = BigInt(this.botRole.permissions);
    for (const id of [this.guildId, this.bot.id]) {
      const { allow = 0, deny = 0 } =
        holder.permission_overwrites?.find((each) => each.id === id) ?? {};
      held = (held & ~BigInt(deny)) | BigInt(allow);
    }
    return (held & bits([permission])) !== 0n;
  }

  /** What an interaction says that its sender may do. */
  permissionsOf({ id }: User): string {
    const roles = this.held.get(id) ?? [];
    const owned = id === this.ownerId ? (1n << 50n) - 1n : 0n;
    return String(
      roles.reduce((sum, role) => sum | BigInt(this.roles.get(role)!.permissions), owned),
    );
  }

  /** The server's categories and channels. */
  guildChannels(): Channel[] {
    return [...this.channels.values()].filter(({ type }) => type !== DM && type !== THREAD);
  }

  /** A channel's messages by id, oldest first. */
  messagesIn(channelId: string): Map<string, Stored> {
    return this.#messages.get(channelId) ?? new Map();
  }

  find(messageId: string): Stored | undefined {
    return this.#messages
      .values()
      .find((messages) => messages.has(messageId))
      ?.get(messageId);
  }

  /** A message that is in no channel's history, as an ephemeral one stays. */
  compose(channel: Channel, fields: NewMessage): Message {
    return {
      id: this.nextId(),
      channel_id: channel.id,
      type: 0,
      content: '',
      flags: 0,
      timestamp: new Date().toISOString(),
      edited_timestamp: null,
      tts: false,
      pinned: false,
      mention_everyone: false,
      attachments: [],
      embeds: [],
      components: [],
      ...this.mentionsIn(fields.content ?? ''),
      ...fields,
    };
  }

  addMessage(channel: Channel, fields: NewMessage): Stored {
    if (channel.thread_metadata?.archived) this.setThreadState(channel, { archived: false });
    const message = this.compose(channel, fields);
    const stored = { message, reactions: [], pinged: [] };
    this.messagesIn(channel.id).set(message.id, stored);
    channel.last_message_id = message.id;
    this.announce('MESSAGE_CREATE', message);
    return stored;
  }

  /** Adds messages to a channel's history, with no event. */
  backfill(channel: Channel, author: User, contents: string[], agoMs: number): void {
    const at = Date.now() - agoMs;
    const added = contents.map((content): [string, Stored] => {
      const id = agoMs > 0 ? String(idAt(at) + ++this.#backfilled) : this.nextId();
      const timestamp = new Date(at).toISOString();
      const message = this.compose(channel, { id, author, content, timestamp });
      return [id, { message, reactions: [], pinged: [] }];
    });
    const all = [...this.messagesIn(channel.id), ...added];
    all.sort(([a], [b]) => Number(BigInt(a) - BigInt(b)));
    this.#messages.set(channel.id, new Map(all));
    channel.last_message_id = all.at(-1)?.[0] ?? null;
  }

  /** The server, as GUILD_CREATE gives it. */
  guild(): object {
    return {
      id: this.guildId,
      name: 'Acme',
      unavailable: false,
      owner_id: this.ownerId,
      roles: [...this.roles.values()],
      channels: this.guildChannels(),
      threads: this.threads(false),
      members: [{ ...this.member(this.bot), user: this.bot }],
      voice_states: [],
      presences: [],
    };
  }

  removeMessage({ id, channel_id }: Message): void {
    this.messagesIn(channel_id).delete(id);
    const guild_id = this.channels.get(channel_id)?.guild_id;
    this.dispatch('MESSAGE_DELETE', { id, channel_id, guild_id });
  }

  mentionsIn(content: string): Pick<Message, 'mentions' | 'mention_roles'> {
    const ids = (pattern: RegExp) => [...new Set(content.matchAll(pattern).map(([, id]) => id!))];
    return {
      mentions: ids(/<@!?(\d+)>/g).flatMap((id) => this.users.get(id) ?? []),
      mention_roles: ids(/<@&(\d+)>/g).filter((id) => this.roles.has(id)),
    };
  }

  /** Only the gateway's copy of a message names its server and member. */
  announce(type: 'MESSAGE_CREATE' | 'MESSAGE_UPDATE', message: Message): void {
    const channel = this.channel(message.channel_id);
    if (!this.may(channel, 'ViewChannel')) return;
    const { guild_id, type: channel_type } = channel;
    if (guild_id && this.inOutage) return;
    const member = guild_id && !message.webhook_id ? this.member(message.author) : undefined;
    this.dispatch(type, { ...message, guild_id, channel_type, member });
  }

  member(user: User): object {
    const roles = user === this.bot ? [this.botRole.id] : (this.held.get(user.id) ?? []);
    return { roles, nick: null, joined_at: '2024-01-01T00:00:00.000Z', flags: 0 };
  }

  threads(archived: boolean): Channel[] {
    return [...this.channels.values()].filter(
      (channel) =>
        channel.thread_metadata?.archived === archived && this.may(channel, 'ViewChannel'),
    );
  }
}
