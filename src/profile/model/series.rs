//! Samples, as columns.

use serde::Serialize;
use tsify::Tsify;

use crate::base::names::NameId;
use crate::timeline::TrackId;

/// A call stack, known by its innermost frame. The default has no frames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StackId(pub u32);

/// A set of keys with values, which users know as labels. The default is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TagsId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MeasureId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum Unit {
    Count,
    Nanoseconds,
    Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Tsify)]
pub struct Measure {
    pub name: String,
    pub unit: Unit,
}

/// How the samples of a thread were taken, from which follows how long each lasts.
#[derive(Clone, Copy, Debug)]
pub enum Sampling {
    /// Only while the thread ran, so a long gap is idle time. Give the period if the file does.
    WhileRunning { period_ns: Option<i64> },
    /// Whatever the thread did, so each sample lasts until the next, and the last until `end_ns` if that is known.
    Always { end_ns: Option<i64> },
}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub stack: StackId,
    /// On the file's clock. All samples of a series have one, or none has.
    pub time_ns: Option<i64>,
    pub tags: TagsId,
    /// The samples that it stands for, where a recorder writes a run of equal ones as one.
    pub count: u32,
}

impl Sample {
    pub fn of(stack: StackId) -> Self {
        Self { stack, time_ns: None, tags: TagsId::default(), count: 1 }
    }

    pub fn at(time_ns: i64, stack: StackId) -> Self {
        Self { time_ns: Some(time_ns), ..Self::of(stack) }
    }
}

/// A value for each sample. It takes no memory while they are all the same.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column<T>(Vec<T>);

impl<T: Copy + Default + PartialEq> Column<T> {
    /// `index` is the number of values so far.
    #[inline]
    fn push(&mut self, index: usize, value: T) {
        if self.0.len() != 1 || self.0[0] != value {
            self.0.resize(index, self.0.first().copied().unwrap_or_default());
            self.0.push(value);
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> T {
        self.0.get(index).or(self.0.first()).copied().unwrap_or_default()
    }

    fn keep(&mut self, indexes: &[usize]) {
        if self.0.len() > 1 {
            keep(&mut self.0, indexes);
        }
    }

    pub fn map<U>(&self, map: impl Fn(T) -> U) -> Column<U> {
        Column(self.0.iter().copied().map(map).collect())
    }

    /// Each value that occurs, perhaps many times.
    pub fn values(&self) -> &[T] {
        &self.0
    }
}

fn keep<T: Copy>(values: &mut Vec<T>, indexes: &[usize]) {
    *values = indexes.iter().filter_map(|&index| values.get(index).copied()).collect();
}

/// Samples of one kind, such as one thread's CPU samples or a whole file's allocations. They may come in any order.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// What the weights of each sample measure. It may be set after the samples have been added.
    pub measures: Vec<MeasureId>,
    /// One more measure, in which a sample weighs as long as it lasts. Needs `sampling`.
    pub duration_measure: Option<MeasureId>,
    /// The track of its thread, which also gives its samples the tags `thread` and `process`.
    pub track: Option<TrackId>,
    /// With this, the samples are CPU samples, and are drawn on `track`, whose kind is `Samples`.
    pub sampling: Option<Sampling>,
    /// Of all its samples.
    pub tags: Vec<(NameId, NameId)>,
    pub(crate) file: usize,
    pub(crate) stacks: Vec<StackId>,
    pub(crate) times_ns: Vec<i64>,
    pub(crate) durations_ns: Vec<i64>,
    pub(crate) sample_tags: Column<TagsId>,
    pub(crate) counts: Column<u32>,
    pub(crate) weights: Vec<Column<f64>>,
}

impl Series {
    pub fn new(measures: &[MeasureId]) -> Self {
        Self { measures: measures.into(), ..Self::default() }
    }

    /// Weights are signed, and exact up to 2^53. One that is missing or not finite counts as zero.
    #[inline]
    pub fn push(&mut self, sample: Sample, weights: &[f64]) {
        let index = self.stacks.len();
        self.stacks.push(sample.stack);
        self.times_ns.extend(sample.time_ns);
        self.sample_tags.push(index, sample.tags);
        self.counts.push(index, sample.count);
        if self.weights.len() < weights.len() {
            self.weights.resize(weights.len(), Column::default());
        }
        for (at, column) in self.weights.iter_mut().enumerate() {
            column.push(index, weights.get(at).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0));
        }
    }

    pub fn len(&self) -> usize {
        self.stacks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.stacks.is_empty()
    }

    pub fn file(&self) -> usize {
        self.file
    }

    pub fn has_times(&self) -> bool {
        !self.times_ns.is_empty()
    }

    /// Multiplies the weights at one place of `measures`, and rounds them: for a unit that comes after its samples.
    pub fn scale(&mut self, measure: usize, factor: f64) {
        let weights = self.weights.get_mut(measure).into_iter().flat_map(|column| &mut column.0);
        weights.for_each(|weight| *weight = (*weight * factor).round());
    }

    /// For an importer that gave ids of its own until the file had named the tags.
    pub fn map_tags(&mut self, mut map: impl FnMut(TagsId) -> TagsId) {
        self.sample_tags.0.iter_mut().for_each(|tags| *tags = map(*tags));
    }

    /// The same for stacks.
    pub fn map_stacks(&mut self, mut map: impl FnMut(StackId) -> StackId) {
        self.stacks.iter_mut().for_each(|stack| *stack = map(*stack));
    }

    pub(crate) fn drop_before(&mut self, time_ns: i64) {
        let kept: Vec<_> =
            (0..self.len()).filter(|&at| self.times_ns.get(at).is_none_or(|&ns| ns >= time_ns)).collect();
        keep(&mut self.stacks, &kept);
        keep(&mut self.times_ns, &kept);
        keep(&mut self.durations_ns, &kept);
        self.sample_tags.keep(&kept);
        self.counts.keep(&kept);
        self.weights.iter_mut().for_each(|column| column.keep(&kept));
    }

    /// For times that count from a start which comes later in the file.
    pub fn shift_times(&mut self, by_ns: i64) {
        self.times_ns.iter_mut().for_each(|time_ns| *time_ns = time_ns.saturating_add(by_ns));
    }
}
