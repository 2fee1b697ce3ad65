import { ButtonStyle, ComponentType, MessageFlags, userMention } from 'discord.js';
import type { APIActionRowComponent, APIAllowedMentions } from 'discord.js';
import type { APIButtonComponentWithCustomId } from 'discord.js';
import remend, { type RemendOptions } from 'remend';
import type { ChatFormat } from '../../chat/chat.ts';
import type { Block, Button, Post, StepState } from '../../chat/post.ts';
import { codeBlock, literal, withPlainFences } from './markup.ts';

/** https://discord.com/developers/docs/resources/message#create-message-jsonform-params */
const MAX_CONTENT = 2000;
/** https://discord.com/developers/docs/components/reference#button */
const MAX_LABEL = 80;
const BUTTONS_PER_ROW = 5;
/** https://discord.com/developers/docs/resources/channel#start-thread-from-message */
const MAX_THREAD_NAME = 100;
const MENTION_SIZE = userMention('0'.repeat(20)).length;

const STEP_SIGNS: Record<StepState, string> = {
  pending: '▫️',
  running: '⏳',
  done: '✅',
  failed: '❌',
};
const BUTTON_STYLES = { primary: ButtonStyle.Primary, danger: ButtonStyle.Danger } as const;
/** Discord draws no HTML or maths, so text that looks like them is left alone. */
const HEALING: RemendOptions = {
  linkMode: 'text-only',
  images: false,
  htmlTags: false,
  katex: false,
  comparisonOperators: false,
  setextHeadings: false,
  singleTilde: false,
};

export interface MessageBody {
  content: string;
  components: APIActionRowComponent<APIButtonComponentWithCustomId>[];
  allowed_mentions: APIAllowedMentions;
  flags: number;
}

export const discordFormat: ChatFormat = {
  capacity: MAX_CONTENT - MENTION_SIZE,
  maxBlocks: MAX_CONTENT,
  measure: (block) => renderBlock(block).length + 1,
  drawsTables: false,
};

/** A post as the body of a new message or an edit. Discord judges mentions anew in each. */
export function renderPost({ blocks, buttons = [], notify = [], live }: Post): MessageBody {
  const parts = [...blocks.map(renderBlock), notify.map(userMention).join(' ')];
  const join = (lines: string[]): string => lines.filter(Boolean).join('\n').trim().toWellFormed();
  let content = join(parts);

  const growing = live ? blocks.findLastIndex((block) => block.kind === 'markdown') : -1;
  const halfWritten = parts[growing];
  if (halfWritten) {
    const healed = join(parts.with(growing, remend(halfWritten, HEALING)));
    if (healed.length <= MAX_CONTENT) content = healed;
  }
  return {
    // Discord refuses an empty message.
    content: content || '…',
    components: renderButtons(buttons),
    allowed_mentions: { parse: [], users: [...new Set(notify)] },
    flags: MessageFlags.SuppressEmbeds,
  };
}

export function threadName(title: string): string {
  return shorten(title.replace(/[\s\p{Cc}]+/gu, ' ').trim(), MAX_THREAD_NAME) || 'New conversation';
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case 'markdown':
      return withPlainFences(block.text);
    case 'text':
      return literal(block.text);
    case 'note':
      return literal(block.text).replace(/^[ \t]*(?=\S)/gm, '-# ');
    case 'code':
      return codeBlock(block.text, block.language);
    case 'step':
      return `-# ${STEP_SIGNS[block.state]} ${literal(block.title.replace(/\s+/g, ' '))}`;
  }
}

function renderButtons(buttons: Button[]): MessageBody['components'] {
  return Array.from({ length: Math.ceil(buttons.length / BUTTONS_PER_ROW) }, (_, row) => ({
    type: ComponentType.ActionRow,
    components: buttons.slice(row * BUTTONS_PER_ROW, (row + 1) * BUTTONS_PER_ROW).map((button) => ({
      type: ComponentType.Button,
      custom_id: button.id,
      label: shorten(button.label, MAX_LABEL),
      style: button.style ? BUTTON_STYLES[button.style] : ButtonStyle.Secondary,
    })),
  }));
}

/** Cuts between graphemes, to at most `max` UTF-16 units. */
export function shorten(text: string, max: number): string {
  if (text.length <= max) return text.toWellFormed();
  const end = new Intl.Segmenter().segment(text.slice(0, max + 1)).containing(max - 1)?.index;
  return `${text.slice(0, end).trimEnd().toWellFormed()}…`;
}
