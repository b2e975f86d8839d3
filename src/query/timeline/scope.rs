//! The options that choose a time range and tracks.

use crate::base::names::NameId;
use crate::profile::analysis::{Quantity, SampleSet};
use crate::query::prelude::*;
use crate::timeline::analysis::SliceSet;
use crate::timeline::{TimeRange, Track, TrackId, TrackKind};

const TRACKS_PER_PAUSE: usize = 1 << 14;

/// In the order in which one is preferred when the question names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum SliceKind {
    Thread,
    Samples,
    Async,
    Runtime,
    Frames,
    Cpu,
    /// A producer's own sums and copies of other slices.
    Summary,
    All,
}

impl SliceKind {
    pub const EACH: [Self; 7] =
        [Self::Thread, Self::Samples, Self::Async, Self::Runtime, Self::Frames, Self::Cpu, Self::Summary];

    /// A counter has no slices, and is taken along only when every kind is.
    fn of(track: &Track) -> Self {
        match track.kind {
            TrackKind::Counter => Self::All,
            _ if track.repeats => Self::Summary,
            TrackKind::Thread => Self::Thread,
            TrackKind::Samples => Self::Samples,
            TrackKind::Async => Self::Async,
            TrackKind::Runtime => Self::Runtime,
            TrackKind::Frames => Self::Frames,
            TrackKind::Cpu => Self::Cpu,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct TimeScope {
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    /// Part of a track's name.
    pub track: Option<String>,
    /// Part of the name of a track's group.
    pub process: Option<String>,
    pub tracks: Option<Vec<u32>>,
    pub file: Option<usize>,
    pub kind: Option<SliceKind>,
}

impl TimeScope {
    fn range(&self) -> Result<TimeRange> {
        let from = self.from_ns.map_or(TimeRange::ALL.from, |ns| ns.0);
        let to = self.to_ns.map_or(TimeRange::ALL.to, |ns| ns.0);
        if from > to {
            return Err(Error::usage(format!("the range ends at {to} ns, before its start at {from} ns")));
        }
        Ok(TimeRange { from, to })
    }

    /// The same stretch of one file: the range, counted from `zero_ns`, is counted from that file's start instead.
    pub fn moved_to(&self, file: usize, zero_ns: i64, trace: &OpenTrace) -> Self {
        let start_ns = trace.files.get(file).and_then(|file| file.extent).map_or(0, |extent| extent.from);
        let moved = |time: Option<Ns>| time.map(|time| Ns(time.0.saturating_add(start_ns - zero_ns)));
        Self { file: Some(file), from_ns: moved(self.from_ns), to_ns: moved(self.to_ns), ..self.clone() }
    }

    /// The same stretch of two files. The range is on the trace's clock, and counts from the start of the file in which
    /// it begins.
    pub fn in_each(&self, files: [usize; 2], trace: &OpenTrace) -> [Self; 2] {
        let begin_ns = self.from_ns.unwrap_or_default().0;
        let extents = files.iter().filter_map(|&file| trace.files.get(file)?.extent);
        let distance =
            |extent: &TimeRange| extent.from.saturating_sub(begin_ns).max(begin_ns.saturating_sub(extent.to));
        let zero_ns = extents.min_by_key(|extent| (distance(extent).max(0), extent.from)).map_or(0, |near| near.from);
        files.map(|file| self.moved_to(file, zero_ns, trace))
    }

    /// The tracks that hold something and that the options choose, whatever their kind.
    pub async fn chosen(&self, trace: &OpenTrace, pace: &Pace) -> Result<Chosen> {
        let range = self.range()?;
        if let Some(file) = self.file.filter(|&file| file >= trace.files.len()) {
            return Err(Error::not_found(format!("there is no file {file}: the last is {}", trace.files.len() - 1)));
        }
        let timeline = &trace.timeline;
        let mut listed = vec![self.tracks.is_none(); timeline.tracks().len()];
        for &id in self.tracks.iter().flatten() {
            *listed.get_mut(id as usize).ok_or_else(|| Error::not_found(format!("there is no track {id}")))? = true;
        }
        let has = |name: NameId, part: &Option<String>| {
            part.as_deref().is_none_or(|part| timeline.names.get(name).contains(part))
        };
        let (mut tracks, mut has_slices) = (Vec::new(), [false; SliceKind::All as usize + 1]);
        for (id, track) in timeline.tracks() {
            let (group, kind) = (timeline.group(track.group), SliceKind::of(track));
            let in_file = self.file.is_none_or(|file| file == group.file);
            let is_named = has(track.name, &self.track) && has(group.name, &self.process);
            if listed[id.index()] && in_file && is_named && !track.is_empty() {
                tracks.push((id, kind));
                has_slices[kind as usize] |= track.lanes().len() > usize::from(track.holds_instants(0));
            }
            if (id.index() + 1).is_multiple_of(TRACKS_PER_PAUSE) {
                pace.pause(0.0).await;
            }
        }
        let kinds = SliceKind::EACH.into_iter().filter(|&kind| has_slices[kind as usize]);
        Ok(Chosen { range, tracks, asked: self.kind, kinds: kinds.collect() })
    }
}

/// The kinds of slices on the chosen tracks, the preferred first.
impl Query for TimeScope {
    type Answer = Vec<SliceKind>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        Ok(self.chosen(trace, pace).await?.kinds)
    }
}

pub struct Chosen {
    pub range: TimeRange,
    /// In the order of their ids.
    tracks: Vec<(TrackId, SliceKind)>,
    asked: Option<SliceKind>,
    /// The kinds of slices on them, the preferred first.
    pub kinds: Vec<SliceKind>,
}

impl Chosen {
    pub fn tracks_of(&self, kinds: &[SliceKind]) -> Vec<TrackId> {
        let is_wanted = |kind: SliceKind| kinds.contains(&kind) || kinds.contains(&SliceKind::All);
        self.tracks.iter().filter(|track| is_wanted(track.1)).map(|track| track.0).collect()
    }

    /// Tracks of every kind, unless the question names one.
    pub fn any_tracks(&self) -> Vec<TrackId> {
        self.tracks_of(&[self.asked.unwrap_or(SliceKind::All)])
    }

    /// Times are summed over one kind, since a thread's samples and its slices cover the same time.
    pub fn summed_kind(&self) -> SliceKind {
        self.asked.or(self.kinds.first().copied()).unwrap_or(SliceKind::Thread)
    }

    /// The slices whose times are summed. Sums and copies are never added to what they repeat.
    pub fn summed<'a>(&self, trace: &'a OpenTrace) -> SliceSet<'a> {
        let kinds = match self.summed_kind() {
            SliceKind::All => SliceKind::EACH.into_iter().filter(|&kind| kind != SliceKind::Summary).collect(),
            kind => vec![kind],
        };
        SliceSet::new(&trace.timeline, self.range, self.tracks_of(&kinds))
    }

