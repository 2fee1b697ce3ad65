import type { Nodes, Root } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';

const GFM = {
  extensions: [gfm()],
  // The one transform finds further bare links, and makes nodes that have no position.
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
};

export function parse(text: string): Root {
  return fromMarkdown(text, GFM);
}

export function startOf(node: Nodes): number {
  return node.position?.start.offset ?? 0;
}

export function endOf(node: Nodes): number {
  return node.position?.end.offset ?? 0;
}

/** The nodes that have text on both sides of `offset`, outermost first. */
export function nodesAround(tree: Root, offset: number): Nodes[] {
  const path: Nodes[] = [];
  let node: Nodes | undefined = tree;
  while (node && 'children' in node) {
    const children: Nodes[] = node.children;
    node = children.find((child) => startOf(child) < offset && offset < endOf(child));
    if (node) path.push(node);
  }
  return path;
}

/** What stands before `offset` on its line. */
export function lineBefore(text: string, offset: number): string {
  return text.slice(offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1, offset);
}

/** What a further line needs in front to stay in the quotes and lists that `node` is in. */
export function marginOf(text: string, node: Nodes): string {
  return lineBefore(text, startOf(node)).replaceAll(/[^>\t]/g, ' ');
}
