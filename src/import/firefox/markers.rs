//! A thread's markers. They need not nest, so each is a slice by itself.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::process::ThreadView;
use crate::base::steps::{Pace, in_chunks};
use crate::import::codec::json::Value;
use crate::timeline::{LabelId, TimelineBuilder, TrackId};

const INTERVAL: usize = 1;
const START: usize = 2;
const END: usize = 3;

pub(super) async fn add(view: &ThreadView<'_>, track: TrackId, timeline: &mut TimelineBuilder, pace: &Pace) {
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
                    timeline.add_slice(
                        track,
                        label,
                        start_ns,
                        end_ns.max(start_ns),
                        &arguments(view, table.object(row)),
                    );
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
                    timeline.add_instant(track, label, time_ns, &arguments(view, table.object(row)))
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
