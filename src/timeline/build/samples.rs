//! The flame chart that samples of call stacks suggest.

use super::runs::Span;
use crate::timeline::{ArgsId, StackId, Stacks};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub time_ns: i64,
    /// It lasts until the next sample, but not past this.
    pub until_ns: i64,
    pub stack: StackId,
}

/// Turns samples, given in time order, into slices: a frame stays open while consecutive stacks share it.
#[derive(Debug, Default)]
pub(crate) struct FlameChart {
    /// Outermost first, each with its start.
    open: Vec<(StackId, i64)>,
    until_ns: i64,
}

impl FlameChart {
    /// `closed` gets children before their parents. Gives the number of frames that the sample opens.
    pub fn add(&mut self, sample: Sample, stacks: &Stacks, closed: &mut impl FnMut(Span)) -> usize {
        if self.until_ns < sample.time_ns {
            self.finish(stacks, closed);
        }
        let mut new_frames = Vec::new();
        let mut shared = sample.stack;
        while let Some(frame) = stacks.frame(shared) {
            if self.open.get(frame.depth as usize - 1).is_some_and(|(open, _)| *open == shared) {
                break;
            }
            new_frames.push((shared, sample.time_ns));
            shared = frame.caller;
        }
        self.close_to(stacks.depth(shared), sample.time_ns, stacks, closed);
        self.open.extend(new_frames.iter().rev());
        self.until_ns = sample.until_ns;
        new_frames.len()
    }

    pub fn finish(&mut self, stacks: &Stacks, closed: &mut impl FnMut(Span)) {
        self.close_to(0, self.until_ns, stacks, closed);
    }

    fn close_to(&mut self, depth: u32, end_ns: i64, stacks: &Stacks, closed: &mut impl FnMut(Span)) {
        // A frame that was seen for no time would not nest in a caller that ends with it, and pass for a root.
        for (stack, start_ns) in self.open.drain(depth as usize..).rev().filter(|open| open.1 < end_ns) {
            stacks.frame(stack).inspect(|frame| closed(Span::finished(start_ns, end_ns, frame.label, ArgsId::NONE)));
        }
    }
}
