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
    /// Each flow under the slices at both of its ends.
    by_slice: Vec<(SliceRef, u32)>,
}

impl Flows {
    pub(crate) fn new(mut flows: Vec<Flow>) -> Self {
        sort::by_numbers(&mut flows, |flow| (flow.class().into(), flow.first_ns()));
        let ends = |(flow, index): (&Flow, u32)| [flow.from.slice, flow.to.slice].map(|slice| Some((slice?, index)));
        let mut by_slice: Vec<_> = flows.iter().zip(0..).flat_map(ends).flatten().collect();
        let lane_and_ordinal = |slice: SliceRef| i64::from(slice.lane) << 32 | i64::from(slice.ordinal);
        sort::by_numbers(&mut by_slice, |(slice, _)| (slice.track.0.into(), lane_and_ordinal(*slice)));
        by_slice.dedup();
        Self { flows, by_slice }
    }

    pub fn all(&self) -> &[Flow] {
        &self.flows
    }

    /// The flows that leave or reach a slice.
    pub fn of_slice(&self, slice: SliceRef) -> impl Iterator<Item = &Flow> {
        let first = self.by_slice.partition_point(|entry| entry.0 < slice);
        let entries = self.by_slice[first..].iter().take_while(move |entry| entry.0 == slice);
        entries.map(|entry| &self.flows[entry.1 as usize])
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
