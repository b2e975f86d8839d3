// Says when what is open is not what a link was made for.
import { signal } from '@preact/signals';
import type { LinkPlace } from '../../client/link.ts';
import { navigate, state } from '../state/state.ts';
import { Icon, IconButton } from '../ui/icon.tsx';
import { toastFailure } from '../ui/toast.tsx';
import type { Trace } from '../worker/trace.ts';
import { placeOf } from './place.ts';

interface Mismatch {
  trace: Trace;
  text: string;
  /** The link's, if it was not applied. */
  place?: LinkPlace;
}

export const mismatch = signal<Mismatch>();

function dismiss(): void {
  mismatch.value = undefined;
}

export function LinkBanner() {
  if (state.phase !== 'ready' || mismatch.value?.trace !== state.trace) return null;
  const { trace, text, place } = mismatch.value;
  return (
    <div class="warning banner" role="status">
      <Icon name="warning" />
      <span>
        {text} {place && "The link's view was not applied."}
      </span>
      {place && (
        <button type="button" onClick={() => placeOf(place, trace).then(navigate).then(dismiss, toastFailure)}>
          Apply it anyway
        </button>
      )}
      <IconButton icon="close" label="Dismiss" onClick={dismiss} />
    </div>
  );
}
