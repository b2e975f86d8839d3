// The timeline's keys. W, A, S and D go by position, so that they lie together on any layout.
import { removePassingMark } from '../state/marks.ts';
import { navigate, snapshot } from '../state/state.ts';
import { selectArea } from '../state/tabs.ts';
import { isTaken, type KeyHelp } from '../ui/keys.ts';
import { toastFailure } from '../ui/toast.tsx';
import { fit, followFlow, goToWorstFrame, mark, selectInView, step } from './actions.ts';
import { clamp, lengthOf, panned, zoomed } from './axis.ts';
import { chosen } from './choices.ts';
import { editNote } from './notes.tsx';
import type { Stage } from './stage.ts';

export const TIMELINE_KEYS: Record<string, KeyHelp[]> = {
  Moving: [
    [['W', 'S', '+', '−'], 'Zoom in, out'],
    [['Ctrl+wheel', 'pinch'], 'Zoom at the pointer'],
    [['A', 'D', '←', '→', 'drag'], 'Pan'],
    [['↑', '↓', 'wheel'], 'Scroll the tracks'],
    [['F', 'double click'], 'Fit what was selected last'],
    [['0'], 'Show the whole trace'],
    [['Ctrl+P'], 'Filter the tracks'],
    [['Alt+↑', 'Alt+↓'], 'Move the focused track'],
  ],
  Selecting: [
    [['click', 'Enter'], 'Select a slice'],
    [[',', '.'], 'Previous, next on its row'],
    [['Shift+↑', 'Shift+↓'], 'Parent, first child'],
    [['C'], 'Child with the most time'],
    [['[', ']'], 'Follow a flow back, on'],
    [['Ctrl+[', 'Ctrl+]'], 'Choose among flows'],
    [['J'], 'Worst frame, then the next'],
    [['Shift+drag'], 'Select an area'],
    [['R', 'Ctrl+A'], 'Area of the slice, of all'],
    [['M', 'Shift+M'], 'Mark, lasting mark'],
    [['N'], 'Write a note'],
    [['Esc'], 'Select nothing'],
  ],
};

/** A press moves at once as far as holding does in `tapSeconds`, and goes on if it is held for longer than that. */
const MOTION = { tapSeconds: 0.09, zoomPerSecond: 3.2, widthsPerSecond: 1.1, scrollPerSecond: 700 };

type Motion = (stage: Stage, seconds: number) => void;

const zoom =
  (way: number): Motion =>
  (stage, seconds) => {
    const { axis } = stage;
    const selected = stage.selectedRange;
    const middle = selected ? axis.x(selected.fromNs + lengthOf(selected) / 2) : -1;
    const x = stage.pointer?.x ?? (middle >= 0 && middle <= axis.width ? middle : axis.width / 2);
    stage.setView(zoomed(axis.span, Math.exp(way * seconds * MOTION.zoomPerSecond), axis.timeNs(x)));
  };

const pan =
  (way: number): Motion =>
  (stage, seconds) =>
    stage.setView(panned(stage.axis.span, way * seconds * MOTION.widthsPerSecond * lengthOf(stage.axis.span)));

const scrollBy = (stage: Stage, pixels: number) => stage.scrollBy(stage.panes.at(-1), pixels);

const MOTIONS: Record<string, Motion> = {
  KeyW: zoom(-1),
  KeyS: zoom(1),
  '+': zoom(-1),
  '=': zoom(-1),
  '-': zoom(1),
  KeyA: pan(-1),
  KeyD: pan(1),
  ArrowLeft: pan(-1),
  ArrowRight: pan(1),
  ArrowUp: (stage, seconds) => scrollBy(stage, -seconds * MOTION.scrollPerSecond),
  ArrowDown: (stage, seconds) => scrollBy(stage, seconds * MOTION.scrollPerSecond),
};

