//! The frames of stacks, which are addresses or Mono's methods until the file has ended and named them.

use hashbrown::HashMap;

use super::pacing::{NAME_WORK, for_each};
use crate::base::names::{NameId, Names};
use crate::import::Recording;
use crate::profile::{self, FrameId, ProfileBuilder, StackId};
use crate::timeline::LabelId;

/// A thread stops for CoreCLR's sampler in a method of this class, which is not where its time went.
const SAFE_POINT: &str = "System.Threading.Thread.";

/// Compiled code. A method can have several bodies.
#[derive(Default)]
pub struct Bodies {
    /// Start, size and name.
    list: Vec<(u64, u64, NameId)>,
    names: Names,
}

impl Bodies {
    pub fn add(&mut self, start: u64, size: u64, name: &str) {
        self.list.push((start, size, self.names.intern(name)));
    }

    pub fn sort(&mut self) {
        self.list.sort_unstable();
    }

    /// For after [`Self::sort`].
    pub fn name_at(&self, address: u64) -> Option<&str> {
        let &(start, size, name) = self.list[..self.list.partition_point(|body| body.0 <= address)].last()?;
        (address - start < size).then(|| self.names.get(name))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Address(u64),
    Method(LabelId),
}

#[derive(Default)]
pub struct Code {
    pub bodies: Bodies,
    places: Vec<(Place, FrameId)>,
    frame_by_place: HashMap<Place, FrameId>,
    /// Innermost first.
    stack_by_addresses: HashMap<Box<[u64]>, StackId>,
    without_allocator: HashMap<StackId, StackId>,
    pub has_unnamed_frames: bool,
}

impl Code {
    fn frame(&mut self, place: Place, profile: &mut ProfileBuilder) -> FrameId {
        *self.frame_by_place.entry(place).or_insert_with(|| {
            let frame = profile.reserve_frame();
            self.places.push((place, frame));
            frame
        })
    }

    /// The stack in which `caller` has called one of Mono's methods.
    pub fn call(&mut self, caller: StackId, method: LabelId, profile: &mut ProfileBuilder) -> StackId {
        let frame = self.frame(Place::Method(method), profile);
        profile.call(caller, frame)
    }

    /// `addresses` has the innermost first.
    pub fn stack(&mut self, addresses: &[u64], profile: &mut ProfileBuilder) -> StackId {
        self.stack_by_addresses.get(addresses).copied().unwrap_or_else(|| {
            let frames: Vec<_> = addresses.iter().rev().map(|&at| self.frame(Place::Address(at), profile)).collect();
            *self.stack_by_addresses.entry(addresses.into()).or_insert(profile.stack(frames))
        })
    }

    /// `shared` names the addresses of code that another process has described.
    pub async fn name_frames<'a>(&mut self, shared: &dyn Fn(u64) -> Option<&'a str>, out: &mut Recording<'_>) {
        self.bodies.sort();
        (self.frame_by_place, self.stack_by_addresses) = Default::default();
        for_each(std::mem::take(&mut self.places), &out.pace, |(place, frame)| {
            let name = match place {
                Place::Method(label) => out.timeline.name_of(label).to_owned(),
                Place::Address(address) => {
                    let name = self.bodies.name_at(address).or_else(|| shared(address));
                    self.has_unnamed_frames |= name.is_none();
                    name.map_or_else(|| format!("{address:#x}"), str::to_owned)
                }
            };
            let named = out.profile.frame(profile::Code::named(&name));
            let is_samplers_own = name.starts_with(SAFE_POINT) && name.contains("PollGC");
            out.profile.replace_frame(frame, (!is_samplers_own).then_some(named).as_slice());
            NAME_WORK
        })
        .await;
    }

    /// The innermost frames of an allocation's stack are Mono's own way to the profiler. Adds to `work` the frames that
    /// it had to look at. For after [`Self::name_frames`].
    pub fn without_allocator(&mut self, stack: StackId, profile: &mut ProfileBuilder, work: &mut usize) -> StackId {
        *self.without_allocator.entry(stack).or_insert_with(|| {
            let is_allocator = |name: &&str| name.starts_with("(wrapper alloc)") || name.contains(":__icall_wrapper_");
            let skipped = names_of(stack, profile).take_while(is_allocator).count();
            if skipped == 0 {
                return stack;
            }
            let frames: Vec<_> = profile.frames_of(stack).skip(skipped).map(|frame| frame.0).collect();
            *work += frames.len();
            profile.stack(frames.into_iter().rev())
        })
    }
}

/// Innermost first. For after [`Code::name_frames`].
pub fn names_of(stack: StackId, profile: &ProfileBuilder) -> impl Iterator<Item = &str> {
    let named = profile.frames_of(stack).flat_map(|(frame, _)| profile.replacement(frame));
    named.map(|frame| profile.names.get(profile.frame_of(frame).name))
}
