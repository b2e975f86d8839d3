//! The samples of a saved range. Each `tideroot_samples` event holds a stretch of one series, and stands alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::import::Recording;
use crate::profile::{Code, Sample, Sampling, Series, StackId, TagsId, Unit};
use crate::timeline::TrackId;

type Tags = Vec<(String, String)>;

#[derive(Default, Deserialize, Serialize)]
pub struct SavedSamples {
    pub series: usize,
    /// All of the trace, each with its place in [`Self::UNITS`].
    pub measures: Vec<(String, usize)>,
    /// Places in `measures`.
    pub weighed: Vec<usize>,
    pub duration_measure: Option<usize>,
    pub is_drawn: bool,
    pub tags: Tags,
    /// Name, file and library; then the line, and the line and column of the definition.
    pub frames: Vec<([String; 3], [u32; 3])>,
    /// Caller and frame. Stacks count from 1, after the empty one.
    pub stacks: Vec<(u32, u32)>,
    pub tag_sets: Vec<Tags>,
    /// Time and duration; stack, tag set and count; weights.
    pub samples: Vec<SavedSample>,
}

pub type SavedSample = (Option<[i64; 2]>, [u32; 3], Vec<f64>);

impl SavedSamples {
    pub const UNITS: [Unit; 3] = [Unit::Count, Unit::Nanoseconds, Unit::Bytes];

    /// `None` if it refers to something that it does not hold.
    pub(super) fn add(
        self,
        track: Option<TrackId>,
        all: &mut BTreeMap<usize, Series>,
        out: &mut Recording,
    ) -> Option<()> {
        let profile = &mut *out.profile;
        let measures = self.measures.iter().map(|(name, unit)| Some(profile.measure(name, *Self::UNITS.get(*unit)?)));
        let measures: Vec<_> = measures.collect::<Option<_>>()?;
        let series = all.entry(self.series).or_default();
        series.measures = self.weighed.iter().map(|&at| measures.get(at).copied()).collect::<Option<_>>()?;
        series.duration_measure = self.duration_measure.and_then(|at| measures.get(at).copied());
        (series.track, series.sampling) = (track, self.is_drawn.then_some(Sampling::Always { end_ns: None }));
        series.tags =
            self.tags.iter().map(|(key, value)| (profile.names.intern(key), profile.names.intern(value))).collect();

        let frames = self.frames.iter().map(|([name, file, library], [line, first_line, column])| {
            let definition = (*first_line > 0).then_some((*first_line, *column));
            profile.frame(Code { file, library, line: *line, definition, ..Code::named(name) })
        });
        let (frames, mut stacks) = (Vec::from_iter(frames), vec![StackId::default()]);
        for (caller, frame) in self.stacks {
            stacks.push(profile.call(*stacks.get(caller as usize)?, *frames.get(frame as usize)?));
        }
        let tag = |tags: &Tags| tags.iter().fold(TagsId::default(), |all, (key, value)| profile.tag(all, key, value));
        let tag_sets: Vec<_> = self.tag_sets.iter().map(tag).collect();
        for (time, [stack, tags, count], weights) in self.samples {
            let (stack, tags) = (*stacks.get(stack as usize)?, *tag_sets.get(tags as usize)?);
            let lasts = |&[from, length]: &[i64; 2]| length >= 0 && out.timeline.extend_to(from.saturating_add(length));
            let time = time.filter(lasts);
            series.push(Sample { stack, time_ns: time.map(|time| time[0]), tags, count }, &weights);
            series.durations_ns.extend(time.map(|time| time[1]));
        }
        Some(())
    }
}
