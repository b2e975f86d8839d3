//! The options that choose a time range and tracks.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::error::{Error, Result};
use crate::names::NameId;
use crate::query::Ns;
use crate::timeline::analysis::Scope;
use crate::timeline::{TimeRange, Track, TrackId, TrackKind};
use crate::trace::Trace;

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
    All,
}

impl SliceKind {
    const SINGLE: [Self; 6] = [Self::Thread, Self::Samples, Self::Async, Self::Runtime, Self::Frames, Self::Cpu];

    fn includes(self, track: &Track) -> bool {
        match self {
            Self::Thread => track.kind == TrackKind::Thread,
            Self::Samples => track.kind == TrackKind::Samples,
            Self::Async => track.kind == TrackKind::Async,
            Self::Runtime => track.kind == TrackKind::Runtime,
            Self::Frames => track.kind == TrackKind::Frames,
            Self::Cpu => track.kind == TrackKind::Cpu,
            Self::All => true,
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default)]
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
    pub fn range(&self) -> Result<TimeRange> {
        let from = self.from_ns.map_or(TimeRange::ALL.from, |ns| ns.0);
        let to = self.to_ns.map_or(TimeRange::ALL.to, |ns| ns.0);
        if from > to {
            return Err(Error::usage(format!("the range ends at {to} ns, before its start at {from} ns")));
        }
        Ok(TimeRange { from, to })
    }

    /// The chosen tracks that hold something and are of one of these kinds, in the order of their ids.
    pub fn tracks(&self, trace: &Trace, kinds: &[SliceKind]) -> Result<Vec<TrackId>> {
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
        let chosen = timeline.tracks().filter(|(id, track)| {
            let group = timeline.group(track.group);
            (listed[id.index()] && !track.is_empty() && kinds.iter().any(|kind| kind.includes(track)))
                && self.file.is_none_or(|file| file == group.file)
                && (has(track.name, &self.track) && has(group.name, &self.process))
        });
        Ok(chosen.map(|(id, _)| id).collect())
    }

    /// The kinds of slices on the chosen tracks, the preferred first.
    pub fn kinds(&self, trace: &Trace) -> Result<Vec<SliceKind>> {
        let mut kinds = [None; SliceKind::SINGLE.len()];
        for track in self.tracks(trace, &[SliceKind::All])?.into_iter().filter_map(|id| trace.timeline.track(id)) {
            let has_slices = track.lanes().len() > usize::from(track.holds_instants(0));
            if let Some(index) = SliceKind::SINGLE.iter().position(|kind| has_slices && kind.includes(track)) {
                kinds[index] = Some(SliceKind::SINGLE[index]);
            }
        }
        Ok(kinds.into_iter().flatten().collect())
    }

    /// Times are summed over one kind, since a thread's samples and its slices cover the same time.
    pub fn summed_kind(&self, trace: &Trace) -> Result<SliceKind> {
        match self.kind {
            Some(kind) => Ok(kind),
            None => Ok(self.kinds(trace)?.first().copied().unwrap_or(SliceKind::Thread)),
        }
    }

    /// The slices whose times are summed.
    pub fn summed<'a>(&self, trace: &'a Trace) -> Result<Scope<'a>> {
        Ok(Scope::new(&trace.timeline, self.range()?, &self.tracks(trace, &[self.summed_kind(trace)?])?))
    }

    /// Tracks of every kind, unless the question names one.
    pub fn any_tracks(&self, trace: &Trace) -> Result<Vec<TrackId>> {
        self.tracks(trace, &[self.kind.unwrap_or(SliceKind::All)])
    }
}

/// The id of a slice's whole name.
pub fn known_name(trace: &Trace, name: &str) -> Result<NameId> {
    trace.timeline.names.find(name).ok_or_else(|| Error::not_found(format!("no slice is named \"{name}\"")))
}
