// One menu at a time, under a button or at the pointer.
import { signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon } from './icon.tsx';
import { toastFailure } from './toast.tsx';

export interface MenuItem {
  title: string;
  /** Says what it does, in grey. */
  note?: string;
  run(): unknown;
}

const MARGIN = 4;
const KEY_STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const shown = signal<{ x: number; y: number; label: string; items: MenuItem[] }>();

export function openMenu(label: string, x: number, y: number, items: MenuItem[]): void {
  if (items.length > 0) shown.value = { x, y, label, items };
}

export function MenuButton({ label, items }: { label: string; items: MenuItem[] }) {
  const open = ({ currentTarget }: { currentTarget: Element }) => {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    openMenu(label, left, bottom + 2, items);
  };
  return (
    <button type="button" class="quiet" aria-haspopup="menu" onClick={open}>
      {label}
      <Icon name="down" />
    </button>
  );
}

/** A modal dialog, which keeps the keys and gives the focus back. */
export function Menus() {
  const menu = shown.value;
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    if (!element || !menu) return;
    element.showModal();
    const within = (at: number, size: number, room: number) =>
      `${Math.max(MARGIN, Math.min(at, room - size - MARGIN))}px`;
    element.style.left = within(menu.x, element.offsetWidth, innerWidth);
    element.style.top = within(menu.y, element.offsetHeight, innerHeight);
  }, [menu]);
  if (!menu) return null;
  const close = () => {
    dialog.current?.close();
    shown.value = undefined;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const by = KEY_STEPS[event.key];
    if (!by) return;
    const buttons = [...(dialog.current?.querySelectorAll('button') ?? [])];
    buttons.at((buttons.indexOf(event.target as HTMLButtonElement) + by) % buttons.length)?.focus();
    event.preventDefault();
  };
  return (
    <dialog
      ref={dialog}
      class="menu"
      aria-label={menu.label}
      onCancel={close}
      onPointerDown={(event) => event.target === dialog.current && close()}
      onContextMenu={(event) => event.preventDefault()}
      onKeyDown={onKeyDown}
    >
      <div role="menu" aria-label={menu.label}>
        {menu.items.map(({ title, note, run }) => (
          <button
            key={title}
            type="button"
            role="menuitem"
            onClick={() => {
              close();
              Promise.resolve(run()).catch(toastFailure);
            }}
          >
            <span class="clipped">{title}</span>
            {note && <span class="muted">{note}</span>}
          </button>
        ))}
      </div>
    </dialog>
  );
}
