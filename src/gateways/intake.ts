import { LRUCache } from 'lru-cache';
import { ChatError } from '../chat/chat.ts';
import type { ChatEvent } from '../chat/events.ts';
import type { Inbox, Listener } from '../chat/listener.ts';
import { persist } from '../chat/persist.ts';
import { wait } from '../chat/wait.ts';
import type { ThreadRef } from '../chat/places.ts';
import { plain } from '../chat/post.ts';
import type { GatewayServices } from '../commands/command.ts';
import type { CatchUpMark } from '../contracts/catch-up.ts';
import { refusedBy, withHub } from './access.ts';
import { Lanes } from './lanes.ts';
import { about, respond } from './person-event.ts';
import { Router } from './router.ts';

/** Allows for events on their way to us, and for a platform's clock that runs behind ours. */
const MARGIN_MS = 30_000;
const RESCAN_MS = 30_000;

/**
 * Takes a platform's events, live and missed, to the router: in order within each thread, and with
 * what a thread missed ahead of what it gets live.
 */
export class Intake implements Inbox {
  readonly #listener: Listener;
  readonly #parts: GatewayServices;
  readonly #router: Router;
  readonly #lanes = new Lanes();
  readonly #pending = new Set<ChatEvent>();
  /** Spares people a second answer to a repeated event. The workflow's own dedupe is the real one. */
  readonly #routed = new LRUCache<string, true>({ max: 20_000 });
  /** The threads that are known to have no gap on this connection. */
  readonly #gapless = new LRUCache<string, true>({ max: 20_000 });
  #mark: number;
  #connections = 0;
  #caughtUp = false;

  /** `onCommand` is told of each typed command that has been run, so that no later start repeats it. */
  constructor(
    listener: Listener,
    { mark, answered }: CatchUpMark,
    parts: GatewayServices,
    onCommand: (event: ChatEvent) => void,
  ) {
    for (const { id } of answered) this.#routed.set(id, true);
    this.#listener = listener;
    this.#mark = mark;
    this.#parts = parts;
    this.#router = new Router(parts, onCommand);
  }

  /** Moves the mark as far as is safe, which is never past an event that Temporal lacks. */
  advanceMark(): number {
    if (this.#caughtUp) {
      const times = this.#pending.values().map(({ at }) => at);
      const safe = times.reduce((a, b) => Math.min(a, b), this.#listener.aliveAt) - MARGIN_MS;
      this.#mark = Math.max(this.#mark, safe);
    }
    return this.#mark;
  }

  extraChannels(): ReadonlySet<string> {
    return this.#parts.projects.madeChannels();
  }

  connected(): void {
    this.#caughtUp = false;
    this.#gapless.clear();
    void this.#catchUp(++this.#connections);
  }

  async receive(event: ChatEvent): Promise<void> {
    // A click names its turn or question, so it need not wait for the messages before it.
    const thread = event.kind === 'click' ? undefined : event.thread;
    this.#pending.add(event);
    if (thread) {
      await this.#lanes.run(thread.id, async () => {
        await this.#fillGap(thread, event);
        await this.#route(event);
      });
    } else {
      await this.#route(event);
    }
    this.#pending.delete(event);
  }

  /**
   * A thread reads its own gap before its first live message, whether or not the scan has ended:
   * in a rollout, the message before this one may have gone to the other gateway.
   */
  async #fillGap(thread: ThreadRef, event: ChatEvent): Promise<void> {
    const { access, projects, log } = this.#parts;
    const { closing } = this.#parts.temporal;
    if (this.#gapless.has(thread.id) || !('sender' in event)) return;
    if (refusedBy(access, event.sender, withHub(projects, thread), 'prompter')) return;
    const connection = this.#connections;
    if (event.kind !== 'message' || !event.opensThread) {
      try {
        const missed = await persist(() => this.#listener.missedIn(thread, this.#mark), closing);
        for (const message of missed) await this.#route(message);
      } catch (error) {
        if (!(error instanceof ChatError)) throw error;
        log.warn({ err: error, ...about(event) }, 'Could not read what a thread missed');
      }
    }
    if (connection === this.#connections) this.#gapless.set(thread.id, true);
  }

  async #catchUp(connection: number): Promise<void> {
    const { threads, platform, log } = this.#parts;
    const { closing } = this.#parts.temporal;
    const isCurrent = (): boolean => connection === this.#connections && !closing.aborted;
    const scan = async (): Promise<void> => {
      for await (const batch of this.#listener.missed(this.#mark, () => threads.list(platform))) {
        const thread = batch[0]?.thread;
        if (!isCurrent()) return;
        if (!thread) continue;
        await this.#lanes.run(thread.id, async () => {
          for (const message of batch) await this.#route(message);
        });
      }
      if (isCurrent()) this.#caughtUp = true;
    };
    while (isCurrent() && !this.#caughtUp) {
      try {
        await persist(scan, closing);
      } catch (error) {
        if (!closing.aborted) log.error({ err: error }, 'Could not read the missed messages');
        await wait(RESCAN_MS, closing);
      }
    }
  }

  /** Rejects only on shutdown. The event then stays pending, and the next start reads it again. */
  async #route(event: ChatEvent): Promise<void> {
    const { log, temporal } = this.#parts;
    if (this.#routed.has(event.id)) return;
    try {
      await this.#router.route(event);
    } catch (error) {
      if (temporal.closing.aborted) throw error;
      log.error({ err: error, ...about(event) }, 'An event could not be taken');
      const text = 'That was not taken, because of an error that is in my log. Please try again.';
      if ('sender' in event) respond(event, plain(text), log);
    }
    this.#routed.set(event.id, true);
  }
}
