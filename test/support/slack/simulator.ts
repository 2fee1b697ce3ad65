import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import type {
  Operation,
  SayOptions,
  SeenMessage,
  Simulator,
  SimulatorOptions,
} from '../simulator.ts';
import { type Json, typed } from './display.ts';
import { Files } from './files.ts';
import { Interactions } from './interactions.ts';
import { oneWay } from './latency.ts';
import { readMethods } from './reads.ts';
import { SocketMode } from './socket-mode.ts';
import { APP_TOKEN, BOT_TOKEN, type Call, SCOPES, type SlackFault, WebApi } from './web-api.ts';
import {
  CHANNELS,
  directChannel,
  GROUP,
  type Message,
  seen,
  USERS,
  Workspace,
} from './workspace.ts';
import { writeMethods } from './writes.ts';

export interface SlackOptions extends SimulatorOptions {
  /** Whether the workspace offers native streaming, and the agent status. Default true. */
  streaming?: boolean;
  agentStatus?: boolean;
  /** The events that a mention in a channel arrives as, in order. Default: `message` alone. */
  mentionEvents?: ('message' | 'app_mention')[];
  withoutScopes?: string[];
  /** The waits before an unacknowledged event is sent again. Default: Slack's own. */
  retryDelaysMs?: number[];
  pageSize?: number;
}

export interface SlackSayOptions extends SayOptions {
  /** Set on the message as they are: `subtype`, `attachments`, `ts`, a `text` in raw markup... */
  fields?: Json;
}

