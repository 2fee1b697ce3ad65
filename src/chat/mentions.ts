import type { Mention } from './places.ts';
import type { Block } from './post.ts';

/** The people and roles that a post's lines name. */
export function mentionsIn(blocks: Block[]): Mention[] {
  return blocks
    .flatMap((block) => (block.kind === 'line' ? block.parts : []))
    .filter((part) => typeof part !== 'string');
}

/** A part of a line as plain text, which pings nobody. */
export function spell(part: string | Mention): string {
  return typeof part === 'string' ? part : `@${part.name}`;
}
