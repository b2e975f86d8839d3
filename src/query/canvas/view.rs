//! What is drawn in a range of time on the rows that are on screen. It costs its pixels, however many events there are.

use std::ops::Range;

use super::details::FlowEnd;
use super::{Drawing, bucket_shift, no_track, within_trace};
use crate::query::prelude::*;
use crate::query::timeline::{Pattern, highlights};
use crate::timeline::{Anchor, Cell, Counter, CounterUnit, Drawable, TimeRange, Timeline, TrackId};

/// Taller than any screen.
const MAX_ROWS: u64 = 1 << 13;

/// More blocks than a screen shows get their room only as they come.
const MAX_EXPECTED_BLOCKS: u64 = 1 << 18;

/// Arrows closer than about 8 pixels cannot be told apart.
const FLOW_BUCKETS_LOG2: u32 = 3;

/// Some rows of one track.
#[derive(Clone, Copy, Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Band {
    track: u32,
    first_row: u32,
    rows: u32,
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ViewQuery {
    from_ns: Ns,
    to_ns: Ns,
    pixels: u32,
    bands: Vec<Band>,
    /// The most arrows to give. If the view has more, it gives that many, evenly chosen.
    max_flows: Option<usize>,
    /// Only for a trace that has loaded.
    search: Option<Pattern>,
}

#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct View {
    blocks: Blocks,
    /// The slices that match the search, merged only with each other; none if they are too many to keep.
    hits: Option<Blocks>,
    counters: Vec<CounterView>,
    /// Arrows with an end in the range, on one of the bands' tracks. Those that merely pass would hide the slices.
    flows: Vec<(FlowEnd, FlowEnd)>,
    flows_left_out: bool,
}

/// Slices, and blocks of those that start within one pixel, row by row and band by band.
#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Blocks {
    /// Where each row ends in the columns below.
    row_ends: Uint32Array,
    start_ns: Float64Array,
    end_ns: Float64Array,
    counts: Uint32Array,
    /// These three are of the longest member.
    longest_ns: Float64Array,
    labels: Uint32Array,
    unfinished: Uint8Array,
}

/// The samples of each pixel, after the one that holds at the left edge.
#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct CounterView {
    track: u32,
    unit: CounterUnit,
    /// These two are of the whole track.
    least: f64,
    greatest: f64,
    time_ns: Float64Array,
    min: Float64Array,
    max: Float64Array,
    last: Float64Array,
    /// Only for a value that moves steadily, from each bucket's `last` to the next one's `first`. Such a view ends with
    /// the first sample beyond its right edge.
    first: Float64Array,
}

impl Band {
    fn rows(self) -> Range<u32> {
        self.first_row..self.first_row.saturating_add(self.rows)
    }
}

impl Blocks {
    fn with_room(count: usize) -> Self {
        let mut all = Self::default();
        [&mut all.start_ns, &mut all.end_ns, &mut all.longest_ns].into_iter().for_each(|it| it.0.reserve_exact(count));
        [&mut all.counts, &mut all.labels].into_iter().for_each(|it| it.0.reserve_exact(count));
        all.unfinished.0.reserve_exact(count);
        all
    }

    /// Ends rows until it has this many.
    #[inline(always)]
    fn end_rows(&mut self, rows: usize) {
        while self.row_ends.0.len() < rows {
            self.row_ends.0.push(self.counts.0.len() as u32);
        }
    }

    /// `row` counts through all bands, and never goes back.
    #[inline(always)]
    fn push(&mut self, row: usize, cell: &Cell) {
        self.end_rows(row);
        self.start_ns.0.push(cell.start_ns as f64);
        self.end_ns.0.push(cell.end_ns as f64);
        self.counts.0.push(cell.count);
        self.longest_ns.0.push(cell.longest_ns as f64);
        self.labels.0.push(cell.label.0);
        self.unfinished.0.push(cell.unfinished.into());
    }

    /// Appends a band's cells, which come row by row and whose depths are rows.
    fn add_band(&mut self, band: Band, cells: &[Cell]) {
        let rows_before = self.row_ends.0.len();
        cells.iter().for_each(|cell| self.push(rows_before + (cell.depth - band.first_row) as usize, cell));
        self.end_rows(rows_before + band.rows().len());
    }

    /// [`Self::add_band`] straight from a finished timeline's summaries, with no list of cells between.
    #[inline(never)]
    fn add_lanes(&mut self, band: Band, timeline: &Timeline, range: TimeRange, shift: u32) {
        let rows_before = self.row_ends.0.len();
        for (_, lane) in timeline.track(TrackId(band.track)).into_iter().flat_map(|it| it.lanes_on(band.rows())) {
            let above = lane.first_row().wrapping_sub(band.first_row);
            let gathered = lane.gathered(range, shift, lane.depths_on(&band.rows()));
            gathered.each_inlined(
                #[inline(always)]
                |cell| self.push(rows_before + above.wrapping_add(cell.depth) as usize, cell),
            );
        }
        self.end_rows(rows_before + band.rows().len());
    }
}

