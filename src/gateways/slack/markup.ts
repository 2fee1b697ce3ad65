import { z } from 'zod';
import type { Mention } from '../../chat/places.ts';
import type { Attachment, Message } from './message.ts';

// https://docs.slack.dev/messaging/formatting-message-text
export const escape = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const unescape = (text: string): string =>
  text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');

const MENTION = /<(@|!subteam\^)(\w+)(?:\|@?([^<>]*))?> ?/g;

/** Each person and user group that is mentioned, once, under the name that the markup gives. */
export function mentionsIn(markup: string): Mention[] {
  const mentions = new Map<string, Mention>();
  for (const [, sign, id = '', label] of markup.matchAll(MENTION)) {
    mentions.set(id, { kind: sign === '@' ? 'user' : 'role', id, name: unescape(label || id) });
  }
  return [...mentions.values()];
}

export function withoutMentionsOf(ids: string[], markup: string): string {
  return markup.replace(MENTION, (mention, _, id: string) => (ids.includes(id) ? '' : mention));
}

/** Slack's markup as plain text. `names` holds the names of those mentioned, by id. */
export function toPlainText(markup: string, names: ReadonlyMap<string, string>): string {
  const spelledOut = markup.replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target, label) =>
    spellOut(target, label, names),
  );
  return unescape(spelledOut);
}

function spellOut(target: string, label = '', names: ReadonlyMap<string, string>): string {
  const id = target.replace(/^(!subteam\^|.)/, '');
  if (/^(@|!subteam\^)/.test(target)) return `@${escape(names.get(id) ?? (label || id))} (${id})`;
  if (target.startsWith('#')) return label ? `#${label} (${id})` : target;
  if (target.startsWith('!')) return label || `@${id}`;
  // Slack makes a link of anything that looks like an address, such as `main.py`.
  const wasTyped = target === label || target.replace(/^\w+:(\/\/)?/, '') === label;
  return wasTyped ? label : label ? `${label} (${target})` : target;
}

export const isShared = (attachment: Attachment): boolean =>
  Boolean(attachment.is_share ?? attachment.is_msg_unfurl);

/** All that a message says, as markup. An app's `text` is often empty, or only a preview. */
export function markupOf({ text, blocks, attachments, bot_id }: Message): string {
  if (text && !bot_id) return text;
  const cards = attachments.filter((attachment) => !isShared(attachment));
  return lines([lines(blocks.map(blockMarkup)) || text, ...cards.map(attachmentMarkup)]);
}

export function attachmentMarkup(attachment: Attachment): string {
  const { pretext, title, text, fields, blocks = [], fallback } = attachment;
  const rows = (fields ?? []).map((field) => `${field.title ?? ''}: ${String(field.value)}`);
  return lines([pretext, title, text, ...rows, ...blocks.map(blockMarkup)]) || (fallback ?? '');
}

const lines = (parts: (string | null | undefined)[]): string => parts.filter(Boolean).join('\n');

const Piece = z.object({
  type: z.string(),
  text: z.unknown().optional(),
  title: z.unknown().optional(),
  url: z.string().optional(),
  user_id: z.string().optional(),
  usergroup_id: z.string().optional(),
  name: z.string().optional(),
  elements: z.array(z.unknown()).default([]),
  fields: z.array(z.unknown()).default([]),
  rows: z.array(z.array(z.unknown())).default([]),
});

/** Slack stores our Markdown as rich text, headers and tables, so this reads our posts too. */
function blockMarkup(node: unknown): string {
  if (typeof node === 'string') return escape(node);
  const { data: piece } = Piece.safeParse(node);
  if (!piece) return '';
  const children = piece.elements.map(blockMarkup);
  switch (piece.type) {
    case 'actions':
      return '';
    case 'mrkdwn':
    case 'plain_text':
      return String(piece.text);
    case 'user':
      return `<@${piece.user_id}>`;
    case 'usergroup':
      return `<!subteam^${piece.usergroup_id}>`;
    case 'emoji':
      return `:${piece.name}:`;
    case 'link':
      return `<${escape(piece.url ?? '')}|${blockMarkup(piece.text)}>`;
    case 'rich_text_section':
    case 'rich_text_quote':
      return children.join('');
    case 'rich_text_preformatted':
      return `\`\`\`\n${children.join('')}\n\`\`\``;
    case 'rich_text_list':
      return lines(children.map((item) => `- ${item}`));
    case 'table':
      return lines(piece.rows.map((row) => row.map(blockMarkup).join(' | ')));
    default:
      return lines([...[piece.title, piece.text, ...piece.fields].map(blockMarkup), ...children]);
  }
}

const Actions = z.object({ elements: z.array(z.object({ action_id: z.string() })) });

export function buttonIdsOf({ blocks }: Message): string[] {
  const buttons = blocks.flatMap((block) => Actions.safeParse(block).data?.elements ?? []);
  return buttons.map((button) => button.action_id);
}
