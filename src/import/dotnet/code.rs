//! Stacks of code addresses, and the methods that name them once the file has ended.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::names::{NameId, Names};
use crate::timeline::{StackId, TimelineBuilder};

#[derive(Clone, Copy)]
pub enum Stack {
    Named(StackId),
    /// From [`Code::stack`].
    Addresses(u32),
}

impl Stack {
    pub const EMPTY: Self = Self::Named(StackId::EMPTY);
}

#[derive(Default)]
pub struct Code {
    /// The start, size and name of each compiled body. A method can have several.
    bodies: Vec<(u64, u64, NameId)>,
    is_sorted: bool,
    names: Names,
    /// Innermost first.
    stacks: Vec<(Rc<[u64]>, Option<StackId>)>,
    index_by_stack: HashMap<Rc<[u64]>, u32>,
    pub has_unnamed_frames: bool,
}

impl Code {
    pub fn add_body(&mut self, start: u64, size: u64, name: &str) {
        self.bodies.push((start, size, self.names.intern(name)));
    }

    /// `addresses` has the innermost first.
    pub fn stack(&mut self, addresses: &[u64]) -> Stack {
        if addresses.is_empty() {
            return Stack::EMPTY;
        }
        Stack::Addresses(self.index_by_stack.get(addresses).copied().unwrap_or_else(|| {
            let (addresses, index) = (Rc::<[u64]>::from(addresses), self.stacks.len() as u32);
            self.index_by_stack.insert(addresses.clone(), index);
            self.stacks.push((addresses, None));
            index
        }))
    }

    /// For after the last body. Adds to `work` the frames that it had to look up.
    pub fn resolve(&mut self, stack: Stack, timeline: &mut TimelineBuilder, work: &mut usize) -> StackId {
        let index = match stack {
            Stack::Named(stack) => return stack,
            Stack::Addresses(index) => index as usize,
        };
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.bodies.sort_unstable();
        }
        let (addresses, resolved) = &mut self.stacks[index];
        *resolved.get_or_insert_with(|| {
            *work += 4 * addresses.len();
            addresses.iter().rfold(StackId::EMPTY, |caller, &address| {
                let nearest = self.bodies[..self.bodies.partition_point(|body| body.0 <= address)].last();
                let label = match nearest.filter(|(start, size, _)| address - start < *size) {
                    Some(&(.., name)) => timeline.label(self.names.get(name), ""),
                    None => {
                        self.has_unnamed_frames = true;
                        timeline.label(&format!("{address:#x}"), "")
                    }
                };
                timeline.stacks.call(caller, label)
            })
        })
    }
}
