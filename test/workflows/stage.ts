import { cancelled } from '@temporalio/activity';
import type { TestWorkflowEnvironment } from '@temporalio/testing';
import { Worker } from '@temporalio/worker';
import { pino } from 'pino';
import type {
  ChatActivities,
  HostActivities,
  PlacementActivities,
} from '../../src/contracts/activities.ts';
import { ELSEWHERE } from '../../src/contracts/activities.ts';
import { hostQueue, threadWorkflowId } from '../../src/contracts/ids.ts';
import type { Signal } from '../../src/contracts/signals.ts';
import type { TurnOrder, TurnReport } from '../../src/contracts/turn.ts';
import { keepAlive } from '../../src/activities/heartbeat.ts';
import { workflowBundle } from '../../src/temporal/bundle.ts';
import { Threads } from '../../src/temporal/threads.ts';
import { found } from '../support/until.ts';
import { newThread, RULES } from './signals.ts';

export type Attachment = PromiseWithResolvers<TurnReport> & { order: TurnOrder; host: string };

/**
 * The real thread workflow on a real server, with the test itself playing the chat and the hosts.
 * The `early` signals are stored before any worker runs.
 */
export async function stage(env: TestWorkflowEnvironment, rules = RULES, early: Signal[] = []) {
  const bot = `bot-${crypto.randomUUID()}`;
  const initial = newThread('T1', rules);
  const chat: string[] = [];
  const attachments: Attachment[] = [];
  const play = {
    offers: ['first'] as (string | undefined)[],
    answerAtOnce: false,
    nearest: 'first',
    reactionsWaitFor: Promise.resolve(),
  };
  const stack = new AsyncDisposableStack();

  const shared: ChatActivities & PlacementActivities = {
    openThread: async () => void chat.push('open'),
    renameThread: async (_, title) => void chat.push(`rename ${title}`),
    post: async (_, key) => `message-${chat.push(`post ${key}`)}`,
    edit: async (_, id) => void chat.push(`edit ${id}`),
    async setReaction(_, { id }, emoji, on) {
      chat.push(`${on ? '+' : '-'}${emoji} ${id}`);
      using _beat = keepAlive();
      await play.reactionsWaitFor;
    },
    runTurnHere: async (order, name) =>
      name === play.nearest ? host(name).runTurn(order) : ELSEWHERE,
    offerHost: async () => (play.offers.length > 1 ? play.offers.shift() : play.offers[0]),
  };
  const host = (name: string): HostActivities => ({
    async runTurn(order) {
      const attachment = { order, host: name, ...Promise.withResolvers<TurnReport>() };
      attachments.push(attachment);
      if (play.answerAtOnce) return ENDED;
      using _ = keepAlive();
      return await Promise.race([attachment.promise, cancelled().catch(() => ENDED)]);
    },
    closeSession: async () => void chat.push('close session'),
    releaseWorkspace: async (_, { name }) => void chat.push(`release ${name}`),
    budget: async () => undefined,
    progress: async () => ({}),
    inquire: async ({ sessionId }) => ({ kind: 'nothing', reason: `asked about ${sessionId}` }),
  });
  async function run(options: Omit<Parameters<typeof Worker.create>[0], 'connection'>) {
    const worker = await Worker.create({ connection: env.nativeConnection, ...options });
    const running = worker.run();
    stack.defer(async () => {
      worker.shutdown();
      await running;
    });
  }

  const log = pino({ level: 'silent' });
  const threads = new Threads({
    client: env.client,
    bot,
    closing: new AbortController().signal,
    log,
  });
  for (const signal of early) await threads.start(initial, signal);
  await run({ taskQueue: bot, workflowBundle: await workflowBundle(), activities: shared });
  await run({ taskQueue: hostQueue(bot, 'first'), activities: host('first') });

  let taken = 0;
  return {
    bot,
    chat,
    play,
    threads,
    attachments,
    thread: initial.thread,
    handle: env.client.workflow.getHandle(threadWorkflowId(bot, initial.thread)),
    send: (signal: Signal) => threads.start(initial, signal),
    /** The next order that reaches a host. */
    next: () => {
      const position = taken++;
      return found(() => attachments[position]);
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

export const ENDED: TurnReport = { kind: 'ended', sessionId: 'S1', ending: 'finished' };
