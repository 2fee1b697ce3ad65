import { mentionsIn } from '../../chat/mentions.ts';
import type { Block, Post } from '../../chat/post.ts';
import { cut } from '../../reply/cut.ts';
import { fittingLength, graphemeStart } from '../../reply/fit.ts';
import { discordFormat } from './render.ts';

const { capacity } = discordFormat;
const fits = (block: Block): boolean => discordFormat.measure(block) <= capacity;

/** A post as one message or, if it is too long, as several. Its controls go on the last. */
export function paginate(post: Post): { leading: Post[]; last: Post } {
  const leading: Post[] = [];
  let { notify = [] } = post;
  let blocks: Block[] = [];
  let size = 0;
  for (const block of post.blocks.flatMap((whole) => [...pieces(whole)])) {
    const more = discordFormat.measure(block);
    if (size + more > capacity && blocks.length > 0) {
      const named = new Set(mentionsIn(blocks).map(({ id }) => id));
      leading.push({ blocks, notify: notify.filter((id) => named.has(id)) });
      notify = notify.filter((id) => !named.has(id));
      [blocks, size] = [[], 0];
    }
    blocks.push(block);
    size += more;
  }
  return { leading, last: { ...post, blocks, notify } };
}

function* pieces(block: Block): Generator<Block> {
  if (fits(block)) {
    yield block;
  } else if (block.kind === 'step') {
    yield* pieces({ kind: 'note', text: block.title });
  } else if (block.kind === 'line') {
    for (const part of block.parts) {
      if (typeof part === 'string') yield* pieces({ kind: 'text', text: part });
      else yield { kind: 'line', parts: [part] };
    }
  } else {
    let { text } = block;
    while (text) {
      const [head, rest] = cutOnce(block, text);
      yield { ...block, text: head };
      text = rest;
    }
  }
}

/** What fits, ending at a line or a word where it can, and what is left. */
function cutOnce(block: Extract<Block, { text: string }>, text: string): [string, string] {
  const textFits = (start: string): boolean => fits({ ...block, text: start });
  const window = text.slice(0, 2 * capacity);
  if (window === text && textFits(text)) return [text, ''];
  const seamed = block.kind === 'markdown' && cut(window, textFits, capacity / 4);
  if (seamed) return [seamed.head, seamed.reopen + seamed.rest + text.slice(window.length)];

  const length = fittingLength(window, textFits);
  const gap = ['\n', ' ']
    .map((space) => window.lastIndexOf(space, length))
    .find((at) => at > length / 2);
  if (gap) return [text.slice(0, gap), text.slice(gap + 1)];
  const end = graphemeStart(window, length) || length;
  return [text.slice(0, end), text.slice(end)];
}
