import { hash } from 'node:crypto';
import type { PermissionRequest } from '../agents/permissions.ts';
import { withoutProofs } from '../contracts/event-proof.ts';
import type { Question } from '../contracts/turn.ts';
import type { Update } from '../reply/updates.ts';

/** These leave room, on every platform, for escapes and for the line that records the answer. */
const TITLE_CHARACTERS = 200;
const DETAIL_CHARACTERS = 900;

/**
 * A request, cut to fit on a card. Nobody should approve a command whose end they cannot see, so
 * the whole of a long one is returned as `overflow`, for the reply above the card.
 */
export function fitToCard(request: PermissionRequest): {
  shown: Pick<Question, 'title' | 'detail'>;
  overflow?: Update;
} {
  const { isQuestion } = request;
  const title = withoutProofs(request.title);
  const given = request.detail && { ...request.detail, text: withoutProofs(request.detail.text) };
  const detail = given ?? (title.length > TITLE_CHARACTERS ? { text: title } : undefined);
  const heading =
    title.length <= TITLE_CHARACTERS
      ? title
      : isQuestion && !request.detail
        ? 'The agent asks:'
        : `${start(title, TITLE_CHARACTERS)}…`;
  if (!detail || detail.text.length <= DETAIL_CHARACTERS)
    return { shown: { title: heading, detail } };

  const head = start(detail.text, DETAIL_CHARACTERS);
  const rest = `${detail.text.length - head.length} more characters`;
  const cut = (where: string): Pick<Question, 'title' | 'detail'> => ({
    title: heading,
    detail: { ...detail, text: `${head}\n… ${rest}, ${where}` },
  });
  if (detail.language === 'diff') return { shown: cut('not shown') };
  // Three backticks in a row would end the block, in Discord even in the middle of a line.
  const text = `\n\n\`\`\`\n${detail.text.replaceAll('``', '`\u200b`\u200b')}\n\`\`\`\n\n`;
  return { shown: cut('shown in full above'), overflow: { kind: 'text', text } };
}

/** What the agent asks with its `ask_user` tool. */
export function plainQuestion(title: string, labels: string[]): PermissionRequest {
  const answers = labels.map(
    (label, index) => ({ id: `answer-${index + 1}`, label, effect: 'answer' }) as const,
  );
  return {
    title,
    fingerprint: hash('sha256', JSON.stringify([title, labels])),
    choices: [...answers, { id: 'deny', label: 'Skip', effect: 'deny' }],
    isQuestion: true,
    takesText: true,
  };
}

function start(text: string, length: number): string {
  return text.slice(0, length).toWellFormed();
}
