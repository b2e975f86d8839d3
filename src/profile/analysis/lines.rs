//! The weight of each line of one function.

use std::collections::BTreeMap;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::profile::analysis::{Sums, Weight};
use crate::profile::{FrameId, FunctionId, Paths, Profile, ROOT, StackId};

impl Profile {
    /// The node of a stack in the tree of functions.
    #[inline]
    pub fn node_of(&self, stack: StackId) -> u32 {
        self.node_by_stack[stack.0 as usize]
    }

    /// A weight of zero for each stack, if they fit.
    pub fn empty_stack_weights(&self) -> Result<Vec<Weight>> {
        memory::need(self.stacks.count() as u64 * size_of::<(Weight, u32)>() as u64)?;
        Ok(vec![Weight::default(); self.stacks.count()])
    }

    /// By line, which is zero where the file gives none. `ends_in_it` says whether a stack's weight is the function's own.
    pub async fn lines(
        &self,
        function: FunctionId,
        weight_by_stack: &[Weight],
        ends_in_it: &dyn Fn(StackId) -> bool,
        pace: &Pace,
    ) -> Vec<(u32, Sums)> {
        // For each stack, the distinct lines of the function on it, and the innermost of them.
        let (mut paths, mut lines_by_stack) = (Paths::default(), vec![(ROOT, None)]);
        let mut rows = BTreeMap::<u32, Sums>::new();
        in_chunks(self.stacks.count() - 1, pace, &mut |stacks| {
            for stack in stacks.map(|stack| stack as u32 + 1) {
                let (caller, frame) = self.stacks.step(stack);
                let (mut path, mut innermost) = lines_by_stack[caller as usize];
                for &(_, line) in self.calls_of(FrameId(frame)).iter().filter(|call| call.0 == function) {
                    innermost = Some(line);
                    if paths.keys(path).all(|earlier| earlier != line) {
                        path = paths.child(path, line);
                    }
                }
                lines_by_stack.push((path, innermost));
                let weight = weight_by_stack[stack as usize];
                if let Some(line) = innermost.filter(|_| weight.width() > 0.0) {
                    paths.keys(path).for_each(|line| rows.entry(line).or_default().cumulative += weight);
                    rows.entry(line).or_default().own +=
                        if ends_in_it(StackId(stack)) { weight } else { Weight::default() };
                }
            }
        })
        .await;
        rows.into_iter().collect()
    }
}
