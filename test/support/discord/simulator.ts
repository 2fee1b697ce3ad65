import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Fault, Operation, SayOptions, SeenMessage } from '../simulator.ts';
import type { Simulator, SimulatorOptions } from '../simulator.ts';
import { applicationRoutes } from './application-routes.ts';
import { channelRoutes } from './channel-routes.ts';
import { Controls } from './controls.ts';
import { directoryRoutes } from './directory-routes.ts';
import { Gateway } from './gateway.ts';
import { hubRoutes } from './hub-routes.ts';
import { Interactions } from './interactions.ts';
import { messageRoutes } from './message-routes.ts';
import { TEXT, VOICE_MESSAGE } from './model.ts';
import type { Channel, Message, Stored, User } from './model.ts';
import { Moderator } from './moderator.ts';
import { Rest, type Call } from './rest.ts';
import { seen, storedAround, type SeenOnDiscord } from './seen.ts';
import { World } from './world.ts';

export interface DiscordOptions extends SimulatorOptions {
  /** Discord asks for about 41 s. The default, 2 s, lets a test see a dead socket replaced. */
  heartbeatMs?: number;
  /** How far Discord's clock is ahead of this machine's. Default 0. */
  clockSkewMs?: number;
  /** A new server: it has only #general, which both of `channels` name. */
  empty?: boolean;
}

export interface DiscordSayOptions extends SayOptions {
  /** Whether a reply pings the author of `quote`. Default false. */
  ping?: boolean;
  /** Forwards this message. */
  forward?: SeenMessage;
  /** Raw fields of the message, such as `type` for a system message, or `webhook_id`. */
  fields?: Partial<Message>;
}

type Actor = Pick<SayOptions, 'user'>;

/** https://discord.com/developers/docs/resources/message#message-snapshot-object */
function forwarding({ id, channel_id, content, attachments, flags, mentions }: Message) {
  return {
    flags: 1 << 14,
    message_reference: { type: 1, channel_id, message_id: id },
    message_snapshots: [{ message: { content, attachments, flags, mentions } }],
  };
}

export async function startDiscord(options: DiscordOptions = {}): Promise<DiscordSimulator> {
  const simulator = new DiscordSimulator(options);
  await simulator.listening;
  return simulator;
}

/** Discord on loopback, REST and gateway, for the real discord.js to talk to. */
export class DiscordSimulator implements Simulator {
  readonly platform = 'discord';
  readonly channels: Simulator['channels'];
  readonly users: Simulator['users'];
  readonly team: Simulator['team'];
  /** What the owners of the server and of the application can do. */
  readonly moderator: Moderator;
  readonly gateway: Gateway;
  readonly interactions: Interactions;
  readonly listening: Promise<unknown>;
  readonly #world: World;
  readonly #controls: Controls;
  readonly #server = createServer({ noDelay: true, keepAliveTimeout: 60_000 });
  readonly #rest: Rest;
  readonly #writeListeners = new Set<(message: SeenMessage) => void>();
  /** The message behind each copy handed out, as it stood then. */
  readonly #originals = new WeakMap<SeenMessage, Message>();

  constructor(options: DiscordOptions) {
    const { roundTripMs = 0, rateLimits = true, heartbeatMs = 2000, clockSkewMs = 0 } = options;
    const world = (this.#world = new World(clockSkewMs));
    this.users = {
      alice: world.addUser('alice').id,
      bob: world.addUser('bob').id,
      mallory: world.addUser('mallory').id,
      otherBot: world.addUser('otherBot', true).id,
      bot: world.bot.id,
    };
    world.ownerId = this.users.alice;
    const main = world.addChannel(options.empty ? 'general' : 'main').id;
    this.channels = { main, other: options.empty ? main : world.addChannel('other').id };
    const { id } = world.addRole('team');
    this.team = { id, mention: `<@&${id}>` };

    // Timers of one length fire in the order that they were set.
    const travel = (step: () => void) =>
      roundTripMs > 0 ? void setTimeout(step, roundTripMs / 2) : step();
    const url = () => `ws://${this.#host}`;
    this.moderator = new Moderator(world);
    this.interactions = new Interactions(world);
    this.#controls = new Controls(world, this.interactions);
    this.gateway = new Gateway(this.#server, world, { url, heartbeatMs, travel });
    const routes = [
      ...messageRoutes(world),
      ...channelRoutes(world),
      ...hubRoutes(world),
      ...applicationRoutes(world, url),
      ...directoryRoutes(world),
      ...this.interactions.routes(),
    ];
    this.#rest = new Rest(world, routes, rateLimits, travel);
    world.dispatch = (type, data) => this.gateway.dispatch(type, data);
    world.onWrite = (stored) => this.#writeListeners.forEach((tell) => tell(this.#seen(stored)));
    this.#server.on('request', (request, response) =>
      (request.url!.startsWith('/attachments/') ? world.files : this.#rest).serve(
        request,
        response,
      ),
    );
    this.listening = once(this.#server.listen(0, '127.0.0.1'), 'listening').then(
      () => (world.files.origin = `http://${this.#host}`),
    );
  }

  get #host(): string {
    return `127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  get settings(): { bot_token: string; api_url: string } {
    return { bot_token: this.#world.token, api_url: `http://${this.#host}/api` };
  }

  get calls(): readonly Call[] {
    return this.#rest.calls;
  }

  mention(userId: string): string {
    return `<@${userId}>`;
  }

