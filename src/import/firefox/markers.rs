//! A thread's markers. They need not nest, so each is a slice by itself.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::process::ThreadView;
use crate::base::steps::{Pace, in_chunks};
use crate::import::Recording;
use crate::import::codec::json::Value;
use crate::study::{Episode, EpisodeKind, Stops};
use crate::timeline::{LabelId, LogLevel, NewLog, TimeRange, TimelineBuilder, TrackId};

const INTERVAL: usize = 1;
const START: usize = 2;
const END: usize = 3;

pub(super) async fn add(view: &ThreadView<'_>, track: TrackId, out: &mut Recording<'_>, pace: &Pace) {
    let (timeline, study) = (&mut *out.timeline, &mut *out.study);
    let (table, meta) = (view.table("markers"), &view.process.meta);
    let [name, start, end, moment, phase, category] =
        ["name", "startTime", "endTime", "time", "phase", "category"].map(|name| table.column(name));
    timeline.track_mut(track).flat = true;
    // By name, the labels, times and rows of the starts that wait for an end.
    let mut open = BTreeMap::<Cow<str>, Vec<(LabelId, i64, usize)>>::new();
    in_chunks(table.rows(), pace, &mut |rows| {
        for row in rows {
            let name = match (view.string(name.index(row)), table.object(row)) {
                // `performance.mark` and `measure`.
                ("UserTiming", data) if !data.is_absent() => data.get("name").text(),
                (name, _) => name.into(),
            };
            let category = category.index(row).and_then(|category| meta.categories.get(category));
            let label = timeline.label(&name, category.map_or("", |name| name));
            let [start_ns, end_ns] =
                [start.get(row).or(moment.get(row)), end.get(row)].map(|time| time.map(|time| view.time_ns(time)));
            match (phase.index(row), start_ns, end_ns) {
                (Some(INTERVAL), Some(start_ns), Some(end_ns)) => {
                    let time = TimeRange { from: start_ns, to: end_ns.max(start_ns) };
                    timeline.add_slice(track, label, time.from, time.to, &arguments(view, table.object(row)));
                    match &*name {
                        // `GCMajor` spans its slices and the work between them.
                        "GCMinor" | "GCSlice" => study.add_collection(track, time, Stops::Thread),
                        "LongTask" => {
                            study.episodes.push(Episode { track, time, kind: EpisodeKind::LongTask, work: Vec::new() });
                        }
                        _ => {}
                    }
                }
                (Some(START), Some(start_ns), _) => open.entry(name).or_default().push((label, start_ns, row)),
                // One whose start came before the recording has no length to show.
                (Some(END), _, Some(end_ns)) => {
                    if let Some((label, start_ns, start_row)) = open.get_mut(&name).and_then(Vec::pop) {
                        let args = arguments(view, table.object(row).or(table.object(start_row)));
                        timeline.add_slice(track, label, start_ns, end_ns.max(start_ns), &args);
                    }
                }
                (_, Some(time_ns), _) => {
                    let args = arguments(view, table.object(row));
                    timeline.add_instant(track, label, time_ns, &args);
                    if table.object(row).get("type").text() == "Log" {
                        add_log(&name, Value(&args), time_ns, track, timeline);
                    }
                }
                _ => {}
            }
        }
    })
    .await;
    for (label, start_ns, row) in open.into_values().flatten() {
        timeline.add_unfinished_slice(track, label, start_ns, &arguments(view, table.object(row)));
    }
}

/// A line of `MOZ_LOG`. Older profiles have its text as `name`, and no level.
fn add_log(tag: &str, data: Value, time_ns: i64, track: TrackId, timeline: &mut TimelineBuilder) {
    let [level, message, older_message] = data.pick(["level", "message", "name"]);
    let level = match &*level.text() {
        "Error" => LogLevel::Error,
        "Warning" => LogLevel::Warn,
        "Debug" => LogLevel::Debug,
        "Verbose" => LogLevel::Verbose,
        _ => LogLevel::Info,
    };
    let (pid, tid) = (timeline.group(timeline.track(track).group).pid, timeline.track(track).tid);
    let message = &message.or(older_message).text();
    timeline.add_log(&NewLog { time_ns, level, tag, message, pid, tid, track: Some(track) });
}

/// A marker's data, with strings in place of their indexes.
fn arguments<'a>(view: &ThreadView, data: Value<'a>) -> Cow<'a, [u8]> {
    let Some(fields) = view.process.meta.string_fields.get(&*data.get("type").text()) else { return data.0.into() };
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let members = data.members().map(|(key, value)| {
        let index = value.integer().filter(|_| !value.is_string() && fields.iter().any(|field| *field == key));
        let string = index.map(|index| quoted(view.string(index.try_into().ok())));
        [quoted(&key).as_bytes(), b":", string.as_ref().map_or(value.0, |string| string.as_bytes())].concat()
    });
    [&b"{"[..], &members.collect::<Vec<_>>().join(&b','), b"}"].concat().into()
}
