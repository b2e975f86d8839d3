// The ways in which a local file comes in: chosen, dropped or pasted.
import { useLayoutEffect, useState } from 'preact/hooks';
import { openLocal } from '../share/following.ts';
import { snapshot } from '../state/state.ts';
import { isTaken } from '../ui/keys.ts';

export const chooseFiles = () => document.querySelector<HTMLInputElement>('input[type=file]')?.click();

function receive(files: File[]): void {
  if (files.length > 0) openLocal(files);
}

function onPaste(event: ClipboardEvent): void {
  if (isTaken(event) || !event.clipboardData) return;
  const text = event.clipboardData.getData('text/plain');
  // A stray paste must not close the trace that is being read.
  const takesText = text.trim() !== '' && !snapshot().trace;
  const { files } = event.clipboardData;
  receive(files.length > 0 || !takesText ? [...files] : [new File([text], 'pasted text')]);
}

export function FileInput() {
  const [isDragging, setDragging] = useState(false);
  useLayoutEffect(() => {
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      setDragging(event.type === 'dragover' || (event.type === 'dragleave' && event.relatedTarget !== null));
      if (event.type === 'drop') receive([...event.dataTransfer.files]);
    };
    for (const type of ['dragover', 'dragleave', 'drop'] as const) addEventListener(type, onDrag);
    addEventListener('paste', onPaste);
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
