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
  onClick(): void;
}

export function IconButton({ icon, label, disabled, onClick }: IconButtonProps) {
  return (
    <button type="button" class="quiet" title={label} aria-label={label} disabled={disabled} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
