import type { Nodes, Root } from 'mdast';
import { fittingLength, graphemeStart, type Fits } from './fit.ts';
import { nodesAround, parse, startOf } from './markdown-tree.ts';
import { NO_SEAM, seamAt, strands } from './seam.ts';

export interface Cut {
  /** Whole Markdown that fits. */
  head: string;
  /** What the next message starts with, to go on in the same fence, table, list or quote. */
  reopen: string;
  rest: string;
}

/** Good places to cut, best first: paragraph, list item, line, sentence, word. */
const BOUNDARIES = [
  /\n(?:[ \t\r]*\n)+/g,
  /\n(?=(?:[-*+]|\d+[.)]) )/g,
  /\n/g,
  /[.!?]["')\]]* +|[。！？；…؟।]+[」』）”’]*/g,
  / +|[，、]/g,
];
const SPANS = new Set(['link', 'image', 'inlineCode', 'strong', 'emphasis', 'delete']);

/**
 * Cuts off as much Markdown as fits, at the best place in the latter half of that, or returns
 * undefined if not even one character fits. `reopen` is never longer than `longestReopen`.
 */
export function cut(text: string, fits: Fits, longestReopen: number): Cut | undefined {
  const tree = parse(text);
  // The very end is not yet understood: it may be half of a closing fence, or of a grapheme.
  const unsettled = /[\s>`~]*$/.exec(text.slice(-40))?.[0].length ?? 0;
  let limit = Math.min(fittingLength(text, fits), text.length - unsettled - 2);
  while (limit > 0) {
    const at = boundary(text, tree, limit) ?? anywhere(text, limit);
    if (at === 0) break;
    const seam = seamAt(text, nodesAround(tree, at), at);
    // To repeat as much as was cut off would never end.
    const repeatable = seam.reopen.length < Math.min(at, longestReopen);
    const { close, reopen } = repeatable ? seam : NO_SEAM;
    const head = text.slice(0, at) + close;
    if (fits(head)) return { head, reopen, rest: text.slice(at) };
    limit = Math.min(at - 1, limit - close.length);
  }
  return undefined;
}

function boundary(text: string, tree: Root, limit: number): number | undefined {
  for (const pattern of BOUNDARIES) {
    const found = text
      .matchAll(pattern)
      .map((match) => match.index + match[0].length)
      .filter((at) => at >= limit / 2 && at <= limit)
      .toArray()
      .findLast((at) => isClean(text, tree, at));
    if (found !== undefined) return found;
  }
  return undefined;
}

function isClean(text: string, tree: Root, at: number): boolean {
  // At the start of a message, these would be markup.
  if (text[at - 1] !== '\n' && /^(?:[#>|]|[-*+] |```|~~~)/.test(text.slice(at))) return false;
  const path = nodesAround(tree, at);
  if (path.some((node) => SPANS.has(node.type) || strands(text, node, at))) return false;
  return !inUnfinishedSpan(text, path.at(-1), at) && graphemeStart(text, at) === at;
}

/** A link, code span or bold text whose end has not arrived yet is plain text to the parser. */
function inUnfinishedSpan(text: string, node: Nodes | undefined, at: number): boolean {
  if (node?.type !== 'text' || text.includes('\n', at)) return false;
  return /(?:\[|`|\*\*)[^\n]{0,200}$/.test(text.slice(startOf(node), at));
}

/** Between graphemes or, inside one that is larger than a message, between code points. */
function anywhere(text: string, limit: number): number {
  return graphemeStart(text, limit) || (text.slice(0, limit).isWellFormed() ? limit : limit - 1);
}
