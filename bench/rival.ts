import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { until } from '../test/support/until.ts';

const PATIENCE_MS = 600_000;

interface Launch {
  /** For Node.js. */
  args: string[];
  home: string;
  env: NodeJS.ProcessEnv;
  /** What it prints once it is connected. */
  ready: RegExp;
}

/** A bridge's process, with an almost empty environment. */
export class Rival implements AsyncDisposable {
  /** All that the latest process has printed. */
  stderr = '';
  readonly env: NodeJS.ProcessEnv;
  readonly #launch: Launch;
  #child: ChildProcess | undefined;
  #closed: Promise<unknown> = Promise.resolve();

  constructor(launch: Launch) {
    this.#launch = launch;
    this.env = { PATH: process.env.PATH, HOME: launch.home, ...launch.env };
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const { args, home, ready } = this.#launch;
    const child = spawn(process.execPath, args, { env: this.env, cwd: home });
    this.#child = child;
    this.#closed = once(child, 'exit');
    this.stderr = '';
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    }
    await until(() => ready.test(this.stderr) || child.exitCode !== null, PATIENCE_MS);
    if (child.exitCode !== null) throw new Error(`${args[0]} did not start:\n${this.stderr}`);
  }

  stop(): Promise<unknown> {
    this.#child?.kill();
    return this.#closed;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}
