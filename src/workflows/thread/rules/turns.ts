import { plain } from '../../../chat/post.ts';
import type { ThreadState, Turn } from '../../../contracts/thread-state.ts';
import { isAgentCommand, type TurnOrder, type TurnReport } from '../../../contracts/turn.ts';
import { allowance, charge, pauseIfOver, putBack } from './budget.ts';
import { park } from './parking.ts';
import { takeNext } from './queue.ts';
import { setQuestions } from './questions.ts';
import { agentOf } from './settings.ts';
import { awaitHost, choicesOf, settle, workplaceOf } from './workplace.ts';

const MAX_ERRORS = 5;

export function begin(state: ThreadState, id: string, now: number): void {
  if (pauseIfOver(state, `budget:${id}`, now)) return;
  const prompts = takeNext(state);
  if (prompts.length === 0) return;
  // From here on the host looks after these messages' reactions.
  state.marked = state.marked.filter((m) => !prompts.some((p) => p.message.id === m.message.id));
  const agent = agentOf(state);
  const before = state.session?.agent ?? state.lastAgent ?? agent;
  state.lastAgent = agent;
  if (before !== agent) {
    state.session = undefined;
    state.choices = {};
    state.allowAll = false;
    state.needsRecap = true;
  }
  settle(state);
  state.turn = {
    id,
    agent,
    predecessor: before === agent ? undefined : before,
    prompts,
    hurried: [],
    startedAt: now,
    questions: [],
    due: true,
    begun: false,
    errors: 0,
    inProject: state.workplace?.project !== undefined,
  };
}

export function stop(state: ThreadState, turn: Turn, by: string): void {
  if (turn.stoppedBy) return;
  turn.stoppedBy = by;
  turn.due = true;
  setQuestions(state, turn, [], `Withdrawn: stopped by ${by}.`);
}

/** What the host must know now. Nothing more is due until the turn changes again. */
export function order(state: ThreadState, turn: Turn): TurnOrder {
  turn.due = false;
  return {
    id: turn.id,
    thread: state.thread,
    title: state.opened ? undefined : state.title,
    wantsName: state.naming === 'wanted',
    ...workplaceOf(state),
    prompts: turn.prompts,
    hurried: state.waiting.filter(({ message }) => turn.hurried.includes(message.id)),
    startedAt: turn.startedAt,
    agent: turn.agent,
    predecessor: turn.predecessor,
    sessionId: state.session?.id,
    gauge: state.gauge,
    allowance: allowance(state),
    choices: choicesOf(state),
    needsRecap: state.needsRecap,
    resetAt: state.resetAt,
    allowAll: state.allowAll,
    questions: turn.questions.map((question) => ({ ...question })),
    stoppedBy: turn.stoppedBy,
    begun: turn.begun,
    moved: state.lostHost !== undefined,
  };
}

export function reported(
  state: ThreadState,
  turn: Turn,
  sent: TurnOrder,
  report: TurnReport,
  now: number,
): void {
  turn.begun = true;
  state.opened ||= report.kind === 'asking' || report.overBudget !== 'unstarted';
  keepSession(state, turn, report.sessionId);
  if (state.session && report.facts)
    state.session.facts = { ...state.session.facts, ...report.facts };
  if (state.workplace && report.folder) state.workplace.folder = report.folder;
  if (report.kind === 'asking') {
    if (!turn.stoppedBy) setQuestions(state, turn, report.questions, 'No longer needed.');
    return;
  }
  if (report.sessionId) {
    state.lostHost = undefined;
    if (sent.needsRecap) state.needsRecap = turn.prompts.some(isAgentCommand);
  }
  if (report.name && state.naming === 'wanted') {
    state.title = report.name;
    state.naming = 'found';
  }
  const steered = state.waiting.filter(({ message }) => report.steered?.includes(message.id));
  state.waiting = state.waiting.filter((prompt) => !steered.includes(prompt));
  charge(state, turn, report);
  putBack(state, turn, report);
  if (report.limit && !turn.stoppedBy)
    park(state, turn, [...turn.prompts, ...steered], report.limit, now);
  else state.limitHits = 0;
  end(state, turn);
}

/** An order may or may not have reached the host, and no report will come of it. */
export function detached(
  state: ThreadState,
  turn: Turn,
  sent: TurnOrder,
  sessionId?: string,
): void {
  turn.due = true;
  turn.begun = true;
  keepSession(state, turn, sessionId);
  for (const { answer } of sent.questions) if (answer) answer.dispatched = true;
}

/** The activity threw, which is a fault of ours or of the host's disk. */
export function errored(state: ThreadState, turn: Turn, sent: TurnOrder): void {
  detached(state, turn, sent);
  turn.errors += 1;
  if (turn.errors < MAX_ERRORS) return;
  const text = 'This turn failed inside longthread, whose log has the cause. Please send it again.';
  state.outbox.push({ kind: 'notice', key: `failed:${turn.id}`, post: plain(text) });
  end(state, turn);
}

/** The order reached a worker that is not the host, and nothing came of it. */
export function misdirected(state: ThreadState, turn: Turn): void {
  turn.due = true;
  state.hostIsFar = true;
}

export function hostLost(state: ThreadState, turn: Turn): void {
  turn.due = true;
  if (turn.inProject) return awaitHost(state, turn);
  state.lostHost = state.host;
  state.host = undefined;
}

export function placed(state: ThreadState, host: string): void {
  state.host = host;
  state.hostIsFar = false;
  if (host === state.lostHost) state.lostHost = undefined;
  if (state.lostHost && state.turn) {
    // The lost host may have acted on these. The agent will ask again if it has to.
    state.turn.questions = state.turn.questions.filter(
      (q) => q.isQuestion || !q.answer?.dispatched,
    );
  }
}

function keepSession(state: ThreadState, { agent }: Turn, id: string | undefined): void {
  if (id && id !== state.session?.id && !state.retiring) state.session = { agent, id };
}

function end(state: ThreadState, turn: Turn): void {
  setQuestions(state, turn, [], 'Withdrawn: the turn has ended.');
  state.turn = undefined;
  // A thread that never got to work follows its project's settings, which may have been mended.
  if (!state.workplace?.folder && !state.session) state.workplace = undefined;
}
