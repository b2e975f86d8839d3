//! A V8 CPU profile, from a file of its own or from the events of a trace.

use std::collections::BTreeMap;
use std::ops::Range;

use hashbrown::HashMap;

use super::call_tree::CallTree;
use crate::base::sort;
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::profile::{Code, ProfileBuilder, Sample, Sampling, Series, StackId, Unit};
use crate::timeline::TrackId;

pub const SAMPLES_PER_STEP: usize = 1 << 15;

/// Each sample looks at all lines of its function, so only the busiest are kept.
const MAX_LINES: usize = 64;

/// A line of a function, and how often it was running.
#[derive(Debug)]
struct LineTicks {
    line: u32,
    ticks: i64,
    /// How far it is behind its share of the samples.
    credit: i64,
}

#[derive(Debug, Default)]
pub struct Profile {
    /// What the first delta counts from.
    pub start_ns: Option<i64>,
    /// Until when the last sample lasts.
    pub end_ns: Option<i64>,
    pub tree: CallTree,
    /// Times since the start, nodes, and lines or zero.
    samples: Vec<(i64, i64, u32)>,
    /// By node, where the file does not say which sample was at which line.
    lines: HashMap<i64, Vec<LineTicks>>,
    clock_ns: i64,
    latest_ns: i64,
    /// Of profiles of the same thread and time, the one with the lowest is read.
    rank: u8,
}

impl Profile {
    /// `frame` has `functionName`, `url`, and `lineNumber` and `columnNumber` counted from `first`.
    pub fn add_function(&mut self, id: i64, frame: [Value; 4], first: i64, profile: &mut ProfileBuilder) {
        let [name, url, line, column] = frame;
        let [line, column] = [line, column].map(|number| u32::try_from(number.integer()?.checked_add(1 - first)?).ok());
        let (mut name, url, line) = (name.text(), url.text(), line.filter(|&line| line > 0));
        if name.is_empty() {
            // Slices are known by their names alone.
            let file = url.rsplit(['/', '\\']).next().unwrap_or_default();
            let line = line.filter(|_| !url.is_empty()).map(|line| format!(":{line}")).unwrap_or_default();
            name = format!("(anonymous) {file}{line}").trim_end().to_owned().into();
        }
        let code = Code { file: &url, definition: line.map(|line| (line, column.unwrap_or(0))), ..Code::named(&name) };
        self.tree.define(id, (name != "(root)").then(|| profile.frame(code)));
    }

    /// `{id, callFrame, parent}` in a trace, and with `children` instead of `parent` in a file.
    pub fn add_node(&mut self, node: Value, profile: &mut ProfileBuilder) {
        let [id, frame, parent, children, lines] =
            node.pick(["id", "callFrame", "parent", "children", "positionTicks"]);
        let Some(id) = id.integer() else { return };
        self.add_function(id, frame.or(node).pick(FRAME_KEYS), 0, profile);
        parent.integer().inspect(|&parent| self.tree.set_caller(id, parent));
        children.elements().filter_map(Value::integer).for_each(|child| self.tree.set_caller(child, id));
        let read = |entry: Value| {
            let [line, ticks] = entry.pick(["line", "ticks"]).map(|number| u32::try_from(number.integer()?).ok());
            Some(LineTicks { line: line?, ticks: ticks?.into(), credit: 0 })
        };
        let mut lines: Vec<_> = lines.elements().filter_map(read).collect();
        sort::by_numbers(&mut lines, |line| (-line.ticks, 0));
        lines.truncate(MAX_LINES);
        self.lines.extend((!lines.is_empty()).then_some((id, lines)));
    }

    /// The `args.data` of a `Profile`, `ProfileChunk` or `CpuProfile` event.
    pub fn add_chunk(&mut self, data: Value, profile: &mut ProfileBuilder) {
        let [start, end, inner, deltas, lines, source] =
            data.pick(["startTime", "endTime", "cpuProfile", "timeDeltas", "lines", "source"]);
        let [nodes, samples, own_start, own_end, own_deltas] =
            inner.pick(["nodes", "samples", "startTime", "endTime", "timeDeltas"]);
        self.start_ns = start.or(own_start).micros_as_ns().or(self.start_ns);
        self.end_ns = end.or(own_end).micros_as_ns().or(self.end_ns);
        self.rank = match &*source.text() {
            "Inspector" => 1,
            "SelfProfiling" => 2,
            _ => self.rank,
        };
        nodes.elements().for_each(|node| self.add_node(node, profile));
        let known = self.samples.len();
        self.add_samples(
            samples.elements().map(|node| node.integer().unwrap_or(-1)),
            deltas.or(own_deltas).elements().map(|delta| delta.micros_as_ns().unwrap_or(0)),
        );
        for (sample, line) in self.samples[known..].iter_mut().zip(lines.elements()) {
            sample.2 = line.integer().and_then(|line| line.try_into().ok()).unwrap_or(0);
        }
    }

