// The names of the groups and tracks on screen, by which they are collapsed, pinned and moved.
import { useLayoutEffect } from 'preact/hooks';
import { plural } from '../../client/format.ts';
import { fileTitles } from '../state/files.ts';
import { snapshot } from '../state/state.ts';
import { Icon } from '../ui/icon.tsx';
import { revealRow, selectTrack } from './actions.ts';
import { clamp } from './axis.ts';
import { GROUP_HEIGHT, type Item, type Pane } from './layout.ts';
import type { Stage } from './stage.ts';
import type { Tracks } from './tracks.ts';

const NAME_HEIGHTS = { oneLine: 23, twoLines: 38 };

interface Props {
  stage: Stage;
  tracks: Tracks;
  pane: Pane;
  isPinned: boolean;
}

let dragged: { isPinned: boolean; item: Item } | undefined;

/** Tracks move within their group or among the pinned ones, and groups among groups. */
function move({ stage, isPinned }: Props, moved: Item, target: Item): void {
  stage.rearrange((arrangement) => {
    if (isPinned) arrangement.movePin(moved.track, target.track);
    else if (moved.track < 0) arrangement.moveGroup(moved.group, target.group);
    else if (moved.group === target.group) arrangement.moveTrack(moved.track, target.track);
  });
}

function neighbour({ entries }: Pane, { track, group }: Item, way: number): number | undefined {
  let slot = entries.indexOf(track < 0 ? ~group : track) + way;
  while (track < 0 && (entries[slot] ?? -1) >= 0) slot += way;
  return slot >= 0 && slot < entries.length ? slot : undefined;
}

/** What makes an element movable, by dragging and with Alt and the arrows. */
function movable(props: Props, item: Item) {
  const { stage, tracks, isPinned } = props;
  const accepts = () =>
    dragged?.isPinned === isPinned && (dragged.item.track < 0 || isPinned || dragged.item.group === item.group);
  return {
    draggable: stage.sources.complete,
    onDragStart: (event: DragEvent) => {
      dragged = { isPinned, item };
      event.dataTransfer?.setData('application/x-tideroot-track', '');
    },
    onDragOver: (event: DragEvent) => accepts() && event.preventDefault(),
    onDrop: () => dragged && accepts() && move(props, dragged.item, item),
    onDragEnd: () => {
      dragged = undefined;
    },
    onKeyDown: (event: KeyboardEvent) => {
      const way = event.altKey && stage.sources.complete ? { ArrowUp: -1, ArrowDown: 1 }[event.key] : undefined;
      // Not the pane as it was drawn: a second press can come before the first is painted.
      const pane = stage.panes[isPinned ? 0 : 1];
      const slot = way && pane && neighbour(pane, item, way);
      if (slot === undefined || !pane) return;
      event.preventDefault();
      move(props, item, pane.item(slot));
      if (item.track >= 0 && !item.folded) revealRow(stage, tracks.id(item.track), 0);
    },
  };
}

function GroupName({ item, ...props }: Props & { item: Item }) {
  const { stage, tracks, pane } = props;
  const isOpen = !stage.arrangement?.isCollapsed(item.group);
  const { summary } = snapshot();
  const files = summary ? fileTitles(summary) : [];
  const file = files.length > 1 ? files[tracks.list.groupFiles[item.group] ?? 0] : undefined;
  const name = [tracks.groupName(item.group), file].filter(Boolean).join(' · ') || 'Tracks';
  const count = plural(tracks.groupEnd(item.group) - tracks.groupStart(item.group), 'track');
  return (
    <button
      type="button"
      class="group-name"
      style={{ top: `${item.top - pane.top}px`, height: `${item.height}px` }}
      title={`${name}\n${count}`}
      aria-expanded={isOpen}
      onClick={() => stage.rearrange((arrangement) => arrangement.toggleGroup(item.group))}
      {...movable(props, item)}
    >
      <Icon name={isOpen ? 'down' : 'right'} />
      <span>{name}</span>
    </button>
  );
}

function TrackName({ item, ...props }: Props & { item: Item }) {
  const { stage, tracks, pane, isPinned } = props;
  const [id, name, group] = [tracks.id(item.track), tracks.name(item.track), tracks.groupName(item.group)];
  const isTall = item.height >= NAME_HEIGHTS.twoLines;
  const height = isTall ? NAME_HEIGHTS.twoLines : NAME_HEIGHTS.oneLine;
  // The name of a tall track stays in view.
  const top = clamp(pane.top + (isPinned ? 0 : GROUP_HEIGHT), item.top, item.top + item.height - height);
  const shownTop = Math.max(item.top, Math.min(top, pane.top));
  const bottom = Math.min(item.top + item.height, pane.bottom + height);
  const title = [
    name,
    group,
    item.folded && `${plural(tracks.rows(item.track), 'row')}, folded`,
    'Click to select the track',
  ]
    .filter(Boolean)
    .join('\n');
  return (
    <div
      class={`track-name${snapshot().selection?.track === id ? ' selected' : ''}${isTall ? ' tall' : ''}`}
      style={{ top: `${shownTop - pane.top}px`, height: `${bottom - shownTop}px`, paddingTop: `${top - shownTop}px` }}
      title={title}
      {...movable(props, item)}
    >
      {tracks.rows(item.track) > 1 && (
        <button
          type="button"
          class="quiet fold"
          aria-label={`Rows of ${name}`}
          aria-expanded={!item.folded}
          onClick={() => stage.rearrange((arrangement) => arrangement.toggleFold(item.track))}
        >
          <Icon name={item.folded ? 'right' : 'down'} />
        </button>
      )}
      <button
        type="button"
        class="name"
        onClick={(event) => selectTrack(stage, id, { toggle: event.shiftKey || event.ctrlKey || event.metaKey })}
      >
        {name || 'Unnamed'}
        {isPinned && <span class="muted"> {group}</span>}
      </button>
      {tracks.kind(item.track) === 'samples' && (
        <span class="badge" title="Estimated from CPU samples: times are not exact, and short calls may be missing">
          estimated
        </span>
      )}
      <button
        type="button"
        class="quiet pin"
        title={isPinned ? 'Unpin' : 'Pin to the top'}
        aria-label={`Pin ${name}`}
        aria-pressed={isPinned}
        onClick={() => stage.rearrange((arrangement) => arrangement.togglePin(item.track))}
      >
        <Icon name="pin" />
      </button>
    </div>
  );
}

/** An element loses the focus when it is moved in the document. It gets it back before any key can go astray. */
function useKeptFocus(): void {
  const focused = document.activeElement;
  useLayoutEffect(() => {
    if (focused instanceof HTMLElement && document.activeElement === document.body)
      focused.focus({ preventScroll: true });
  });
}

export function Names(props: Props) {
  const { pane, tracks, isPinned } = props;
  useKeptFocus();
  const headers = pane.headers();
  const items = [...headers, ...pane.items().filter((item) => item.track >= 0)];
  items.sort((a, b) => Number(b === headers[0]) - Number(a === headers[0]) || a.top - b.top);
  return (
    <div class={`track-names${isPinned ? ' pinned' : ''}`} style={{ height: `${pane.height}px` }}>
      {items.map((item) =>
        item.track < 0 ? (
          <GroupName key={~tracks.groupId(item.group)} item={item} {...props} />
        ) : (
          <TrackName key={tracks.id(item.track)} item={item} {...props} />
        ),
      )}
    </div>
  );
}
