//! `.cpuprofile` and `.heapprofile`.
//!
//! ```text
//! { "nodes": [ { "id", "callFrame": { "functionName", "url", "lineNumber" }, "children": [ id ] } ],
//!   "startTime": µs, "endTime": µs, "samples": [ id ], "timeDeltas": [ µs ] }
//! { "head": { "id", "functionName", "url", "lineNumber", "children": [ node ] },        until 2016
//!   "startTime": s, "endTime": s, "samples": [ id ], "timestamps": [ µs ] }
//! { "head": { "callFrame", "selfSize": bytes, "children": [ node ] } }                    allocations that were alive
//! ```
//!
//! Each may be wrapped in `{"profile": ...}`, as the inspector protocol returns it.

use crate::base::error::Result;
use crate::base::steps::in_chunks;
use crate::base::warnings::WarningKind;
use crate::import::codec::json::{Cursor, Document, Ending, Stop, Value, root_keys};
use crate::import::common::v8_profile::{FRAME_KEYS, Profile};
use crate::import::{Format, Recording};
use crate::profile::{ProfileBuilder, Sample, Series, Unit};
use crate::source::Input;
use crate::timeline::TrackKind;

pub(super) const FORMAT: Format =
    Format { name: "cpuprofile", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false };

pub(super) const HEAP_FORMAT: Format = Format {
    name: "heapprofile",
    recognise: |start| recognise(start) && memchr::memmem::find(start, b"\"selfSize\"").is_some(),
    ..FORMAT
};

fn recognise(start: &[u8]) -> bool {
    let keys = root_keys(start);
    let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
    let has_tree =
        has(&["nodes", "head", "profile", "result"]) && memchr::memmem::find(start, b"\"functionName\"").is_some();
    (has_tree || has(&["timeDeltas"]) || (has(&["samples"]) && has(&["startTime", "endTime"])))
        && memchr::memmem::find(start, b"\"traceEvents\"").is_none()
}

/// A node of a nested layout whose closing brace has not come yet.
#[derive(Default)]
struct OpenNode {
    id: Option<i64>,
    /// By [`FRAME_KEYS`], as they are written.
    frame: [Vec<u8>; 4],
    /// Its lines count from zero if so, and otherwise from one.
    has_call_frame: bool,
    weight: f64,
    children: Vec<i64>,
    is_in_children: bool,
}

#[derive(Default)]
struct Reader {
    profile: Profile,
    samples: Vec<i64>,
    deltas_ns: Vec<i64>,
    timestamps_ns: Vec<i64>,
    /// The start and the end as they are written.
    bounds: [Vec<u8>; 2],
    open_nodes: Vec<OpenNode>,
    is_old: bool,
    is_allocation_profile: bool,
    /// By node, its bytes or hits, for a file that has no samples.
    weights: Vec<(i64, f64)>,
    closed_nodes: i64,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let (mut document, mut reader) = (Document::open(input, out).await, Reader::default());
    let (node_id, time_ns) = (|id: Value| id.integer().unwrap_or(-1), |time: Value| time.micros_as_ns().unwrap_or(0));
    while let Some((key, opening)) = document.next_member(out).await {
        let Reader { profile, samples, deltas_ns, timestamps_ns, bounds, weights, .. } = &mut reader;
        match (&*key, opening) {
            ("profile" | "result", b'{') => document.unwrap(),
            ("nodes", b'[') => {
                document
                    .elements(out, |node, out| {
                        profile.add_node(node, out.profile);
                        let [id, hits] = node.pick(["id", "hitCount"]);
                        weights.extend(id.integer().zip(hits.float()));
                    })
                    .await;
            }
            ("samples", b'[') => document.elements(out, |id, _| samples.push(node_id(id))).await,
            ("timeDeltas", b'[') => document.elements(out, |delta, _| deltas_ns.push(time_ns(delta))).await,
            ("timestamps", b'[') => document.elements(out, |time, _| timestamps_ns.push(time_ns(time))).await,
            ("head", b'{') => {
                reader.is_old = true;
                reader.open_nodes.push(OpenNode::default());
                document.items(out, &mut |cursor, out| reader.nested_nodes(cursor, out.profile)).await;
            }
            _ => match (&*key, document.whole(out).await) {
                ("startTime", Some(text)) => bounds[0] = text,
                ("endTime", Some(text)) => bounds[1] = text,
                _ => {}
            },
        }
    }
    while !reader.open_nodes.is_empty() {
        reader.close_node(out.profile);
    }
    reader.weights.retain(|&(_, weight)| weight > 0.0);
    let ending = document.ending();
    let has_only_hits = reader.samples.is_empty() && !reader.weights.is_empty() && ending.stop.is_none();
    if reader.is_allocation_profile || has_only_hits {
        ending.report(out);
        reader.add_weights(out).await;
        return Ok(());
    }
    let profile = reader.time_samples(ending, out)?;
    out.pause(1.0).await;
    let group = out.timeline.add_group("CPU profile");
    profile.add_to_track(out.timeline.add_track(group, "JavaScript samples", TrackKind::Samples), out).await;
    Ok(())
}