export async function startSlack(options: SlackOptions = {}): Promise<SlackSimulator> {
  const server = createServer({ noDelay: true, keepAliveTimeout: 600_000 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return new SlackSimulator(server, options);
}

/** A Slack workspace on loopback: the Web API and Socket Mode, and people who use them. */
export class SlackSimulator implements Simulator {
  readonly platform = 'slack';
  readonly channels = CHANNELS;
  readonly users = USERS;
  readonly team = { id: GROUP, mention: `<!subteam^${GROUP}|@team>` };
  readonly files: Files;
  readonly settings: { bot_token: string; app_token: string; api_url: string };
  readonly calls: readonly Call[];
  /** The payloads that the bot has acknowledged, in order. */
  readonly acked: readonly Json[];
  readonly #server: Server;
  readonly #workspace: Workspace;
  readonly #sockets: SocketMode;
  readonly #api: WebApi;
  readonly #interactions: Interactions;

  constructor(server: Server, options: SlackOptions) {
    const { streaming = true, agentStatus = true, rateLimits = true, pageSize = 1000 } = options;
    const { retryDelaysMs = [0, 60_000, 300_000], mentionEvents = ['message'] } = options;
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const delay = oneWay(options.roundTripMs ?? 0);
    this.settings = { bot_token: BOT_TOKEN, app_token: APP_TOKEN, api_url: `http://${host}/api/` };
    this.#server = server;
    this.#sockets = new SocketMode(server, { delay, retryDelaysMs });
    this.#workspace = new Workspace((event) => {
      const isMention = event.channel_type !== 'im' && event.text?.includes(`<@${USERS.bot}>`);
      for (const type of isMention ? mentionEvents : ['message']) this.emit({ ...event, type });
    });
    this.files = new Files(this.#workspace, `http://${host}`);
    this.#interactions = new Interactions(this.#workspace, this.#sockets, `http://${host}`);
    const methods = {
      ...this.files.methods,
      ...this.#interactions.methods,
      ...readMethods(this.#workspace, pageSize),
      ...writeMethods(this.#workspace, { streaming, agentStatus }),
      'apps.connections.open': () => ({ url: `ws://${host}/link?ticket=${randomUUID()}` }),
    };
    const scopes = SCOPES.filter((scope) => !options.withoutScopes?.includes(scope));
    this.#api = new WebApi({ methods, scopes, rateLimits, delay });
    this.calls = this.#api.calls;
    this.acked = this.#sockets.acked;

    server.on('request', (request, response) => {
      const [, area, name = ''] = request.url?.split('/') ?? [];
      const serve = (body: Buffer) => {
        if (area === 'api') this.#api.handle(name, body.toString(), request, response);
        else if (area === 'respond')
          response.writeHead(this.#interactions.respond(name, body)).end();
        else if (area === 'upload') response.writeHead(this.files.receive(name, body)).end();
        else this.files.serve(name, request, response);
      };
      buffer(request).then(
        (body) => delay(() => serve(body)),
        () => response.destroy(),
      );
    });
  }

  mention(userId: string): string {
    return `<@${userId}>`;
  }

  say(text: string, options: SlackSayOptions = {}): SeenMessage {
    const { user = USERS.alice, quote, files } = options;
    const [threadChannel, thread_ts] = options.thread?.split(':') ?? [];
    const channel =
      threadChannel ?? (options.direct ? directChannel(user) : (options.channel ?? CHANNELS.main));
    if (channel.startsWith('D')) this.#workspace.directChannels.add(channel);
    const author_name = Object.entries(USERS).find(([, id]) => id === quote?.author)?.[0];
    const message = this.#workspace.add(channel, {
      user,
      thread_ts,
      text: typed(text),
      ...(user === USERS.otherBot && { bot_id: 'B0OTHER', bot_profile: { name: 'otherBot' } }),
      ...(quote && { attachments: [{ is_share: true, author_name, text: typed(quote.text) }] }),
      ...(files && { subtype: 'file_share', files: files.map((file) => this.files.add(file)) }),
      ...options.fields,
    });
    message.files = files?.map(({ name, data }) => ({ name, data }));
    this.#workspace.announce(message);
    return seen(message);
  }

  edit({ id }: SeenMessage, text: string): void {
    const edited = { ts: this.#workspace.nextTs() };
    this.#workspace.change(this.#workspace.get(id), { text: typed(text), edited });
  }

  /** Adds a link preview, which changes the message but not its text. */
  unfurl({ id }: SeenMessage): void {
    this.#workspace.change(this.#workspace.get(id), { attachments: [{ title: 'A page' }] });
  }

  delete({ id }: SeenMessage): void {
    this.#workspace.remove(this.#workspace.get(id));
  }

  deleteThread(thread: string): void {
    for (const message of this.#workspace.thread(thread).toReversed()) {
      this.#workspace.remove(message);
    }
  }

  redeliver({ id }: SeenMessage): void {
    this.#workspace.announce(this.#workspace.get(id));
  }

  /** Sends any event of the Events API. */
  emit(event: Json): void {
    this.#sockets.emit(event);
  }

  click(message: SeenMessage, label: string, { user = USERS.alice } = {}): Promise<void> {
    return this.#interactions.click(message, label, user);
  }

  pick(message: SeenMessage, label: string, { user = USERS.alice } = {}): Promise<void> {
    return this.#interactions.pick(message, label, user);
  }

  fill(message: SeenMessage, label: string, text: string, { user = USERS.alice } = {}) {
    return this.#interactions.fill(message, label, text, user);
  }

  async command(...[line, options]: Parameters<Simulator['command']>): Promise<void> {
    const { user = USERS.alice, thread, direct, values = {} } = options;
    const pairs = Object.entries(values).map(([name, value]) => `${name}:${value}`);
    const text = [line.replace(/^\//, ''), ...pairs].join(' ');
    if (thread) return void this.say(`${this.mention(USERS.bot)} /${text}`, { user, thread });
    if (direct) this.#workspace.directChannels.add(directChannel(user));
    await this.slash(typed(text), {
      user,
      channel: direct ? directChannel(user) : options.channel,
    });
  }

  /** Runs `/longthread <markup>` at channel level. Resolves on the ack. */
  slash(markup: string, { user = USERS.alice, channel = CHANNELS.main } = {}): Promise<void> {
    return this.#interactions.slash(markup, user, channel);
  }

  backfill(thread: string, count: number, options = {}): void {
    this.#workspace.backfill(thread, count, options);
  }

  /** Slack's links to files last. */
  expireLinks(): void {}

  /** Presses Slack's own Stop, beside the agent status. */
  stopNatively(thread: string, { user = USERS.alice } = {}): void {
    const streams = this.#workspace.thread(thread).filter((message) => message.streamingSince);
    for (const stream of streams) Object.assign(stream, { streamingSince: 0, stoppedByUser: true });
    const [channel, thread_ts] = thread.split(':');
    const event = { channel, thread_ts, user, event_ts: this.#workspace.nextTs() };
    const streaming_message_ts = streams.map(({ wire }) => wire.ts);
    this.emit({ type: 'agent_session_stopped', ...event, streaming_message_ts });
  }

  /** Ends a thread's open streams, as Slack does after five minutes. */
  expireStreams(thread: string): void {
    for (const message of this.#workspace.thread(thread)) message.streamingSince = undefined;
  }

  status(thread: string): string | undefined {
    return this.#workspace.statuses.get(thread);
  }

  messages(thread: string): SeenMessage[] {
    return this.#handOut(this.#workspace.thread(thread));
  }

  privateTexts(user: string): string[] {
    return this.privateMessages(user)
      .map(({ text }) => text)
      .filter(Boolean);
  }

  privateMessages(user: string): SeenMessage[] {
    return this.#handOut(this.#workspace.privateTo(user));
  }

  channelMessages(channel: string): SeenMessage[] {
    return this.#handOut(
      this.#workspace
        .inChannel(channel)
        .filter(({ wire }) => !wire.thread_ts || wire.thread_ts === wire.ts),
    );
  }

  directMessages(user: string): SeenMessage[] {
    return this.#handOut(this.#workspace.inChannel(directChannel(user)));
  }

  onWrite(listener: (message: SeenMessage) => void): () => void {
    const tell = (message: Message) => listener(this.#interactions.handOut(message));
    this.#workspace.writeListeners.add(tell);
    return () => void this.#workspace.writeListeners.delete(tell);
  }

  /** Also takes the name of one method, such as `chat.update`. */
  fail(operation: Operation | `${string}.${string}`, fault: SlackFault, times = 1): void {
    this.#api.fail(operation, fault, times);
  }

  /** Forgets the faults that are still to come. */
  heal(): void {
    this.#api.heal();
  }

  get socketsOpened(): number {
    return this.#sockets.opened;
  }

  get socketCount(): number {
    return this.#sockets.live.length;
  }

  askToReconnect(reason = 'refresh_requested'): void {
    this.#sockets.askToReconnect(reason);
  }

  dropSockets(): void {
    this.#sockets.drop();
  }

  freezeSockets(): void {
    this.#sockets.freeze();
  }

  setWritable(writable: boolean): void {
    this.#workspace.writable = writable;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#sockets.close();
    this.#server.close().closeAllConnections();
    await once(this.#server, 'close');
  }

  #handOut(messages: Message[]): SeenMessage[] {
    return messages.map((message) => this.#interactions.handOut(message));
  }
}
