import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { IPty } from '@lydell/node-pty';
import type { Logger } from 'pino';
import type { AgentSettings } from '../config/agent.ts';
import type { Confinement } from './confinement.ts';
import { environmentOf } from './launch.ts';
import { MARK } from './process-table.ts';
import { ProcessTree } from './process-tree.ts';
import { TIMING } from './timing.ts';

/** So wide that no link is wrapped. */
const TERMINAL = { name: 'xterm-256color', cols: 2000, rows: 50 };
/** A link comes early, and a spinner may print for ever. */
const HEAD_CHARS = 64 * 1024;
const TAIL_CHARS = 64 * 1024;
/** A program takes an Enter that arrives together with pasted text for a part of that text. */
const ENTER_AFTER_MS = 100;

export interface LoginHost {
  env: NodeJS.ProcessEnv;
  confinement: Pick<Confinement, 'wrap'>;
  log: Logger;
}

/** A login command on a terminal, as some print nothing on a pipe. It sees what its agent sees. */
export class LoginProcess implements AsyncDisposable {
  /** What it printed first after the last Enter, and last of all, on both streams. Never log them. */
  head = '';
  tail = '';
  /** As a shell gives it, once the command has ended. */
  status: number | undefined;
  readonly #terminal: IPty;
  readonly #tree: ProcessTree;

  static async start(agent: AgentSettings, line: string, host: LoginHost): Promise<LoginProcess> {
    // Native code that most runs never need.
    const { spawn } = await import('@lydell/node-pty');
    const mark = `login.${randomUUID()}`;
    const shell = { command: '/bin/sh', args: ['-c', line] };
    const { command, args } = host.confinement.wrap(agent, shell);
    const env = { ...environmentOf(agent, host.env), [MARK]: mark };
    const terminal = spawn(command, args, { ...TERMINAL, cwd: agent.working_dir, env });
    return new LoginProcess(terminal, mark, host.log);
  }

  private constructor(terminal: IPty, mark: string, log: Logger) {
    this.#terminal = terminal;
    this.#tree = new ProcessTree(
      (row) => row.mark === mark || (this.status === undefined && row.pid === terminal.pid),
      log,
    );
    terminal.onData((text) => {
      if (this.head.length < HEAD_CHARS) this.head += text;
      this.tail = (this.tail + text).slice(-TAIL_CHARS);
    });
    terminal.onExit(({ exitCode, signal }) => (this.status = signal ? 128 + signal : exitCode));
  }

  async enter(line: string): Promise<void> {
    if (this.status === undefined) this.#terminal.write(line);
    await sleep(ENTER_AFTER_MS);
    this.head = '';
    if (this.status === undefined) this.#terminal.write('\r');
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#tree.end(TIMING.terminate);
  }
}
