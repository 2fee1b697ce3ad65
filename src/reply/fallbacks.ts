import type { ChatFormat } from '../chat/chat.ts';
import { spell } from '../chat/mentions.ts';
import type { Block, Post } from '../chat/post.ts';
import { clip } from './fit.ts';
import { NOT_SHOWN, REST_NOT_SHOWN } from './wording.ts';

export type Form = (post: Post, format: ChatFormat) => Post;

/** The forms in which a post is offered to a platform that rejects it, each simpler than the last. */
export const FORMS: readonly Form[] = [
  (post) => post,
  (post, format) => {
    const fits = (text: string): boolean =>
      format.measure({ kind: 'text', text }) <= format.capacity;
    const text = clip(post.blocks.map(words).join('\n'), fits, REST_NOT_SHOWN);
    return { ...post, blocks: [{ kind: 'text', text }] };
  },
  (post) => ({ ...post, blocks: [{ kind: 'note', text: NOT_SHOWN }] }),
];

function words(block: Block): string {
  if (block.kind === 'line') return block.parts.map(spell).join('');
  return block.kind === 'step' ? `${block.title} (${block.state})` : block.text;
}
