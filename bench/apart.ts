import { randomUUID } from 'node:crypto';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Longthread } from '../test/support/longthread.ts';

/** A gateway and two workers, around a Temporal server that is set up as the embedded one is. */
export class Apart implements AsyncDisposable {
  readonly #settings: object;
  #stack = new AsyncDisposableStack();
  #processes: Longthread[] = [];

  constructor(settings: object) {
    this.#settings = settings;
  }

  /** The gateway's. */
  get pid(): number | undefined {
    return this.#processes.at(-1)?.pid;
  }

  get stderr(): string {
    return this.#processes.map(({ stderr }) => stderr).join('');
  }

  async start(): Promise<void> {
    // It loads Temporal's native code, which no other contender needs in this process.
    const { startTemporal } = await import('../test/support/temporal.ts');
    const stack = (this.#stack = new AsyncDisposableStack());
    const dir = stack.use(await mkdtempDisposable(join(tmpdir(), 'bench-temporal-')));
    const server = await startTemporal(['--db-filename', join(dir.path, 'temporal.db')]);
    stack.defer(() => server.teardown());
    const temporal = { address: server.address, signing_key: randomUUID() };
    this.#processes = [];
    for (const role of ['worker', 'worker', 'gateway']) {
      const longthread = stack.use(new Longthread({ ...this.#settings, temporal }));
      this.#processes.push(await longthread.start(role));
    }
  }

  stop(): Promise<void> {
    return this.#stack.disposeAsync();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }
}
