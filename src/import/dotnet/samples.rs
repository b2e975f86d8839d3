//! CPU samples and allocations, kept until their threads and classes can be named.

use hashbrown::HashMap;

use super::code::{Code, names_of};
use super::pacing::for_each;
use super::threads::{ThreadIndex, Threads};
use crate::import::Recording;
use crate::profile::{Sample, Sampling, Series, StackId, TagsId, Unit};
use crate::timeline::{LabelId, TrackKind};

/// How Mono names the last managed frame before native code.
const NATIVE_CALL: &str = "(wrapper managed-to-native)";

/// What a sampled thread was doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    /// By a sampler that passes over threads which do not run.
    OnCpu,
    /// By the runtime's sampler, which takes every thread at every tick.
    Managed,
    /// By the same. It cannot tell waiting from running native code.
    External,
    /// By Mono's sampler, which takes every thread while any runs. Only the stack tells.
    Unknown,
}

/// The object that a thread made, or for CoreCLR the one that completed so many bytes.
#[derive(Clone, Copy)]
pub struct Allocated {
    pub time_ns: i64,
    pub stack: StackId,
    /// `new T`, which may get its name later.
    pub label: LabelId,
    pub bytes: u64,
}

/// The time, stack and state of a CPU sample.
type Taken = (i64, StackId, State);

#[derive(Default)]
pub struct Samples {
    /// Each thread id with its samples, in the order of time.
    threads: Vec<(u64, Vec<Taken>)>,
    index_by_id: HashMap<u64, usize>,
    pub count: u64,
    /// By [`ThreadIndex`]. Their tags are labels until the end.
    allocations: Vec<Series>,
}

impl Samples {
    pub fn add(&mut self, thread_id: u64, time_ns: i64, stack: StackId, state: State) {
        let index = *self.index_by_id.entry(thread_id).or_insert_with(|| {
            self.threads.push((thread_id, Vec::new()));
            self.threads.len() - 1
        });
        self.threads[index].1.push((time_ns, stack, state));
        self.count += 1;
    }

    pub fn add_allocation(&mut self, thread: ThreadIndex, Allocated { time_ns, stack, label, bytes }: Allocated) {
        self.allocations.resize_with(self.allocations.len().max(thread.0 + 1), Series::default);
        let sample = Sample { tags: TagsId(label.0), ..Sample::at(time_ns, stack) };
        self.allocations[thread.0].push(sample, &[bytes as f64, 1.0]);
    }

    /// For after the threads have their names.
    pub async fn finish_samples(&mut self, threads: &mut Threads, out: &mut Recording<'_>) {
        for (id, samples) in std::mem::take(&mut self.threads) {
            let mut series = Series::new(&[out.profile.measure("samples", Unit::Count)]);
            series.sampling = Some(Sampling::WhileRunning { period_ns: None });
            let mut tags = [TagsId::default(); 2];
            if samples.iter().any(|sample| sample.2 != State::OnCpu) {
                series.measures.push(out.profile.measure("native_samples", Unit::Count));
                tags = ["running", "waiting or native"].map(|state| out.profile.tag(TagsId::default(), "state", state));
            }
            if samples.iter().any(|sample| matches!(sample.2, State::Managed | State::External)) {
                series.duration_measure = Some(out.profile.measure("wall", Unit::Nanoseconds));
                series.sampling = Some(Sampling::Always { end_ns: None });
            }
            // An id that is used again has several threads, one after another.
            let mut all: Vec<Series> = Vec::new();
            for_each(samples, &out.pace, |(time_ns, stack, state)| {
                let thread = threads.at(id, time_ns, out.timeline);
                let track = Some(threads.side_track(thread, TrackKind::Samples, out.timeline));
                let index = all.iter().rposition(|series| series.track == track).unwrap_or_else(|| {
                    series.track = track;
                    all.push(series.clone());
                    all.len() - 1
                });
                let is_native = || names_of(stack, out.profile).next().is_none_or(|name| name.starts_with(NATIVE_CALL));
                let is_external = u8::from(state == State::External || state == State::Unknown && is_native());
                let sample = Sample { tags: tags[usize::from(is_external)], ..Sample::at(time_ns, stack) };
                all[index].push(sample, &[(1 - is_external).into(), is_external.into()]);
                1
            })
            .await;
            all.into_iter().for_each(|series| out.profile.add_series(series, out.timeline));
            out.pace.pause(1.0).await;
        }
    }

    /// For after frames and classes have their names. `is_every_object` is false for CoreCLR's samples.
    pub async fn finish_allocations(
        &mut self,
        is_every_object: bool,
        threads: &Threads,
        code: &mut Code,
        out: &mut Recording<'_>,
    ) {
        let mut tags = HashMap::new();
        let all = std::mem::take(&mut self.allocations).into_iter().enumerate();
        for (thread, mut series) in all.filter(|(_, series)| !series.is_empty()) {
            series.measures.push(out.profile.measure("alloc_space", Unit::Bytes));
            series.measures.extend(is_every_object.then(|| out.profile.measure("alloc_objects", Unit::Count)));
            series.track = Some(threads.track(ThreadIndex(thread)));
            series.map_stacks(|stack| code.without_allocator(stack, out.profile, &mut 0));
            series.map_tags(|label| {
                *tags.entry(label).or_insert_with(|| {
                    let class = out.timeline.name_of(LabelId(label.0)).strip_prefix("new ");
                    class.map_or(TagsId::default(), |class| out.profile.tag(TagsId::default(), "class", class))
                })
            });
            out.profile.add_series(series, out.timeline);
            out.pace.pause(1.0).await;
        }
    }
}
