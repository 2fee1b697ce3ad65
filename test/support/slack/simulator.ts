import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type {
  Operation,
  SayOptions,
  SeenMessage,
  Simulator,
  SimulatorOptions,
} from '../simulator.ts';
import { buttonsIn, escape, type Json, visibleText } from './display.ts';
import { oneWay } from './latency.ts';
import { readMethods } from './reads.ts';
import { SocketMode } from './socket-mode.ts';
import { APP_TOKEN, BOT_TOKEN, type Call, type SlackFault, WebApi } from './web-api.ts';
import { CHANNELS, seen, TEAM, USERS, Workspace } from './workspace.ts';
import { writeMethods } from './writes.ts';

const SCOPES = [
  'assistant:write',
  'chat:write',
  'commands',
  'reactions:write',
  'users:read',
  ...['channels', 'groups', 'im'].flatMap((kind) => [`${kind}:history`, `${kind}:read`]),
];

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
  readonly settings: { bot_token: string; app_token: string; api_url: string };
  readonly calls: readonly Call[];
  /** The payloads that the bot has acknowledged, in order. */
  readonly acked: readonly Json[];
  readonly #server: Server;
  readonly #workspace: Workspace;
  readonly #sockets: SocketMode;
  readonly #api: WebApi;
  /** The buttons of each copy handed out, so that a stale copy can still be pressed. */
  readonly #buttons = new Map<string, Json>();

  constructor(server: Server, options: SlackOptions) {
    const { streaming = true, agentStatus = true, rateLimits = true, pageSize = 200 } = options;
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
    const methods = {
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
      let body = '';
      request.setEncoding('utf8').on('data', (data) => (body += data));
      request.on('end', () =>
        delay(() => {
          if (area === 'api') return this.#api.handle(name, body, request, response);
          const { text, blocks } = JSON.parse(body);
          this.#workspace.privateTexts.push({ user: name, text: visibleText(text, blocks) });
          response.end('ok');
        }),
      );
    });
  }

  mention(userId: string): string {
    return `<@${userId}>`;
  }

  say(text: string, options: SlackSayOptions = {}): SeenMessage {
    const { user = USERS.alice, quote } = options;
    const [threadChannel, thread_ts] = options.thread?.split(':') ?? [];
    const channel =
      threadChannel ?? (options.direct ? `D${user.slice(1)}` : (options.channel ?? CHANNELS.main));
    if (channel.startsWith('D')) this.#workspace.directChannels.add(channel);
    const author_name = Object.entries(USERS).find(([, id]) => id === quote?.author)?.[0];
    const message = this.#workspace.add(channel, {
      user,
      thread_ts,
      text: typed(text),
      ...(user === USERS.otherBot && { bot_id: 'B0OTHER', bot_profile: { name: 'otherBot' } }),
      ...(quote && { attachments: [{ is_share: true, author_name, text: typed(quote.text) }] }),
      ...options.fields,
    });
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

  async click(message: SeenMessage, label: string, { user = USERS.alice } = {}): Promise<void> {
    const button = this.#buttons.get(buttonKey(message, label));
    if (!button) throw new Error(`The message has no "${label}" button.`);
    const [channel, thread_ts] = message.thread.split(':');
    await this.#interact('interactive', {
      type: 'block_actions',
      team: { id: TEAM },
      user: { id: user, team_id: TEAM },
      channel: { id: channel },
      container: { type: 'message', channel_id: channel, message_ts: message.id },
      message: { ts: message.id, thread_ts },
      actions: [{ ...button, action_ts: this.#workspace.nextTs() }],
    });
  }

  async command(line: string, options: { thread: string; user?: string }): Promise<void> {
    this.say(`${this.mention(USERS.bot)} ${line.replace(/^\/?/, '/')}`, options);
  }

  /** Runs `/longthread <text>` at channel level. Resolves on the ack. */
  slash(text: string, { user = USERS.alice, channel = CHANNELS.main } = {}): Promise<void> {
    return this.#interact('slash_commands', {
      command: '/longthread',
      text,
      team_id: TEAM,
      channel_id: channel,
      user_id: user,
      response_url: new URL(`/respond/${user}`, this.settings.api_url).href,
    });
  }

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
    return this.#workspace.thread(thread).map((message) => this.#handOut(seen(message)));
  }

  privateTexts(user: string): string[] {
    return this.#workspace.privateTexts.filter((to) => to.user === user).map(({ text }) => text);
  }

  onWrite(listener: (message: SeenMessage) => void): () => void {
    const tell = (message: SeenMessage) => listener(this.#handOut(message));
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

  #handOut(copy: SeenMessage): SeenMessage {
    for (const button of buttonsIn(this.#workspace.get(copy.id).wire.blocks)) {
      this.#buttons.set(buttonKey(copy, button.text.text), button);
    }
    return copy;
  }

  async #interact(type: string, fields: Json): Promise<void> {
    const payload = { trigger_id: randomUUID(), ...fields };
    if (!(await this.#sockets.deliver({ type, payload }))) throw new Error('No ack came in time.');
  }
}

const buttonKey = ({ id, text }: SeenMessage, label: string) => `${id} ${text.length} ${label}`;

/** What Slack makes of typed text: mentions stay markup, and the rest is escaped. */
function typed(text: string): string {
  return text.replace(/<[@#!][\w^|@-]+>|[&<>]/g, (found) => (found[1] ? found : escape(found)));
}
