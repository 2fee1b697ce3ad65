import type { Fault, Operation } from '../support/simulator.ts';
import { Dice } from './dice.ts';
import type { Victim } from './records.ts';

type Platform = 'discord' | 'slack';

export interface Size {
  /** For each platform: how many threads, and how many messages in each. */
  threads: Record<Platform, [count: number, messages: number]>;
  kills: Record<Victim, number>;
  /** Whether the last worker to be killed stays dead, so that the other takes its threads over. */
  losesHost?: boolean;
}

export const SIZES = {
  // Slack gets fewer messages because it allows only 20 removals of a reaction a minute, and
  // longthread's own processes get fewer kills because each start costs seconds of CPU.
  full: {
    threads: { discord: [14, 13], slack: [6, 4] },
    kills: { gateway: 6, worker: 8, temporal: 6, agent: 30 },
  },
  short: {
    threads: { discord: [3, 5], slack: [2, 3] },
    kills: { gateway: 1, worker: 1, temporal: 1, agent: 2 },
  },
} satisfies Record<string, Size>;

export type Step =
  | { kind: 'say'; platform: Platform; thread: number; text: string; pauseMs: number }
  | { kind: 'redeliver'; platform: Platform; back: number }
  | { kind: 'fault'; platform: Platform; operation: Operation; fault: Fault; times: number }
  | { kind: 'drop-sockets'; platform: Platform }
  | {
      kind: 'kill';
      victim: Victim;
      signal: NodeJS.Signals;
      choice: number;
      afterMs: number;
      forGood: boolean;
    };

const OPERATIONS = ['post', 'post', 'edit', 'edit', 'react', 'open-thread', 'read'] as const;
const FAULTS = ['rate-limit', 'server-error', 'lost-response'] as const;

export const EVENT_TIMEOUT_S = 20;

/** A message that keeps its agent at work long enough to be hit. */
export const longScript = (n: number) => `m${n}\n!stream 300 10 80\n!say end-m${n}`;

/** The seed fixes the steps and their order. Where a kill lands also depends on the machine. */
export function plan(seed: number, size: Size): Step[] {
  const dice = new Dice(`plan ${seed}`);
  const messages = dice.shuffle(
    (['discord', 'slack'] as const).flatMap((platform) => {
      const [count, each] = size.threads[platform];
      return Array.from({ length: count * each }, (_, n) => ({ platform, thread: n % count }));
    }),
  );
  const victims = dice.shuffle(
    Object.entries(size.kills).flatMap(([victim, count]) =>
      Array<Victim>(count).fill(victim as Victim),
    ),
  );

  // The last share of the messages is sent while the last victim is down.
  const share = messages.length / (victims.length + 1);
  const steps: Step[] = [];
  let killed = 0;
  for (const [n, { platform, thread }] of messages.entries()) {
    const text = script(n, dice);
    // None begins near the end, where the run would only have to sit it out.
    const waits = n % 5 === 1 && n < messages.length * 0.6;
    steps.push({
      kind: 'say',
      platform,
      thread,
      text: waits ? waitingScript(n) : text,
      pauseMs: dice.between(0, 300),
    });
    if (dice.oneIn(8)) steps.push({ kind: 'redeliver', platform, back: dice.between(1, 3) });
    if (dice.oneIn(4)) {
      const [operation, fault] = [dice.pick(OPERATIONS), dice.pick(FAULTS)];
      steps.push({ kind: 'fault', platform, operation, fault, times: dice.between(1, 2) });
    }
    if (dice.oneIn(25))
      steps.push({ kind: 'drop-sockets', platform: dice.pick(['discord', 'slack']) });
    const victim = victims[killed];
    if (!victim || n + 1 < (killed + 1) * share) continue;
    killed += 1;
    const forGood = Boolean(size.losesHost) && killed === victims.lastIndexOf('worker') + 1;
    const signal = victim !== 'agent' && dice.oneIn(4) ? 'SIGTERM' : 'SIGKILL';
    steps.push({
      kind: 'kill',
      victim,
      signal,
      forGood,
      choice: dice.between(0, 999),
      afterMs: dice.between(0, 300),
    });
  }
  return steps;
}

/** By turns: a time, an event and a usage limit. The note `n6` belongs to the message `m6`. */
function waitingScript(n: number): string {
  const lines = [
    `!call wake_me {"delay":"5s","note":"n${n}"}`,
    `!call wait_for_event {"timeout":"${EVENT_TIMEOUT_S}s","description":"n${n}"}`,
    `!limit 1 1 l${n}`,
  ];
  return `m${n}\n${lines[n % 3]}\n!say end-m${n}`;
}

function script(n: number, dice: Dice): string {
  const between = (...lines: string[]) => [`m${n}`, ...lines, `!say end-m${n}`].join('\n');
  return dice.pick([
    `m${n}`,
    `m${n}`,
    longScript(n),
    // Longer than one Discord message.
    between('!stream 2400 150 80'),
    between(`!tool read t${n}a`, `!sleep ${dice.between(200, 1500)}`, `!tool edit t${n}b`),
    between(`!ask c${n}`),
  ]);
}
