import type { Definition, Nodes, Table } from 'mdast';
import { h, type ComponentChild, type VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import remend from 'remend';
import { parse } from '../../../reply/markdown-tree.ts';
import { Code } from './code.tsx';

const TAGS = {
  paragraph: 'p',
  blockquote: 'blockquote',
  emphasis: 'em',
  strong: 'strong',
  delete: 'del',
} as const;
const SAFE_PROTOCOLS = ['http:', 'https:', 'mailto:'];

/** Draws an agent's Markdown as elements of our own choosing. HTML in it stays text. */
export function Markdown({ text, isGrowing }: { text: string; isGrowing: boolean }): VNode {
  return useMemo(() => {
    const tree = parse(isGrowing ? remend(text, { linkMode: 'text-only', katex: false }) : text);
    const links = tree.children.filter((node) => node.type === 'definition');
    return <div class="markdown">{draw(tree, links)}</div>;
  }, [text, isGrowing]);
}

function draw(node: Nodes, links: Definition[]): ComponentChild {
  if (node.type === 'table') return table(node, links);
  const children = 'children' in node ? node.children.map((child) => draw(child, links)) : [];
  switch (node.type) {
    case 'paragraph':
    case 'blockquote':
    case 'emphasis':
    case 'strong':
    case 'delete':
      return h(TAGS[node.type], null, children);
    case 'heading':
      // The thread's title is the page's h1.
      return h(`h${Math.min(node.depth + 1, 6)}`, null, children);
    case 'list':
      return node.ordered ? <ol start={node.start ?? 1}>{children}</ol> : <ul>{children}</ul>;
    case 'listItem':
      return (
        <li>
          {typeof node.checked === 'boolean' && (
            <input type="checkbox" checked={node.checked} disabled />
          )}
          {children}
        </li>
      );
    case 'code':
      return <Code text={node.value} language={node.lang ?? undefined} />;
    case 'inlineCode':
      return <code>{node.value}</code>;
    case 'link':
      return link(node.url, children);
    // Loading an image would tell its server whatever the agent put in the address.
    case 'image':
      return link(node.url, `Image: ${node.alt || node.url}`);
    case 'linkReference':
    case 'imageReference': {
      const url = links.find(({ identifier }) => identifier === node.identifier)?.url ?? '';
      return link(url, node.type === 'imageReference' ? `Image: ${node.alt}` : children);
    }
    case 'footnoteReference':
    case 'footnoteDefinition':
      return [<sup>{node.label}</sup>, children];
    case 'break':
      return <br />;
    case 'thematicBreak':
      return <hr />;
    default:
      return 'value' in node ? node.value : children;
  }
}

export function link(address: string, label: ComponentChild): VNode {
  const url = URL.parse(address);
  if (!url || !SAFE_PROTOCOLS.includes(url.protocol)) return <span title={address}>{label}</span>;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  );
}

function table({ children, align }: Table, links: Definition[]): VNode {
  const [head, ...body] = children.map((row, index) => (
    <tr>
      {row.children.map((cell, column) =>
        h(index === 0 ? 'th' : 'td', { class: align?.[column] ?? undefined }, draw(cell, links)),
      )}
    </tr>
  ));
  return (
    <div class="scrolls">
      <table>
        <thead>{head}</thead>
        <tbody>{body}</tbody>
      </table>
    </div>
  );
}
