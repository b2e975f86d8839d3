//! What the canvas needs of a timeline, which may be finished or still being read.

use std::ops::Range;

use crate::base::names::Names;
use crate::base::sort;
use crate::timeline::{Cell, Counter, Labels, Lane, TimeRange, TrackGroup, TrackId, TrackInfo};

pub struct DrawnTrack<'a> {
    pub info: &'a TrackInfo,
    pub rows: u32,
    /// They take the first row.
    pub has_instants: bool,
    pub has_states: bool,
    pub counter: Option<&'a Counter>,
}

pub trait Drawable {
    fn tables(&self) -> (&Names, &Labels, &[TrackGroup]);
    fn duration_ns(&self) -> i64;
    /// Ids count from zero without a gap.
    fn drawn_track(&self, id: TrackId) -> Option<DrawnTrack<'_>>;

    /// What is drawn on some rows of a track, in buckets of `1 << shift` nanoseconds, row by row. A cell's depth is
    /// its row.
    fn cells(&self, id: TrackId, rows: Range<u32>, range: TimeRange, shift: u32) -> Vec<Cell>;
}

impl dyn Drawable + '_ {
    /// The tracks that hold something.
    pub fn drawn_tracks(&self) -> impl Iterator<Item = (TrackId, DrawnTrack<'_>)> {
        let all = (0..).map_while(|id| Some((TrackId(id), self.drawn_track(TrackId(id))?)));
        all.filter(|(_, track)| track.rows > 0 || track.has_states || track.counter.is_some())
    }

    /// The tracks that hold something, top to bottom.
    pub fn display_order(&self) -> Vec<TrackId> {
        let key = |(id, DrawnTrack { info, .. }): (TrackId, DrawnTrack)| {
            let (group, anchor_id) = (&self.tables().2[info.group.0 as usize], info.beside.unwrap_or(id));
            let anchor = info.beside.and_then(|id| self.drawn_track(id)).map_or(info, |anchor| anchor.info);
            (group.file, group.order, info.group, anchor.kind.section(), anchor.order, anchor_id, anchor_id != id, id)
        };
        let mut keys: Vec<_> = self.drawn_tracks().map(key).collect();
        sort::by(&mut keys, Ord::cmp);
        keys.into_iter().map(|key| key.7).collect()
    }
}

/// [`Drawable::cells`] for the lanes of a track.
pub(crate) fn cells_of<'a>(
    lanes: impl Iterator<Item = &'a Lane>,
    rows: Range<u32>,
    range: TimeRange,
    shift: u32,
) -> Vec<Cell> {
    // While a file loads, lanes lie over each other.
    let mut by_row = Vec::<Vec<Cell>>::new();
    for lane in lanes {
        lane.gathered(range, shift, lane.depths_on(&rows)).each(&mut |cell| {
            let cell = Cell { depth: cell.depth + lane.first_row, ..*cell };
            let row = (cell.depth - rows.start) as usize;
            by_row.resize_with(by_row.len().max(row + 1), Vec::new);
            by_row[row].push(cell);
        });
    }
    by_row.concat()
}
