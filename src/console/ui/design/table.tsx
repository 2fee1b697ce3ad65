import type { ComponentChildren, VNode } from 'preact';

export interface Column<Row> {
  name: string;
  /** Undefined is drawn as a dash, and left out on a phone. */
  cell: (row: Row) => ComponentChildren;
  kind?: 'number' | 'actions';
}

/** The first column names the row. On a phone, each row becomes a card. */
export function Table<Row>(props: {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf: (row: Row) => string;
}): VNode {
  const { label, columns, rows, keyOf } = props;
  return (
    <div class="listing">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ name, kind }) => (
              <th key={name} scope="col" class={kind}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ name, cell, kind }) => {
                const content = cell(row);
                return (
                  <td key={name} class={kind} data-name={name} data-blank={content === undefined}>
                    {content ?? '–'}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