const COMMANDS: Record<string, (stage: Stage) => unknown> = {
  '0': () => navigate({ view: null }),
  f: (stage) => fit(stage, stage.latestRange ?? stage.whole),
  ',': (stage) => step(stage, 'previous'),
  '.': (stage) => step(stage, 'next'),
  'Shift+ArrowLeft': (stage) => step(stage, 'previous'),
  'Shift+ArrowRight': (stage) => step(stage, 'next'),
  'Shift+ArrowUp': (stage) => step(stage, 'parent'),
  'Shift+ArrowDown': (stage) => step(stage, 'child'),
  c: (stage) => step(stage, 'dominantChild'),
  '[': (stage) => followFlow(stage, 'in'),
  ']': (stage) => followFlow(stage, 'out'),
  'Ctrl+[': () => chosen.flow--,
  'Ctrl+]': () => chosen.flow++,
  j: goToWorstFrame,
  m: (stage) => mark(stage, false),
  'Shift+m': (stage) => mark(stage, true),
  n: (stage) => editNote(stage.markedRange),
  r: (stage) => {
    const [range, slice] = [stage.selectedRange, snapshot().selection];
    if (range && slice && lengthOf(range) > 0) selectArea({ ...range, tracks: [slice.track] });
  },
  'Ctrl+a': (stage) => selectArea({ ...stage.whole, tracks: null }),
  'Ctrl+p': () => document.getElementById('track-filter')?.focus(),
  Escape: () => {
    removePassingMark();
    navigate({ selection: null, area: null });
  },
  Enter: selectInView,
  PageUp: (stage) => scrollBy(stage, -0.7 * stage.height),
  PageDown: (stage) => scrollBy(stage, 0.7 * stage.height),
  Home: (stage) => scrollBy(stage, -Infinity),
  End: (stage) => scrollBy(stage, Infinity),
};

/** Shift is named only where it has not already changed the character; AltGr types brackets on many layouts. */
function chordOf(event: KeyboardEvent): string {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.getModifierState('AltGraph') || (event.altKey && '[]'.includes(key))) return key;
  const shift = event.shiftKey && /^[a-z]/i.test(key) ? 'Shift+' : '';
  return `${event.ctrlKey || event.metaKey ? 'Ctrl+' : ''}${event.altKey ? 'Alt+' : ''}${shift}${key}`;
}

/** Letters work from anywhere on the page. Arrows and their like are left to a panel that has the focus. */
function isOurs(event: KeyboardEvent, chord: string, stage: Stage, root: HTMLElement): boolean {
  const target = event.target instanceof Node ? event.target : null;
  if (isTaken(event)) return false;
  if (chord === 'Enter') return target === stage.canvas || target === document.body;
  return !/^(Arrow|Page|Home|End|Ctrl\+a)/.test(chord) || target === document.body || root.contains(target);
}

export function listenToKeys(stage: Stage, root: HTMLElement): void {
  const { signal } = stage;
  const held = new Map<string, { motion: Motion; movedUntilMs: number }>();
  let frame = 0;
  const glide = () => {
    const nowMs = performance.now();
    for (const key of held.values()) {
      if (nowMs <= key.movedUntilMs) continue;
      key.motion(stage, clamp((nowMs - key.movedUntilMs) / 1000, 0, MOTION.tapSeconds));
      key.movedUntilMs = nowMs;
    }
    if (held.size > 0 && !signal.aborted) frame = requestAnimationFrame(glide);
  };
  const onDown = (event: KeyboardEvent) => {
    const chord = chordOf(event);
    if (!isOurs(event, chord, stage, root)) return;
    const motion = (chord.length === 1 ? MOTIONS[event.code] : undefined) ?? MOTIONS[chord];
    const command = COMMANDS[chord];
    if (motion && !held.has(event.code)) {
      motion(stage, MOTION.tapSeconds);
      held.set(event.code, { motion, movedUntilMs: performance.now() + 1000 * MOTION.tapSeconds });
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(glide);
    } else if (!motion && command) Promise.resolve(command(stage)).catch(toastFailure);
    if (motion || command) event.preventDefault();
  };
  addEventListener('keydown', onDown, { signal });
  // A Mac sends no release for a key that is let go while Command is down.
  addEventListener('keyup', (event) => (event.key === 'Meta' ? held.clear() : held.delete(event.code)), { signal });
  addEventListener('blur', () => held.clear(), { signal });
}