impl Drawing for ViewQuery {
    async fn draw(self, timeline: &dyn Drawable, _: &Pace) -> Result<View> {
        let (mut view, (range, shift)) = (self.counters(timeline)?, self.range_and_shift(timeline));
        for &band in &self.bands {
            view.blocks.add_band(band, &timeline.cells(TrackId(band.track), band.rows(), range, shift));
        }
        Ok(view)
    }
}

impl ViewQuery {
    fn range_and_shift(&self, timeline: &dyn Drawable) -> (TimeRange, u32) {
        (within_trace(timeline, self.from_ns, self.to_ns), bucket_shift(self.from_ns, self.to_ns, self.pixels))
    }

    /// Also checks the bands.
    fn counters(&self, timeline: &dyn Drawable) -> Result<View> {
        if self.bands.iter().map(|band| u64::from(band.rows.max(1))).sum::<u64>() > MAX_ROWS {
            return Err(Error::usage(format!("a view has at most {MAX_ROWS} rows")));
        }
        let ((range, shift), mut view) = (self.range_and_shift(timeline), View::default());
        for &band in &self.bands {
            let track = timeline.drawn_track(TrackId(band.track)).ok_or_else(|| no_track(band.track))?;
            view.counters.extend(track.counter.map(|counter| counter_view(band.track, counter, range, shift)));
        }
        Ok(view)
    }

    fn blocks(&self, timeline: &Timeline) -> Blocks {
        let (range, shift) = self.range_and_shift(timeline);
        // Both edges widen to whole buckets, and a slice may cross the left one.
        let in_row = ((range.to - range.from) >> shift) as u64 + 3;
        let in_band = |band: &Band| {
            let lanes = timeline.track(TrackId(band.track)).into_iter().flat_map(|it| it.lanes_on(band.rows()));
            lanes
                .map(|(_, lane)| lane.task(range).slices_to_read() as u64)
                .sum::<u64>()
                .min(in_row.saturating_mul(band.rows.into()))
        };
        let mut blocks =
            Blocks::with_room(self.bands.iter().map(in_band).sum::<u64>().min(MAX_EXPECTED_BLOCKS) as usize);
        self.bands.iter().for_each(|&band| blocks.add_lanes(band, timeline, range, shift));
        blocks
    }
}

impl Query for ViewQuery {
    type Answer = View;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<View> {
        let timeline = &trace.timeline;
        let (mut view, (range, shift)) = (self.counters(timeline)?, self.range_and_shift(timeline));
        view.blocks = self.blocks(timeline);
        for sloped in view.counters.iter_mut().filter(|it| trace.study.sloped_counters.contains(&TrackId(it.track))) {
            timeline
                .track(TrackId(sloped.track))
                .and_then(|track| track.counter())
                .inspect(|it| sloped.slope(it, range));
        }
        if let Some(pattern) = &self.search
            && let Some(highlights) = &*highlights(trace, pattern, pace).await?
        {
            let hits = view.hits.insert(Blocks::default());
            for &band in &self.bands {
                hits.add_band(band, &highlights.view(TrackId(band.track), band.rows(), range, shift));
            }
        }

        let mut flows = timeline.flows.view(range, (shift + FLOW_BUCKETS_LOG2).min(62));
        let is_in_view = |end: Anchor| {
            (range.from..range.to).contains(&end.time_ns) && self.bands.iter().any(|band| band.track == end.track.0)
        };
        flows.retain(|flow| is_in_view(flow.from) || is_in_view(flow.to));
        let kept = flows.len().min(self.max_flows.unwrap_or(0));
        let chosen = (0..kept).map(|index| flows[(index as u64 * flows.len() as u64 / kept as u64) as usize]);
        let chosen = chosen.map(|flow| (flow.from.into(), flow.to.into())).collect();
        Ok(View { flows: chosen, flows_left_out: kept < flows.len(), ..view })
    }
}

impl CounterView {
    fn slope(&mut self, counter: &Counter, range: TimeRange) {
        let from = |from| counter.samples(TimeRange { from, ..TimeRange::ALL }).first().copied();
        let last_ns = self.time_ns.0.last().map_or(i64::MIN, |&ns| ns as i64);
        if let Some((time_ns, value)) = from(range.to).filter(|next| next.0 > last_ns) {
            self.time_ns.0.push(time_ns as f64);
            [&mut self.min, &mut self.max, &mut self.last].into_iter().for_each(|column| column.0.push(value));
        }
        self.first.0.extend(self.time_ns.0.iter().map(|&ns| from(ns as i64).map_or(0.0, |first| first.1)));
    }
}

fn counter_view(track: u32, counter: &Counter, range: TimeRange, shift: u32) -> CounterView {
    let (least, greatest) = counter.extremes();
    let mut view = CounterView { track, unit: counter.unit, least, greatest, ..CounterView::default() };
    for bucket in counter.view(range, shift) {
        view.time_ns.0.push(bucket.time_ns as f64);
        view.min.0.push(bucket.min);
        view.max.0.push(bucket.max);
        view.last.0.push(bucket.last);
    }
    view
}
