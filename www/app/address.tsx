// Opening a recording by an address that was typed or pasted.
import { signal } from '@preact/signals';
import { TiderootError } from '../../client/commands.ts';
import { openUrls } from '../share/following.ts';
import { isReport } from '../share/report.ts';
import { fail } from '../state/opening.ts';

/** It outlasts the start page, so that a mistyped address can be corrected. */
const typed = signal('');

export const isAddress = (text: string) => !isReport() && /^\s*(https?:\/\/\S+\s*)+$/i.test(text);

/** As in a browser's address bar, `example.org/a.json` names a host and `./a.json` does not. */
function withScheme(address: string): string {
  if (/^(localhost|127\.0\.0\.1)(:\d+)?\//i.test(address)) return `http://${address}`;
  return /^[\w-]+(\.[\w-]+)+(:\d+)?\//.test(address) ? `https://${address}` : address;
}

export function openAddresses(text: string): void {
  typed.value = text.trim().replace(/\s*\n\s*/g, ' ');
  // A link to a view, from this copy of the viewer or another.
  const view = /#(.*&)?(url|file)=.*/.exec(typed.value)?.[0];
  try {
    if (view) location.hash = view;
    else openUrls(typed.value.split(/\s+(?=https?:\/\/)/i).map(withScheme));
  } catch (thrown) {
    fail(TiderootError.from(thrown));
  }
}

export function AddressForm() {
  const onSubmit = (event: Event) => {
    event.preventDefault();
    if (typed.value.trim() !== '') openAddresses(typed.value);
  };
  return (
    <form class="address" onSubmit={onSubmit}>
      <input
        inputMode="url"
        autocapitalize="off"
        spellcheck={false}
        aria-label="URL of a recording"
        placeholder="or a recording’s URL"
        value={typed.value}
        onInput={({ currentTarget }) => {
          typed.value = currentTarget.value;
        }}
      />
      <button type="submit">Open URL</button>
    </form>
  );
}