    /// Deltas run on from call to call. Negative ones are summed as they are, or all later times would drift.
    pub fn add_samples(&mut self, nodes: impl IntoIterator<Item = i64>, deltas_ns: impl IntoIterator<Item = i64>) {
        let mut deltas_ns = deltas_ns.into_iter().fuse();
        for node in nodes {
            self.clock_ns = self.clock_ns.saturating_add(deltas_ns.next().unwrap_or(0));
            self.latest_ns = self.latest_ns.max(self.clock_ns);
            self.samples.push((self.clock_ns, node, 0));
        }
        self.clock_ns = deltas_ns.fold(self.clock_ns, i64::saturating_add);
    }

    /// Puts its start at this time, for a profile whose own times are on another clock.
    pub fn move_to(&mut self, start_ns: i64) {
        let by_ns = start_ns.saturating_sub(self.start_ns.replace(start_ns).unwrap_or(start_ns));
        self.end_ns = self.end_ns.map(|end_ns| end_ns.saturating_add(by_ns));
    }

    fn time_ns(&self) -> Range<i64> {
        let start_ns = self.start_ns.unwrap_or(0);
        start_ns..start_ns.saturating_add(self.latest_ns).max(self.end_ns.unwrap_or(i64::MIN))
    }

    /// A node's samples are dealt out to its lines in turn, each in proportion to its ticks.
    fn stack(&mut self, node: i64, mut line: u32, profile: &mut ProfileBuilder) -> StackId {
        if let Some(lines) = self.lines.get_mut(&node).filter(|_| line == 0) {
            lines.iter_mut().for_each(|line| line.credit += line.ticks);
            let all: i64 = lines.iter().map(|line| line.ticks).sum();
            if let Some(next) = lines.iter_mut().max_by_key(|line| line.credit) {
                (line, next.credit) = (next.line, next.credit - all);
            }
        }
        self.tree.stack_at(node, line, profile)
    }

    /// Adds the samples, to be drawn on a track of kind `Samples`.
    pub async fn add_to_track(mut self, track: TrackId, out: &mut Recording<'_>) {
        let time_ns = self.time_ns();
        let mut series = cpu_series(track, Sampling::Always { end_ns: Some(time_ns.end) }, out.profile);
        for samples in std::mem::take(&mut self.samples).chunks(SAMPLES_PER_STEP) {
            samples.iter().for_each(|&(since_start_ns, node, line)| {
                let stack = self.stack(node, line, out.profile);
                series.push(Sample::at(time_ns.start.saturating_add(since_start_ns), stack), &[1.0]);
            });
            out.pause(1.0).await;
        }
        out.timeline.extend_to(time_ns.end);
        out.profile.add_series(series, out.timeline);
    }
}

/// What [`Profile::add_function`] takes.
pub const FRAME_KEYS: [&str; 4] = ["functionName", "url", "lineNumber", "columnNumber"];

/// For samples that each weigh 1.
pub fn cpu_series(track: TrackId, sampling: Sampling, profile: &mut ProfileBuilder) -> Series {
    let wall = profile.measure("wall", Unit::Nanoseconds);
    let mut series = Series::new(&[profile.measure("samples", Unit::Count)]);
    (series.duration_measure, series.track, series.sampling) = (Some(wall), Some(track), Some(sampling));
    series
}

/// Adds the profiles of a trace. Where several sampled one thread at once, one is enough: together they would count its
/// time twice.
pub async fn add_to_tracks(mut profiles: Vec<(TrackId, Profile)>, out: &mut Recording<'_>) {
    profiles.retain(|(_, profile)| !profile.samples.is_empty());
    sort::by_numbers(&mut profiles, |(_, profile)| (profile.rank.into(), -(profile.samples.len() as i64)));
    let (mut ends, mut repeated) = (BTreeMap::new(), 0);
    for (track, profile) in profiles {
        let Range { start, end } = profile.time_ns();
        if ends.range((track, i64::MIN)..(track, end)).next_back().is_some_and(|(_, &other_end)| other_end > start) {
            repeated += 1;
            continue;
        }
        ends.insert((track, start), end);
        profile.add_to_track(track, out).await;
    }
    if repeated > 0 {
        out.info.facts.push(("CPU profiles that repeat another, not shown".to_owned(), repeated.to_string()));
    }
}
