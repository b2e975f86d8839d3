//! A column of numbers that nearly all fit into 16 bits.

use hashbrown::HashMap;

#[derive(Default)]
pub(super) struct MostlySmall {
    /// `u16::MAX` where `large` has the number.
    pub small: Vec<u16>,
    pub large: HashMap<u32, u64>,
}

impl MostlySmall {
    /// Zero past the end.
    #[inline(always)]
    pub fn get(&self, node: usize) -> u64 {
        match self.small.get(node).copied().unwrap_or(0) {
            u16::MAX => self.get_large(node),
            number => number.into(),
        }
    }

    #[inline(never)]
    fn get_large(&self, node: usize) -> u64 {
        self.large[&(node as u32)]
    }

    #[inline(always)]
    pub fn set(&mut self, node: usize, number: u64) {
        self.small[node] = number.min(u16::MAX.into()) as u16;
        if number >= u16::MAX.into() {
            self.set_large(node, number);
        }
    }

    #[inline(never)]
    fn set_large(&mut self, node: usize, number: u64) {
        self.large.insert(node as u32, number);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_may_grow_large_and_shrink_again() {
        let mut column = MostlySmall { small: vec![0; 2], ..MostlySmall::default() };
        for number in [65_534, 65_535, 1 << 40, 7, 65_536] {
            column.set(1, number);
            assert_eq!([0, 1, 2].map(|node| column.get(node)), [0, number, 0]);
        }
    }
}
