import { hash } from 'node:crypto';
import { shorten } from '../chat/shorten.ts';
import type { Mask } from '../config/mask.ts';
import type { Field, Form, Value } from './form.ts';
import type { PermissionRequest } from './permissions.ts';

/** With Type an answer and Skip, they fit Discord's 25. More options are only listed. */
const MOST_BUTTONS = 20;
/** https://docs.slack.dev/reference/block-kit/block-elements/button-element */
const LABEL_CHARACTERS = 70;
const HEADER_CHARACTERS = 30;
/** What Claude Code and Codex say above questions that speak for themselves. */
const PREAMBLES = ['Please answer the following questions.', 'Codex needs your input to continue.'];
/** Codex's pointer to its box for another answer, for which we have a button. */
export const NONE_OF_THE_ABOVE = 'None of the above';

export const SKIP = 'deny';

/** One field as a question, with the value for which each of its choices stands. */
export function questionOf(
  form: Form,
  field: Field,
  fault: string | undefined,
  mask: Mask,
): { request: PermissionRequest; values: Map<string, Value> } {
  const isMultiple = field.property.type === 'array';
  const options = field.options
    .filter(({ value }) => !field.ownWords || value !== NONE_OF_THE_ABOVE)
    .map((option) => ({ ...option, label: mask.text(option.label) }));
  const hasButtons = options.length <= MOST_BUTTONS;
  const isListed =
    isMultiple ||
    !hasButtons ||
    options.some(({ label, description }) => description || label.length > LABEL_CHARACTERS);

  const buttons: { label: string; value: Value }[] = (hasButtons ? options : []).map(
    ({ label, value }, index) => ({
      label: isListed ? `${index + 1}. ${label}` : label,
      value: isMultiple ? [String(value)] : value,
    }),
  );
  const fallback = field.property.default ?? '';
  if (options.length === 0 && fallback !== '') {
    buttons.push({ label: mask.text(`Use ${String(fallback)}`), value: fallback });
  }

  const { title, notes } = wordingOf(form, field);
  const list = options.map(
    ({ label, description }, index) =>
      `${index + 1}. ${[label, description].filter(Boolean).join(': ')}`,
  );
  const detail = [
    fault && `That answer does not fit. ${fault}.`,
    ...notes,
    isListed && list.join('\n'),
    isMultiple
      ? 'To pick several, type their numbers, such as 1, 2.'
      : !hasButtons && 'Type its number.',
  ].filter(Boolean);

  const request: PermissionRequest = {
    title: mask.text(title),
    ...(detail.length > 0 && { detail: { text: mask.text(detail.join('\n\n')) } }),
    fingerprint: hash('sha256', JSON.stringify([form.message, field])),
    choices: [
      ...buttons.map(({ label }, index) => ({
        id: `answer-${index + 1}`,
        label: shorten(label.trim(), LABEL_CHARACTERS) || '(empty)',
        effect: 'answer' as const,
      })),
      { id: SKIP, label: 'Skip', effect: 'deny' },
    ],
    isQuestion: true,
    takesText: isMultiple || !hasButtons || options.length === 0 || field.ownWords !== undefined,
  };
  const values = new Map(buttons.map(({ value }, index) => [`answer-${index + 1}`, value]));
  return { request, values };
}

/** Claude Code has the question in `description` and its header in `title`; Codex the other way. */
function wordingOf({ message, fields }: Form, field: Field): { title: string; notes: string[] } {
  const { title, description } = field.property;
  const own = [title, description].filter((text): text is string => Boolean(text));
  const preamble = message && !PREAMBLES.includes(message) ? [message] : [];
  const texts = [...new Set(fields.length === 1 ? [...preamble, ...own] : own)];
  const question = texts.find((text) => text.endsWith('?')) ?? texts[0] ?? field.name;
  const header = own.find(
    (text) => question.endsWith('?') && text !== question && text.length <= HEADER_CHARACTERS,
  );
  const notes = new Set([...(field === fields[0] ? preamble : []), ...own]);
  const count = fields.length > 1 ? ` (${fields.indexOf(field) + 1} of ${fields.length})` : '';
  return {
    title: `${header ? `${header}: ` : ''}${question}${count}`,
    notes: [...notes].filter((text) => text !== question && text !== header),
  };
}
