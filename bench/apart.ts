import { randomUUID } from 'node:crypto';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { fileSchema } from '../src/config/schema.ts';
import { startEmbeddedTemporal } from '../src/temporal/embedded.ts';
import { Longthread } from '../test/support/longthread.ts';

/** A gateway and two workers, around the Temporal server that would otherwise be embedded. */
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
    const stack = (this.#stack = new AsyncDisposableStack());
    const dir = stack.use(await mkdtempDisposable(join(tmpdir(), 'bench-temporal-')));
    const server = stack.use(
      await startEmbeddedTemporal({
        cli: process.env.TEMPORAL_CLI!,
        stateDir: dir.path,
        settings: { ...fileSchema.parse({}).temporal, tls: undefined },
        log: pino(process.stderr),
      }),
    );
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
