// The corner left of the strips: tools, the frames' menu and the track filter.
import { formatCount, formatDuration, plural } from '../../client/format.ts';
import { navigate, snapshot } from '../state/state.ts';
import { IconButton } from '../ui/icon.tsx';
import { toastFailure } from '../ui/toast.tsx';
import { goToWorstFrame } from './actions.ts';
import type { Stage } from './stage.ts';

const MAX_FRAME_CHOICES = 30;

export function Controls({ stage }: { stage: Stage }) {
  const { sources, strips, collapsing, dragMode, allFlows, colorBy } = stage;
  const set = (changes: Partial<Pick<Stage, 'dragMode' | 'allFlows' | 'colorBy' | 'filter'>>) =>
    Object.assign(stage, changes).update();
  const collapseAll = () => {
    collapsing.toggleAll();
    stage.rearrange();
  };
  const showFrames = () => {
    sources.setFrameSource(sources.hiddenFrameSource);
    stage.update();
  };
  const leaveFilter = (event: KeyboardEvent) => {
    if (event.key === 'Escape') set({ filter: '' });
    if (event.key === 'Escape' || event.key === 'Enter') stage.canvas.focus();
  };
  return (
    <>
      <div class="timeline-corner" style={{ height: `${strips.overview.height}px` }}>
        <IconButton
          icon="pan"
          label="Drag to pan; with Shift, to select an area"
          isOn={dragMode === 'pan'}
          onClick={() => set({ dragMode: 'pan' })}
        />
        <IconButton
          icon="area"
          label="Drag to select an area; with Shift, to pan"
          isOn={dragMode === 'select'}
          onClick={() => set({ dragMode: 'select' })}
        />
        <span class="gap" />
        {!!snapshot().summary?.timeline?.flows && (
          <IconButton icon="flow" label="Show all flows" isOn={allFlows} onClick={() => set({ allFlows: !allFlows })} />
        )}
        <IconButton
          icon="drop"
          label="Colour by category"
          isOn={colorBy === 'category'}
          onClick={() => set({ colorBy: colorBy === 'name' ? 'category' : 'name' })}
        />
        <IconButton icon="fit" label="Show the whole trace (0)" onClick={() => navigate({ view: null })} />
      </div>
      {sources.frameSource && <FrameControls stage={stage} />}
      <div class="timeline-corner" style={{ height: `${strips.ruler.height}px` }}>
        <input
          id="track-filter"
          type="search"
          placeholder="Filter tracks"
          aria-label="Filter tracks"
          spellcheck={false}
          value={stage.filter}
          onInput={(event) => set({ filter: event.currentTarget.value })}
          onKeyDown={leaveFilter}
        />
        {sources.hiddenFrameSource && <IconButton icon="bars" label="Show frames" onClick={showFrames} />}
        <IconButton icon="collapse" label="Collapse all groups" isOn={collapsing.all} onClick={collapseAll} />
      </div>
      {strips.allocations.height > 0 && (
        <div
          class="timeline-corner caption"
          style={{ height: `${strips.allocations.height}px` }}
          title="Each dot is where an object was made. Click one for what holds it, or drag along them for the survivors of a range."
        >
          Objects alive in heap {stage.allocationsHeap}
        </div>
      )}
    </>
  );
}

function FrameControls({ stage }: { stage: Stage }) {
  const { tracks, frames, frameSource } = stage.sources;
  const recorded = (tracks?.ofKind('frames', MAX_FRAME_CHOICES) ?? []).map((track) => ({
    source: { track: tracks?.id(track) ?? 0 },
    title: `${tracks?.name(track)} · ${tracks?.groupName(tracks.groupOf(track))}`,
  }));
  const named = typeof frameSource?.name === 'string' ? [{ source: frameSource, title: frameSource.name }] : [];
  const choices = [...named, ...recorded, { source: undefined, title: 'Hide frames' }];
  const worst = frames?.worst[0];
  const totals = frames && `${plural(frames.count, 'frame')}, mean ${formatDuration(frames.meanNs)}`;
  return (
    <div class="timeline-corner" style={{ height: `${stage.strips.frames.height}px` }}>
      <select
        aria-label="Frames"
        title={totals}
        value={named.length > 0 ? 0 : recorded.findIndex(({ source }) => source.track === frameSource?.track)}
        onChange={(event) => {
          stage.sources.setFrameSource(choices[Number(event.currentTarget.value)]?.source);
          stage.canvas.focus();
          stage.update();
        }}
      >
        {choices.map(({ title }, index) => (
          <option key={index} value={index}>
            {title}
          </option>
        ))}
      </select>
      {worst && (
        <button
          type="button"
          class="quiet worst"
          title={`Go to the worst of ${formatCount(frames.count)} frames; again, to the next worst (J)`}
          onClick={() => goToWorstFrame(stage).catch(toastFailure)}
        >
          Worst {formatDuration(worst.durationNs)}
        </button>
      )}
    </div>
  );
}
