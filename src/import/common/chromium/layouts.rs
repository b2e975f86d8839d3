//! Layouts that a script forced by reading a size after a change. Each is small, so they are added up by task and caller.

use hashbrown::HashMap;

use super::events::Kind;
use super::process::{Process, millis};
use super::samples::{Function, Samples, heaviest};
use super::sheet::{Listing, POOR_COLOR, Shape, Sheet};
use crate::base::text::{duration, grouped};
use crate::import::codec::json::Value;
use crate::import::common::keyed::Keyed;
use crate::study::page::ForcedLayouts;
use crate::study::{Remark, Study};
use crate::timeline::TimeRange;

const CATEGORY: &str = "page.forced-layout";
const KEYS: [&str; 4] = ["source", "layouts", "style recalculations", "total (ms)"];

/// This much in one task is worth a finding, as it is worth a warning to Chromium's own tools.
const NOTABLE_NS: i64 = 30_000_000;

/// Layouts that fill less than one part in this many of their span are drawn as their longest: a bar over all of it
/// would read as one long layout.
const LEAST_DENSITY: i64 = 10;

/// How many layouts away a neighbour may be: at a sample a millisecond, that reaches one for layouts of 20 µs.
const NEIGHBOURS: usize = 64;

/// A place in the code as the events name it, and the functions that were sampled in its layouts. Those have been
/// through the source maps, and are known even where the recording has no stacks.
struct Site {
    named: Function,
    sampled: HashMap<u32, i64>,
}

struct Sum {
    caller: usize,
    /// From the first to the last, and of the longest alone.
    time: TimeRange,
    longest: TimeRange,
    layouts: i64,
    styles: i64,
    total_ns: i64,
}

/// From a frame of a stack, or the `data` of a script's event.
fn named_by(frame: Value) -> Function {
    let [name, url, line, column, event] = frame.pick(["functionName", "url", "lineNumber", "columnNumber", "type"]);
    let name = match (name.text(), event.text()) {
        (name, _) if !name.is_empty() => name.into_owned(),
        (_, event) if !event.is_empty() => format!("({event} event)"),
        _ => "(anonymous)".to_owned(),
    };
    let place = [url, line, column].map(Value::text);
    let place: Vec<_> = place.iter().map(|part| &**part).take_while(|part| !part.is_empty()).collect();
    Function { name, source: place.join(":") }
}

