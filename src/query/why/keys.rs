//! What times are added up by: a slice's name, a sampled function, a kind of pause, or no slice at all.

use std::borrow::Cow;
use std::rc::Rc;

use hashbrown::HashMap;

use super::answer::Evidence;
use crate::base::memory;
use crate::base::names::NameId;
use crate::base::steps::in_chunks;
use crate::query::prelude::*;
use crate::timeline::analysis::{SliceSet, fold_numbers};
use crate::timeline::{LabelId, TimeRange, TrackKind};
use crate::trace::Trace;

const NO_SLICE: &str = "(no slice)";
const NO_WORK: &str = "(before and after its work)";

/// One pass over this many slices is felt.
const LARGE_SLICES: u64 = 1_000_000;

/// In a large trace, a few numbered names such as those of workers are not worth a pass to count their slices.
const LEAST_SERIES_IF_LARGE: u32 = 16;

pub fn is_large(trace: &Trace) -> bool {
    trace.timeline.counts().thread_slices > LARGE_SLICES
}

/// Dense, so that it can index a table.
pub type Key = u32;

/// Keys are names, then labels (which tell functions of one name apart), then the study's names, then the two gaps.
pub struct Keys {
    /// The label's name or, if that has a serial number, the first name of its series.
    by_label: Vec<Key>,
    /// By name.
    is_series: Vec<bool>,
    /// By label. Its others on a track of samples are copies of recorded slices.
    is_function: Vec<bool>,
    first_function: Key,
    first_pause: Key,
    /// A thread was in no slice.
    pub gap: Key,
}

impl Keys {
    pub async fn of(trace: &OpenTrace, pace: &Pace) -> Result<Rc<Self>> {
        trace.cache.get((), Self::new(trace, pace)).await
    }

    async fn new(trace: &Trace, pace: &Pace) -> Result<Self> {
        let (names, labels) = (&trace.timeline.names, trace.timeline.labels.all());
        memory::need(names.count() as u64 * size_of::<(String, [u64; 4])>() as u64)?;
        let (mut first_by_form, mut firsts) = (HashMap::<String, Key>::new(), Vec::with_capacity(names.count()));
        in_chunks(names.count(), &pace.part(0.0, 0.1), &mut |ids| {
            firsts.extend(ids.map(|id| match fold_numbers(names.get(NameId(id as u32))) {
                Cow::Owned(form) => *first_by_form.entry(form).or_insert(id as Key),
                Cow::Borrowed(_) => id as Key,
            }));
        })
        .await;
        drop(first_by_form);

        let mut is_series = vec![false; names.count()];
        let mut members = vec![0; names.count()];
        firsts.iter().for_each(|&first| members[first as usize] += 1);
        if members.into_iter().max() >= Some(if is_large(trace) { LEAST_SERIES_IF_LARGE } else { 2 }) {
            let recorded = trace.timeline.tracks().filter(|(_, track)| track.kind != TrackKind::Samples);
            let slices = SliceSet::new(&trace.timeline, TimeRange::ALL, recorded.map(|(id, _)| id).collect());
            let mut uses = vec![(0u64, 0u64); names.count()];
            for (name, total) in slices.totals(&pace.part(0.1, 1.0)).await? {
                let (names, slices) = &mut uses[firsts[name.index()] as usize];
                (*names, *slices) = (*names + 1, *slices + total.count);
            }
            // A number is serial if it has more values than each has slices. `layer 3` in every frame is a name.
            is_series = uses.into_iter().map(|(names, slices)| names > 1 && names * names > slices).collect();
        }
        let key_of = |name: NameId| Some(firsts[name.index()]).filter(|&first| is_series[first as usize]);
        let by_label = labels.iter().map(|label| key_of(label.name).unwrap_or(label.name.0)).collect();
        let (known, mut is_function) = (&trace.profile.names, Vec::with_capacity(labels.len()));
        in_chunks(labels.len(), &pace.part(1.0, 1.0), &mut |ids| {
            is_function.extend(labels[ids].iter().map(|label| {
                let source = names.get(label.category);
                let paths = [source, source.trim_end_matches(|letter: char| letter == ':' || letter.is_ascii_digit())];
                // A saved range may have a chart and no samples.
                trace.profile.is_empty()
                    || known.find(names.get(label.name)).is_some()
                        && paths.iter().any(|path| known.find(path).is_some())
            }));
        })
        .await;
        let (first_function, first_pause) = (names.count() as Key, (names.count() + labels.len()) as Key);
        Ok(Self {
            by_label,
            is_series,
            is_function,
            first_function,
            first_pause,
            gap: first_pause + trace.study.names.count() as Key,
        })
    }

    pub fn count(&self) -> usize {
        self.unworked() as usize + 1
    }

    /// None of a frame's or an interaction's work was under way.
    pub fn unworked(&self) -> Key {
        self.gap + 1
    }

    #[inline]
    pub fn of_slice(&self, label: LabelId, is_sampled: bool) -> Key {
        match is_sampled && self.is_function[label.index()] {
            true => self.first_function + label.0,
            false => self.by_label[label.index()],
        }
    }

    pub fn of_pause(&self, name: NameId) -> Key {
        self.first_pause + name.0
    }

    pub fn evidence(&self, key: Key) -> Evidence {
        match key {
            _ if key < self.first_function => Evidence::Slices,
            _ if key < self.first_pause => Evidence::Samples,
            _ if key < self.gap => Evidence::Pause,
            _ => Evidence::Gap,
        }
    }

    pub fn is_series(&self, key: Key) -> bool {
        self.is_series.get(key as usize) == Some(&true)
    }

    pub fn name<'a>(&self, trace: &'a Trace, key: Key) -> Cow<'a, str> {
        match self.evidence(key) {
            Evidence::Slices if self.is_series(key) => fold_numbers(trace.timeline.names.get(NameId(key))),
            Evidence::Slices => trace.timeline.names.get(NameId(key)).into(),
            Evidence::Samples => trace.timeline.name_of(LabelId(key - self.first_function)).into(),
            Evidence::Pause => trace.study.names.get(NameId(key - self.first_pause)).into(),
            Evidence::Gap if key == self.gap => NO_SLICE.into(),
            Evidence::Gap => NO_WORK.into(),
        }
    }

    /// Where a sampled function is defined.
    pub fn source<'a>(&self, trace: &'a Trace, key: Key) -> Option<&'a str> {
        let label = (self.evidence(key) == Evidence::Samples).then(|| LabelId(key - self.first_function))?;
        Some(trace.timeline.names.get(trace.timeline.labels.get(label).category)).filter(|source| !source.is_empty())
    }
}
