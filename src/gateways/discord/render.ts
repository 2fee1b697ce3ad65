import { MessageFlags, roleMention, userMention } from 'discord.js';
import type { APIAllowedMentions, APIEmbed } from 'discord.js';
import remend, { type RemendOptions } from 'remend';
import type { ChatFormat } from '../../chat/chat.ts';
import { mentionsIn } from '../../chat/mentions.ts';
import type { Mention } from '../../chat/places.ts';
import type { Banner, Block, Post, StepState } from '../../chat/post.ts';
import { renderControls, type Row } from './controls.ts';
import { label } from './labels.ts';
import { codeBlock, literal, withPlainFences } from './markup.ts';

/** https://discord.com/developers/docs/resources/message#create-message-jsonform-params */
const MAX_CONTENT = 2000;
/** Boosted servers take more. https://discord.com/developers/docs/reference#uploading-files */
const MAX_UPLOAD = 10 * 2 ** 20;
/** https://discord.com/developers/docs/resources/channel#start-thread-from-message */
const MAX_THREAD_NAME = 100;
/** https://discord.com/developers/docs/resources/message#embed-object-embed-limits */
const MAX_AUTHOR = 256;
const MAX_FOOTER = 2048;
const MENTION_SIZE = userMention('0'.repeat(20)).length;

const STEP_SIGNS: Record<StepState, string> = {
  pending: '▫️',
  running: '⏳',
  done: '✅',
  failed: '❌',
};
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
  embeds: APIEmbed[];
  components: Row[];
  allowed_mentions: APIAllowedMentions;
  flags: number;
}

export const discordFormat: ChatFormat = {
  capacity: MAX_CONTENT - MENTION_SIZE,
  maxBlocks: MAX_CONTENT,
  measure: (block) => renderBlock(block).length + 1,
  drawsTables: false,
  uploadBytes: MAX_UPLOAD,
};

/** A post as the body of a new message or an edit. Discord judges mentions anew in each. */
export function renderPost(post: Post): MessageBody {
  const { blocks, live } = post;
  // A cron job is a sender too, but nobody whom Discord knows.
  const notify = new Set(post.notify?.filter((id) => /^\d+$/.test(id)));
  const named = mentionsIn(blocks);
  const roles = new Set(named.filter(({ kind }) => kind === 'role').map(({ id }) => id));
  const added = notify.difference(new Set(named.map(({ id }) => id)));
  const parts = [...blocks.map(renderBlock), [...added].map(userMention).join(' ')];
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
    embeds: [],
    components: renderControls(post),
    allowed_mentions: {
      parse: [],
      users: [...notify.difference(roles)],
      roles: [...notify.intersection(roles)],
    },
    flags: MessageFlags.SuppressEmbeds,
  };
}

/** A post as an embed, which has room for twice the text. Only `content` can ping. */
export function renderEmbed(post: Post, banner: Banner, icon?: string): MessageBody {
  const body = renderPost(post);
  const { users = [], roles = [] } = body.allowed_mentions;
  const facts = label(banner.facts.join(' · '), MAX_FOOTER);
  const embed = {
    description: renderPost({ ...post, notify: [] }).content,
    color: banner.colour,
    author: { name: label(banner.agent, MAX_AUTHOR) || 'Agent', icon_url: icon },
    footer: facts ? { text: facts } : undefined,
  };
  const content = [...users.map(userMention), ...roles.map(roleMention)].join(' ');
  return { ...body, content, embeds: [embed], flags: 0 };
}

export function threadName(title: string): string {
  return label(title, MAX_THREAD_NAME) || 'New conversation';
}

function renderBlock(block: Block): string {
  switch (block.kind) {
    case 'markdown':
      return withPlainFences(block.text);
    case 'text':
      return literal(block.text);
    case 'quote':
      return literal(block.text.trimEnd()).replace(/^/gm, '> ');
    case 'line':
      return block.parts.map(renderPart).join('');
    case 'note':
      return literal(block.text).replace(/^[ \t]*(?=\S)/gm, '-# ');
    case 'code':
      return codeBlock(block.text, block.language);
    case 'step':
      return `-# ${STEP_SIGNS[block.state]} ${literal(block.title.replace(/\s+/g, ' '))}`;
  }
}

function renderPart(part: string | Mention): string {
  if (typeof part === 'string') return literal(part);
  return part.kind === 'role' ? roleMention(part.id) : userMention(part.id);
}
