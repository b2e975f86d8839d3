//! The end of loading: frames become functions, and stacks one call tree.

use hashbrown::{HashMap, HashSet};

use super::builder::ProfileBuilder;
use super::chart;
use super::package::package_of;
use crate::base::names::NameId;
use crate::base::steps::{Pace, in_chunks};
use crate::base::warnings::{WarningKind, Warnings};
use crate::profile::{Frame, FrameId, Function, FunctionId, Key, Paths, Profile, ROOT};
use crate::timeline::TimelineBuilder;

/// A frame is described, named by symbols, demangled and mapped. Anything longer is a circle.
const MAX_REPLACEMENTS: usize = 8;

/// More inlined calls than compilers make at one address.
const MAX_CALLS_PER_FRAME: usize = 256;

/// A name, and where that does not tell a function from others, its file and then its place in that.
type Identity = (NameId, Option<NameId>, Option<(u32, u32)>);

impl ProfileBuilder {
    /// Comes before the timeline is finished. Times stay on their files' clocks until [`Profile::rebase`].
    pub async fn finish(mut self, timeline: &mut TimelineBuilder, warnings: &mut Warnings, pace: &Pace) -> Profile {
        std::mem::take(&mut self.renamers).into_iter().for_each(|rename| rename(&mut self));
        self.stacks.seal();
        self.tag_threads(timeline);
        self.name_native_frames(&pace.part(0.0, 0.05)).await;
        let mut profile = Profile::default();
        let unknown = self.find_functions(&mut profile, &pace.part(0.05, 0.1)).await;
        let cause = "Sampled functions that the file does not describe are shown as (unknown)";
        warnings.count(WarningKind::Assumed, cause, unknown, None);
        let Self { names, stacks, tags, measures, series, .. } = self;
        profile = Profile { names, stacks, tags, measures, series, ..profile };

        let (mut paths, mut path_by_stack) = (Paths::default(), Vec::with_capacity(profile.stacks.count()));
        path_by_stack.push(ROOT);
        in_chunks(profile.stacks.count() - 1, &pace.part(0.1, 0.5), &mut |stacks| {
            for (caller, frame) in stacks.map(|stack| profile.stacks.step(stack as u32 + 1)) {
                let keys = profile.calls_of(FrameId(frame)).iter().map(|call| Key::Function(call.0).into());
                path_by_stack.push(keys.fold(path_by_stack[caller as usize], |path, key| paths.child(path, key)));
            }
        })
        .await;
        let (tree, node_by_path) = paths.into_tree();
        path_by_stack.iter_mut().for_each(|path| *path = node_by_path[*path as usize]);
        (profile.tree, profile.node_by_stack) = (tree.into(), path_by_stack);
        chart::draw(&mut profile, timeline, warnings, &pace.part(0.5, 1.0)).await;
        profile
    }

    fn tag_threads(&mut self, timeline: &mut TimelineBuilder) {
        for series in &mut self.series {
            let Some(track) = series.track else { continue };
            let thread = timeline.track_mut(track).beside.unwrap_or(track);
            let (name, group) = (timeline.track_mut(thread).name, timeline.track_mut(thread).group);
            for (key, value) in [("thread", name), ("process", timeline.group(group).name)] {
                let key = self.names.intern(key);
                if series.tags.iter().all(|tag| tag.0 != key) {
                    series.tags.push((key, self.names.intern(timeline.names.get(value))));
                }
            }
        }
    }

    /// What is shown for a frame, outermost first.
    fn shown(&self, frame: FrameId, shown: &mut Vec<Frame>) {
        let mut waiting = vec![(frame, 0)];
        for _ in 0..MAX_CALLS_PER_FRAME * MAX_REPLACEMENTS {
            let Some((frame, depth)) = waiting.pop() else { break };
            match self.replacements.get(&frame).filter(|_| depth < MAX_REPLACEMENTS) {
                Some(frames) => {
                    waiting.extend(frames.iter().take(MAX_CALLS_PER_FRAME).rev().map(|&by| (by, depth + 1)))
                }
                None => shown.push(self.frames[frame.0 as usize]),
            }
        }
    }

    /// The names that one recording gives to several places of one file. Any other keeps its identity when an edit
    /// moves it, so that runs can be compared.
    fn ambiguous_names(&self) -> HashSet<(NameId, NameId)> {
        let mut first_places = HashMap::new();
        let placed = self.frames().into_iter().map(|(_, frame)| frame).filter(|frame| frame.definition.is_some());
        let moved = placed.filter(|frame| {
            *first_places.entry((frame.recording, frame.name, frame.file)).or_insert(frame.definition)
                != frame.definition
        });
        moved.map(|frame| (frame.name, frame.file)).collect()
    }

    /// Gives the number of frames that have no name.
    async fn find_functions(&mut self, profile: &mut Profile, pace: &Pace) -> u64 {
        let mut is_used = vec![false; self.frames.len()];
        (1..self.stacks.count()).for_each(|stack| is_used[self.stacks.step(stack as u32).1 as usize] = true);
        let (ambiguous, mut shown, mut unknown) = (self.ambiguous_names(), Vec::new(), 0);
        let mut by_identity: HashMap<Identity, FunctionId> = HashMap::new();
        in_chunks(is_used.len(), pace, &mut |frames| {
            for id in frames {
                let start = profile.calls.len() as u32;
                shown.clear();
                if is_used[id] {
                    self.shown(FrameId(id as u32), &mut shown);
                }
                for frame in &shown {
                    unknown += u64::from(frame.name == NameId::EMPTY);
                    let place = frame.definition.filter(|_| ambiguous.contains(&(frame.name, frame.file)));
                    let identity = (frame.name, frame.definition.map(|_| frame.file), place);
                    let function = *by_identity.entry(identity).or_insert_with(|| {
                        profile.functions.push(self.function_of(frame));
                        FunctionId(profile.functions.len() as u32 - 1)
                    });
                    profile.calls.push((function, frame.line));
                }
                profile.calls_by_frame.push(start..profile.calls.len() as u32);
            }
        })
        .await;
        unknown
    }

    fn function_of(&mut self, &Frame { name, file, library, definition, .. }: &Frame) -> Function {
        let name = if name == NameId::EMPTY { self.names.intern("(unknown)") } else { name };
        let package = package_of(self.names.get(name), self.names.get(file), self.names.get(library)).to_owned();
        Function {
            name,
            file,
            library,
            definition: definition.unwrap_or_default(),
            package: self.names.intern(&package),
        }
    }
}
