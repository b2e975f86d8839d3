import { useState } from 'preact/hooks';

let setMessage: (message: string) => void = () => undefined;
let timer: ReturnType<typeof setTimeout> | undefined;

/** A line at the bottom of the page that goes away by itself. */
export function toast(message: string): void {
  setMessage(message);
  clearTimeout(timer);
  timer = setTimeout(() => setMessage(''), 2000 + 50 * message.length);
}

export function Toasts() {
  const [message, set] = useState('');
  setMessage = set;
  return (
    <div class="toast" role="status">
      {message}
    </div>
  );
}
