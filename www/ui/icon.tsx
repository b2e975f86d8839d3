const PATHS = {
  open: 'M2 13V3h4l1.5 2H14v8z',
  copy: 'M6 6h8v8H6zM3.5 10H2V2h8v1.5',
  save: 'M8 2v8M4.5 7 8 10.5 11.5 7M2.5 13.5h11',
  share: 'M8 10V2M5 4.5 8 1.5l3 3M5 7H3v7h10V7h-2',
  help: 'M5.5 5.5C5.5 2 10.5 2 10.5 5.5 10.5 7.5 8 7.5 8 10M8 13v.2',
  info: 'M8 1.5a6.5 6.5 0 1 0 .01 0zM8 7.5V11M8 5v.1',
  warning: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.1',
  close: 'm3.5 3.5 9 9m0-9-9 9',
  search: 'M7 2.5a4.5 4.5 0 1 0 .01 0zM10.5 10.5 14 14',
  up: 'm4 10 4-4 4 4',
  down: 'm4 6 4 4 4-4',
  left: 'M10 4 6 8l4 4',
  right: 'm6 4 4 4-4 4',
  pan: 'M8 1.5v13M1.5 8h13M6 3.5l2-2 2 2m-4 9 2 2 2-2M3.5 6l-2 2 2 2m9-4 2 2-2 2',
  area: 'M2 5.5V3h2.5m2.5 0h2m2.5 0H14v2.5m0 5V13h-2.5M9 13H7m-2.5 0H2v-2.5',
  flow: 'M1.5 3.5C9 3.5 4 11 14 11m-3-3 3 3-3 3',
  drop: 'M8 2C6 5 3.5 7.5 3.5 10a4.5 4.2 0 0 0 9 0C12.5 7.5 10 5 8 2z',
  fit: 'M1.5 3v10m13-10v10M4 8h8M6 6 4 8l2 2m4-4 2 2-2 2',
  collapse: 'm4.5 2.5 3.5 3.5 3.5-3.5m-7 11L8 10l3.5 3.5',
  bars: 'M2.5 13.5v-4m3.7 4V8m3.6 5.5v-11m3.7 11v-4',
  swap: 'M2.5 5h11l-3-3m3 9h-11l3 3',
  clock: 'M8 1.5a6.5 6.5 0 1 0 .01 0zM8 4.5V8l2.5 1.5',
  pin: 'M5 2h6M6 2v4.5L3.5 10h9L10 6.5V2m-2 8v4.5',
  more: 'M3 7.5a.5.5 0 1 0 .01 0zM8 7.5a.5.5 0 1 0 .01 0zM13 7.5a.5.5 0 1 0 .01 0z',
  note: 'M2.5 2.5h11v8H8l-3 3v-3H2.5z',
  edit: 'm2.5 13.5.7-3L11 2.7 13.3 5l-7.8 7.8z',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

interface IconButtonProps {
  icon: IconName;
  label: string;
  disabled?: boolean;
  /** Makes it a toggle. */
  isOn?: boolean;
  onClick(): void;
}

export function IconButton({ icon, label, isOn, ...button }: IconButtonProps) {
  return (
    <button type="button" class="quiet" title={label} aria-label={label} aria-pressed={isOn} {...button}>
      <Icon name={icon} />
    </button>
  );
}
