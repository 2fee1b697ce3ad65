import type { ThreadRow } from '../../api/wire.ts';
import { StateBadge } from '../chat/thread-list.tsx';
import { costOf } from '../design/format.ts';
import type { Column } from '../design/table.tsx';

const RESTING = { waiting: 'Waiting', idle: 'Idle', sleeping: 'Asleep' };

export const TITLE: Column<ThreadRow> = {
  name: 'Thread',
  cell: ({ key, title }) => (
    <a href={`#/threads/${encodeURIComponent(key)}`}>{title || 'Untitled'}</a>
  ),
};

/** What is told of a thread, in the list and on its own page. */
export const FACTS: Column<ThreadRow>[] = [
  {
    name: 'State',
    cell: ({ state }) =>
      state === 'asking' || state === 'working' ? (
        <StateBadge state={state} />
      ) : (
        <span class={`badge ${state === 'waiting' ? 'accent' : ''}`}>{RESTING[state]}</span>
      ),
  },
  { name: 'Platform', cell: ({ platform }) => platform },
  { name: 'Agent', cell: ({ agent }) => agent },
  { name: 'Project', cell: ({ project }) => project },
  { name: 'Host', cell: ({ host }) => host },
  { name: 'Queue', kind: 'number', cell: ({ waiting }) => waiting || undefined },
  {
    name: 'Cost',
    kind: 'number',
    cell: ({ cost }) => cost && costOf(cost),
  },
];
