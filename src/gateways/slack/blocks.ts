import type { types } from '@slack/bolt';
import remend from 'remend';
import type { ChatFormat } from '../../chat/chat.ts';
import { mentionsIn, spell } from '../../chat/mentions.ts';
import type { Mention } from '../../chat/places.ts';
import type { Block, Post, StepState } from '../../chat/post.ts';
import { shorten } from '../../chat/shorten.ts';
import { controlRows } from './controls.ts';
import { escape } from './markup.ts';
import { defuse } from './pings.ts';
import { drawMarkdown, preformatted } from './rich-text.ts';

// https://docs.slack.dev/reference/block-kit/blocks
const MAX_BLOCKS = 50;
const MAX_CONTEXT_TEXT = 3000;
/** `text` is only what a notification shows. Escaped, this stays under `chat.update`'s 4000 bytes. */
const PREVIEW_LENGTH = 300;
const BLOCK_OVERHEAD = 16;

const MARKS: Record<StepState, string> = { pending: '⬜', running: '⏳', done: '✅', failed: '❌' };

export const format: ChatFormat = {
  // Bytes. Markdown blocks take 12,000 characters in all, and a stream fills at about 10,600 bytes.
  capacity: 10_000,
  maxBlocks: MAX_BLOCKS - 5,
  drawsTables: true,
  // Slack takes 1 GB. This bound is ours, since a file is held in memory.
  uploadBytes: 10 * 1024 * 1024,
  measure(block) {
    const text = textOf(block);
    const isEscaped = block.kind === 'note' || block.kind === 'step';
    return Buffer.byteLength(isEscaped ? escape(text) : defuse(text)) + BLOCK_OVERHEAD;
  },
};

/** A preview would have Slack fetch any address that the agent writes. */
export const NO_PREVIEWS = { unfurl_links: false, unfurl_media: false };

export interface Content extends Record<string, unknown> {
  text: string;
  blocks: types.KnownBlock[];
}

interface ContentOptions {
  /** Gives up Markdown, for when Slack refuses it. */
  asText?: boolean;
  /** The thread that a private message is shown in. */
  rootId?: string;
}

/** A post as the arguments of a write. */
export function contentOf(post: Post, { asText, rootId }: ContentOptions = {}): Content {
  const shown = post.blocks.filter((block) => textOf(block).trim() !== '');
  const words = shown.map(textOf).join('\n');
  const notify = (post.notify ?? []).filter((id) => /^\w+$/.test(id));
  const mentions = mentionsIn(shown);
  const mentionOf = (id: string): Mention | undefined => mentions.find((part) => part.id === id);
  const ping = (id: string): string =>
    mentionOf(id)?.kind === 'role' ? `<!subteam^${id}>` : `<@${id}>`;
  const added = notify.filter((id) => asText || !mentionOf(id)).map(ping);
  const head: types.KnownBlock[] = [];
  if (added.length > 0) head.push({ type: 'section', text: mrkdwn(added.join(' ')) });
  const foot = controlRows(post, rootId);

  const healed = shown.map((block) => (post.live && block === shown.at(-1) ? heal(block) : block));
  const exact = healed.flatMap((block) =>
    block.kind === 'markdown' ? drawMarkdown(block.text) : draw(block, notify),
  );
  const fits = head.length + exact.length + foot.length <= MAX_BLOCKS;
  const body = fits ? exact : healed.map((block) => draw(block, notify));
  return {
    text: [...notify.map(ping), escape(defuse(shorten(words, PREVIEW_LENGTH))) || '…'].join(' '),
    blocks: [...head, ...(asText || !words ? [literal(words || '…')] : body), ...foot],
    parse: 'none',
  };
}

/** Rich text is never parsed, and neither is `plain_text`, so only Markdown needs defusing. */
export function draw(block: Block, notify: string[] = []): types.KnownBlock {
  const text = textOf(block);
  switch (block.kind) {
    case 'markdown':
      return { type: 'markdown', text: defuse(text) };
    case 'text':
      return literal(text);
    case 'quote':
      return richText({ type: 'rich_text_quote', elements: [{ type: 'text', text }] });
    case 'line': {
      const elements = block.parts.filter(Boolean).map((part) => drawPart(part, notify));
      return richText({ type: 'rich_text_section', elements });
    }
    case 'code':
      return richText(preformatted(text, block.language));
    case 'note':
    case 'step':
      if (escape(text).length > MAX_CONTEXT_TEXT) return literal(text);
      return {
        type: 'context',
        elements: [{ type: 'plain_text', text: escape(text), emoji: false }],
      };
  }
}

export function textOf(block: Block): string {
  if (block.kind === 'line') return block.parts.map(spell).join('');
  return block.kind === 'step' ? `${MARKS[block.state]} ${block.title}` : block.text;
}

/** Slack has no mention that does not ping, so anyone who is not to be pinged is only named. */
function drawPart(part: string | Mention, notify: string[]): types.RichTextElement {
  if (typeof part === 'string' || !notify.includes(part.id))
    return { type: 'text', text: spell(part) };
  if (part.kind === 'role') return { type: 'usergroup', usergroup_id: part.id };
  return { type: 'user', user_id: part.id };
}

const mrkdwn = (text: string): types.MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });

const richText = (part: types.RichTextBlockElement): types.RichTextBlock => ({
  type: 'rich_text',
  elements: [part],
});

const literal = (text: string): types.RichTextBlock =>
  richText({ type: 'rich_text_section', elements: [{ type: 'text', text }] });

function heal(block: Block): Block {
  if (block.kind !== 'markdown') return block;
  const text = remend(block.text, { linkMode: 'text-only', katex: false });
  return text.trim() ? { ...block, text } : block;
}
