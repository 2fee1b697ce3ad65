import type { VNode } from 'preact';
import type { ThreadRow } from '../../api/wire.ts';
import { moment } from '../design/format.ts';
import { Table, type Column } from '../design/table.tsx';
import type { Actions } from '../live.ts';
import { TITLE } from './columns.tsx';

type Row = ThreadRow['waits'][number] & { thread: ThreadRow };

const KINDS: Record<Row['kind'], string> = {
  time: 'A time',
  event: 'An event',
  limit: 'A limit to end',
};

const CANCEL = 'Cancel this wait? The agent will not be woken for it.';

/** What these threads wait for, soonest first. With `named`, each row links to its thread. */
export function Waits(props: { threads: ThreadRow[]; named?: boolean; actions: Actions }): VNode {
  const { threads, named, actions } = props;
  const rows = threads
    .flatMap((thread) => thread.waits.map((wait) => ({ ...wait, thread })))
    .sort((a, b) => a.until - b.until);
  const cancel = ({ thread, id }: Row): void => {
    if (!confirm(CANCEL)) return;
    actions.send(`threads/${encodeURIComponent(thread.key)}`, { kind: 'unwait', waitId: id });
  };
  const columns: Column<Row>[] = [
    {
      name: 'Note',
      cell: ({ note, thread }) => (
        <>
          {note}
          {named && <p class="small">{TITLE.cell(thread)}</p>}
        </>
      ),
    },
    { name: 'Waits for', cell: ({ kind }) => KINDS[kind] },
    { name: 'Until', cell: ({ until }) => moment(until) },
    {
      name: 'Actions',
      kind: 'actions',
      cell: (row) => (
        <button class="button danger" onClick={() => cancel(row)}>
          Cancel
        </button>
      ),
    },
  ];
  const keyOf = ({ thread, id }: Row): string => `${thread.key} ${id}`;
  return <Table label="Waits" columns={columns} rows={rows} keyOf={keyOf} />;
}
