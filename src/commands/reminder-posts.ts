import type { ChatFormat } from '../chat/chat.ts';
import type { Mention } from '../chat/places.ts';
import type { Block, Post } from '../chat/post.ts';
import { fittingLength, graphemeStart } from '../reply/fit.ts';

/** A reminder as it is posted: one message or, where escapes make it too long, as few as hold it. */
export function reminderPosts(
  format: ChatFormat,
  { from, targets, text }: { from: Mention; targets: Mention[]; text: string },
): Post[] {
  const head: Block = { kind: 'line', parts: ['⏰ Reminder from ', from, ':'] };
  const cc: Block = { kind: 'line', parts: ['cc', ...targets.flatMap((target) => [' ', target])] };
  const fits = (blocks: Block[]): boolean =>
    blocks.reduce((sum, block) => sum + format.measure(block), 0) <= format.capacity;

  const posts: Post[] = [];
  let blocks: Block[] = [head];
  for (let rest = text; rest;) {
    const fitsHere = (start: string): boolean => fits([...blocks, quote(start)]);
    const end = fitsHere(rest) ? rest.length : cutAt(rest, fittingLength(rest, fitsHere));
    blocks.push(quote(rest.slice(0, end)));
    rest = rest.slice(end);
    if (rest || !fits([...blocks, cc])) {
      posts.push({ blocks });
      blocks = [];
    }
  }
  return [...posts, { blocks: [...blocks, cc], notify: targets.map(({ id }) => id) }];
}

function quote(text: string): Block {
  return { kind: 'quote', text };
}

/** After the last space in the latter half, which keeps a link whole, or else between characters. */
function cutAt(text: string, limit: number): number {
  const afterSpace = Math.max(...[' ', '\n'].map((gap) => text.lastIndexOf(gap, limit - 1))) + 1;
  return afterSpace > limit / 2 ? afterSpace : graphemeStart(text, limit) || limit;
}
