//! The samples of all files of a trace.

use std::ops::Range;
use std::rc::Rc;

use crate::base::names::{NameId, Names};
use crate::profile::{
    CallTree, FrameId, Function, FunctionId, Key, Measure, MeasureId, Paths, Series, StackId, TagsId,
};

#[derive(Debug, Default)]
pub struct Profile {
    pub names: Names,
    pub(crate) functions: Vec<Function>,
    pub(crate) measures: Vec<Measure>,
    pub(crate) series: Vec<Series>,
    /// Their keys are frames.
    pub(crate) stacks: Paths,
    /// Each frame's place in `calls`. A frame is no call if it is hidden, and several if calls were inlined into it.
    pub(crate) calls_by_frame: Vec<Range<u32>>,
    /// A function and the line that it is at, outermost first.
    pub(crate) calls: Vec<(FunctionId, u32)>,
    /// The stacks as paths of functions.
    pub(crate) tree: Rc<CallTree>,
    pub(crate) node_by_stack: Vec<u32>,
    /// A path goes through a key, its value, the next key, and so on.
    pub(crate) tags: Paths,
}

impl Profile {
    /// A profile in which nothing was recorded still has its measures.
    pub fn is_empty(&self) -> bool {
        self.measures.is_empty()
    }

    /// The first is the default of the first file.
    pub fn measures(&self) -> &[Measure] {
        &self.measures
    }

    pub fn find_measure(&self, name: &str) -> Option<MeasureId> {
        self.measures.iter().position(|measure| measure.name == name).map(|index| MeasureId(index as u32))
    }

    pub fn series(&self) -> &[Series] {
        &self.series
    }

    /// The samples that are drawn on the timeline.
    pub fn cpu_samples(&self) -> u64 {
        let drawn = self.series.iter().filter(|series| series.sampling.is_some());
        drawn.flat_map(|series| (0..series.len()).map(|index| u64::from(series.counts.get(index)))).sum()
    }

    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions[id.0 as usize]
    }

    /// Whether a number that came from outside is a key of this profile's trees.
    pub fn has_key(&self, key: u32) -> bool {
        match key.into() {
            Key::Function(id) => (id.0 as usize) < self.functions.len(),
            Key::Name(name) => name.index() < self.names.count(),
        }
    }

    pub fn name_of(&self, key: Key) -> &str {
        self.names.get(match key {
            Key::Function(id) => self.function(id).name,
            Key::Name(name) => name,
        })
    }

    /// Where a function is defined, as `file:line:column` as far as that is known, or else its library.
    pub fn source_of(&self, key: Key) -> Option<String> {
        let Key::Function(id) = key else { return None };
        let Function { file, definition: (line, column), library, .. } = *self.function(id);
        let place = [line, column].into_iter().take_while(|&number| number > 0 && file != NameId::EMPTY);
        let path = self.names.get(if file == NameId::EMPTY { library } else { file });
        (!path.is_empty()).then(|| place.fold(path.to_owned(), |source, number| format!("{source}:{number}")))
    }

    pub(crate) fn calls_of(&self, frame: FrameId) -> &[(FunctionId, u32)] {
        let Range { start, end } = self.calls_by_frame[frame.0 as usize];
        &self.calls[start as usize..end as usize]
    }

    /// The functions of a stack with their lines (zero where unknown), innermost first.
    pub fn calls(&self, stack: StackId) -> impl Iterator<Item = (FunctionId, u32)> {
        self.stacks.keys(stack.0).flat_map(|frame| self.calls_of(FrameId(frame)).iter().rev().copied())
    }

    /// Keys and values.
    pub fn tags(&self, tags: TagsId) -> impl Iterator<Item = (NameId, NameId)> {
        let mut names = self.tags.keys(tags.0).map(NameId);
        std::iter::from_fn(move || names.next().zip(names.next())).map(|(value, key)| (key, value))
    }

    /// Moves the times from their files' clocks to the trace's. `origins_ns` has each file's time of the trace's start.
    pub fn rebase(&mut self, origins_ns: &[i64]) {
        self.series.iter_mut().for_each(|series| series.shift_times(origins_ns[series.file].saturating_neg()));
    }
}
