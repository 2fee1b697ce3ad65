import type { VNode } from 'preact';

const RING = 'M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18';

/** Strokes on a grid of 24. */
const PATHS = {
  alert: `${RING}M12 8v5M12 16.5v.01`,
  attach:
    'M19 11l-7.5 7.5a4.6 4.6 0 0 1-6.5-6.5l8-8a3.2 3.2 0 0 1 4.5 4.5l-8 8a1.4 1.4 0 0 1-2-2L15 7',
  bell: 'M5 17h14l-1.5-3v-4a5.5 5.5 0 0 0-11 0v4zM10 20h4',
  chart: 'M4 20h16M7 16v-5M12 16V5M17 16V9',
  chat: 'M6 4h12a3 3 0 0 1 3 3v7a3 3 0 0 1-3 3h-7l-5 4v-4a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3',
  check: 'M5 12.5l4.5 4.5L19 7',
  chip: 'M6 6h12v12H6zM10 10h4v4h-4zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3',
  close: 'M6 6l12 12M18 6L6 18',
  copy: 'M9 9h11v11H9zM5 15H4V4h11v1',
  edit: 'M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5',
  file: 'M6 3h8l5 5v13H6zM14 3v5h5',
  leave: 'M10 4H5v16h5M15 8l4 4-4 4M19 12H9',
  list: 'M4 6h16M4 12h16M4 18h10',
  plus: 'M12 5v14M5 12h14',
  ring: RING,
  search: 'M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14M16 16l5 5',
  send: 'M12 19V5M6 11l6-6 6 6',
  spinner: 'M12 3a9 9 0 1 0 9 9',
  trash: 'M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13',
};
export type IconName = keyof typeof PATHS;

/** With no `label`, it is decoration. */
export function Icon({ name, label }: { name: IconName; label?: string }): VNode {
  return (
    <svg
      class={`icon icon-${name}`}
      viewBox="0 0 24 24"
      role="img"
      aria-label={label}
      aria-hidden={!label}
    >
      <path d={PATHS[name]} />
    </svg>
  );
}

export function IconButton(props: { icon: IconName; label: string; onClick: () => void }): VNode {
  const { icon, label, onClick } = props;
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
