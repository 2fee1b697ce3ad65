import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { spawn, type IPty } from '@lydell/node-pty';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { findProgram } from '../../src/config/find-program.ts';
import { shellWord } from '../../src/config/shell-word.ts';
import { findTemporalCli } from '../../src/temporal/cli.ts';
import { ScriptedAgent } from '../support/scripted-agent-handle.ts';
import { until } from '../support/until.ts';

const CLI = fileURLToPath(new URL('../../src/cli.ts', import.meta.url));

export const KEYS = { enter: '\r', tab: '\t', down: '\x1b[B', ctrlC: '\x03' };

/** A newcomer's machine: an empty home, and on PATH only what a test puts there. */
export class Machine implements AsyncDisposable {
  readonly dir = mkdtempSync(join(tmpdir(), 'newcomer-'));
  readonly home = join(this.dir, 'home');
  readonly bin = join(this.dir, 'bin');
  readonly configFile = join(this.home, '.longthread/config.toml');
  readonly envFile = join(this.home, '.longthread/.env');
  readonly agent = new ScriptedAgent(join(this.dir, 'agent'));
  readonly env: Record<string, string> = { HOME: this.home, PATH: this.bin, LANG: 'C.UTF-8' };
  readonly #stack = new AsyncDisposableStack();

  constructor(...programs: string[]) {
    for (const folder of [this.home, this.bin]) mkdirSync(folder);
    for (const name of ['ps', ...programs]) {
      const path = findProgram(name, process.env);
      if (path) symlinkSync(path, join(this.bin, name));
    }
  }

  async withTemporal(): Promise<this> {
    this.env.TEMPORAL_CLI = await findTemporalCli(process.env, console.error);
    return this;
  }

  addProgram(name: string, script: string, folder = this.bin): void {
    writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  /** The scripted agent, under the name of a real one's program. */
  addAgent(name: string, folder?: string): void {
    const { command, args } = this.agent.table();
    this.addProgram(name, `exec ${[command, ...args].map(shellWord).join(' ')}`, folder);
  }

  write(file: string, content: string | object): void {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : stringify(content));
  }

  read(file: string): string {
    return readFileSync(file, 'utf8');
  }

  /** Runs longthread with no terminal, and with an input that never ends. */
  run(...args: string[]) {
    const options = { env: this.env, extendEnv: false, cwd: this.dir, reject: false };
    const child = execa(process.execPath, [CLI, ...args], options);
    this.#stack.defer(async () => {
      child.kill();
      await child;
    });
    return child;
  }

  terminal(...args: string[]): Terminal {
    const options = { name: 'xterm-256color', cols: 200, rows: 50, env: this.env, cwd: this.dir };
    return this.#stack.use(new Terminal(spawn(process.execPath, [CLI, ...args], options)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#stack.disposeAsync();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

export class Terminal implements AsyncDisposable {
  /** Resolves with the exit status. */
  readonly exited: Promise<number>;
  readonly #pty: IPty;
  #raw = '';
  #read = 0;
  #isRunning = true;

  constructor(pty: IPty) {
    this.#pty = pty;
    pty.onData((text) => (this.#raw += text));
    this.exited = new Promise((resolve) =>
      pty.onExit(({ exitCode }) => {
        this.#isRunning = false;
        resolve(exitCode);
      }),
    );
  }

  /** All that was ever shown. */
  get text(): string {
    return stripVTControlCharacters(this.#raw);
  }

  get consoleLink(): string {
    return /Console: (\S+)\s/.exec(this.text)?.[1] ?? '';
  }

  /** Waits for these words to appear after the last ones that were waited for, and then types. */
  async on(words: string, ...keys: string[]): Promise<void> {
    await until(() => {
      const at = this.text.indexOf(words, this.#read);
      if (at < 0) throw new Error(`Never saw "${words}" in:\n${this.text.slice(-3000)}`);
      this.#read = at + words.length;
      return true;
    }, 50_000);
    for (const key of keys) this.#pty.write(key);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#isRunning) this.#pty.kill('SIGTERM');
    await this.exited;
  }
}
