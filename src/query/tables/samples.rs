//! Samples with their stacks and labels. A part is a series.

use super::Source;
use super::schema::ColumnType::{Integer, Label, Number};
use super::schema::{FILE, PLAIN_ITEMS_PER_STEP, Table, column};
use crate::profile::{Key, ROOT, Series};

/// Each makes a row for every frame.
const STACKS_PER_STEP: usize = 32;

fn lengths_of_series(source: &Source) -> Vec<usize> {
    source.profile.series().iter().map(Series::len).collect()
}

/// The series, and the id of its first sample.
fn numbered_series<'a>(source: &'a Source, part: usize) -> (&'a Series, i64) {
    let all = source.profile.series();
    (&all[part], all[..part].iter().map(|series| series.len() as i64).sum())
}

pub const SAMPLE: Table = Table {
    name: "sample",
    about: "Samples of call stacks, a row for each measure that a sample has",
    columns: &[
        column("id", Integer, "The same in all rows of a sample"),
        column("track_id", Integer, "Its thread, if it has one"),
        column("ts", Integer, "Nanoseconds from the trace's start, if it has a time"),
        column("stack_id", Integer, "Null if it has no frames"),
        column("function", Label, "The innermost"),
        column("measure", Label, "As the command top names it"),
        column("value", Number, "Its weight in that measure"),
        column("count", Integer, "The recorded samples that it stands for"),
        FILE,
    ],
    parts: lengths_of_series,
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, part, samples, out| {
        let (profile, (series, first_id)) = (&source.profile, numbered_series(source, part));
        let by_duration =
            series.duration_measure.filter(|id| series.sampling.is_some() && !series.measures.contains(id));
        for index in samples {
            let stack = series.stacks[index];
            let node = Some(profile.node_by_stack[stack.0 as usize]).filter(|&node| node != ROOT);
            let weight = |at: usize| series.weights.get(at).map_or(0.0, |weights| weights.get(index));
            let weights = series.measures.iter().enumerate().map(|(at, &measure)| (measure, weight(at)));
            for (measure, value) in weights.chain(by_duration.map(|id| (id, series.durations_ns[index] as f64))) {
                out.integer(first_id + index as i64).integer(series.track.map(|track| i64::from(track.0)));
                out.integer(series.times_ns.get(index).copied());
                out.integer(source.stack_id(series.file(), stack).map(|id| id as i64));
                out.optional_text(node.map(|node| profile.name_of(profile.tree.key(node).into())));
                out.text(&profile.measures()[measure.0 as usize].name).number(value);
                out.integer(i64::from(series.counts.get(index))).file(source.file_name(series.file()));
            }
        }
    },
};

pub const STACK: Table = Table {
    name: "stack",
    about: "The stacks of samples, a row for each frame",
    columns: &[
        column("id", Integer, "The same in all rows of a stack"),
        column("depth", Integer, "0 for the outermost"),
        column("function", Label, "Its name"),
        column("source", Label, "Where it is defined, or its library"),
        FILE,
    ],
    parts: |source| vec![source.stacks().len()],
    items_per_step: STACKS_PER_STEP,
    write: |source, _, ids, out| {
        let profile = &source.profile;
        for id in ids {
            let (file, innermost) = source.stacks()[id];
            let keys: Vec<Key> = profile.tree.upwards(innermost).map(|node| profile.tree.key(node).into()).collect();
            for (depth, &key) in (0..).zip(keys.iter().rev()) {
                out.integer(id as i64).integer(depth).text(profile.name_of(key));
                out.made_text(&|| profile.source_of(key)).file(source.file_name(file as usize));
            }
        }
    },
};

pub const SAMPLE_LABEL: Table = Table {
    name: "sample_label",
    about: "The labels of samples",
    columns: &[
        column("sample_id", Integer, "Its sample"),
        column("key", Label, "Such as thread"),
        column("text", Label, "Its value"),
        FILE,
    ],
    parts: lengths_of_series,
    items_per_step: PLAIN_ITEMS_PER_STEP,
    write: |source, part, samples, out| {
        let (profile, (series, first_id)) = (&source.profile, numbered_series(source, part));
        for index in samples {
            let own = || profile.tags(series.sample_tags.get(index));
            let shared = series.tags.iter().copied().filter(|shared| own().all(|(key, _)| key != shared.0));
            for (key, value) in own().chain(shared) {
                out.integer(first_id + index as i64).text(profile.names.get(key)).text(profile.names.get(value));
                out.file(source.file_name(series.file()));
            }
        }
    },
};
