import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

const RESTART_PAUSE_MS = 500;
const STOP_MS = 60_000;

interface Options {
  name: string;
  command: [string, ...string[]];
  env: NodeJS.ProcessEnv;
  /** The line that it prints when it is ready. */
  ready: RegExp;
  logFile: string;
}

/** One program, started again whenever it ends, as a service manager would. */
export class Service implements AsyncDisposable {
  readonly crashes: string[] = [];
  /** When each of its processes became ready. */
  readonly readyAt: number[] = [];
  /** Starts that gave up, as one may while Temporal is away. */
  failedStarts = 0;
  isReady = false;
  readonly #options: Options;
  readonly #supervising: Promise<void>;
  #child!: ChildProcess;
  #stopping = false;

  constructor(options: Options) {
    this.#options = options;
    this.#supervising = this.#supervise();
  }

  get pid(): number {
    return this.#child.pid!;
  }

  kill(signal: NodeJS.Signals): void {
    this.isReady = false;
    this.#note(`--- ${signal}`);
    const child = this.#child;
    child.kill(signal);
    setTimeout(() => {
      if (!child.kill('SIGKILL')) return;
      this.crashes.push(`${this.#options.name} had not ended a minute after ${signal}`);
    }, STOP_MS).unref();
  }

  /** Whether it is where it should be: ready, or gone for good. */
  get isSteady(): boolean {
    return this.isReady || this.#stopping;
  }

  stayDown(): void {
    this.#stopping = true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (!this.#stopping) this.kill('SIGTERM');
    this.#stopping = true;
    await this.#supervising;
  }

  async #supervise(): Promise<void> {
    const { name, command, env, ready } = this.#options;
    while (!this.#stopping) {
      const child = spawn(command[0], command.slice(1), { env, stdio: ['ignore', 'pipe', 'pipe'] });
      this.#child = child;
      const killOnExit = () => child.kill('SIGKILL');
      process.on('exit', killOnExit);
      createInterface(child.stderr).on('line', (line) => this.#note(line));
      createInterface(child.stdout).on('line', (line) => {
        this.#note(line);
        if (!ready.test(line) || child.killed) return;
        this.isReady = true;
        this.readyAt.push(Date.now());
      });
      const [status, signal] = await once(child, 'close');
      process.off('exit', killOnExit);
      this.#note(`--- ended with ${signal ?? status}`);
      if (!child.killed && !this.isReady) this.failedStarts += 1;
      else if (!child.killed || status) this.crashes.push(`${name} ended with ${signal ?? status}`);
      this.isReady = false;
      if (!this.#stopping) await sleep(RESTART_PAUSE_MS);
    }
  }

  #note(line: string): void {
    appendFileSync(this.#options.logFile, `${Date.now()} ${line}\n`);
  }
}
