import { join, resolve } from 'node:path';
import { Longthread } from '../test/support/longthread.ts';
import type { Simulator } from '../test/support/simulator.ts';
import { Apart } from './apart.ts';
import type { AgentCommand, Setup } from './bridges/setup.ts';
import { Installed } from './installed.ts';
import { OpenClaw } from './openclaw/bridge.ts';
import { Rival } from './rival.ts';

/** A bridge's process, which can be stopped and started again. */
export interface Bridge extends AsyncDisposable {
  readonly pid: number | undefined;
  readonly stderr: string;
  /** What is done once, before any start, and is not timed. */
  prepare?(): Promise<void>;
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

/** longthread turns the same cache on by itself, and so does OpenClaw. */
const NODE_COMPILE_CACHE = join(import.meta.dirname, '../node_modules/.cache/rivals');

function rival(file: string, variant: string): Contender['create'] {
  return ({ platform, settings, users }, agent) => {
    const setup: Setup = { platform, settings, botId: users.bot, agent, variant };
    return new Rival({
      args: [join(import.meta.dirname, 'bridges', file)],
      home: agent.working_dir,
      env: { BENCH_SETUP: JSON.stringify(setup), NODE_COMPILE_CACHE },
      ready: /^Ready\.$/m,
    });
  };
}

function settingsFor(
  { platform, settings, channels, users }: Simulator,
  agent: AgentCommand,
  config: object,
) {
  const section = {
    ...settings,
    allowed_channels: [channels.main, channels.other],
    admin_users: [users.alice],
  };
  return { [platform]: section, agent, ...config };
}

export const CONTENDERS = {
  floor: { label: 'floor', create: rival('bare.ts', 'floor') },
  longthread: {
    label: 'longthread',
    create(chat, agent, config) {
      const longthread = new Longthread(settingsFor(chat, agent, config));
      const { PROFILE } = process.env;
      if (PROFILE) longthread.env.NODE_OPTIONS = `--cpu-prof --cpu-prof-dir="${resolve(PROFILE)}"`;
      return longthread;
    },
  },
  installed: {
    label: 'longthread, installed',
    create: (chat, agent, config) => new Installed(settingsFor(chat, agent, config)),
  },
  apart: {
    label: 'longthread, a gateway and two workers',
    create: (chat, agent, config) => new Apart(settingsFor(chat, agent, config)),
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
  openclaw: {
    label: 'OpenClaw as it ships',
    isPeer: true,
    create: (chat, agent) => new OpenClaw(chat, agent, { streams: false }),
  },
  'openclaw-streaming': {
    label: 'OpenClaw, streaming',
    isPeer: true,
    create: (chat, agent) => new OpenClaw(chat, agent, { streams: true }),
  },
} satisfies Record<string, Contender>;

export type ContenderName = keyof typeof CONTENDERS;

export const OPENCLAWS: ContenderName[] = ['openclaw', 'openclaw-streaming'];
/** Those that are compared on the way of a reply to the screen. */
export const FIELD: ContenderName[] = [
  'floor',
  'longthread',
  'baseline',
  'chat-sdk',
  'chat-sdk-tuned',
  ...OPENCLAWS,
];
