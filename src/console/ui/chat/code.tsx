import type { RootContent } from 'hast';
import { common, createLowlight } from 'lowlight';
import type { ComponentChild, VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { IconButton } from '../design/icon.tsx';
import { Problem } from '../design/states.tsx';
import { useTask } from '../hooks.ts';

const HIGHLIGHTER = createLowlight(common);

export function Code({ text, language = '' }: { text: string; language?: string }): VNode {
  const [copied, setCopied] = useState<string>();
  const copying = useTask();
  const content = useMemo(
    () =>
      HIGHLIGHTER.registered(language)
        ? HIGHLIGHTER.highlight(language, text).children.map(draw)
        : text,
    [text, language],
  );
  const copy = (): void =>
    copying.run(async () => {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    });
  return (
    <figure class="code">
      <pre>
        <code>{content}</code>
      </pre>
      {isSecureContext && (
        <IconButton icon={copied === text ? 'check' : 'copy'} label="Copy code" onClick={copy} />
      )}
      <Problem>{copying.problem}</Problem>
    </figure>
  );
}

function draw(node: RootContent): ComponentChild {
  if (node.type !== 'element') return 'value' in node && node.value;
  return (
    <span class={[node.properties.className].flat().join(' ')}>{node.children.map(draw)}</span>
  );
}
