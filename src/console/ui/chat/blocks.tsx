import type { ComponentChild, VNode } from 'preact';
import type { Block, Post } from '../../../chat/post.ts';
import { textOf } from '../../../gateways/web/wire.ts';
import { Icon } from '../design/icon.tsx';
import { Code } from './code.tsx';
import { link, Markdown } from './markdown.tsx';

const STEP_ICONS = { pending: 'ring', running: 'spinner', done: 'check', failed: 'close' } as const;

export function Blocks({ post: { blocks, live } }: { post: Post }): VNode {
  return (
    <>{blocks.map((block, index) => draw(block, Boolean(live) && index === blocks.length - 1))}</>
  );
}

function draw(block: Block, isGrowing: boolean): VNode {
  switch (block.kind) {
    case 'markdown':
      return <Markdown text={block.text} isGrowing={isGrowing} />;
    case 'code':
      return <Code text={block.text} language={block.language} />;
    case 'step':
      return (
        <p class={`step ${block.state}`}>
          <Icon name={STEP_ICONS[block.state]} label={block.state} />
          {block.title}
        </p>
      );
    case 'quote':
      return <blockquote class="plain">{block.text}</blockquote>;
    case 'note':
      return <p class="plain note">{linked(block.text)}</p>;
    case 'text':
    case 'line':
      return <p class="plain">{linked(textOf({ blocks: [block] }))}</p>;
  }
}

/** Other platforms make a bare address clickable, and the bot's words count on that. */
function linked(text: string): ComponentChild[] {
  const parts = text.split(/(https?:\/\/\S*[^\s.,;:!?)])/);
  return parts.map((part, index) => (index % 2 === 1 ? link(part, part) : part));
}
