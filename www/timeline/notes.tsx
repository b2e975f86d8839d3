// Notes on marks: the dialog that writes one, and the tab that lists them.
import { signal } from '@preact/signals';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { formatDuration } from '../../client/format.ts';
import { formatMoment } from '../state/files.ts';
import { MAX_NOTE_LENGTH, type Mark, markOn, marks, removeMark, setMark } from '../state/marks.ts';
import type { TimeRange } from '../state/state.ts';
import type { Tab } from '../state/tabs.ts';
import { withTimeline } from '../state/timeline.ts';
import { Dialog } from '../ui/dialog.tsx';
import { IconButton } from '../ui/icon.tsx';
import { useKeptScroll } from '../ui/kept-scroll.ts';
import { Lines } from '../ui/lines.tsx';
import { copyText } from '../ui/output.ts';
import { lengthOf } from './axis.ts';
import './notes.css';

const edited = signal<TimeRange>();

/** The range need not be marked yet. */
export function editNote(range: TimeRange | undefined): void {
  edited.value = range;
}

const whereText = (range: TimeRange) =>
  `${lengthOf(range) > 0 ? `${formatDuration(lengthOf(range))} from` : 'At'} ${formatMoment(range.fromNs)}`;

function NoteForm({ range }: { range: TimeRange }) {
  const mark = markOn(range);
  const field = useRef<HTMLTextAreaElement>(null);
  // After the dialog has opened, which puts the focus on its first button.
  useLayoutEffect(() => queueMicrotask(() => field.current?.focus()), []);
  const close = () => field.current?.closest('dialog')?.close();
  const save = () => {
    setMark(range, { lasting: true, note: field.current?.value.trim() || undefined });
    close();
  };
  const remove = () => {
    removeMark(range);
    close();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    save();
  };
  return (
    <div class="note-form">
      <p class="muted">{whereText(range)}. Links and reports hold your notes.</p>
      <textarea
        ref={field}
        aria-label="Text of the note"
        rows={3}
        maxLength={MAX_NOTE_LENGTH}
        defaultValue={mark?.note}
        onKeyDown={onKeyDown}
      />
      <div>
        {mark && (
          <button type="button" onClick={remove}>
            Delete
          </button>
        )}
        <button type="button" class="primary" title="Enter saves; Shift+Enter starts a line" onClick={save}>
          Save
        </button>
      </div>
    </div>
  );
}

export function NoteDialog() {
  const range = edited.value;
  useLayoutEffect(() => () => editNote(undefined), []);
  if (!range) return null;
  return (
    <Dialog title="Note" onClose={() => editNote(undefined)}>
      <NoteForm range={range} />
    </Dialog>
  );
}

const lastingMarks = () => marks().value.filter((mark) => mark.lasting);

function NoteRow({ mark }: { mark: Mark }) {
  return (
    <li>
      <button type="button" class="link" onClick={() => withTimeline((timeline) => timeline.fit(mark))}>
        {whereText(mark)}
      </button>
      <p>{mark.note ? <Lines text={mark.note} /> : <span class="muted">No note</span>}</p>
      <IconButton icon="edit" label="Edit the note" onClick={() => editNote(mark)} />
      <IconButton icon="close" label="Delete the note and its mark" onClick={() => removeMark(mark)} />
    </li>
  );
}

function NotesPanel() {
  const list = useRef<HTMLOListElement>(null);
  useKeptScroll(list, 'notes');
  return (
    <ol class="note-list" ref={list}>
      {lastingMarks().map((mark) => (
        <NoteRow key={`${mark.fromNs} ${mark.toNs}`} mark={mark} />
      ))}
    </ol>
  );
}

function CopyNotes() {
  const text = () => lastingMarks().map((mark) => [whereText(mark), mark.note].filter(Boolean).join(': '));
  return <IconButton icon="copy" label="Copy the notes" onClick={() => copyText(text().join('\n'), 'the notes')} />;
}

export const NOTES_TAB: Tab = {
  id: 'notes',
  title: 'Notes',
  section: 'time',
  isShown: ({ timeline }) => timeline !== null && lastingMarks().length > 0,
  Panel: NotesPanel,
  Controls: CopyNotes,
};
