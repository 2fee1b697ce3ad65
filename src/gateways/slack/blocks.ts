import type { types } from '@slack/bolt';
import { fromMarkdown } from 'mdast-util-from-markdown';
import remend from 'remend';
import type { ChatFormat } from '../../chat/chat.ts';
import type { Block, Button, Post, StepState } from '../../chat/post.ts';
import { escape } from './markup.ts';
import { defuse } from './pings.ts';

// https://docs.slack.dev/reference/block-kit/blocks
const MAX_BLOCKS = 50;
const MAX_CONTEXT_TEXT = 3000;
const MAX_BUTTONS_IN_ROW = 25;
const MAX_LABEL = 75;
/** `text` is only what a notification shows. Escaped, this stays under `chat.update`'s 4000 bytes. */
const PREVIEW_LENGTH = 300;
const BLOCK_OVERHEAD = 16;

const MARKS: Record<StepState, string> = { pending: '⬜', running: '⏳', done: '✅', failed: '❌' };

export const format: ChatFormat = {
  // Bytes. Markdown blocks take 12,000 characters in all, and a stream fills at about 10,600 bytes.
  capacity: 10_000,
  maxBlocks: MAX_BLOCKS - 5,
  drawsTables: true,
  measure(block) {
    const text = textOf(block);
    const isEscaped = block.kind === 'note' || block.kind === 'step';
    return Buffer.byteLength(isEscaped ? escape(text) : defuse(text)) + BLOCK_OVERHEAD;
  },
};

export interface Content extends Record<string, unknown> {
  text: string;
  blocks: types.KnownBlock[];
}

/** A post as the arguments of a write. `asText` gives up Markdown, for when Slack refuses it. */
export function contentOf(post: Post, { asText = false } = {}): Content {
  const shown = post.blocks.filter((block) => textOf(block).trim() !== '');
  const words = shown.map(textOf).join('\n');
  const pings = (post.notify ?? []).filter((id) => /^\w+$/.test(id)).map((id) => `<@${id}>`);
  const head: types.KnownBlock[] = [];
  if (pings.length > 0) head.push({ type: 'section', text: mrkdwn(pings.join(' ')) });
  const foot = buttonRows(post.buttons ?? []);

  const healed = shown.map((block) => (post.live && block === shown.at(-1) ? heal(block) : block));
  const lifted = healed.flatMap(liftCode);
  const body = head.length + lifted.length + foot.length <= MAX_BLOCKS ? lifted : healed;
  const drawn = asText || !words ? [literal(words || '…')] : body.map(draw);
  return {
    text: [...pings, escape(defuse(clip(words, PREVIEW_LENGTH))) || '…'].join(' '),
    blocks: [...head, ...drawn, ...foot],
    parse: 'none',
  };
}

export function buttonRows(buttons: Button[]): types.ActionsBlock[] {
  const rows: types.ActionsBlock[] = [];
  for (let start = 0; start < buttons.length; start += MAX_BUTTONS_IN_ROW) {
    const elements = buttons
      .slice(start, start + MAX_BUTTONS_IN_ROW)
      .map(({ id, label, style }): types.Button => ({
        type: 'button',
        action_id: id,
        text: { type: 'plain_text', text: clip(label, MAX_LABEL) || '…', emoji: false },
        style,
      }));
    rows.push({ type: 'actions', elements });
  }
  return rows;
}

/** Rich text is never parsed, and neither is `plain_text`, so only Markdown needs defusing. */
export function draw(block: Block): types.KnownBlock {
  const text = textOf(block);
  switch (block.kind) {
    case 'markdown':
      return { type: 'markdown', text: defuse(text) };
    case 'text':
      return literal(text);
    case 'code': {
      const code: types.RichTextPreformatted = {
        type: 'rich_text_preformatted',
        elements: [{ type: 'text', text }],
        language: block.language,
      };
      return { type: 'rich_text', elements: [code] };
    }
    case 'note':
    case 'step':
      if (escape(text).length > MAX_CONTEXT_TEXT) return literal(text);
      return {
        type: 'context',
        elements: [{ type: 'plain_text', text: escape(text), emoji: false }],
      };
  }
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).toWellFormed()}…`;
}

export const textOf = (block: Block): string =>
  block.kind === 'step' ? `${MARKS[block.state]} ${block.title}` : block.text;

const mrkdwn = (text: string): types.MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

function literal(text: string): types.RichTextBlock {
  return {
    type: 'rich_text',
    elements: [{ type: 'rich_text_section', elements: [{ type: 'text', text }] }],
  };
}

function heal(block: Block): Block {
  if (block.kind !== 'markdown') return block;
  const text = remend(block.text, { linkMode: 'text-only', katex: false });
  return text.trim() ? { ...block, text } : block;
}

/** Takes code that looks like a ping out of Markdown, since defusing would change it. */
function liftCode(block: Block): Block[] {
  if (block.kind !== 'markdown' || defuse(block.text) === block.text) return [block];
  const pieces: Block[] = [];
  let from = 0;
  for (const node of fromMarkdown(block.text).children) {
    if (node.type !== 'code' || defuse(node.value) === node.value) continue;
    pieces.push(
      { kind: 'markdown', text: block.text.slice(from, node.position?.start.offset) },
      { kind: 'code', text: node.value, language: node.lang ?? undefined },
    );
    from = node.position?.end.offset ?? from;
  }
  pieces.push({ kind: 'markdown', text: block.text.slice(from) });
  return pieces.filter((piece) => textOf(piece).trim() !== '');
}