pub async fn draw(process: &Process<'_>, samples: &Samples<'_>) -> Sheet {
    let (mut sites, mut layouts) = (Keyed::default(), Vec::new());
    for event in process.events(Kind::Layout).iter().filter(|event| Some(event.track) == process.main_thread) {
        let args = process.args.read(event.slice.args).await;
        let mut sampled = HashMap::new();
        samples.weigh(event.time(), &mut sampled);
        let (named, is_exact) =
            match (args.all().get("beginData").get("stackTrace").elements().next(), heaviest(&sampled)) {
                (Some(frame), _) => (named_by(frame), true),
                (None, Some((key, _))) => (samples.function(key), true),
                (None, None) => (named_by(process.args.read(event.forced_in.1).await.data()), false),
            };
        let index =
            sites.index(&[], &[&named.name, &named.source], || Site { named: named.clone(), sampled: HashMap::new() });
        sampled.into_iter().for_each(|(key, ns)| *sites.items[index].sampled.entry(key).or_default() += ns);
        layouts.push((event, index, is_exact));
    }
    let mut callers = Keyed::default();
    let caller_of = |site: Site| {
        let function = heaviest(&site.sampled).map_or(site.named, |(key, _)| samples.function(key));
        callers.index(&[], &[&function.name, &function.source], || function.clone())
    };
    let caller_by_site: Vec<_> = sites.items.into_iter().map(caller_of).collect();

    let mut sheet = Sheet::new("Forced layouts", CATEGORY, Shape::Flat);
    for task in layouts.chunk_by(|a, b| a.0.forced_in.0 == b.0.forced_in.0) {
        let mut sums = Keyed::default();
        for (index, &(event, mut site, is_exact)) in task.iter().enumerate() {
            // One that was too short for a sample goes with a neighbour in the same script that had one.
            if !is_exact && !samples.all.is_empty() {
                let near = &task[index.saturating_sub(NEIGHBOURS)..task.len().min(index + NEIGHBOURS)];
                let known = near.iter().filter(|other| other.2 && other.0.forced_in == event.forced_in);
                site =
                    known.min_by_key(|it| it.0.slice.start_ns.abs_diff(event.slice.start_ns)).map_or(site, |it| it.1);
            }
            let (caller, time) = (caller_by_site[site], event.time());
            let sum = sums.get(&[caller as u32], &[], || Sum {
                caller,
                time,
                longest: time,
                layouts: 0,
                styles: 0,
                total_ns: 0,
            });
            *(if process.name_of(event) == "Layout" { &mut sum.layouts } else { &mut sum.styles }) += 1;
            if event.slice.duration_ns() > sum.longest.to - sum.longest.from {
                sum.longest = time;
            }
            (sum.time.to, sum.total_ns) = (time.to, sum.total_ns.saturating_add(event.slice.duration_ns()));
        }
        for sum in sums.items {
            let caller = &callers.items[sum.caller];
            let is_dense = sum.total_ns >= (sum.time.to - sum.time.from) / LEAST_DENSITY;
            let row =
                sheet.add(&caller.name, if is_dense { sum.time } else { sum.longest }).text(KEYS[0], &caller.source);
            row.count(KEYS[1], Some(sum.layouts)).count(KEYS[2], Some(sum.styles)).millis(KEYS[3], Some(sum.total_ns));
            row.color = (sum.total_ns >= NOTABLE_NS).then_some(POOR_COLOR);
        }
    }
    sheet
}

/// With a study, each caller that was notable in some task gets a remark, which leads to its worst task.
pub fn list(listing: &Listing, study: Option<&mut Study>) -> Vec<ForcedLayouts> {
    let (mut rows, mut by_caller) = (Vec::new(), Keyed::<Vec<(usize, TimeRange)>>::default());
    for listed in listing.of_category(CATEGORY) {
        let [source, layouts, styles, total] = listed.args.all().pick(KEYS);
        by_caller.get(&[], &[listed.name, &source.text()], Vec::new).push((rows.len(), listed.time));
        rows.push(ForcedLayouts {
            slice: listed.slice,
            name: listed.name.to_owned(),
            source: source.text().into_owned(),
            start_ns: listed.time.from,
            layouts: layouts.integer().unwrap_or(0),
            styles: styles.integer().unwrap_or(0),
            total_ns: millis(total).unwrap_or(0),
        });
    }
    let Some(study) = study else { return rows };
    for tasks in by_caller.items {
        let worst = tasks.iter().map(|&(index, time)| (&rows[index], time)).max_by_key(|task| task.0.total_ns);
        let Some((worst, time)) = worst.filter(|worst| worst.0.total_ns >= NOTABLE_NS) else { continue };
        let sum =
            |of: fn(&ForcedLayouts) -> i64| tasks.iter().fold(0i64, |sum, it| sum.saturating_add(of(&rows[it.0])));
        let (what, count) = match sum(|row| row.layouts) {
            0 => ("a style recalculation", sum(|row| row.styles)),
            layouts => ("a layout", layouts),
        };
        let times = if count == 1 { String::new() } else { format!(" {} times", grouped(count.unsigned_abs())) };
        let file = worst.source.rsplit('/').next().filter(|file| !file.is_empty() && !worst.name.contains(' '));
        let (place, lost_ns) = (file.map(|file| format!(" ({file})")).unwrap_or_default(), sum(|row| row.total_ns));
        let sentence = format!("{}{place} forced {what}{times}, which took {}.", worst.name, duration(lost_ns));
        study.remarks.push(Remark { track: worst.slice.track, time, lost_ns, sentence });
    }
    rows
}
