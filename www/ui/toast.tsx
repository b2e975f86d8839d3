import { signal } from '@preact/signals';
import { isCancelled, messageOf } from '../../client/commands.ts';

const shown = signal('');
let timer: ReturnType<typeof setTimeout> | undefined;

/** A line at the bottom of the page that goes away by itself. */
export function toast(message: string): void {
  shown.value = message;
  clearTimeout(timer);
  if (message) timer = setTimeout(toast, 2000 + 50 * message.length, '');
}

export function toastFailure(thrown: unknown): void {
  if (!isCancelled(thrown)) toast(messageOf(thrown));
}

export const Toasts = () => (
  <div class="toast" role="status">
    {shown.value}
  </div>
);
