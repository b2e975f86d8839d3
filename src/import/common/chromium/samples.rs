//! A thread's JavaScript samples, by time.

use hashbrown::HashMap;

use crate::base::names::NameId;
use crate::base::sort;
use crate::profile::{Key, Profile, ROOT};
use crate::timeline::{TimeRange, Timeline, TrackId};

/// What the engine reports in place of a stack while no script runs.
const NO_SCRIPT: [&str; 2] = ["(program)", "(idle)"];

/// The same during a collection, which interrupts whatever ran before.
const COLLECTING: &str = "(garbage collector)";

/// A function and where it is defined.
#[derive(Clone, Default)]
pub struct Function {
    pub name: String,
    pub source: String,
}

pub struct Samples<'a> {
    pub profile: &'a Profile,
    /// Times and nodes of the profile's tree, each holding until the next. The root stands for no script.
    pub all: Vec<(i64, u32)>,
}

impl<'a> Samples<'a> {
    pub fn of(profile: &'a Profile, timeline: &Timeline, thread: Option<TrackId>) -> Self {
        let is_beside = |track| thread.is_some() && timeline.track(track).is_some_and(|track| track.beside == thread);
        let mut all = Vec::new();
        for series in profile.series().iter().filter(|it| it.sampling.is_some() && it.track.is_some_and(is_beside)) {
            let mut end_ns = None;
            for ((&time_ns, stack), length_ns) in series.times_ns.iter().zip(&series.stacks).zip(&series.durations_ns) {
                end_ns = end_ns.max(Some(time_ns.saturating_add(*length_ns)));
                match profile.node_by_stack[stack.0 as usize] {
                    ROOT => all.push((time_ns, ROOT)),
                    node => match profile.name_of(profile.tree.key(node).into()) {
                        COLLECTING => {}
                        name => all.push((time_ns, if NO_SCRIPT.contains(&name) { ROOT } else { node })),
                    },
                }
            }
            all.extend(end_ns.map(|end_ns| (end_ns, ROOT)));
        }
        sort::by_numbers(&mut all, |sample| (sample.0, 0));
        Self { profile, all }
    }

    /// Those that were taken in this time.
    pub fn within(&self, time: TimeRange) -> &[(i64, u32)] {
        let later = &self.all[self.all.partition_point(|sample| sample.0 < time.from)..];
        &later[..later.partition_point(|sample| sample.0 < time.to)]
    }

    /// Adds to each function's key the time for which it was the innermost with a file: the browser's own have none.
    pub fn weigh(&self, time: TimeRange, weights: &mut HashMap<u32, i64>) {
        let (samples, tree) = (self.within(time), &self.profile.tree);
        let has_file =
            |key: &u32| matches!((*key).into(), Key::Function(id) if self.profile.function(id).file != NameId::EMPTY);
        for (index, &(time_ns, node)) in samples.iter().enumerate() {
            if let Some(key) = tree.upwards(node).map(|node| tree.key(node)).find(has_file) {
                *weights.entry(key).or_default() += samples.get(index + 1).map_or(time.to, |next| next.0) - time_ns;
            }
        }
    }

    pub fn function(&self, key: u32) -> Function {
        let source = self.profile.source_of(key.into()).unwrap_or_default();
        Function { name: self.profile.name_of(key.into()).to_owned(), source }
    }
}

/// The key with the most weight, and that weight.
pub fn heaviest(weights: &HashMap<u32, i64>) -> Option<(u32, i64)> {
    weights.iter().map(|(&key, &weight)| (key, weight)).max_by_key(|&(key, weight)| (weight, key))
}
