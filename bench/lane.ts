import { once } from 'node:events';
import { mkdtempDisposable } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { startDiscord } from '../test/support/discord/simulator.ts';
import type { SayOptions, Simulator } from '../test/support/simulator.ts';
import type { AgentCommand } from './bridges/setup.ts';
import { CONTENDERS, type Bridge, type ContenderName } from './contenders.ts';
import { startSlack } from '../test/support/slack/simulator.ts';
import { now, promptFor, tokensIn, type Report, type Script } from './script.ts';
import { Turn } from './turn.ts';

export const ROUND_TRIP_MS = 50;

export const PLATFORMS = {
  discord: () => startDiscord({ roundTripMs: ROUND_TRIP_MS, heartbeatMs: 41_250 }),
  slack: () => startSlack({ roundTripMs: ROUND_TRIP_MS }),
};
export type Platform = keyof typeof PLATFORMS;

export interface LaneOptions {
  /** Takes the place of the benchmark's own agent. */
  agent?: AgentCommand;
  /** Sections for longthread's config file. */
  config?: object;
}

/** One contender on one platform, with a simulator, and so rate limits, of its own. */
export interface Lane extends AsyncDisposable {
  name: ContenderName;
  platform: Platform;
  chat: Simulator;
  bridge: Bridge;
  /** Where its agents work. */
  workDir: string;
  /** Prompts the agent: with a mention, unless `where` names a thread. */
  say(script: Omit<Script, 'turn' | 'asks'> & { asks?: boolean }, where?: SayOptions): Turn;
}

/** Leaves the bridge to be started. */
export async function openLane(
  name: ContenderName,
  platform: Platform,
  options: LaneOptions = {},
): Promise<Lane> {
  await using stack = new AsyncDisposableStack();
  const turns: Turn[] = [];

  const reports = createServer((socket) => {
    createInterface(socket)
      .on('error', (error) => console.error(`An agent's reports broke off: ${error.message}`))
      .on('line', (line) => {
        const report: Report = JSON.parse(line);
        turns[report.turn]?.reported(report);
      });
  });
  await once(reports.listen(0, '127.0.0.1'), 'listening');
  stack.defer(() => void reports.close());

  const chat: Simulator = stack.use(await PLATFORMS[platform]());
  chat.onWrite(({ text }) => {
    const at = now();
    for (const { turn, index } of tokensIn(text)) turns[turn]?.shown(index, at);
  });

  const work = stack.use(await mkdtempDisposable(join(tmpdir(), 'bench-')));
  const agent = options.agent ?? {
    command: process.execPath,
    args: [join(import.meta.dirname, 'agent.ts'), `${(reports.address() as AddressInfo).port}`],
    working_dir: work.path,
  };
  const bridge: Bridge = stack.use(CONTENDERS[name].create(chat, agent, options.config ?? {}));
  await bridge.prepare?.();
  stack.defer(() => {
    if (!process.env.SHOW_LOG) return;
    if (name !== 'longthread') process.stderr.write(bridge.stderr);
    const refused = chat.calls.filter(({ status }) => status === 429);
    console.error(`${name} on ${platform}, 429s:`, ...refused.map(({ operation }) => operation));
  });

  const owned = stack.move();
  return {
    name,
    platform,
    chat,
    bridge,
    workDir: agent.working_dir,
    say(script, where = {}) {
      const turn = new Turn({ asks: false, ...script, turn: turns.length });
      turns.push(turn);
      const mention = where.thread ? '' : `${chat.mention(chat.users.bot)} `;
      turn.thread = chat.say(mention + promptFor(turn.script), where).thread;
      return turn;
    },
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

export const refusals = ({ chat }: Lane): number =>
  chat.calls.filter(({ status }) => status === 429).length;
