import type { Person } from '../../../chat/places.ts';
import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState, Turn } from '../../../contracts/thread-state.ts';
import type { Choice, Question } from '../../../contracts/turn.ts';
import { closeQuestionCard, lateCardKey, questionCard } from './cards.ts';

/** Makes these the turn's questions: new ones get a card, and unanswered old ones are closed. */
export function setQuestions(
  state: ThreadState,
  turn: Turn,
  questions: Question[],
  withdrawn: string,
): void {
  const before = new Map(turn.questions.map((question) => [question.id, question]));
  turn.questions = questions.map((question) => before.get(question.id) ?? question);
  for (const question of before.values()) {
    if (!question.answer && !turn.questions.includes(question)) {
      state.outbox.push(closeQuestionCard(question, withdrawn));
    }
  }
  const asker = turn.prompts.findLast(({ sender }) => !sender.isBot)?.sender;
  for (const question of questions) {
    if (!before.has(question.id)) state.outbox.push(questionCard(question, asker));
  }
}

export function decide(state: ThreadState, signal: SignalOf<'decision'>): string | void {
  const { turn } = state;
  const { questionId, pick, by, at } = signal;
  const isTyped = questionId === undefined;
  const open = turn?.questions.filter(({ answer }) => !answer) ?? [];
  // A typed answer cannot have been meant for a question whose card came after it.
  const wasShown = ({ shownAt }: Question): boolean => shownAt !== undefined && shownAt <= at;
  const [question, another] = open.filter((q) => (isTyped ? wasShown(q) : q.id === questionId));
  if (!turn || !question) {
    return isTyped
      ? 'Nothing is waiting for approval in this thread.'
      : 'That request is closed: it was already answered, or its turn has ended. Nothing was changed.';
  }
  if (another) return 'Several requests are open. Please use their buttons.';
  const choice = chosen(question, pick);
  if (!choice) return 'That request has other answers. Please use its buttons.';

  if (pick === 'allow-all') {
    state.allowAll = true;
    for (const each of open) {
      const allow = chosen(each, pick);
      if (allow) answer(state, each, allow, by, 'Allowed, with all that follows in this thread,');
    }
  } else {
    const verbs = { allow: 'Allowed once', deny: 'Denied', answer: `“${choice.label}” chosen` };
    answer(state, question, choice, by, verbs[choice.effect]);
  }
  turn.due = true;
  if (isTyped) return choice.effect === 'allow' ? 'Approved.' : 'Denied.';
}

/** A card can wait behind other messages, and people are asked only when it goes out. */
export function cardLeaves({ turn }: ThreadState, key: string, now: number): void {
  const question = turn?.questions.find(({ id }) => id === key);
  if (question) question.shownAt ??= now;
}

/** Nobody can answer a card that could not be posted, so nothing may go on waiting for it. */
export function cardFailed(state: ThreadState, key: string): void {
  state.held = state.held.filter((prompt) => lateCardKey(prompt) !== key);
  const { turn } = state;
  if (!turn?.questions.some(({ id }) => id === key)) return;
  turn.stoppedBy ??= 'longthread, which could not post the agent’s question';
  turn.due = true;
}

function chosen({ choices }: Question, pick: string): Choice | undefined {
  const effect = pick === 'allow-all' ? 'allow' : pick;
  return choices.find((choice, position) => choice.effect === effect || `${position}` === pick);
}

function answer(
  state: ThreadState,
  question: Question,
  choice: Choice,
  by: Person,
  verb: string,
): void {
  question.answer = { choice, by, dispatched: false };
  state.outbox.push(closeQuestionCard(question, `${verb} by ${by.displayName}.`));
}
