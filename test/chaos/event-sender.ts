import { setTimeout as sleep } from 'node:timers/promises';
import type { AgentEvent, Records } from './records.ts';

const LOOK_MS = 500;
const ANSWER_MS = 10_000;

/** Stands in for CI: it POSTs to each URL that an agent was given, until it gets a clear answer. */
export class EventSender implements Disposable {
  readonly posts: Records['posts'] = [];
  readonly #known = new Set<string>();
  readonly #looking: NodeJS.Timeout;
  #isOver = false;

  constructor(agentLog: () => AgentEvent[]) {
    this.#looking = setInterval(() => {
      for (const { text = '', input } of agentLog()) {
        const url = /^result: URL: (http:\/\/127\.0\.0\.1:\S+)/.exec(text)?.[1];
        if (!url || !input?.description || this.#known.has(url)) continue;
        this.#known.add(url);
        void this.#send(url, input.description);
      }
    }, LOOK_MS);
  }

  [Symbol.dispose](): void {
    this.#isOver = true;
    clearInterval(this.#looking);
  }

  async #send(url: string, note: string): Promise<void> {
    while (!this.#isOver) {
      const signal = AbortSignal.timeout(ANSWER_MS);
      const status = await fetch(url, {
        method: 'POST',
        body: `news-of-${note.slice(1)}`,
        signal,
      }).then(
        (response) => response.status,
        () => undefined,
      );
      if (status && status < 500) return void this.posts.push({ note, status, at: Date.now() });
      await sleep(LOOK_MS);
    }
  }
}
