import { randomUUID } from 'node:crypto';
import type { Server } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import type { Json } from './display.ts';
import { TEAM } from './workspace.ts';

const ACK_DUE_MS = 3000;
/** How long a socket still works after a request to replace it, and after it was replaced. */
const WARNING_MS = 10_000;
const OVERLAP_MS = 1000;

interface Options {
  delay: (action: () => void) => void;
  retryDelaysMs: number[];
}

/** The server's side of https://docs.slack.dev/apis/events-api/using-socket-mode */
export class SocketMode {
  /** The payloads that the bot has acknowledged, in order. */
  readonly acked: Json[] = [];
  /** How many sockets were ever opened. */
  opened = 0;
  readonly #options: Options;
  readonly #server: WebSocketServer;
  readonly #frozen = new WeakSet<WebSocket>();
  readonly #warned = new Set<WebSocket>();
  readonly #onAck = new Map<string, () => void>();
  readonly #timers = new Set<NodeJS.Timeout>();
  #turn = 0;

  constructor(server: Server, options: Options) {
    this.#options = options;
    this.#server = new WebSocketServer({ server });
    this.#server.on('connection', (socket) => {
      this.opened++;
      socket.on('error', () => socket.terminate());
      socket.on('message', (data: Buffer) => {
        const { envelope_id } = JSON.parse(data.toString());
        options.delay(() => this.#onAck.get(envelope_id)?.());
      });
      for (const old of this.#warned) this.#after(OVERLAP_MS, () => this.#retire(old));
      this.#send(socket, { type: 'hello', num_connections: this.#server.clients.size });
    });
  }

  get live(): WebSocket[] {
    return [...this.#server.clients].filter((socket) => !this.#frozen.has(socket));
  }

  /** An event that reached a socket is sent again until it is acknowledged. */
  emit(event: Json): void {
    if (this.live.length === 0) return;
    const payload = { type: 'event_callback', team_id: TEAM, event_id: randomUUID(), event };
    const attempt = async (retry_attempt: number) => {
      const isAcked = await this.deliver({ type: 'events_api', retry_attempt, payload });
      const waitMs = this.#options.retryDelaysMs[retry_attempt];
      if (!isAcked && waitMs !== undefined) this.#after(waitMs, () => attempt(retry_attempt + 1));
    };
    void attempt(0);
  }

  /** Hands an envelope to one socket, in turns. Resolves with whether its ack came in time. */
  deliver(envelope: Json): Promise<boolean> {
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const envelope_id = randomUUID();
    this.#onAck.set(envelope_id, () => {
      this.#onAck.delete(envelope_id);
      this.acked.push(envelope.payload);
      resolve(true);
    });
    this.#after(ACK_DUE_MS, () => resolve(false));
    const fresh = this.live.filter((socket) => !this.#warned.has(socket));
    const sockets = fresh.length > 0 ? fresh : this.live;
    const socket = sockets[this.#turn++ % sockets.length];
    if (socket) this.#send(socket, { ...envelope, envelope_id });
    return promise;
  }

  askToReconnect(reason: string): void {
    for (const socket of this.live) {
      this.#send(socket, { type: 'disconnect', reason });
      this.#warned.add(socket);
      this.#after(WARNING_MS, () => this.#retire(socket));
    }
  }

  freeze(): void {
    for (const socket of this.live) {
      this.#frozen.add(socket);
      socket.pause();
    }
  }

  drop(): void {
    for (const socket of this.#server.clients) {
      this.#frozen.add(socket);
      socket.terminate();
    }
  }

  close(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    this.drop();
    this.#server.close();
  }

  #retire(socket: WebSocket): void {
    this.#warned.delete(socket);
    socket.close();
  }

  #send(socket: WebSocket, frame: Json): void {
    const text = JSON.stringify(frame);
    this.#options.delay(() => socket.send(text));
  }

  #after(ms: number, action: () => unknown): void {
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      action();
    }, ms);
    this.#timers.add(timer);
  }
}
