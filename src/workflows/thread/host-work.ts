import { ActivityFailure, ApplicationFailure, TimeoutFailure } from '@temporalio/common';
import {
  condition,
  log,
  proxyActivities,
  proxyLocalActivities,
  sleep,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import {
  ELSEWHERE,
  HOST_LEAVING,
  type HostActivities,
  type PlacementActivities,
} from '../../contracts/activities.ts';
import { hostQueue } from '../../contracts/ids.ts';
import type { ThreadState, Turn } from '../../contracts/thread-state.ts';
import type { TurnOrder, TurnReport } from '../../contracts/turn.ts';
import { shortened } from './rules/cards.ts';
import { isHeldUp } from './rules/queue.ts';
import { agentOf } from './rules/settings.ts';
import * as turns from './rules/turns.ts';
import type { Work } from './work.ts';

const thisWorker = proxyLocalActivities<PlacementActivities>({ startToCloseTimeout: '5s' });
const anyWorker = proxyActivities<PlacementActivities>({
  startToCloseTimeout: '3s',
  retry: { maximumInterval: '1s' },
  // Or this worker, which has just said that it is full, would be handed every offer.
  allowEagerDispatch: false,
});
/** How many more hosts are asked for room before a thread settles for waiting on a full one. */
const OFFERS = 6;
/** A project's thread cannot move, so nothing is lost by saying early that its host is away. */
const AWAY_MS = 15_000;

/** Takes prompts to the agent's host, one turn at a time. */
export function hostWork(state: ThreadState, isOver: () => boolean): Work {
  const { turn, host } = state;
  if (turn?.due) return host ? () => attend(state, turn, host, isOver) : () => findHost(state);
  if (turn) return undefined;
  if (state.retiring || state.restarting) return () => retireSession(state);
  if (state.waiting.length === 0 || isHeldUp(state)) return undefined;
  return async () => turns.begin(state, uuid4(), Date.now());
}

/** The worker that runs this workflow is asked first, because that costs no round trip. */
async function findHost(state: ThreadState): Promise<void> {
  const { platform } = state.thread;
  let host = await thisWorker.offerHost(platform, false);
  for (let offer = 1; !host; offer++) host = await anyWorker.offerHost(platform, offer >= OFFERS);
  turns.placed(state, host);
}

/** Follows the turn until it ends or asks, or until the host must be told something new. */
async function attend(
  state: ThreadState,
  turn: Turn,
  host: string,
  isOver: () => boolean,
): Promise<void> {
  const order = turns.order(state, turn);
  let report: TurnReport | typeof ELSEWHERE | void;
  try {
    const sending = dispatch(state, turn, host, order);
    report = await Promise.race([sending, condition(() => turn.due || isOver())]);
  } catch (error) {
    return recover(state, turn, order, error);
  }
  if (report === ELSEWHERE) turns.misdirected(state, turn);
  else if (report) turns.reported(state, turn, order, report, Date.now());
  else turns.detached(state, turn, order);
}

/**
 * The worker that runs this workflow is mostly its host too. On the shared queue Temporal hands it
 * the activity at once: https://docs.temporal.io/activity-execution#eager-activity-execution
 */
function dispatch(
  state: ThreadState,
  turn: Turn,
  host: string,
  order: TurnOrder,
): Promise<TurnReport | typeof ELSEWHERE> {
  const options = {
    summary: describe(order),
    startToCloseTimeout: '365d',
    heartbeatTimeout: '3s',
    // The workflow tries again by itself, because it must know if an order may have arrived.
    retry: { maximumAttempts: 1 },
  } as const;
  if (!state.hostIsFar)
    return proxyActivities<PlacementActivities>(options).runTurnHere(order, host);

  const { hostTimeoutMs } = state.rules;
  const isEarly = turn.inProject && !turn.awaitsHost;
  return proxyActivities<HostActivities>({
    ...options,
    taskQueue: hostQueue(workflowInfo().taskQueue, host),
    scheduleToStartTimeout: isEarly ? Math.min(AWAY_MS, hostTimeoutMs) : hostTimeoutMs,
  }).runTurn(order);
}

async function recover(
  state: ThreadState,
  turn: Turn,
  order: TurnOrder,
  error: unknown,
): Promise<void> {
  if (!(error instanceof ActivityFailure)) throw error;
  const { cause } = error;
  if (cause instanceof TimeoutFailure) {
    if (cause.timeoutType === 'SCHEDULE_TO_START') return turns.hostLost(state, turn);
    turns.detached(state, turn, order, sessionIn(cause.lastHeartbeatDetails));
  } else if (cause instanceof ApplicationFailure && cause.type === HOST_LEAVING) {
    turns.detached(state, turn, order, sessionIn(cause.details?.[0]));
  } else {
    log.error('A turn failed on its host', { cause: cause?.message });
    turns.errored(state, turn, order);
    await sleep('1s');
  }
}

function sessionIn(details: unknown): string | undefined {
  return typeof details === 'string' ? details : undefined;
}

async function retireSession(state: ThreadState): Promise<void> {
  if (state.host) {
    const { closeSession } = proxyActivities<HostActivities>({
      taskQueue: hostQueue(workflowInfo().taskQueue, state.host),
      scheduleToCloseTimeout: '5s',
    });
    // A host that is away ends the session by itself, when it starts or when the session idles.
    await closeSession(state.thread).catch((error: unknown) => {
      log.warn('The host was not told to end the session', { error });
    });
  }
  state.retiring = false;
  state.restarting = false;
}

/** For a thread that is deleted or goes to sleep. A host that is away keeps the worktree. */
export async function releaseWorkspace(state: ThreadState): Promise<void> {
  const { occupied, turn, thread } = state;
  if (!occupied || turn) return;
  const host = proxyActivities<HostActivities>({
    taskQueue: hostQueue(workflowInfo().taskQueue, occupied.host),
    scheduleToStartTimeout: '10s',
    startToCloseTimeout: '2m',
    retry: { maximumAttempts: 1 },
  });
  try {
    await host.releaseWorkspace(thread, occupied, agentOf(state));
    state.occupied = undefined;
  } catch (error) {
    if (!(error instanceof ActivityFailure)) throw error;
    log.warn('A workspace was not released', { cause: error.cause?.message });
  }
}

/** The activity's line in Temporal's UI, so that a history reads like the conversation. */
function describe({ stoppedBy, questions, begun, prompts, hurried = [] }: TurnOrder): string {
  const answer = questions.findLast((question) => question.answer)?.answer;
  if (stoppedBy) return `Stopped by ${stoppedBy}`;
  if (answer) return `${answer.by.displayName} chose ${shortened(answer.choice.label)}`;
  if (begun && hurried.length === 0) return 'The turn goes on';
  const said = (begun ? hurried.slice(-1) : prompts).map(
    ({ sender, text, woken }) => `${woken ? 'Woken' : sender.displayName}: ${text.slice(0, 100)}`,
  );
  return said.join(' / ').slice(0, 120).toWellFormed();
}
