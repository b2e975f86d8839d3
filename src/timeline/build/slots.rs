//! Gives operations that overlap in time places of their own, and uses as few places as it can.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Debug, Default)]
pub struct Slots {
    /// By when they come free.
    busy: BinaryHeap<Reverse<(i64, usize)>>,
    idle: BinaryHeap<Reverse<usize>>,
}

impl Slots {
    /// The lowest slot that is free at `start_ns`, or else the next new one. Operations come in order of their starts.
    pub fn take(&mut self, start_ns: i64, end_ns: i64) -> usize {
        while let Some(&Reverse((_, slot))) = self.busy.peek().filter(|Reverse((until_ns, _))| *until_ns <= start_ns) {
            self.busy.pop();
            self.idle.push(Reverse(slot));
        }
        let slot = self.idle.pop().map_or(self.busy.len(), |Reverse(slot)| slot);
        self.busy.push(Reverse((end_ns, slot)));
        slot
    }

    pub fn clear(&mut self) {
        self.busy.clear();
        self.idle.clear();
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_lowest_free_slot_is_taken() {
        let mut slots = super::Slots::default();
        let operations = [(0, 10), (1, 4), (2, 3), (4, 20), (5, 6), (10, 11), (10, 11), (10, 11)];
        assert_eq!(operations.map(|(start_ns, end_ns)| slots.take(start_ns, end_ns)), [0, 1, 2, 1, 2, 0, 2, 3]);
    }
}
