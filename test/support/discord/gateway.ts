import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { WebSocketServer, type WebSocket } from 'ws';
import type { World } from './world.ts';

const MESSAGE_CONTENT = 1 << 15;
const REPLAYABLE_EVENTS = 1000;

interface Session {
  socket: WebSocket;
  sequence: number;
  sent: { s: number; frame: string }[];
}

export interface GatewayOptions {
  url: () => string;
  heartbeatMs: number;
  /** Runs `step` after the network's delay, in order. */
  travel: (step: () => void) => void;
}

/** https://discord.com/developers/docs/events/gateway#connections */
export class Gateway {
  readonly counts = { identifies: 0, resumes: 0, heartbeats: 0 };
  readonly #world: World;
  readonly #options: GatewayOptions;
  readonly #server: WebSocketServer;
  readonly #sessions = new Map<string, Session>();

  constructor(server: Server, world: World, options: GatewayOptions) {
    this.#world = world;
    this.#options = options;
    this.#server = new WebSocketServer({ server });
    this.#server.on('connection', (socket) => {
      socket.on('error', () => socket.terminate());
      socket.on('message', (data: Buffer) => this.#receive(socket, JSON.parse(data.toString())));
      this.#send(socket, { op: 10, d: { heartbeat_interval: options.heartbeatMs } });
    });
  }

  get openSockets(): number {
    return this.#server.clients.values().reduce((sum, socket) => sum + Number(!socket.isPaused), 0);
  }

  dispatch(type: string, data: object): void {
    for (const session of this.#sessions.values()) this.#dispatchTo(session, type, data);
  }

  close(code: number, resumable: boolean): void {
    if (!resumable) this.#sessions.clear();
    for (const socket of this.#server.clients) socket.close(code);
  }

  /** A paused socket reads nothing, so it does not answer a close either. */
  freeze(): void {
    for (const socket of this.#server.clients) socket.pause();
  }

  [Symbol.dispose](): void {
    for (const socket of this.#server.clients) socket.terminate();
    this.#server.close();
  }

  #receive(socket: WebSocket, { op, d }: { op: number; d: any }): void {
    if (op === 1) {
      this.counts.heartbeats++;
      return this.#send(socket, { op: 11 });
    }
    if (op !== 2 && op !== 6) return;
    if (d.token !== this.#world.token || !this.#world.tokenValid) return socket.close(4004);
    if (op === 2) this.#identify(socket, d.intents);
    else this.#resume(socket, d.session_id, d.seq);
  }

  #identify(socket: WebSocket, intents: number): void {
    const world = this.#world;
    this.counts.identifies++;
    if (intents & MESSAGE_CONTENT && !world.contentIntent) return socket.close(4014);
    const id = randomUUID();
    const session = { socket, sequence: 0, sent: [] };
    this.#sessions.set(id, session);
    socket.on('close', (code) => {
      if (code === 1000 || code === 1001) this.#sessions.delete(id);
    });
    this.#dispatchTo(session, 'READY', {
      v: 10,
      user: world.bot,
      guilds: world.joined ? [{ id: world.guildId, unavailable: true }] : [],
      session_id: id,
      resume_gateway_url: this.#options.url(),
      application: { id: world.bot.id, flags: 0 },
    });
    if (!world.joined) return;
    if (!world.inOutage) return this.#dispatchTo(session, 'GUILD_CREATE', world.guild());
    this.#dispatchTo(session, 'GUILD_DELETE', { id: world.guildId, unavailable: true });
  }

  #resume(socket: WebSocket, id: string, seen: number): void {
    const session = this.#sessions.get(id);
    if (!session || session.sequence - seen > session.sent.length) {
      return this.#send(socket, { op: 9, d: false });
    }
    this.counts.resumes++;
    session.socket = socket;
    for (const { s, frame } of session.sent) if (s > seen) this.#send(socket, frame);
    this.#dispatchTo(session, 'RESUMED', {});
  }

  #dispatchTo(session: Session, t: string, d: object): void {
    const s = ++session.sequence;
    const frame = JSON.stringify({ op: 0, t, s, d });
    if (session.sent.push({ s, frame }) > REPLAYABLE_EVENTS) session.sent.shift();
    this.#send(session.socket, frame);
  }

  #send(socket: WebSocket, payload: object | string): void {
    const frame = typeof payload === 'string' ? payload : JSON.stringify(payload);
    this.#options.travel(() => {
      if (socket.readyState === socket.OPEN && !socket.isPaused) socket.send(frame);
    });
  }
}
