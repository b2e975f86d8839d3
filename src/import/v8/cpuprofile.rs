//! `.cpuprofile`.
//!
//! ```text
//! { "nodes": [ { "id", "callFrame": { "functionName", "url", "lineNumber" }, "children": [ id ] } ],
//!   "startTime": µs, "endTime": µs, "samples": [ id ], "timeDeltas": [ µs ] }
//! { "head": { "id", "functionName", "url", "lineNumber", "children": [ node ] },        until 2016
//!   "startTime": s, "endTime": s, "samples": [ id ], "timestamps": [ µs ] }
//! ```
//!
//! Either may be wrapped in `{"profile": ...}`, as the inspector protocol returns it.

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::steps::Progress;
use crate::base::warnings::WarningKind;
use crate::import::codec::json::{Cursor, Document, Ending, Plan, Sections, Stop, Value, root_keys};
use crate::import::common::v8_profile::Profile;
use crate::import::{Format, Importer, Recording};
use crate::source::Input;
use crate::timeline::{TimelineBuilder, TrackId, TrackKind};

pub(super) const FORMAT: Format = Format {
    name: "cpuprofile",
    recognise,
    read: |input, out| Box::pin(crate::import::in_steps(CpuProfile::default(), input, out)),
    revisits: false,
};

fn recognise(start: &[u8]) -> bool {
    let keys = root_keys(start);
    let has = |wanted: &[&str]| keys.iter().any(|key| wanted.contains(&key.as_str()));
    let has_tree =
        has(&["nodes", "head", "profile", "result"]) && memchr::memmem::find(start, b"\"functionName\"").is_some();
    (has_tree || has(&["timeDeltas"]) || (has(&["samples"]) && has(&["startTime", "endTime"])))
        && !has(&["traceEvents"])
}

#[derive(Default)]
struct CpuProfile {
    document: Document,
    reader: Reader,
    /// Once the file is read.
    track: Option<TrackId>,
}

#[derive(Clone, Copy, Default)]
enum Section {
    #[default]
    Nodes,
    Head,
    Samples,
    Deltas,
    Timestamps,
}

/// A node of the old layout whose closing brace has not come yet.
#[derive(Default)]
struct OpenNode {
    id: Option<i64>,
    name: String,
    url: String,
    /// From one.
    line: Option<i64>,
    children: Vec<i64>,
    is_in_children: bool,
}

#[derive(Default)]
struct Reader {
    section: Section,
    profile: Profile,
    samples: Vec<i64>,
    deltas_ns: Vec<i64>,
    timestamps_ns: Vec<i64>,
    /// The start and the end as they are written.
    bounds: [Vec<u8>; 2],
    open_nodes: Vec<OpenNode>,
    is_old: bool,
    is_allocation_profile: bool,
}

impl Importer for CpuProfile {
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        if let Some(track) = self.track {
            return Ok(if self.reader.profile.pour(out, track) { Progress::Done(()) } else { Progress::Working(1.0) });
        }
        let ending = self.document.read(input, &mut self.reader, out);
        if self.reader.is_allocation_profile {
            let message = "this is a V8 allocation profile, which Tideroot does not read; take a heap snapshot instead";
            return Err(Error::new(ErrorKind::UnknownFormat, message));
        }
        if let Some(ending) = ending {
            self.reader.time_samples(ending, out)?;
            let group = out.timeline.add_group("CPU profile");
            self.track = Some(out.timeline.add_track(group, "JavaScript samples", TrackKind::Samples));
        }
        Ok(Progress::Working(input.progress()))
    }
}

impl Sections for Reader {
    fn plan(&mut self, key: &str, opening: u8) -> Plan {
        self.section = match (key, opening) {
            ("profile" | "result", b'{') => return Plan::Unwrap,
            ("nodes", b'[') => Section::Nodes,
            ("samples", b'[') => Section::Samples,
            ("timeDeltas", b'[') => Section::Deltas,
            ("timestamps", b'[') => Section::Timestamps,
            ("head", b'{') => {
                self.is_old = true;
                self.open_nodes.push(OpenNode::default());
                Section::Head
            }
            _ => return Plan::Whole,
        };
        Plan::Items
    }

    fn items(&mut self, cursor: &mut Cursor, out: &mut Recording) -> std::result::Result<(), Stop> {
        let time_ns = |time: Value| time.micros_as_ns().unwrap_or(0);
        match self.section {
            Section::Nodes => cursor.elements(&mut |node| self.profile.add_node(out.timeline, node)),
            Section::Samples => cursor.elements(&mut |node| self.samples.push(node.integer().unwrap_or(-1))),
            Section::Deltas => cursor.elements(&mut |delta| self.deltas_ns.push(time_ns(delta))),
            Section::Timestamps => cursor.elements(&mut |time| self.timestamps_ns.push(time_ns(time))),
            Section::Head => self.nested_nodes(cursor, out.timeline),
        }
    }

    fn whole(&mut self, key: &str, value: Value, _: &mut Recording) {
        match key {
            "startTime" => self.bounds[0] = value.0.into(),
            "endTime" => self.bounds[1] = value.0.into(),
            _ => {}
        }
    }
}

impl Reader {
    fn nested_nodes(&mut self, cursor: &mut Cursor, timeline: &mut TimelineBuilder) -> std::result::Result<(), Stop> {
        while let Some(node) = self.open_nodes.last_mut() {
            if node.is_in_children {
                match cursor.peek()? {
                    b']' => node.is_in_children = false,
                    b'{' => self.open_nodes.push(OpenNode::default()),
                    _ => return Err(Stop::Bad),
                }
                cursor.at += 1;
            } else if cursor.take(b'}')? {
                self.close_node(timeline);
            } else {
                let mut ahead = *cursor;
                let (key, _) = ahead.key()?;
                node.is_in_children = key == "children" && ahead.take(b'[')?;
                if !node.is_in_children {
                    let text = ahead.value()?;
                    match key.as_str() {
                        "id" => node.id = Value(&text).integer(),
                        "functionName" => node.name = Value(&text).text().into(),
                        "url" => node.url = Value(&text).text().into(),
                        "lineNumber" => node.line = Value(&text).integer(),
                        "selfSize" => self.is_allocation_profile = true,
                        _ => {}
                    }
                }
                *cursor = ahead;
            }
        }
        Ok(())
    }

    fn close_node(&mut self, timeline: &mut TimelineBuilder) {
        let Some(OpenNode { id: Some(id), name, url, line, children, .. }) = self.open_nodes.pop() else { return };
        self.profile.add_function(timeline, id, None, &name, &url, line.map(|line| line.saturating_sub(1)));
        children.into_iter().for_each(|child| self.profile.tree.set_caller(child, id));
        if let Some(parent) = self.open_nodes.last_mut() {
            parent.children.push(id);
        }
    }

    /// Gives each sample its time, from whichever list the file has.
    fn time_samples(&mut self, ending: Ending, out: &mut Recording) -> Result<()> {
        let power = if self.is_old { 9 } else { 3 };
        let [mut start_ns, mut end_ns] = self.bounds.each_ref().map(|bound| Value(bound).scaled(power));
        let (mut samples, mut deltas_ns) = (std::mem::take(&mut self.samples), std::mem::take(&mut self.deltas_ns));
        if samples.is_empty() {
            let message = match ending.stop {
                Some(_) => "the profile breaks off before its samples",
                None => "the profile holds no samples",
            };
            return Err(Error::damaged(message, ending.offset));
        }
        ending.report(out.warnings);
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
        Ok(())
    }
}
