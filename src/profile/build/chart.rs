//! The flame chart that CPU samples suggest: a function stays open while consecutive stacks share it.

use super::durations::durations_ns;
use crate::base::limits::{CHART_GRACE_FRAMES, MAX_CHART_FRAMES_PER_SAMPLE};
use crate::base::steps::Pace;
use crate::base::warnings::{WarningKind, Warnings};
use crate::base::{memory, sort};
use crate::profile::{Key, Profile, ROOT, Series};
use crate::timeline::{LabelId, TimelineBuilder, TrackId};

/// Frames that are opened between two looks at the memory.
const FRAMES_PER_PAUSE: u64 = 1 << 14;

/// Gives the CPU samples their durations, and draws them on their tracks.
pub(super) async fn draw(profile: &mut Profile, timeline: &mut TimelineBuilder, warnings: &mut Warnings, pace: &Pace) {
    let (mut all, labels) = (std::mem::take(&mut profile.series), vec![None; profile.functions.len()]);
    // The tables of a chart double as they grow, and merging copies them.
    let least_free_bytes = memory::free_bytes() / 4 * 3;
    let mut chart =
        Chart { profile, timeline, labels, open: Vec::new(), frames_left: CHART_GRACE_FRAMES, least_free_bytes };
    let share = 1.0 / all.len() as f64;
    for (index, series) in all.iter_mut().enumerate() {
        let Some(sampling) = series.sampling else { continue };
        let pace = pace.part(index as f64 * share, (index + 1) as f64 * share);
        let mut order: Vec<u32> = (0..series.len() as u32).collect();
        let by_time = |a: &u32, b: &u32| series.times_ns[*a as usize].cmp(&series.times_ns[*b as usize]);
        sort::in_steps(&mut order, by_time, &pace.part(0.0, 0.0)).await;
        // A saved range states them, since its samples were clipped.
        if series.durations_ns.len() != series.len() {
            series.durations_ns = durations_ns(series, sampling, &order);
        }
        let Some(track) = series.track else { continue };
        chart.timeline.return_to_file(series.file);
        if let Err((kind, cause)) = chart.add(series, &order, track, &pace).await {
            warnings.set_file(Some(series.file));
            warnings.note(kind, &format!("The flame chart of the CPU samples {cause}; the tables hold them all"), None);
        }
    }
    warnings.set_file(None);
    profile.series = all;
}

struct Chart<'a> {
    profile: &'a Profile,
    timeline: &'a mut TimelineBuilder,
    /// By function.
    labels: Vec<Option<LabelId>>,
    /// Nodes of the call tree, outermost first, each with its start.
    open: Vec<(u32, i64)>,
    /// A sample takes a few bytes of its file however deep its stack is, so a chart can be far larger than the file.
    frames_left: u64,
    least_free_bytes: u64,
}

impl Chart<'_> {
    /// Fails with the reason why the chart ends early.
    async fn add(
        &mut self,
        series: &Series,
        order: &[u32],
        track: TrackId,
        pace: &Pace,
    ) -> Result<(), (WarningKind, String)> {
        self.frames_left += MAX_CHART_FRAMES_PER_SAMPLE * order.len() as u64;
        let (tree, mut until_ns, mut unpaused, mut outcome) = (&*self.profile.tree, i64::MIN, 0, Ok(()));
        for (place, &index) in order.iter().enumerate() {
            let (time_ns, node) =
                (series.times_ns[index as usize], self.profile.node_by_stack[series.stacks[index as usize].0 as usize]);
            if until_ns < time_ns {
                self.close(ROOT, until_ns, track);
            }
            self.close(node, time_ns, track);
            let (shared, above) = (self.open.len(), self.open.last().map_or(ROOT, |open| open.0));
            self.open.extend(tree.upwards(node).take_while(|&node| node != above).map(|node| (node, time_ns)));
            self.open[shared..].reverse();
            until_ns = time_ns + series.durations_ns[index as usize];

            let frames = (self.open.len() - shared) as u64;
            (self.frames_left, unpaused) = (self.frames_left.saturating_sub(frames), unpaused + frames + 1);
            if self.frames_left == 0 {
                let cause = format!("ends early, as they change by over {MAX_CHART_FRAMES_PER_SAMPLE} frames each");
                outcome = Err((WarningKind::Skipped, cause));
                break;
            } else if unpaused >= FRAMES_PER_PAUSE {
                if memory::free_bytes() <= self.least_free_bytes {
                    outcome = Err((WarningKind::MemoryLimit, "outgrew the memory budget and ends early".to_owned()));
                    break;
                }
                unpaused = 0;
                pace.pause(place as f64 / order.len() as f64).await;
            }
        }
        self.close(ROOT, until_ns, track);
        if !order.is_empty() {
            self.timeline.extend_to(until_ns);
        }
        outcome
    }

    /// Ends the open functions that are not on the way to `node`.
    fn close(&mut self, node: u32, end_ns: i64, track: TrackId) {
        let (profile, tree) = (self.profile, &self.profile.tree);
        while let Some((closed, start_ns)) = self.open.pop_if(|open| !(open.0..tree.end(open.0)).contains(&node)) {
            // A function that was seen for no time would not nest in a caller that ends with it, and pass for a root.
            if let (key @ Key::Function(function), true) = (tree.key(closed).into(), start_ns < end_ns) {
                let label = *self.labels[function.0 as usize].get_or_insert_with(|| {
                    self.timeline.label(profile.name_of(key), &profile.source_of(key).unwrap_or_default())
                });
                self.timeline.add_closed_slice(track, label, start_ns, end_ns, &[]);
            }
        }
    }
}
