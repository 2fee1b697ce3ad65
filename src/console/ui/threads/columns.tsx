import type { ThreadRow } from '../../api/wire.ts';
import { StateBadge } from '../chat/thread-list.tsx';
import { costOf } from '../design/format.ts';
import type { Column } from '../design/table.tsx';

const RESTING = { idle: 'Idle', sleeping: 'Asleep' };

/** What is told of a thread, in the list and on its own page. */
export const FACTS: Column<ThreadRow>[] = [
  {
    name: 'State',
    cell: ({ state }) =>
      state === 'idle' || state === 'sleeping' ? (
        <span class="badge">{RESTING[state]}</span>
      ) : (
        <StateBadge state={state} />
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
