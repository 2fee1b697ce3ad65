import './threads.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ThreadPage } from '../../api/wire.ts';
import { counted } from '../design/format.ts';
import { Frame } from '../design/frame.tsx';
import { Empty } from '../design/states.tsx';
import { Table } from '../design/table.tsx';
import { useLive } from '../live.ts';
import { FACTS, TITLE } from './columns.tsx';
import { ThreadView } from './thread.tsx';

interface Place {
  search: string;
  page: number;
}

export function ThreadsPage({ path: [id] }: { path: string[] }): VNode {
  // Kept here, so that coming back from a thread finds the list as it was left.
  const [place, go] = useState<Place>({ search: '', page: 0 });
  return id ? <ThreadView key={id} path={`threads/${id}`} /> : <List {...place} go={go} />;
}

function List({ search, page, go }: Place & { go: (place: Place) => void }): VNode {
  const query = new URLSearchParams({ search, page: String(page) });
  const live = useLive<ThreadPage>(`threads?${query}`, 2_000);
  const field = (
    <input
      type="search"
      class="thread-search"
      aria-label="Search threads"
      placeholder="Search by title, agent, project or host"
      maxLength={200}
      value={search}
      onInput={(event) => go({ search: event.currentTarget.value, page: 0 })}
    />
  );
  return (
    <Frame title="Threads" live={live} tools={field}>
      {(found) =>
        found.total === 0 && found.isComplete ? (
          <Nothing isSearch={search.trim() !== ''} />
        ) : (
          <>
            <Table
              label="Threads"
              columns={[TITLE, ...FACTS]}
              rows={found.rows}
              keyOf={({ key }) => key}
            />
            <Pager {...found} turn={(to) => go({ search, page: to })} />
          </>
        )
      }
    </Frame>
  );
}

function Nothing({ isSearch }: { isSearch: boolean }): VNode {
  return isSearch ? (
    <Empty icon="search" title="No thread matches">
      Try fewer words. The text of messages is not searched.
    </Empty>
  ) : (
    <Empty icon="list" title="No threads yet">
      Mention the bot in a channel, or write to it in Chat. The thread then shows here.
    </Empty>
  );
}

function Pager(props: ThreadPage & { turn: (page: number) => void }): VNode {
  const { total, page, pages, isComplete, turn } = props;
  return (
    <nav class="row spread" aria-label="Pages of threads">
      <p class="muted small">
        {counted(total, 'thread')}
        {!isComplete && ' so far. Still reading older ones…'}
      </p>
      {pages > 1 && (
        <div class="row">
          <button class="button" disabled={page === 0} onClick={() => turn(page - 1)}>
            Previous
          </button>
          <span class="muted small">
            Page {page + 1} of {pages}
          </span>
          <button class="button" disabled={page + 1 === pages} onClick={() => turn(page + 1)}>
            Next
          </button>
        </div>
      )}
    </nav>
  );
}
