//! The samples of a saved range, from which its flame charts and tables are made again.

use hashbrown::HashMap;

use crate::base::names::NameId;
use crate::import::SavedSamples;
use crate::profile::{Paths, Profile, ROOT};
use crate::timeline::TimeRange;

const SAMPLES_PER_PART: usize = 1024;

/// `None` past the series' end. As in a question about the range, a sample that reaches into it has only its duration.
pub(super) fn part(profile: &Profile, series_index: usize, part: usize, range: TimeRange) -> Option<SavedSamples> {
    let series = profile.series().get(series_index).filter(|series| series.has_times() || range == TimeRange::ALL)?;
    let first = part.checked_mul(SAMPLES_PER_PART).filter(|&first| first < series.len())?;
    let text = |name: NameId| profile.names.get(name).to_owned();
    let unit = |unit| SavedSamples::UNITS.iter().position(|known| *known == unit).unwrap_or(0);
    let mut saved = SavedSamples {
        series: series_index,
        measures: profile.measures().iter().map(|measure| (measure.name.clone(), unit(measure.unit))).collect(),
        weighed: series.measures.iter().map(|measure| measure.0 as usize).collect(),
        duration_measure: series.duration_measure.map(|measure| measure.0 as usize),
        is_drawn: series.sampling.is_some(),
        tags: series.tags.iter().map(|&(key, value)| (text(key), text(value))).collect(),
        ..SavedSamples::default()
    };
    let (mut paths, mut frames, mut stacks, mut tag_sets) =
        (Paths::default(), HashMap::new(), HashMap::new(), HashMap::new());
    for index in first..series.len().min(first + SAMPLES_PER_PART) {
        let start_ns = series.times_ns.get(index).copied();
        let end_ns = start_ns.unwrap_or(0) + series.durations_ns.get(index).unwrap_or(&0);
        let time = start_ns
            .map(|start_ns| start_ns.max(range.from))
            .map(|from| [from, end_ns.min(range.to).saturating_sub(from)]);
        let is_inside = start_ns.is_none_or(|start_ns| (range.from..range.to).contains(&start_ns));
        if !is_inside && time.is_none_or(|[_, length]| length <= 0) {
            continue;
        }
        let stack = *stacks.entry(series.stacks[index]).or_insert_with(|| {
            Vec::from_iter(profile.calls(series.stacks[index])).into_iter().rev().fold(ROOT, |caller, call| {
                let frame = *frames.entry(call).or_insert_with(|| {
                    let function = profile.function(call.0);
                    let numbers = [call.1, function.definition.0, function.definition.1];
                    saved.frames.push(([function.name, function.file, function.library].map(text), numbers));
                    saved.frames.len() as u32 - 1
                });
                paths.child(caller, frame)
            })
        });
        let tags = series.sample_tags.get(index);
        let tags = *tag_sets.entry(tags).or_insert_with(|| {
            saved.tag_sets.push(profile.tags(tags).map(|(key, value)| (text(key), text(value))).collect());
            saved.tag_sets.len() as u32 - 1
        });
        let weights = series.weights.iter().filter(|_| is_inside).map(|weights| weights.get(index));
        saved.samples.push((time, [stack, tags, series.counts.get(index)], weights.collect()));
    }
    saved.stacks = (1..paths.count() as u32).map(|path| paths.step(path)).collect();
    Some(saved)
}
