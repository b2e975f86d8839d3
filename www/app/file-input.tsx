// The ways in which a local file comes in: chosen, dropped or pasted.
import { useLayoutEffect, useState } from 'preact/hooks';
import { openLocal } from '../share/dropping.ts';
import { snapshot } from '../state/state.ts';
import { isTaken } from '../ui/keys.ts';
import { toast, toastFailure } from '../ui/toast.tsx';
import { isAddress, openAddresses } from './address.tsx';
import { droppedFiles } from './folders.ts';

export const chooseFiles = () => document.querySelector<HTMLInputElement>('input[type=file]')?.click();

function receive(files: File[]): void {
  if (files.length > 0) openLocal(files);
}

export function receiveFolder(files: File[]): void {
  if (files.length > 0) openLocal(files);
  else toast('That folder holds no files');
}

const PASTED = 'pasted text';

function onPaste(event: ClipboardEvent): void {
  if (isTaken(event) || !event.clipboardData) return;
  const [text, { files }] = [event.clipboardData.getData('text/plain'), event.clipboardData];
  const { trace, inputs, summary } = snapshot();
  // A stray paste must not close a trace, which may have taken long to read.
  const showsLog = inputs[0]?.name === PASTED || (summary && !summary.timeline && summary.heaps.length === 0);
  if (files.length > 0 || text.trim() === '') receive([...files]);
  else if (!trace && isAddress(text)) openAddresses(text);
  else if (!trace || showsLog) receive([new File([text], PASTED)]);
  else toast('To open pasted text, go back to the start page first');
}

/** Also in a text field, where the browser would open the file in place of this page. */
function onKeyDown(event: KeyboardEvent): void {
  if (event.key !== 'o' || !(event.ctrlKey || event.metaKey) || event.altKey) return;
  event.preventDefault();
  chooseFiles();
}

export function FileInput() {
  const [isDragging, setDragging] = useState(false);
  useLayoutEffect(() => {
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
      if (event.type === 'drop') droppedFiles(event.dataTransfer).then(receiveFolder, toastFailure);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag);
    addEventListener('paste', onPaste);
    addEventListener('keydown', onKeyDown);
  }, []);
  return (
    <>
      <input
        type="file"
        multiple
        hidden
        onChange={({ currentTarget: input }) => {
          receive([...(input.files ?? [])]);
          // Or choosing the same file again would be no change.
          input.value = '';
        }}
      />
      {isDragging && <div class="drop-cover">Drop to open</div>}
    </>
  );
}
