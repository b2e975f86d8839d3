//! A V8 CPU profile, from a file of its own or from the chunks in a trace.

use super::call_tree::CallTree;
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::timeline::{TimelineBuilder, TrackId};

pub const SAMPLES_PER_STEP: usize = 1 << 16;

#[derive(Debug, Default)]
pub struct Profile {
    /// What the first delta counts from.
    pub start_ns: Option<i64>,
    /// Until when the last sample lasts.
    pub end_ns: Option<i64>,
    pub tree: CallTree,
    /// Times since the start, and nodes.
    samples: Vec<(i64, i64)>,
    clock_ns: i64,
    latest_ns: i64,
}

impl Profile {
    /// `line` counts from zero.
    pub fn add_function(
        &mut self,
        timeline: &mut TimelineBuilder,
        id: i64,
        parent: Option<i64>,
        name: &str,
        url: &str,
        line: Option<i64>,
    ) {
        let place = match line {
            Some(line @ 0..) if !url.is_empty() => format!("{url}:{}", line.saturating_add(1)),
            _ => url.to_owned(),
        };
        let label = match name {
            "(root)" => None,
            // Without their place, all anonymous functions would add up to one row.
            "" => {
                let file = place.rsplit(['/', '\\']).next().unwrap_or_default();
                Some(timeline.label(format!("(anonymous) {file}").trim_end(), &place))
            }
            _ => Some(timeline.label(name, &place)),
        };
        self.tree.define(id, label);
        parent.inspect(|&parent| self.tree.set_caller(id, parent));
    }

    /// `{id, callFrame, parent}` in a trace, and with `children` instead of `parent` in a file.
    pub fn add_node(&mut self, timeline: &mut TimelineBuilder, node: Value) {
        let [id, frame, parent, children] = node.pick(["id", "callFrame", "parent", "children"]);
        let Some(id) = id.integer() else { return };
        let [name, url, line] = frame.or(node).pick(["functionName", "url", "lineNumber"]);
        self.add_function(timeline, id, parent.integer(), &name.text(), &url.text(), line.integer());
        children.elements().filter_map(Value::integer).for_each(|child| self.tree.set_caller(child, id));
    }

    /// The `args.data` of a `Profile` or `ProfileChunk` event.
    pub fn add_chunk(&mut self, timeline: &mut TimelineBuilder, data: Value) {
        let [start, end, profile, deltas] = data.pick(["startTime", "endTime", "cpuProfile", "timeDeltas"]);
        self.start_ns = start.micros_as_ns().or(self.start_ns);
        self.end_ns = end.micros_as_ns().or(self.end_ns);
        let [nodes, samples] = profile.pick(["nodes", "samples"]);
        nodes.elements().for_each(|node| self.add_node(timeline, node));
        self.add_samples(
            samples.elements().map(|node| node.integer().unwrap_or(-1)),
            deltas.elements().map(|delta| delta.micros_as_ns().unwrap_or(0)),
        );
    }

    /// Deltas run on from call to call. Negative ones are summed as they are, or all later times would drift.
    pub fn add_samples(&mut self, nodes: impl IntoIterator<Item = i64>, deltas_ns: impl IntoIterator<Item = i64>) {
        let mut deltas_ns = deltas_ns.into_iter().fuse();
        for node in nodes {
            self.clock_ns = self.clock_ns.saturating_add(deltas_ns.next().unwrap_or(0));
            self.latest_ns = self.latest_ns.max(self.clock_ns);
            self.samples.push((self.clock_ns, node));
        }
        self.clock_ns = deltas_ns.fold(self.clock_ns, i64::saturating_add);
    }

    /// Adds the samples to a track of kind `Samples`, pausing as it goes.
    pub async fn add_to_track(mut self, track: TrackId, out: &mut Recording<'_>) {
        let start_ns = self.start_ns.unwrap_or(0);
        let until_ns = start_ns.saturating_add(self.latest_ns).max(self.end_ns.unwrap_or(i64::MIN));
        for samples in self.samples.chunks(SAMPLES_PER_STEP) {
            samples.iter().for_each(|&(since_start_ns, node)| {
                let stack = self.tree.stack(node, out.timeline);
                out.timeline.add_sample(track, stack, start_ns.saturating_add(since_start_ns), until_ns);
            });
            out.pause(1.0).await;
        }
        self.tree.report(out.warnings);
    }
}
