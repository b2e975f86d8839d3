//! A column of numbers that mostly fit into 16 bits, in pages that never move.

const PAGE: usize = 1024;

type Page = Box<[u16; PAGE]>;

#[derive(Default)]
pub(in crate::heap) struct Narrow {
    low: Vec<Page>,
    /// Only for pages on which a number needs more than its low half.
    high: Vec<Option<Page>>,
    len: usize,
}

fn empty_page() -> Page {
    Box::new([0; PAGE])
}

impl Narrow {
    pub fn zeroed(len: usize) -> Self {
        Self { low: (0..len.div_ceil(PAGE)).map(|_| empty_page()).collect(), high: Vec::new(), len }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> u32 {
        let low = u32::from(self.low[index / PAGE][index % PAGE]);
        match self.high.get(index / PAGE) {
            Some(Some(high)) => low | u32::from(high[index % PAGE]) << 16,
            _ => low,
        }
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: u32) {
        self.low[index / PAGE][index % PAGE] = value as u16;
        if value >> 16 != 0 || matches!(self.high.get(index / PAGE), Some(Some(_))) {
            self.set_high(index, (value >> 16) as u16);
        }
    }

    #[inline(never)]
    fn set_high(&mut self, index: usize, high: u16) {
        self.high.resize(self.low.len(), None);
        self.high[index / PAGE].get_or_insert_with(empty_page)[index % PAGE] = high;
    }

    #[inline(always)]
    pub fn push(&mut self, value: u32) {
        if self.len.is_multiple_of(PAGE) {
            self.low.push(empty_page());
        }
        self.len += 1;
        self.set(self.len - 1, value);
    }
}
