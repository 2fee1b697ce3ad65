import {
  condition,
  defineSignal,
  log,
  makeContinueAsNewFunc,
  setDefaultSignalHandler,
  setHandler,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';
import { threadKey } from '../../contracts/ids.ts';
import { receiptQuery, statusQuery } from '../../contracts/queries.ts';
import { Signal } from '../../contracts/signals.ts';
import { ThreadState, type NewThread } from '../../contracts/thread-state.ts';
import { budgetWork } from './budget-work.ts';
import { letterWork, reactionWork } from './chat-work.ts';
import { hostWork, releaseWorkspace } from './host-work.ts';
import { answerInquiries } from './inquiries.ts';
import { receive } from './rules/receive.ts';
import { changedSettings, settingsOf } from './rules/settings.ts';
import { keepListed, status, summary } from './summary.ts';
import { waitWork } from './wait-work.ts';
import { workThrough } from './work.ts';

/** A restart replays each busy thread. At the server's limit of 4,096 events, one takes over 1 s. */
const LONG_HISTORY = 1_000;

/**
 * One chat thread, for as long as it exists. Signals change the state by the rules in `rules/`,
 * and loops do whatever the state says is owed: turns, messages, reactions, and the ends of waits.
 */
export async function thread(saved: NewThread): Promise<void> {
  const state = ThreadState.parse(saved);
  let activeAt: number | undefined;
  let rested = false;

  const take = (payload: unknown): void => {
    // A payload that is not signed with our key arrives empty.
    const signal = Signal.safeParse(payload).data;
    if (!signal) return log.warn('Dropped a signal that is unsigned or malformed');
    activeAt = Date.now();
    receiveAudited(state, signal, activeAt);
  };
  // Signals that came before this run began go to the first handler that will have them. Handlers
  // by name would take them kind by kind, so a default handler first takes them all, in order.
  setDefaultSignalHandler((_name, payload) => take(payload));
  // Left in place, it would fail the workflow on a signal with a name that Temporal reserves.
  setDefaultSignalHandler(undefined);
  for (const { shape } of Signal.options)
    setHandler(defineSignal<[unknown]>(shape.kind.value), take);
  setHandler(statusQuery, () => status(state));
  setHandler(receiptQuery, (ticket) => state.receipts.find((r) => r.ticket === ticket)?.text);
  answerInquiries(state);

  // One long timer, checked when it fires, keeps timer commands off the path to a reply.
  const untilIdle = async (): Promise<void> => {
    await condition(() => activeAt !== undefined || state.turn !== undefined);
    activeAt ??= Date.now();
    while (Date.now() < activeAt + state.rules.idleMs) {
      await sleep(activeAt + state.rules.idleMs - Date.now(), { summary: 'Idle time' });
    }
    await condition(() => !state.turn);
    rested = true;
  };
  void untilIdle();
  void keepListed(state);

  const hasGone = (): boolean => state.deleted && !state.turn && !state.retiring;
  const isWorn = (): boolean => {
    const { continueAsNewSuggested, historyLength } = workflowInfo();
    return rested || continueAsNewSuggested || (!state.turn && historyLength > LONG_HISTORY);
  };
  let closing = false;
  const isClosing = (): boolean => (closing ||= state.deleted ? hasGone() : isWorn());
  // A write to the chat can wait long for its rate limit. So the loops end one after another, the
  // least urgent first: a reaction holds no approval card back, and neither holds back a turn.
  let reacted = false;
  let over = false;
  const isOver = (): boolean => over;
  await Promise.all([
    workThrough(() => hostWork(state, isOver), isOver),
    workThrough(() => budgetWork(state, isOver), isOver),
    workThrough(() => waitWork(state, isOver), isOver),
    workThrough(
      () => letterWork(state),
      () => reacted,
    ).then(() => (over = true)),
    workThrough(() => reactionWork(state), isClosing).then(() => (reacted = true)),
  ]);
  const isGone = hasGone();
  // An agent that is to be woken will want its files as it left them.
  if (isGone || (rested && state.waits.length === 0 && !state.parked))
    await releaseWorkspace(state);
  if (isGone) return;

  const memo = { ...summary(state, rested) };
  await makeContinueAsNewFunc<typeof thread>({ memo })(state);
}

function receiveAudited(state: ThreadState, signal: Signal, now: number): void {
  const before = settingsOf(state);
  receive(state, signal, now);
  const key = threadKey(state.thread);
  // A repeat of the event, or a prompt that the rules have dropped, is in neither list.
  const prompt = [...state.waiting, ...state.held].find(
    (p) => 'prompt' in signal && p === signal.prompt,
  );
  if (prompt) {
    const who = {
      user: prompt.sender.id,
      name: prompt.sender.name,
      channel: state.thread.channelId,
    };
    log.info('Prompt', { audit: 'prompt', event: signal.eventId, ...who, thread: key });
  }
  const changed = changedSettings(before, settingsOf(state));
  if (!changed || !('by' in signal)) return;
  const line = { user: signal.by.id, thread: key, cause: signal.kind, changed };
  log.info('Settings changed', { audit: 'settings', ...line });
}
