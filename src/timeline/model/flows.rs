//! Arrows between slices.

use crate::base::sort;
use crate::timeline::{SliceRef, TimeRange, TrackId};

const FLOWS_PER_BUCKET: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    pub time_ns: i64,
    pub track: TrackId,
    pub row: u32,
    pub slice: Option<SliceRef>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flow {
    pub from: Anchor,
    pub to: Anchor,
}

impl Flow {
    /// Where it starts, unless it runs backwards between two clocks.
    fn first_ns(&self) -> i64 {
        self.from.time_ns.min(self.to.time_ns)
    }

    /// Flows of one class are shorter than `1 << class` nanoseconds.
    fn class(&self) -> u32 {
        u64::BITS - self.to.time_ns.abs_diff(self.from.time_ns).leading_zeros()
    }
}

/// The arrows of all files.
#[derive(Debug, Default)]
pub struct Flows {
    /// By class, then by start.
    flows: Vec<Flow>,
    /// Each flow under the slices at both of its ends, by their [`place`].
    by_slice: Vec<(SliceRef, u32)>,
}

/// Without the lane, which would double the digits to sort by and seldom tells two slices with flows apart.
fn place(slice: SliceRef) -> (i64, i64) {
    (slice.track.0.into(), slice.ordinal.into())
}

impl Flows {
    #[inline(never)]
    pub(crate) fn new(mut flows: Vec<Flow>) -> Self {
        sort::copying_by_numbers(&mut flows, |flow| (flow.class().into(), flow.first_ns()));
        let mut by_slice = Vec::with_capacity(2 * flows.len());
        for (flow, index) in flows.iter().zip(0..) {
            by_slice.extend(flow.from.slice.map(|slice| (slice, index)));
            by_slice.extend(flow.to.slice.filter(|&slice| Some(slice) != flow.from.slice).map(|slice| (slice, index)));
        }
        sort::copying_by_numbers(&mut by_slice, |(slice, _)| place(*slice));
        Self { flows, by_slice }
    }

    pub fn all(&self) -> &[Flow] {
        &self.flows
    }

    /// The flows that leave or reach a slice.
    pub fn of_slice(&self, slice: SliceRef) -> impl Iterator<Item = &Flow> {
        let first = self.by_slice.partition_point(|entry| place(entry.0) < place(slice));
        let entries = self.by_slice[first..].iter().take_while(move |entry| place(entry.0) == place(slice));
        entries.filter(move |entry| entry.0 == slice).map(|entry| &self.flows[entry.1 as usize])
    }

    /// The flows that touch `range`. Of those with about the same length that start within one bucket of
    /// `1 << shift` nanoseconds, only the first few are given, so the cost depends on the buckets alone.
    pub fn view(&self, range: TimeRange, shift: u32) -> Vec<&Flow> {
        let mut shown = Vec::new();
        let mut rest = &self.flows[..];
        while let Some(class) = rest.first().map(Flow::class) {
            let (flows, longer) = rest.split_at(rest.partition_point(|flow| flow.class() == class));
            rest = longer;
            let count_before = |time_ns: i64| flows.partition_point(|flow| flow.first_ns() < time_ns);
            let mut first = count_before(range.from.saturating_sub_unsigned(1 << class));
            while let Some(start_ns) = flows.get(first).map(Flow::first_ns).filter(|&ns| ns < range.to) {
                // Left of the view, buckets grow with the flows' length, which bounds their number there too.
                let coarse_end = (start_ns | ((1 << class.saturating_sub(6).max(shift)) - 1)).saturating_add(1);
                let fine_end = (start_ns | ((1 << shift) - 1)).saturating_add(1);
                let end = count_before(if start_ns < range.from { coarse_end.min(range.from) } else { fine_end });
                shown.extend(
                    flows[first..end]
                        .iter()
                        .take(FLOWS_PER_BUCKET)
                        .filter(|flow| flow.to.time_ns.max(flow.from.time_ns) >= range.from),
                );
                first = end;
            }
        }
        shown
    }
}
