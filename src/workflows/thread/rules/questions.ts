import type { Person } from '../../../chat/places.ts';
import type { SignalOf } from '../../../contracts/signals.ts';
import type { ThreadState, Turn } from '../../../contracts/thread-state.ts';
import {
  PASSED_OVER,
  TYPED,
  type Choice,
  type Prompt,
  type Question,
} from '../../../contracts/turn.ts';
import { closeQuestionCard, lateCardKey, questionCard, shortened } from './cards.ts';

const CLOSED =
  'That request is closed: it was already answered, or its turn has ended. Nothing was changed.';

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
  const open = openQuestions(state).filter(({ isQuestion }) => !isQuestion);
  const [question, another] = open.filter((q) => (isTyped ? wasShown(q, at) : q.id === questionId));
  if (!turn || !question) {
    return isTyped ? 'Nothing is waiting for approval in this thread.' : CLOSED;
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

/** Whoever may prompt can send this, so it never reaches an approval. */
export function reply(state: ThreadState, signal: SignalOf<'reply'>): string | void {
  const { questionId, pick, by } = signal;
  const question = openQuestions(state).find(
    ({ id, isQuestion }) => isQuestion && id === questionId,
  );
  if (!state.turn || !question) return CLOSED;
  const text = signal.text?.trim();
  const isTyped = pick === 'typed' && question.takesText;
  if (isTyped && !text) return 'That answer is empty. Please type it again.';
  const choice: Choice | undefined =
    isTyped && text ? { id: TYPED + text, label: text, effect: 'answer' } : chosen(question, pick);
  if (!choice) return 'That request has other answers. Please use its buttons.';
  const verb = choice.effect === 'deny' ? 'Skipped' : `“${shortened(choice.label)}”, answered`;
  answer(state, question, choice, by, verb);
  state.turn.due = true;
}

/** A person who writes instead of pressing a button has answered, and must not wait behind the card. */
export function passOver(state: ThreadState, { sender, at }: Prompt): void {
  if (!state.turn || sender.isBot) return;
  for (const question of openQuestions(state).filter((q) => q.isQuestion && wasShown(q, at))) {
    const choice: Choice = { id: PASSED_OVER, label: 'A message', effect: 'deny' };
    answer(state, question, choice, sender, 'Answered with a message');
    state.turn.due = true;
  }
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

function openQuestions({ turn }: ThreadState): Question[] {
  return turn?.questions.filter(({ answer }) => !answer) ?? [];
}

/** Typed words cannot have been meant for a question whose card came after them. */
function wasShown({ shownAt }: Question, at: number): boolean {
  return shownAt !== undefined && shownAt <= at;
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