  say(content: string, options: DiscordSayOptions = {}): SeenMessage {
    const world = this.#world;
    const { files = [], forward } = options;
    const author = this.#user(options);
    const channel = this.#channel(options);
    const fields = {
      author,
      content,
      attachments: files.map((file) => world.files.add(file)),
      flags: files.some(({ isVoice }) => isVoice) ? VOICE_MESSAGE : 0,
      ...world.mentionsIn(content),
      ...(forward && forwarding(this.#original(forward))),
      ...options.fields,
    };
    const quoted = options.quote && this.#original(options.quote);
    if (quoted && options.ping) fields.mentions.push(quoted.author);
    const reply = quoted && { type: 19, referenced_message: quoted };
    return this.#seen(world.addMessage(channel, { ...reply, ...fields }));
  }

  /** Starts a post in a forum. Its first message is inside the thread, and shares its id. */
  startPost(forum: string, name: string, content: string): SeenMessage {
    const { id } = this.#world.addThread(forum, name, this.users.alice);
    return this.say(content, { thread: id, fields: { id } });
  }

  edit({ id }: SeenMessage, content: string): void {
    const { message } = this.#world.find(id)!;
    const edited_timestamp = new Date().toISOString();
    Object.assign(message, { content, edited_timestamp }, this.#world.mentionsIn(content));
    this.#world.announce('MESSAGE_UPDATE', message);
  }

  delete(message: SeenMessage): void {
    this.#world.removeMessage(this.#original(message));
  }

  deleteThread(thread: string): void {
    const { id, guild_id, parent_id, type } = this.#world.channel(thread);
    this.#world.channels.delete(id);
    this.#world.messagesIn(id).clear();
    this.#world.dispatch('THREAD_DELETE', { id, guild_id, parent_id, type });
  }

  redeliver(message: SeenMessage): void {
    this.#world.announce('MESSAGE_CREATE', this.#original(message));
  }

  async click(copy: SeenMessage, label: string, options: Actor = {}): Promise<void> {
    await this.#controls.click(this.#user(options), this.#original(copy), label);
  }

  pick(copy: SeenMessage, label: string, options: Actor = {}): Promise<void> {
    return this.#controls.pick(this.#user(options), this.#original(copy), label);
  }

  fill(copy: SeenMessage, label: string, text: string, options: Actor = {}): Promise<void> {
    return this.#controls.fill(this.#user(options), this.#original(copy), label, text);
  }

  command(line: string, options: Parameters<Simulator['command']>[1]): Promise<void> {
    return this.#controls.command(
      this.#user(options),
      this.#channel(options),
      line,
      options.values,
    );
  }

  backfill(thread: string, count: number, { agoMs = 0, padding = 0 } = {}): void {
    const contents = Array.from({ length: count }, (_, n) =>
      `old ${n + 1} ${'x'.repeat(padding)}`.trim(),
    );
    this.#world.backfill(this.#thread(thread), this.#user({}), contents, agoMs);
  }

  expireLinks(): void {
    this.#world.files.expireLinks();
  }

  messages(thread: string): SeenOnDiscord[] {
    return storedAround(this.#world, thread)
      .map((stored) => this.#seen(stored))
      .filter((message) => message.thread === thread);
  }

  privateTexts(user: string): string[] {
    return this.privateMessages(user).map(({ text }) => text);
  }

  privateMessages(user: string): SeenMessage[] {
    return this.interactions.privateMessages
      .filter((shown) => shown.user === user)
      .map(({ message }) => this.#seen({ message, reactions: [], pinged: [] }));
  }

  channelMessages(channel: string): SeenMessage[] {
    return [...this.#world.messagesIn(channel).values()].map((stored) => this.#seen(stored));
  }

  directMessages(user: string): SeenMessage[] {
    return this.channelMessages(this.#world.directChannel(user).id);
  }

  onWrite(listener: (message: SeenMessage) => void): () => void {
    this.#writeListeners.add(listener);
    return () => this.#writeListeners.delete(listener);
  }

  fail(operation: Operation, fault: Fault, times = 1): void {
    this.#rest.fail(operation, fault, times);
  }

  dropSockets(): void {
    this.gateway.close(4000, false);
  }

  freezeSockets(): void {
    this.gateway.freeze();
  }

  setWritable(writable: boolean): void {
    this.moderator.setWritable(writable);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.gateway[Symbol.dispose]();
    const closed = this.#server[Symbol.asyncDispose]();
    this.#server.closeAllConnections();
    await closed;
  }

  /** A person who writes under a message that has no thread yet opens one. */
  #thread(id: string): Channel {
    const world = this.#world;
    const parent = world.channels.has(id) ? undefined : world.find(id)?.message.channel_id;
    if (!parent || world.channels.get(parent)?.type !== TEXT) return world.channel(id);
    return world.addThread(parent, 'A thread', this.users.alice, id);
  }

  #user({ user = this.users.alice }: Actor): User {
    return this.#world.users.get(user)!;
  }

  #channel(options: SayOptions): Channel {
    if (options.direct) return this.#world.directChannel(this.#user(options).id);
    if (options.thread) return this.#thread(options.thread);
    return this.#world.channel(options.channel ?? this.channels.main);
  }

  #seen(stored: Stored): SeenOnDiscord {
    const copy = seen(this.#world, stored);
    this.#originals.set(copy, { ...stored.message });
    return copy;
  }

  #original(copy: SeenMessage): Message {
    return this.#originals.get(copy) ?? this.#world.find(copy.id)!.message;
  }
}
