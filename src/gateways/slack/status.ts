import type { Logger } from 'pino';
import { persist } from '../../chat/persist.ts';
import type { ThreadRef } from '../../chat/places.ts';
import { threadKey } from '../../contracts/ids.ts';
import { Lanes } from '../lanes.ts';
import type { SlackApi } from './api.ts';
import { isRefusal } from './errors.ts';

const NOT_OFFERED = ['feature_disabled', 'not_authorized', 'missing_scope', 'unknown_method'];
const PATIENCE_MS = 3000;

/** Slack's own sign that an agent is at work. Best effort: a reply never fails for want of it. */
export class AgentStatus {
  readonly #api: SlackApi;
  readonly #log: Logger;
  readonly #working = new Set<string>();
  readonly #lanes = new Lanes();
  #isOffered = true;

  constructor(api: SlackApi, log: Logger) {
    this.#api = api;
    this.#log = log;
  }

  of(thread: ThreadRef): 'processing' | 'active' {
    return this.#working.has(thread.id) ? 'processing' : 'active';
  }

  set(thread: ThreadRef, working: boolean): Promise<void> {
    if (working) this.#working.add(thread.id);
    else this.#working.delete(thread.id);
    return this.show(thread);
  }

  show(thread: ThreadRef): Promise<void> {
    return this.#lanes.run(thread.id, () => this.#send(thread));
  }

  // https://docs.slack.dev/reference/methods/agents.sessions.setStatus
  async #send(thread: ThreadRef): Promise<void> {
    if (!this.#isOffered || !thread.rootId) return;
    const place = { channel_id: thread.channelId, thread_ts: thread.rootId };
    const send = (): Promise<unknown> =>
      this.#api.call('agents.sessions.setStatus', thread, () => ({
        ...place,
        status: this.of(thread),
      }));
    try {
      await persist(send, AbortSignal.timeout(PATIENCE_MS));
    } catch (err) {
      if (isRefusal(err, ...NOT_OFFERED)) this.#isOffered = false;
      this.#log.debug({ err, thread: threadKey(thread) }, 'Slack did not take the agent status');
    }
  }
}
