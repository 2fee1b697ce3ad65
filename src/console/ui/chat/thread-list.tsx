import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { WebThread } from '../../../gateways/web/wire.ts';
import { Icon, IconButton } from '../design/icon.tsx';
import { Time } from '../design/time.tsx';

const SHOWN = 100;

interface Props {
  threads: WebThread[];
  current: string | undefined;
  /** On a phone, the list covers the conversation until then. */
  onClose: () => void;
}

export function ThreadList({ threads, current, onClose }: Props): VNode {
  const [query, setQuery] = useState('');
  const found = threads
    .filter(
      ({ state, title }) =>
        state !== 'deleted' && title.toLowerCase().includes(query.toLowerCase()),
    )
    .sort((a, b) => b.at - a.at);
  return (
    <nav class="thread-list" aria-label="Threads">
      <div class="row">
        <a class="button" href="#/chat" onClick={onClose}>
          <Icon name="plus" />
          New thread
        </a>
        <IconButton icon="close" label="Hide threads" onClick={onClose} />
      </div>
      {threads.length > 8 && (
        <input
          type="search"
          aria-label="Search titles"
          placeholder="Search titles"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      )}
      <div class="entries">
        {found.slice(0, SHOWN).map((thread) => (
          <a
            key={thread.id}
            href={`#/chat/${thread.id}`}
            aria-current={thread.id === current ? 'page' : undefined}
            onClick={onClose}
          >
            <span class="title">{titleOf(thread)}</span>
            {thread.state === 'idle' ? (
              <Time at={thread.at} />
            ) : (
              <StateBadge state={thread.state} />
            )}
          </a>
        ))}
        {found.length === 0 && (
          <p>{query ? 'No title matches.' : 'Your threads will be listed here.'}</p>
        )}
        {found.length > SHOWN && <p>Search to find {found.length - SHOWN} older ones.</p>}
      </div>
    </nav>
  );
}

export function StateBadge({ state }: Pick<WebThread, 'state'>): VNode | null {
  if (state === 'asking') return <span class="badge warning">Needs you</span>;
  if (state !== 'working') return null;
  return (
    <span class="badge accent">
      <Icon name="spinner" />
      Working
    </span>
  );
}

export function titleOf(thread: WebThread | undefined): string {
  return thread?.title || 'Thread';
}
