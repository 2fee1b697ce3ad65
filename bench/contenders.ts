import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Longthread } from '../test/support/longthread.ts';
import type { Simulator } from '../test/support/simulator.ts';
import { until } from '../test/support/until.ts';
import type { AgentCommand, Setup } from './bridges/setup.ts';

/** A bridge's process, which can be stopped and started again. */
export interface Bridge extends AsyncDisposable {
  readonly pid: number | undefined;
  readonly stderr: string;
  /** Resolves when it is ready. */
  start(): Promise<unknown>;
  stop(): Promise<unknown>;
}

export interface Contender {
  label: string;
  /** Someone else's code, which runs only where it cannot reach the network. */
  isPeer?: boolean;
  /** `config` holds sections for longthread's config file. */
  create(chat: Simulator, agent: AgentCommand, config: object): Bridge;
}

class Rival implements Bridge {
  stderr = '';
  readonly #file: string;
  readonly #setup: Setup;
  #child: ChildProcess | undefined;
  #closed: Promise<unknown> = Promise.resolve();

  constructor(file: string, setup: Setup) {
    this.#file = join(import.meta.dirname, 'bridges', file);
    this.#setup = setup;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  async start(): Promise<void> {
    const HOME = this.#setup.agent.working_dir;
    const env = { PATH: process.env.PATH, HOME, BENCH_SETUP: JSON.stringify(this.#setup) };
    const child = spawn(process.execPath, [this.#file], { env, cwd: HOME });
    this.#child = child;
    this.#closed = once(child, 'exit');
    let stdout = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    await until(() => stdout.includes('Ready.') || child.exitCode !== null, 90_000);
    if (child.exitCode !== null) throw new Error(`${this.#file} did not start:\n${this.stderr}`);
  }

  stop(): Promise<unknown> {
    this.#child?.kill();
    return this.#closed;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.stop();
  }
}

function rival(file: string, variant: string): Contender['create'] {
  return ({ platform, settings, users }, agent) =>
    new Rival(file, { platform, settings, botId: users.bot, agent, variant });
}

export const CONTENDERS = {
  floor: { label: 'floor', create: rival('bare.ts', 'floor') },
  longthread: {
    label: 'longthread',
    create: ({ platform, settings, channels }, agent, config) =>
      new Longthread({
        [platform]: { ...settings, allowed_channels: [channels.main, channels.other] },
        agent,
        ...config,
      }),
  },
  baseline: { label: 'baseline for OpenAB', create: rival('bare.ts', 'baseline') },
  'on-demand': { label: 'floor, agent on demand', create: rival('bare.ts', 'on-demand') },
  'chat-sdk': {
    label: 'Chat SDK as it ships',
    isPeer: true,
    create: rival('chat-sdk.ts', 'ships'),
  },
  'chat-sdk-tuned': {
    label: 'Chat SDK tuned',
    isPeer: true,
    create: rival('chat-sdk.ts', 'tuned'),
  },
} satisfies Record<string, Contender>;

export type ContenderName = keyof typeof CONTENDERS;
