import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'smol-toml';
import { findTemporalCli } from '../../src/temporal/cli.ts';
import type { Simulator } from './simulator.ts';
import { until } from './until.ts';

const CLI = fileURLToPath(new URL('../../src/cli.ts', import.meta.url));

/** A platform's section that lets alice and bob, but not mallory, use the main channel. */
export function section(chat: Simulator, keys: object = {}) {
  const access = {
    allowed_channels: [chat.channels.main],
    allowed_users: [chat.users.alice, chat.users.bob],
  };
  return { [chat.platform]: { ...chat.settings, ...access, ...keys } };
}

/** The real program in a folder of its own, which can be started, killed and started again. */
export class Longthread implements AsyncDisposable {
  readonly dir = mkdtempSync(join(tmpdir(), 'longthread-'));
  readonly configFile = join(this.dir, 'config.toml');
  readonly stateDir = join(this.dir, 'state');
  readonly home = join(this.dir, 'home');
  /** Added to an environment that is otherwise almost empty. */
  env: Record<string, string> = {};
  /** What the latest process has printed. */
  stdout = '';
  stderr = '';
  #log: Record<string, any>[] = [];
  #child: ChildProcess | undefined;
  #closed: Promise<unknown> = Promise.resolve();

  constructor(config: object) {
    mkdirSync(this.home);
    this.configure(config);
  }

  configure(config: object): void {
    writeFileSync(this.configFile, stringify({ state_dir: this.stateDir, ...config }));
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get isRunning(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  get httpUrl(): string {
    return /Health: (http:[^ ]+)\/readyz/.exec(this.stdout)?.[1] ?? '';
  }

  /** The console's link, with its token. */
  get consoleLink(): string {
    return /^Console: (\S+)\n/m.exec(this.stdout)?.[1] ?? '';
  }

  /** The embedded server's. */
  get temporalAddress(): string {
    return /embedded on ([\d.:]+)/.exec(this.stdout)?.[1] ?? '';
  }

  /** The log so far, parsed. */
  get log(): Record<string, any>[] {
    return [...this.#log];
  }

  /** Starts a process and does not wait for it. */
  async launch(command = 'start'): Promise<void> {
    const TEMPORAL_CLI = await findTemporalCli(process.env, console.error);
    const env = { PATH: process.env.PATH, HOME: this.home, TEMPORAL_CLI, ...this.env };
    const args = [CLI, command, '--config', this.configFile];
    const child = spawn(process.execPath, args, { env, cwd: this.dir, stdio: 'pipe' });
    this.#child = child;
    this.#closed = once(child, 'close');
    this.stdout = this.stderr = '';
    this.#log = [];
    let unfinished = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => {
      this.stderr += text;
      const lines = (unfinished + text).split('\n');
      unfinished = lines.pop()!;
      for (const line of lines) if (line.startsWith('{"')) this.#log.push(JSON.parse(line));
      if (process.env.SHOW_LOG) process.stderr.write(text);
    });
  }

  /** Starts a process and waits until it is ready. */
  async start(command = 'start'): Promise<this> {
    await this.launch(command);
    await until(() => this.stdout.includes('Ready.') || !this.isRunning, 90_000);
    if (this.isRunning) return this;
    await this.#closed;
    throw new Error(`longthread did not start:\n${this.stdout}${this.stderr}`);
  }

  /** Waits for the process to end, and returns its exit status. */
  async exited(): Promise<number | null | undefined> {
    await this.#closed;
    return this.#child?.exitCode;
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null | undefined> {
    this.#child?.kill(signal);
    return this.exited();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A second signal skips the grace period of turns that a test has left running.
    using _ = setInterval(() => this.#child?.kill('SIGTERM'), 600);
    await this.stop();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
