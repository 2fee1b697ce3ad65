import type { Person } from '../../../chat/places.ts';
import type { Block, Button } from '../../../chat/post.ts';
import { buttonId } from '../../../contracts/buttons.ts';
import type { Letter } from '../../../contracts/thread-state.ts';
import type { Prompt, Question } from '../../../contracts/turn.ts';
import { dollars } from '../../../contracts/usage.ts';

/** The card that asks. It pings, because an edit of the reply would make no phone buzz. */
export function questionCard(question: Question, asker: Person | undefined): Letter {
  const buttons = question.choices.map((choice, position): Button => {
    const id = buttonId(question.isQuestion ? 'reply' : 'answer', question.id, `${position}`);
    if (choice.effect === 'answer') return { id, label: choice.label };
    return choice.effect === 'allow'
      ? { id, label: 'Allow once', style: 'primary' }
      : { id, label: choice.label, style: question.isQuestion ? undefined : 'danger' };
  });
  if (question.takesText) {
    const id = buttonId('reply', question.id, 'typed');
    // It stands with the other answers, before Skip.
    buttons.splice(-1, 0, { id, label: 'Type an answer', form: true });
  }
  if (question.choices.some(({ effect }) => effect === 'allow')) {
    const id = buttonId('answer', question.id, 'allow-all');
    buttons.push({ id, label: 'Allow all in this thread' });
  }
  const post = { blocks: questionBlocks(question), buttons, notify: asker && [asker.id] };
  return { kind: 'card', key: question.id, post };
}

export function closeQuestionCard(question: Question, outcome: string): Letter {
  return closed(question.id, questionBlocks(question), outcome);
}

function questionBlocks({ title, detail, isQuestion }: Question): Block[] {
  const heading: Block = { kind: 'text', text: `${isQuestion ? '❓' : '🔐'} ${title}` };
  if (!detail) return [heading];
  return [
    heading,
    isQuestion && !detail.language
      ? { kind: 'text', text: detail.text }
      : { kind: 'code', ...detail },
  ];
}

export function lateCardKey(prompt: Prompt): string {
  return `late:${prompt.message.id}`;
}

export function lateCard(prompt: Prompt, now: number): Letter {
  const { id } = prompt.message;
  const text = `I was away when this was sent, ${span(now - prompt.at)} ago. Should I still run it?`;
  return {
    kind: 'card',
    key: lateCardKey(prompt),
    post: {
      blocks: [{ kind: 'text', text }, excerpt(prompt)],
      buttons: [
        { id: buttonId('late', id, 'run'), label: 'Run', style: 'primary' },
        { id: buttonId('late', id, 'skip'), label: 'Skip' },
      ],
      notify: prompt.sender.isBot ? undefined : [prompt.sender.id],
    },
  };
}

export function closeLateCard(prompt: Prompt, outcome: string): Letter {
  return closed(lateCardKey(prompt), [excerpt(prompt)], outcome);
}

export function budgetCard(
  key: string,
  { budget, limit, spent }: { budget: 'thread' | 'daily'; limit: number; spent: number },
  raiseTo: number,
): Letter {
  const sums = `${dollars(spent)} of its ${dollars(limit)}`;
  const isDaily = budget === 'daily';
  const text = isDaily
    ? `Paused: this project has spent ${sums} for today. Messages wait until midnight UTC, or until an admin raises the daily budget to ${dollars(raiseTo)}.`
    : `Paused: this thread has spent ${sums}. Messages wait until an admin raises its budget to ${dollars(raiseTo)}.`;
  const id = buttonId('raise', key, ...(isDaily ? [`${raiseTo}`] : []));
  const buttons: Button[] = [{ id, label: 'Raise and go on', style: 'primary' }];
  return { kind: 'card', key, post: { blocks: [{ kind: 'text', text }], buttons } };
}

export function closeBudgetCard(key: string, outcome: string): Letter {
  return closed(key, [{ kind: 'text', text: 'A budget paused this thread.' }], outcome);
}

export function closed(key: string, blocks: Block[], outcome: string): Letter {
  return {
    kind: 'close-card',
    key,
    post: { blocks: [...blocks, { kind: 'note', text: outcome }] },
  };
}

function excerpt({ sender, text }: Prompt): Block {
  return { kind: 'text', text: `${sender.displayName}: ${shortened(text)}` };
}

export function shortened(text: string): string {
  return text.length > 200 ? `${text.slice(0, 200).toWellFormed()}…` : text;
}

export function span(ms: number): string {
  if (ms < 59_000) return `${Math.max(Math.round(ms / 1000), 1)} s`;
  const minutes = Math.round(ms / 60_000);
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}
