import type { Nodes } from 'mdast';
import { endOf, lineBefore, marginOf, nodesAround, parse, startOf } from './markdown-tree.ts';

/** What makes Markdown whole on both sides of a cut. */
export interface Seam {
  /** Follows the text before the cut. */
  close: string;
  /** Goes before the text after the cut. */
  reopen: string;
}

export const NO_SEAM: Seam = { close: '', reopen: '' };

const LEAVES = new Set(['code', 'table', 'paragraph', 'heading']);

/** The seam for a cut at `at`, inside the nodes of `path`. */
export function seamAt(text: string, path: Nodes[], at: number): Seam {
  const leaf = path.find((node) => LEAVES.has(node.type));
  const midLine = text[at - 1] !== '\n';
  const margin = leaf ? marginOf(text, leaf) : '';
  const resume = midLine ? margin : '';
  const fence = leaf && fenceOf(text, leaf);
  if (fence) {
    return {
      close: `${midLine ? '\n' : ''}${margin}${fence.marker}`,
      reopen: `${relist(text, path, margin)}${fence.marker}${fence.language}\n${resume}`,
    };
  }
  if (leaf?.type === 'table' && at >= bodyStart(text, leaf)) {
    const header = text.slice(startOf(leaf), bodyStart(text, leaf));
    const row = midLine ? `${margin}| ` : '';
    return { close: '', reopen: relist(text, path, margin) + header + row };
  }
  if (midLine) return { close: '', reopen: relist(text, path, margin) };
  const lists = relist(text, path, /^[ >]*/.exec(text.slice(at))?.[0] ?? '');
  return { close: '', reopen: /[^ >]/.test(lists) ? `${lists.trimEnd()}\n` : '' };
}

/** The seam for text that stops here for now. Only a fence that is still open needs one. */
export function seamAtEnd(text: string): Seam {
  if (!/```|~~~/.test(text)) return NO_SEAM;
  const written = text.trimEnd();
  const path = nodesAround(parse(written), written.length - 1);
  const leaf = path.at(-1);
  const fence = leaf && fenceOf(written, leaf);
  if (!fence) return NO_SEAM;
  const lastLine = lineBefore(written, written.length);
  const closer = new RegExp(`^[\\s>]*${fence.marker}+$`);
  const closed = written.includes('\n', startOf(leaf)) && closer.test(lastLine);
  return closed ? NO_SEAM : seamAt(text, path, text.length);
}

/** Whether a cut would leave an empty code block, or a table's header with no row. */
export function strands(text: string, node: Nodes, at: number): boolean {
  if (node.type === 'table') return at <= bodyStart(text, node);
  if (!fenceOf(text, node)) return false;
  const before = text.slice(startOf(node), at).trimEnd();
  return !before.includes('\n') || !/[^\s>`~]/.test(text.slice(at, endOf(node)));
}

function fenceOf(text: string, node: Nodes): { marker: string; language: string } | undefined {
  if (node.type !== 'code') return undefined;
  const marker = /^(?:`{3,}|~{3,})/.exec(text.slice(startOf(node)))?.[0];
  const language = node.lang && node.lang.length <= 32 ? node.lang : '';
  return marker ? { marker, language } : undefined;
}

/** Where a table's rows begin, after its header and the rule below that. */
function bodyStart(text: string, table: Nodes): number {
  const ruleEnd = text.indexOf('\n', text.indexOf('\n', startOf(table)) + 1);
  return ruleEnd < 0 ? Infinity : ruleEnd + 1;
}

/**
 * Puts the markers of the open list items back into a deep margin, which would otherwise start
 * an indented code block: https://spec.commonmark.org/0.31.2/#indented-code-blocks
 */
function relist(text: string, path: Nodes[], margin: string): string {
  if (!margin.includes('    ')) return margin;
  let marked = margin;
  for (const item of path.filter((node) => node.type === 'listItem')) {
    const column = lineBefore(text, startOf(item)).length;
    const marker = /^\S+/.exec(text.slice(startOf(item)))?.[0] ?? '';
    marked = marked.slice(0, column) + marker + marked.slice(column + marker.length);
  }
  return marked;
}