impl Reader {
    fn nested_nodes(&mut self, cursor: &mut Cursor, profile: &mut ProfileBuilder) -> std::result::Result<(), Stop> {
        while let Some(node) = self.open_nodes.last_mut() {
            if node.is_in_children {
                match cursor.peek()? {
                    b']' => node.is_in_children = false,
                    b'{' => self.open_nodes.push(OpenNode::default()),
                    _ => return Err(Stop::Bad),
                }
                cursor.at += 1;
            } else if cursor.take(b'}')? {
                self.close_node(profile);
            } else {
                let mut ahead = *cursor;
                let (key, _) = ahead.key()?;
                node.is_in_children = key == "children" && ahead.take(b'[')?;
                if !node.is_in_children {
                    let text = ahead.value()?;
                    match key.as_str() {
                        "id" => node.id = Value(&text).integer(),
                        "callFrame" => {
                            (node.frame, node.has_call_frame) =
                                (Value(&text).pick(FRAME_KEYS).map(|value| value.0.into()), true)
                        }
                        "selfSize" | "hitCount" => {
                            node.weight = Value(&text).float().unwrap_or(0.0);
                            self.is_allocation_profile |= key == "selfSize";
                        }
                        key => FRAME_KEYS
                            .iter()
                            .position(|known| *known == key)
                            .into_iter()
                            .for_each(|at| node.frame[at] = text.to_vec()),
                    }
                }
                *cursor = ahead;
            }
        }
        Ok(())
    }

    fn close_node(&mut self, profile: &mut ProfileBuilder) {
        let Some(OpenNode { id, frame, has_call_frame, weight, children, .. }) = self.open_nodes.pop() else { return };
        // Old allocation profiles have no ids.
        self.closed_nodes += 1;
        let id = id.unwrap_or(i64::MIN + self.closed_nodes);
        self.profile.add_function(id, frame.each_ref().map(|text| Value(text)), i64::from(!has_call_frame), profile);
        self.weights.push((id, weight));
        children.into_iter().for_each(|child| self.profile.tree.set_caller(child, id));
        if let Some(parent) = self.open_nodes.last_mut() {
            parent.children.push(id);
        }
    }

    /// Makes each node one sample, with no time.
    async fn add_weights(mut self, out: &mut Recording<'_>) {
        let (measure, unit) =
            if self.is_allocation_profile { ("inuse_space", Unit::Bytes) } else { ("samples", Unit::Count) };
        let mut series = Series::new(&[out.profile.measure(measure, unit)]);
        in_chunks(self.weights.len(), &out.pace.part(1.0, 1.0), &mut |nodes| {
            for &(node, weight) in &self.weights[nodes] {
                series.push(Sample::of(self.profile.tree.stack(node, out.profile)), &[weight]);
            }
        })
        .await;
        out.profile.add_series(series, out.timeline);
    }

    /// Gives each sample its time, from whichever list the file has.
    fn time_samples(mut self, ending: Ending, out: &mut Recording) -> Result<Profile> {
        let power = if self.is_old { 9 } else { 3 };
        let [mut start_ns, mut end_ns] = self.bounds.each_ref().map(|bound| Value(bound).scaled(power));
        let (mut samples, mut deltas_ns) = (self.samples, self.deltas_ns);
        if samples.is_empty() {
            return Err(ending.without_samples(out));
        }
        ending.report(out);
        if !self.timestamps_ns.is_empty() {
            // One more time than samples means that the first is the start.
            let times = &self.timestamps_ns[usize::from(self.timestamps_ns.len() > samples.len())..];
            let delta = |previous: &mut i64, &time: &i64| Some(time.saturating_sub(std::mem::replace(previous, time)));
            deltas_ns = times.iter().scan(times[0], delta).collect();
            // The bounds can be on another clock than the samples, so only their distance is used.
            let length_ns = start_ns.zip(end_ns).map(|(start, end)| end.saturating_sub(start));
            let is_same_clock = start_ns <= Some(times[0]) && end_ns >= Some(times[0]);
            end_ns = if is_same_clock { end_ns } else { length_ns.map(|length| length.saturating_add(times[0])) };
            start_ns = Some(times[0]);
        }
        if deltas_ns.is_empty() {
            let length_ns = start_ns.zip(end_ns).map(|(start, end)| end.saturating_sub(start));
            let gap_ns = length_ns.map_or(1_000_000, |length_ns| length_ns / samples.len() as i64).max(1);
            deltas_ns = std::iter::once(0).chain(std::iter::repeat_n(gap_ns, samples.len() - 1)).collect();
            out.warnings.note(WarningKind::Assumed, "The samples have no times, so they are spread evenly", None);
        } else if deltas_ns.len() < samples.len() {
            let untimed = (samples.len() - deltas_ns.len()) as u64;
            out.warnings.count(WarningKind::Skipped, "Samples with no time were skipped", untimed, None);
            samples.truncate(deltas_ns.len());
            end_ns = None;
        }
        (self.profile.start_ns, self.profile.end_ns) = (start_ns, end_ns);
        self.profile.add_samples(samples, deltas_ns);
        Ok(self.profile)
    }
}
