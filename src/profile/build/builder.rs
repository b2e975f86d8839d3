//! How importers fill the profile.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use super::symbols::Symbols;
use crate::base::names::Names;
use crate::profile::{Frame, FrameId, Measure, MeasureId, Paths, Series, StackId, TagsId, Unit};
use crate::timeline::TimelineBuilder;

/// For each frame: its function and its package, and their names.
const FRAME_BYTES: u64 = 160;

/// For each CPU sample: its duration, and its place while they are put in order.
const TIMED_SAMPLE_BYTES: u64 = 16;

/// A place in the code, as a file gives it. Texts are empty, and numbers zero, where it does not.
#[derive(Clone, Copy, Debug, Default)]
pub struct Code<'a> {
    /// Of the function. Frames of one name are one function, unless they have a `definition`.
    pub name: &'a str,
    pub file: &'a str,
    /// The line that was running, from 1.
    pub line: u32,
    /// The line and column at which the function starts, from 1. Give it where names are not unique, as in JavaScript:
    /// each place in each `file` is then a function of its own.
    pub definition: Option<(u32, u32)>,
    pub library: &'a str,
    pub build_id: &'a str,
    /// Within the library, for a frame that symbols could still name. Without a name it shows as `libfoo.so+0x40`.
    pub address: Option<u64>,
}

impl<'a> Code<'a> {
    pub fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }
}

type Renamer = Box<dyn FnOnce(&mut ProfileBuilder)>;

#[derive(Default)]
pub struct ProfileBuilder {
    pub names: Names,
    /// Run once all files are read, so that names may come before or after their samples.
    pub renamers: Vec<Renamer>,
    pub(super) frames: Vec<Frame>,
    interned: HashTable<FrameId>,
    hasher: DefaultHashBuilder,
    pub(super) replacements: HashMap<FrameId, Box<[FrameId]>>,
    pub(super) symbols: Symbols,
    pub(super) stacks: Paths,
    pub(super) tags: Paths,
    pub(super) measures: Vec<Measure>,
    pub(super) series: Vec<Series>,
    timed_samples: u64,
    file: usize,
    /// Samples before this time on their file's clock are dropped.
    pub keep_from_ns: Option<i64>,
}

impl ProfileBuilder {
    pub fn begin_file(&mut self, file: usize) {
        self.file = file;
    }

    /// Files add up by a measure's name. The first one that is asked for is the default.
    pub fn measure(&mut self, name: &str, unit: Unit) -> MeasureId {
        let mut measure = Measure { name: name.to_owned(), unit };
        if self.measures.iter().any(|other| other.name == name && other.unit != unit) {
            measure.name = format!("{name} ({unit:?})").to_lowercase();
        }
        let index = self.measures.iter().position(|other| *other == measure).unwrap_or(self.measures.len());
        self.measures.extend((index == self.measures.len()).then_some(measure));
        MeasureId(index as u32)
    }

    pub fn frame(&mut self, code: Code) -> FrameId {
        let Code { line, definition, address, .. } = code;
        let [name, file, library, build_id] = [code.name, code.file, code.library, code.build_id]
            .map(|text| if text.is_empty() { Default::default() } else { self.names.intern(text) });
        let recording = definition.map_or(0, |_| self.file as u32);
        self.intern(Frame { name, file, library, build_id, line, definition, address, recording })
    }

    /// For a frame that differs from one of [`Self::frames`].
    pub fn intern(&mut self, frame: Frame) -> FrameId {
        let Self { frames, interned, hasher, .. } = self;
        let hash_of = |id: &FrameId| hasher.hash_one(frames[id.0 as usize]);
        let entry = interned.entry(hasher.hash_one(frame), |id| frames[id.0 as usize] == frame, hash_of);
        let id = *entry.or_insert(FrameId(frames.len() as u32)).get();
        frames.extend((id.0 as usize == frames.len()).then_some(frame));
        id
    }

    /// An id of its own, for a frame that the file describes later. It is `(unknown)` unless it is replaced.
    pub fn reserve_frame(&mut self) -> FrameId {
        self.frames.push(Frame::default());
        FrameId(self.frames.len() as u32 - 1)
    }

    /// Shows these in place of a frame, outermost first: none hides it, and several are inlined calls. They may be
    /// replaced in turn.
    pub fn replace_frame(&mut self, id: FrameId, by: &[FrameId]) {
        if by != [id] {
            self.replacements.insert(id, by.into());
        }
    }

    pub fn frame_of(&self, id: FrameId) -> Frame {
        self.frames[id.0 as usize]
    }

    /// What was given to [`Self::replace_frame`], or else the frame itself.
    pub fn replacement(&self, id: FrameId) -> Vec<FrameId> {
        self.replacements.get(&id).map_or_else(|| vec![id], |frames| frames.to_vec())
    }

    /// The frames that have not been replaced, for symbols and maps to rename.
    pub fn frames(&self) -> Vec<(FrameId, Frame)> {
        let all = (0..).map(FrameId).zip(self.frames.iter().copied());
        all.filter(|(id, _)| !self.replacements.contains_key(id)).collect()
    }

    /// The stack in which `caller` has called `frame`.
    #[inline]
    pub fn call(&mut self, caller: StackId, frame: FrameId) -> StackId {
        StackId(self.stacks.child(caller.0, frame.0))
    }

    /// The stack of these frames, outermost first.
    pub fn stack(&mut self, frames: impl IntoIterator<Item = FrameId>) -> StackId {
        frames.into_iter().fold(StackId::default(), |caller, frame| self.call(caller, frame))
    }

    /// The frames of a stack as they were given, innermost first.
    pub fn frames_of(&self, stack: StackId) -> impl Iterator<Item = (FrameId, &Frame)> {
        self.stacks.keys(stack.0).map(|frame| (FrameId(frame), &self.frames[frame as usize]))
    }

    /// These tags and one more.
    pub fn tag(&mut self, tags: TagsId, key: &str, value: &str) -> TagsId {
        let path = self.tags.child(tags.0, self.names.intern(key).0);
        TagsId(self.tags.child(path, self.names.intern(value).0))
    }

    /// Its times become part of the file's extent. If one of them is impossible, it keeps its weights and has no times.
    pub fn add_series(&mut self, mut series: Series, timeline: &mut TimelineBuilder) {
        if let Some(keep_from_ns) = self.keep_from_ns {
            series.drop_before(keep_from_ns);
        }
        let (first, last) = (series.times_ns.iter().min(), series.times_ns.iter().max());
        let is_timed =
            series.times_ns.len() == series.len() && first.into_iter().chain(last).all(|&ns| timeline.extend_to(ns));
        if !is_timed {
            (series.times_ns, series.sampling) = (Vec::new(), None);
        }
        // Files without times merge equal samples, and say in this measure how many there were.
        let counting = series.measures.iter().position(|id| self.measures[id.0 as usize].name == "samples");
        if let Some(weights) = counting.and_then(|at| series.weights.get(at)).filter(|_| !series.has_times()) {
            series.counts = weights.map(|weight| weight.abs().ceil() as u32);
        }
        self.timed_samples += series.sampling.map_or(0, |_| series.len() as u64);
        self.series.push(Series { file: self.file, ..series });
    }

    /// About how much more memory it takes to finish with what has been added, and to answer a first question.
    pub fn bytes_to_finish(&self) -> u64 {
        let stacks = (self.stacks.count() - 1) as u64 * 2 * Paths::PATH_BYTES;
        stacks + self.frames.len() as u64 * FRAME_BYTES + self.timed_samples * TIMED_SAMPLE_BYTES
    }
}
