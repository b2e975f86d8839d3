// The corner left of the strips: tools, the frames' menu and the track filter.
import { formatCount, formatDuration } from '../../client/format.ts';
import { removeResultTrack } from '../state/result-tracks.ts';
import { navigate, snapshot } from '../state/state.ts';
import { Icon, IconButton } from '../ui/icon.tsx';
import { type MenuItem, openMenu } from '../ui/menu.tsx';
import { toastFailure } from '../ui/toast.tsx';
import { goToWorstFrame } from './actions.ts';
import { type Choices, chosen, isShown, type Part, togglePart } from './choices.ts';
import { editNote } from './notes.tsx';
import type { Stage } from './stage.ts';
import { framesText } from './tooltip.tsx';

const MAX_FRAME_CHOICES = 30;

const set = (changes: Partial<Choices>) => Object.assign(chosen, changes);
const hasFlows = () => !!snapshot().summary?.timeline?.flows;
const toggleFlows = () => set({ allFlows: !chosen.allFlows });
const toggleColors = () => set({ colorBy: chosen.colorBy === 'name' ? 'category' : 'name' });

/** It also has what a narrow corner has no room for. */
function menuItems(stage: Stage): MenuItem[] {
  const part = (part: Part, name: string, isThere: unknown) =>
    !!isThere && { title: `${isShown(part) ? 'Hide' : 'Show'} ${name}`, run: () => togglePart(part) };
  return [
    { title: 'Write a note', note: 'N', run: () => editNote(stage.markedRange) },
    { title: `Colour by ${chosen.colorBy === 'name' ? 'category' : 'name'}`, run: toggleColors },
    hasFlows() && { title: chosen.allFlows ? 'Show fewer flows' : 'Show all flows', run: toggleFlows },
    part('frames', 'frames', stage.frameSource),
    part('screenshots', 'screenshots', stage.film),
    part('states', 'thread states', stage.sources.tracks?.list.states.includes(1)),
  ].filter((item) => item !== false);
}

export function Controls({ stage }: { stage: Stage }) {
  const { strips, frameSource } = stage;
  const { dragMode } = chosen;
  const showMenu = ({ currentTarget }: { currentTarget: Element }) => {
    const { left, bottom } = currentTarget.getBoundingClientRect();
    openMenu('Timeline', left, bottom + 2, menuItems(stage));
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
        <span class="spare">
          {hasFlows() && <IconButton icon="flow" label="Show all flows" isOn={chosen.allFlows} onClick={toggleFlows} />}
          <IconButton
            icon="drop"
            label="Colour by category"
            isOn={chosen.colorBy === 'category'}
            onClick={toggleColors}
          />
          <IconButton icon="note" label="Write a note (N)" onClick={() => editNote(stage.markedRange)} />
        </span>
        <IconButton icon="fit" label="Show the whole trace (0)" onClick={() => navigate({ view: null })} />
        <button
          type="button"
          class="quiet"
          title="More"
          aria-label="More of the timeline"
          aria-haspopup="menu"
          onClick={showMenu}
        >
          <Icon name="more" />
        </button>
      </div>
      {strips.frames.height > 0 && <FrameControls stage={stage} />}
      <div class="timeline-corner" style={{ height: `${strips.ruler.height}px` }}>
        <input
          id="track-filter"
          type="search"
          placeholder="Filter tracks"
          aria-label="Filter tracks"
          spellcheck={false}
          value={chosen.filter}
          onInput={(event) => set({ filter: event.currentTarget.value })}
          onKeyDown={leaveFilter}
        />
        {frameSource && !isShown('frames') && (
          <IconButton icon="bars" label="Show frames" onClick={() => togglePart('frames')} />
        )}
        <IconButton
          icon="collapse"
          label="Collapse all groups"
          isOn={stage.arrangement?.collapsed.all ?? false}
          onClick={() => stage.rearrange((arrangement) => arrangement.toggleAllGroups())}
        />
      </div>
      {strips.notes.height > 0 && (
        <div class="timeline-corner caption" style={{ height: `${strips.notes.height}px` }}>
          Notes
        </div>
      )}
      {strips.screenshots.height > 0 && (
        <div class="timeline-corner caption" style={{ height: `${strips.screenshots.height}px` }}>
          <span class="gap clipped">Screenshots</span>
          <IconButton icon="close" label="Hide screenshots" onClick={() => togglePart('screenshots')} />
        </div>
      )}
      {strips.allocations.height > 0 && (
        <div
          class="timeline-corner caption"
          style={{ height: `${strips.allocations.height}px` }}
          title="Each dot is where an object was made. Click one for what holds it, or drag along them for the survivors of a range."
        >
          <span class="clipped">Objects alive in heap {stage.allocationsHeap}</span>
        </div>
      )}
      {stage.results.map(({ track: { sql, title }, height }) => (
        <div key={sql} class="timeline-corner caption" style={{ height: `${height}px` }} title={sql}>
          <span class="gap clipped">{title}</span>
          <IconButton icon="close" label={`Remove ${title}`} onClick={() => removeResultTrack(sql)} />
        </div>
      ))}
    </>
  );
}

function FrameControls({ stage }: { stage: Stage }) {
  const { frameSource } = stage;
  const { tracks, frames } = stage.sources;
  const recorded = (tracks?.ofKind('frames', MAX_FRAME_CHOICES) ?? []).map((track) => ({
    source: { track: tracks?.id(track) ?? 0, name: undefined },
    title: `${tracks?.name(track)} · ${tracks?.groupName(tracks.groupOf(track))}`,
  }));
  const named = typeof frameSource?.name === 'string' ? [{ source: frameSource, title: frameSource.name }] : [];
  const choices = [...named, ...recorded, { source: undefined, title: 'Hide frames' }];
  const worst = frames?.worst[0];
  return (
    <div class="timeline-corner" style={{ height: `${stage.strips.frames.height}px` }}>
      <select
        aria-label="Frames"
        title={frames && framesText(frames)}
        value={named.length > 0 ? 0 : recorded.findIndex(({ source }) => source.track === frameSource?.track)}
        onChange={(event) => {
          const source = choices[Number(event.currentTarget.value)]?.source;
          if (source) set({ frames: { track: source.track, name: source.name ?? undefined } });
          else togglePart('frames');
          stage.canvas.focus();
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
          class={`quiet worst${worst.slow ? ' slow' : ''}`}
          title={`Go to the worst of ${formatCount(frames.count)} frames; again, to the next worst (J)`}
          onClick={() => goToWorstFrame(stage).catch(toastFailure)}
        >
          <span class="spare">Worst </span>
          {formatDuration(worst.durationNs)}
        </button>
      )}
    </div>
  );
}
