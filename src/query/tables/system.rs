//! What the scheduler did with threads, and what programs logged.

use super::schema::ColumnType::{Boolean, Integer, Label, Text};
use super::schema::{FILE, PLAIN_ITEMS_PER_STEP, Table, column, word};
use super::slices::{TRACK_ID, TS};
use crate::timeline::{States, TrackId, Waker};

/// A page holds a few dozen states.
const STATE_PAGES_PER_STEP: usize = 64;

pub const THREAD_STATE: Table = Table {
    name: "thread_state",
    about: "What the scheduler did with each thread",
    columns: &[
        TRACK_ID,
        column("tid", Integer, "That of its track"),
        TS,
        column("dur", Integer, "Nanoseconds"),
        column("state", Label, "running, runnable, sleeping or blocked"),
        column("cpu", Integer, "The processor, while it runs"),
        column("waker_track_id", Integer, "The thread that ended its wait"),
        column("blocked_function", Label, "The kernel's function in which it waited"),
        column("io_wait", Boolean, "It waited for a device"),
        FILE,
    ],
    parts: |source| source.timeline.tracks().map(|(_, track)| track.states().map_or(0, States::page_count)).collect(),
    items_per_step: STATE_PAGES_PER_STEP,
    write: |source, part, pages, out| {
        let (track, file) = (source.track(TrackId(part as u32)), source.file_of(TrackId(part as u32)));
        let Some(states) = track.states() else { return };
        for interval in pages.flat_map(|page| states.read(page)) {
            out.integer(part as i64).integer(track.tid).integer(interval.start_ns).integer(interval.duration_ns());
            out.made_text(&|| word(&interval.state)).integer(interval.cpu.map(i64::from));
            out.integer(if let Waker::Thread { track, .. } = interval.waker { Some(track.0.into()) } else { None });
            out.text_unless_empty(source.timeline.names.get(interval.reason)).boolean(interval.io_wait).file(file);
        }
    },
};

pub const LOG: Table = Table {
    name: "log",
    about: "The lines that programs logged",
    columns: &[
        TS,
        column("level", Label, "verbose, debug, info, warn, error or fatal"),
        column("tag", Label, "Its category, logger or source"),
        column("message", Text, "As logged"),
        column("pid", Integer, "Null unless recorded"),
        column("tid", Integer, "Null unless recorded"),
        column("track_id", Integer, "Its thread, if the recording has that"),
        FILE,
    ],
    parts: |source| vec![source.timeline.logs.all().len()],
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, _, lines, out| {
        let (logs, names) = (&source.timeline.logs, &source.timeline.names);
        for line in &logs.all()[lines] {
            out.integer(line.time_ns).made_text(&|| word(&line.level)).text_unless_empty(names.get(line.tag));
            out.text(logs.message(line)).integer(line.pid).integer(line.tid);
            out.integer(line.track.map(|track| i64::from(track.0))).file(source.file_name(line.file as usize));
        }
    },
};
