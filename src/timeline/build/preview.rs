//! Draws what has been read so far. Each file starts at zero, and depths are provisional. Late tracks are left out.

use std::ops::Range;

use super::builder::TimelineBuilder;
use super::draft::Draft;
use crate::base::names::Names;
use crate::timeline::pages::drawable::cells_of;
use crate::timeline::{Cell, Drawable, DrawnTrack, Labels, Lane, TimeRange, TrackGroup, TrackId};

/// More would only be drawn over each other.
const PREVIEWED_LANES: usize = 64;

impl TimelineBuilder {
    /// Lets tracks that are still short be drawn too. Whether there is anything to draw.
    pub fn refresh_preview(&mut self) -> bool {
        self.drafts.early.iter_mut().flatten().for_each(|draft| draft.refresh_sketch(self.layout));
        (self as &dyn Drawable).drawn_tracks().next().is_some()
    }

    fn lanes(&self, id: TrackId) -> impl Iterator<Item = &Lane> {
        self.drafts[id].as_deref().into_iter().flat_map(Draft::lanes)
    }
}

impl Drawable for TimelineBuilder {
    fn tables(&self) -> (&Names, &Labels, &[TrackGroup]) {
        (&self.names, &self.labels, &self.groups)
    }

    fn duration_ns(&self) -> i64 {
        self.files.iter().filter_map(|file| file.extent()).map(|extent| extent.to - extent.from).max().unwrap_or(0)
    }

    fn drawn_track(&self, id: TrackId) -> Option<DrawnTrack<'_>> {
        let info = self.tracks.early.get(id.index())?;
        let rows = self.lanes(id).map(Lane::depths).max().unwrap_or(0);
        Some(DrawnTrack { info, rows, has_instants: false, has_states: false, counter: None })
    }

    fn cells(&self, id: TrackId, rows: Range<u32>, range: TimeRange, shift: u32) -> Vec<Cell> {
        let file = self.group(self.tracks[id].group).file;
        let start_ns = self.extent(file).map_or(0, |extent| extent.from);
        let range = TimeRange { from: range.from.saturating_add(start_ns), to: range.to.saturating_add(start_ns) };
        let mut cells = cells_of(self.lanes(id).take(PREVIEWED_LANES), rows, range, shift);
        for cell in &mut cells {
            (cell.start_ns, cell.end_ns) = (cell.start_ns - start_ns, cell.end_ns - start_ns);
        }
        cells
    }
}