    /// The samples from which the summed slices were estimated, unless some came without theirs, as in a saved range.
    pub fn sampled(&self, trace: &OpenTrace) -> Option<SampleSet> {
        let tracks = (self.summed_kind() == SliceKind::Samples).then(|| self.tracks_of(&[SliceKind::Samples]))?;
        let (mut has_samples, mut series) = (vec![false; tracks.len()], Vec::new());
        for (index, of) in trace.profile.series().iter().enumerate().filter(|(_, of)| of.has(Quantity::Duration)) {
            if let Some(place) = of.track.and_then(|track| tracks.binary_search(&track).ok()) {
                has_samples[place] = true;
                series.push(index);
            }
        }
        let set = SampleSet { quantity: Quantity::Duration, series, range: self.range, tags: Vec::new() };
        has_samples.iter().all(|&has| has).then_some(set)
    }

    /// Unless the question names a kind, the slices that the program itself recorded, or else the summed ones.
    pub fn listed<'a>(&self, trace: &'a OpenTrace) -> SliceSet<'a> {
        let recorded = vec![self.summed_kind(), SliceKind::Async, SliceKind::Summary];
        SliceSet::new(&trace.timeline, self.range, self.tracks_of(&self.asked.map_or(recorded, |kind| vec![kind])))
    }

    /// The slices and instants that are searched.
    pub fn searched<'a>(&self, trace: &'a OpenTrace) -> SliceSet<'a> {
        SliceSet::new(&trace.timeline, self.range, self.any_tracks()).with_instants()
    }
}
