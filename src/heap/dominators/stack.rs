//! A stack of numbers that mostly fit into a byte. A path through a heap can be as long as the heap.

#[derive(Default)]
pub(super) struct SmallStack {
    /// `u8::MAX` stands for the next of `large`.
    small: Vec<u8>,
    large: Vec<u32>,
}

impl SmallStack {
    #[inline(always)]
    pub fn push(&mut self, number: u32) {
        self.small.push(number.min(u8::MAX.into()) as u8);
        if number >= u8::MAX.into() {
            self.large.push(number);
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<u32> {
        match self.small.pop()? {
            u8::MAX => self.large.pop(),
            number => Some(number.into()),
        }
    }
}
