//! The Firefox Profiler's two formats, which Firefox and samply write, and samply's file of symbols.
//!
//! ```text
//! processed  { "meta", "libs", "threads": [ thread ], "shared": tables }        a table is { column: [ cell ] }
//! Gecko      { "meta", "libs", "threads": [ thread ], "processes": [ Gecko ] }  a table is { "schema", "data": [ row ] }
//! thread     { "name", "pid", "tid", "samples", "markers", "stackTable", "frameTable", "funcTable", "stringArray" }
//! ```
//!
//! Tables move between versions, so they are looked for by name, first in the thread and then in `shared`.

mod markers;
mod process;
mod samples;
mod stacks;
mod symbols;
mod tables;

use hashbrown::HashMap;

use super::codec::json::{Document, root_keys};
use super::{Format, Recording};
use crate::base::error::Result;
use crate::source::Input;
use crate::timeline::TrackKind;
use process::Process;

pub(super) const FORMATS: &[Format] = &[
    Format { name: "firefox-profiler", recognise, read: |input, out| Box::pin(read(input, out)), revisits: false },
    symbols::FORMAT,
];

/// Of the time that a file takes.
const READING_SHARE: f64 = 0.8;

fn recognise(start: &[u8]) -> bool {
    let (keys, holds) = (root_keys(start), |text: &str| memchr::memmem::find(start, text.as_bytes()).is_some());
    let has = |wanted: &str| keys.iter().any(|key| key == wanted);
    let has_meta =
        has("meta") && (holds("\"preprocessedProfileVersion\"") || holds("\"interval\"") && holds("\"startTime\""));
    !has("traceEvents")
        && (has_meta || has("libs") && holds("\"debugName\"") || has("threads") && holds("\"stackTable\""))
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.part(READING_SHARE, 1.0);
    out.pace = out.pace.part(0.0, READING_SHARE);
    let mut document = Document::open(input, out).await;
    let (processes, ending) = (Process::read_all(&mut document, out).await, document.ending());
    let threads = processes.iter().flat_map(|process| &process.threads);
    if !threads.clone().any(|thread| thread.table("samples").rows() + thread.table("markers").rows() > 0) {
        return Err(ending.without_samples(out));
    }
    ending.report(out);
    let root = &processes[0].meta;
    out.info.wall_clock_ns = root.start_ns;
    out.info.facts.extend(root.facts.iter().cloned());
    samples::choose_default_measure(&processes, out);

    let (share, mut done, mut groups) = (1.0 / threads.count() as f64, 0.0, HashMap::new());
    for process in &processes {
        let shift_ns = process.meta.start_ns.zip(root.start_ns).map_or(0, |(own, root)| own.saturating_sub(root));
        let mut shared_stacks = None;
        for thread in &process.threads {
            let (pace, process_name) = (pace.part(done, done + share), thread.text("processName"));
            done += share;
            let group = *groups.entry(thread.text("pid")).or_insert_with_key(|pid| {
                let name = if process_name.is_empty() { "Process" } else { process_name };
                let group = out.timeline.add_group(&if pid.is_empty() {
                    name.to_owned()
                } else {
                    format!("{name} (pid {pid})")
                });
                out.timeline.group_mut(group).pid = pid.parse().ok();
                group
            });
            // Firefox gives every main thread the same name.
            let name = Some(thread.text("name")).filter(|name| *name != "GeckoMain" || process_name.is_empty());
            let track = out.timeline.add_track(group, name.unwrap_or(process_name), TrackKind::Thread);
            out.timeline.track_mut(track).tid = thread.text("tid").parse().ok();
            let view = process.view(thread, shift_ns);
            let mut own_stacks = None;
            let stacks = if thread.table("stackTable").rows() > 0 { &mut own_stacks } else { &mut shared_stacks };
            if stacks.is_none() {
                *stacks = Some(stacks::add(&view, out.profile, &pace.part(0.0, 0.4)).await);
            }
            samples::add(&view, stacks.as_deref().unwrap_or_default(), track, out, &pace.part(0.4, 0.7)).await;
            markers::add(&view, track, out, &pace.part(0.7, 1.0)).await;
        }
    }
    Ok(())
}
