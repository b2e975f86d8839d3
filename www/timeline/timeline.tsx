// The canvas, with the tracks' names at its left. Whatever can take the focus lies over it as plain elements.
import { useLayoutEffect, useReducer, useRef, useState } from 'preact/hooks';
import { sentence } from '../../client/format.ts';
import { snapshot, state } from '../state/state.ts';
import { shownTimeline } from '../state/timeline.ts';
import { Split } from '../ui/split.tsx';
import { requestsOf, revealIfHidden, revealTrackIfHidden } from './actions.ts';
import { Controls } from './controls.tsx';
import { listenToKeys } from './keys.ts';
import { Markers } from './markers.tsx';
import { Names } from './names.tsx';
import { NoteDialog } from './notes.tsx';
import { listenToPointer } from './pointer.ts';
import { Scrollbar } from './scrollbar.tsx';
import { Stage } from './stage.ts';
import { Hover } from './tooltip.tsx';
import './timeline.css';

export function Timeline() {
  const { trace } = state;
  const root = useRef<HTMLElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const [stage, setStage] = useState<Stage>();
  const [, render] = useReducer((renders: number, _: null) => renders + 1, 0);
  useLayoutEffect(() => {
    if (!trace || !root.current || !canvas.current) return;
    const stage = new Stage(canvas.current, trace, () => render(null));
    listenToPointer(stage, root.current, () => render(null));
    listenToKeys(stage, root.current);
    setStage(stage);
    shownTimeline.value = requestsOf(stage);
    return () => {
      shownTimeline.value = undefined;
      stage.close();
    };
  }, [trace]);

  const { tracks, failure, selected, complete } = stage?.sources ?? {};
  const { area, selection } = snapshot();
  const areaTrack = selection ? undefined : area?.tracks?.[0];
  useLayoutEffect(() => {
    if (stage && complete && areaTrack !== undefined && !stage.isScrollGiven) revealTrackIfHidden(stage, areaTrack);
  }, [stage, complete, areaTrack]);
  useLayoutEffect(() => {
    if (stage && selected && !stage.isScrollGiven) revealIfHidden(stage, selected.slice.track, selected.row);
  }, [stage, selected]);

  const panes = (stage && tracks && stage.panes) || [];
  return (
    <section class="timeline" aria-label="Timeline" ref={root}>
      <Split name="track-names" direction="row" share={0.16}>
        <div class="timeline-names">
          {stage && <Controls stage={stage} />}
          {stage &&
            tracks &&
            panes.map((pane, index) => (
              <Names key={index} stage={stage} tracks={tracks} pane={pane} isPinned={index === 0} />
            ))}
        </div>
        <div class="timeline-plot" aria-busy={stage?.sources.busy}>
          <canvas ref={canvas} tabIndex={0} aria-label="Slices over time. Enter selects one; ? lists the keys." />
          {stage && <Markers stage={stage} />}
          {stage && panes.map((pane, index) => <Scrollbar key={index} stage={stage} pane={pane} />)}
          {stage && <Hover stage={stage} />}
          {tracks?.filter && !tracks.list.matches.includes(1) && (
            <p class="notice">No track matches “{tracks.filter}”.</p>
          )}
          {failure && (
            <p class="notice" role="alert">
              The timeline cannot be drawn: {sentence(failure)}
            </p>
          )}
        </div>
      </Split>
      <NoteDialog />
      <p class="unseen" aria-live="polite">
        {selected && `Selected ${selected.name} on ${selected.track}`}
      </p>
    </section>
  );
}
