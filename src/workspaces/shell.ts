import { execa } from 'execa';
import type { Confinement } from '../agents/confinement.ts';
import { environmentOf } from '../agents/launch.ts';
import type { AgentSettings } from '../config/agent.ts';
import type { Mask } from '../config/mask.ts';

const DEFAULT_MINUTES = 5;
const DEFAULT_OUTPUT = 16_000_000;
const COMPLAINT_CHARACTERS = 600;

/**
 * Runs "$@", and ends its whole process group once our end of its input closes. That happens when
 * the command is over, and also when we are killed, so nothing writes behind our successor's back.
 */
const LIFELINE = `exec 3<&0 </dev/null
{ read -r _ <&3; kill -s KILL 0; } >/dev/null 2>&1 &
exec "$@" 3<&-`;

export interface ShellOptions {
  agent: AgentSettings;
  confinement: Pick<Confinement, 'wrap'>;
  /** Ours. A command gets only what the agent gets of it. */
  env: NodeJS.ProcessEnv;
  mask: Mask;
  signal?: AbortSignal;
}

export interface RunOptions {
  cwd: string;
  env?: Record<string, string>;
  minutes?: number;
  maxOutput?: number;
}

export interface CommandResult {
  /** Undefined if the command was stopped, or did not start. */
  code: number | undefined;
  output: string;
  errorOutput: string;
  isCut: boolean;
  /** The end of what it said went wrong, masked. */
  complaint: string;
}

/**
 * Runs commands as the agent would. An agent can write to its repository, so the filters and
 * settings there are its code, and must get no more of our environment or files than it does.
 */
export class Shell {
  readonly #options: ShellOptions;

  constructor(options: ShellOptions) {
    this.#options = options;
  }

  /** Rejects only if the signal aborts. */
  async run(command: string, args: string[], options: RunOptions): Promise<CommandResult> {
    const { agent, confinement, env, mask, signal } = this.#options;
    const { cwd, minutes = DEFAULT_MINUTES, maxOutput = DEFAULT_OUTPUT } = options;
    const launch = confinement.wrap(agent, { command, args });
    const result = await execa('/bin/sh', ['-c', LIFELINE, 'sh', launch.command, ...launch.args], {
      cwd,
      env: { ...environmentOf(agent, env), ...options.env },
      extendEnv: false,
      // With no terminal, ssh has nowhere to ask for a password.
      detached: true,
      timeout: minutes * 60_000,
      cancelSignal: signal,
      maxBuffer: { stdout: maxOutput, stderr: DEFAULT_OUTPUT },
      stripFinalNewline: false,
      reject: false,
    });
    signal?.throwIfAborted();
    const said = result.stderr?.trim() || result.originalMessage || `Status ${result.exitCode}.`;
    return {
      code: result.isMaxBuffer ? undefined : result.exitCode,
      output: result.stdout ?? '',
      errorOutput: result.stderr ?? '',
      isCut: result.isMaxBuffer,
      complaint: result.timedOut
        ? `It took over ${minutes} minutes.`
        : mask.text(said).slice(-COMPLAINT_CHARACTERS).toWellFormed(),
    };
  }
}
