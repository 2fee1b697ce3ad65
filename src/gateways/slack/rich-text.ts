import type { types } from '@slack/bolt';
import type { List, Nodes } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { defuse } from './pings.ts';

// https://docs.slack.dev/reference/block-kit/blocks/rich-text-block
type Part = types.RichTextBlockElement;
type Span = types.RichTextElement;
type Style = NonNullable<types.RichTextText['style']>;

const STYLES: Partial<Record<Nodes['type'], Style>> = {
  strong: { bold: true },
  heading: { bold: true },
  emphasis: { italic: true },
  delete: { strike: true },
  inlineCode: { code: true },
};
const MAX_INDENT = 8;
/** What rich text cannot show. A piece that holds one of these stays Markdown. */
const MARKDOWN_ONLY = /table|image|Reference|[dD]efinition|thematicBreak/;

/**
 * Markdown as blocks that ping nobody. Defusing would change code, so each piece whose code looks
 * like a ping becomes rich text, which Slack never parses.
 */
export function drawMarkdown(source: string): types.KnownBlock[] {
  const blocks: types.KnownBlock[] = [];
  let from = 0;
  const keepUpTo = (end?: number): void => {
    const text = source.slice(from, end);
    if (text.trim()) blocks.push({ type: 'markdown', text: defuse(text) });
  };
  const options = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] };
  for (const piece of defuse(source) === source ? [] : fromMarkdown(source, options).children) {
    if (!holds(piece, isPingingCode) || holds(piece, ({ type }) => MARKDOWN_ONLY.test(type)))
      continue;
    keepUpTo(piece.position?.start.offset);
    blocks.push({ type: 'rich_text', elements: partsOf(piece, 0) });
    from = piece.position?.end.offset ?? from;
  }
  keepUpTo();
  return blocks;
}

export function preformatted(text: string, language?: string): Part {
  return { type: 'rich_text_preformatted', elements: [{ type: 'text', text }], language };
}

const isPingingCode = (node: Nodes): boolean =>
  (node.type === 'code' || node.type === 'inlineCode') && defuse(node.value) !== node.value;

const holds = (node: Nodes, test: (node: Nodes) => boolean): boolean =>
  test(node) || ('children' in node && node.children.some((child) => holds(child, test)));

function partsOf(node: Nodes, indent: number): Part[] {
  if (node.type === 'code') return [preformatted(node.value || ' ', node.lang ?? undefined)];
  if (node.type === 'list') return listParts(node, indent);
  if (node.type !== 'blockquote') return [section(spansOf(node, {}))];
  return node.children
    .flatMap((child) => partsOf(child, indent))
    .map((part) =>
      part.type === 'rich_text_section'
        ? { type: 'rich_text_quote', elements: part.elements }
        : part,
    );
}

/** An item of Slack's holds one line of text, so whatever else it has follows it. */
function listParts({ children, ordered, start }: List, indent: number): Part[] {
  return children.flatMap(({ children: pieces, checked }, index): Part[] => {
    const lead = pieces[0]?.type === 'paragraph' ? pieces[0] : undefined;
    const box = typeof checked === 'boolean' ? [span(checked ? '☑ ' : '☐ ', {})] : [];
    const item = {
      type: 'rich_text_list',
      style: ordered ? 'ordered' : 'bullet',
      indent: Math.min(indent, MAX_INDENT),
      ...(ordered && { offset: Math.max(0, (start ?? 1) - 1 + index) }),
      elements: [section([...box, ...(lead ? spansOf(lead, {}) : [])])],
    } satisfies Part;
    return [item, ...pieces.slice(lead ? 1 : 0).flatMap((piece) => partsOf(piece, indent + 1))];
  });
}

function spansOf(node: Nodes, outer: Style): Span[] {
  const style = { ...outer, ...STYLES[node.type] };
  if ('value' in node) return node.value ? [span(node.value, style)] : [];
  if (!('children' in node)) return [span('\n', style)];
  const spans = node.children.flatMap((child) => spansOf(child, style));
  if (node.type !== 'link') return spans;
  return spans.map((part) =>
    part.type === 'text' ? { ...part, type: 'link', url: node.url } : part,
  );
}

const span = (text: string, style: Style): Span => ({ type: 'text', text, style });

function section(elements: Span[]): types.RichTextSection {
  return { type: 'rich_text_section', elements: elements.length > 0 ? elements : [span(' ', {})] };
}
