import { execa, type Options } from 'execa';
import { until } from '../support/until.ts';

/** A long-running child process, and what it has printed. */
export class Program implements AsyncDisposable {
  /** Both of its streams, under the name that a Room shows when a test fails. */
  stderr = '';
  #hasEnded = false;
  readonly #child;

  constructor([command, ...args]: string[], options: Options = {}) {
    this.#child = execa(command!, args, { extendEnv: false, reject: false, all: true, ...options });
    this.#child.all?.on('data', (text) => (this.stderr += text));
    void this.#child.then(({ message }) => {
      this.stderr += message ?? '';
      this.#hasEnded = true;
    });
  }

  /** Waits for this text, or until the check passes. */
  async until(check: string | (() => Promise<boolean>)): Promise<void> {
    const passes = async () => (typeof check === 'string' ? this.stderr.includes(check) : check());
    try {
      await until(() => this.#hasEnded || passes(), 120_000);
      if (this.#hasEnded) throw new Error('It has ended');
    } catch (cause) {
      throw new Error(`Waited in vain. It printed:\n${this.stderr.slice(-4000)}`, { cause });
    }
  }

  /** Returns its exit status. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | undefined> {
    if (!this.#hasEnded) process.kill(this.#child.pid!, signal);
    return (await this.#child).exitCode;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}
