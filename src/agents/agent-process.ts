import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';
import type { Stream } from '@agentclientprotocol/sdk';
import type { Logger } from 'pino';
import type { AgentSettings } from '../config/agent.ts';
import type { Mask, MaskStream } from '../config/mask.ts';
import type { Host } from './host.ts';
import { environmentOf, launchOf } from './launch.ts';
import { alsoMasking } from './process-mask.ts';
import { MARK } from './process-table.ts';
import { ProcessTree } from './process-tree.ts';
import { leavesWritable } from './sandbox-mounts.ts';
import { within } from './timing.ts';
import { wire } from './wire.ts';

const TAIL_CHARS = 600;
const KEPT_CHARS = 16_000;
/** A line of OpenCode's log, which is not fit for the chat. */
const LOG_LINE = /^timestamp=\S+ level=.*\n?/gm;
/** A grandchild may hold the pipes open, so their end is awaited only this long after an exit. */
const DRAIN_MS = 200;

/** The operating system's side of an agent: its pipes, its exit, and all that it started. */
export class AgentProcess {
  readonly stream: Stream;
  readonly env: NodeJS.ProcessEnv;
  readonly log: Logger;
  /** Hides the host's secrets, and the passwords that were made for this process. */
  readonly mask: Mask;
  /** How it ended, such as "exited with status 1", once its last output has been read. */
  readonly exited: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #tree: ProcessTree;
  readonly #host: Host;
  readonly #stderr: MaskStream;
  readonly #sandbox: string[] | undefined;
  #tail = '';
  #stopped?: Promise<void>;

  constructor(agent: AgentSettings, host: Host) {
    const mark = `${host.mark}.${randomUUID()}`;
    const launch = launchOf(agent);
    const { command, args } = host.confine?.(agent, launch) ?? launch;
    this.#sandbox = command === launch.command ? undefined : args;
    this.env = { ...environmentOf(agent, host.env), [MARK]: mark };
    // Detached, so that Ctrl-C reaches only the bridge, which then stops its agents in order.
    const child = spawn(command, args, { cwd: agent.working_dir, env: this.env, detached: true });
    this.#child = child;
    this.#host = host;
    this.log = host.log.child({ agent: agent.name, agentPid: child.pid });
    this.#tree = new ProcessTree(
      (row) => row.mark === mark || row.group === child.pid,
      this.log,
      host.processes,
    );

    const passwords = agent.preset?.passwordEnv?.flatMap((name) => this.env[name] ?? []);
    this.mask = passwords ? alsoMasking(host.mask, passwords) : host.mask;
    this.#stderr = this.mask.stream();
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#heard(this.#stderr.push(stripVTControlCharacters(text)));
    });
    child.stdin.on('error', (err) => this.log.debug({ err }, 'The agent closed its input'));
    this.stream = wire(child.stdin, child.stdout, (text) => {
      this.#heard(`${this.mask.text(stripVTControlCharacters(text))}\n`);
    });

    const drained = new Promise((resolve) => child.once('close', resolve));
    this.exited = new Promise<string>((resolve) => {
      child.once('error', (error) => resolve(`could not be started (${error.message})`));
      child.once('exit', (status, signal) =>
        resolve(signal ? `was ended by ${signal}` : `exited with status ${status}`),
      );
    }).finally(() => within(DRAIN_MS, drained));
  }

  get running(): boolean {
    return this.#child.exitCode === null && this.#child.signalCode === null && !this.#stopped;
  }

  /** A sandbox is laid out as it starts, and may lack a folder that was not its own then. */
  canWorkIn(folder: string): boolean {
    return !this.#sandbox || leavesWritable(this.#sandbox, folder);
  }

  /** The latest lines of its log since `takeOutput`, masked. */
  get logLines(): string[] {
    return this.#tail.match(LOG_LINE)?.map((line) => line.trimEnd()) ?? [];
  }

  /** The end of what it printed beside the protocol since the last call, masked. */
  takeOutput(): string {
    this.#heard(this.#stderr.flush());
    const tail = this.#tail.replace(LOG_LINE, '').slice(-TAIL_CHARS).trim();
    this.#tail = '';
    return tail;
  }

  /** Ends its input, so that it can save its session and drop its locks, and then its whole tree. */
  stop(patienceMs = this.#host.timing.exit): Promise<void> {
    return (this.#stopped ??= this.#stop(patienceMs));
  }

  async #stop(patienceMs: number): Promise<void> {
    try {
      // First, while its children can still be told by their parent.
      await this.#tree.survey();
      this.#child.stdin.end();
      await within(patienceMs, this.exited);
      await this.#tree.end(this.#host.timing.terminate);
    } catch (err) {
      this.log.error({ err }, 'Processes could not be listed, so only the agent itself is ended');
      this.#child.kill('SIGKILL');
    }
    await within(this.#host.timing.terminate, this.exited);
    for (const pipe of this.#child.stdio) pipe?.destroy();
  }

  #heard(output: string): void {
    if (output.trim()) this.log.debug({ output: output.slice(0, 4000) }, 'The agent printed');
    this.#tail = (this.#tail + output).slice(-KEPT_CHARS);
  }
}
