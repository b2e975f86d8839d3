//! The [`Via`](crate::heap::Via) of each edge, in about a byte.
//!
//! Neighbouring edges use few fields, so each block of them lists its own and numbers them in a few bits. An element is
//! listed by its index less its edge's, which makes a full array one entry.

use super::column::growth;
use super::edge::ELEMENT_BIT;
use super::packed::{BLOCK, read_bits, write_bits};

/// Of the table in which a block's entries are looked up; four times as many slots as it can have entries.
const SLOT_BITS: u32 = BLOCK.ilog2() + 2;

/// The edges' numbers in the list, then the list.
struct Block {
    bytes: Box<[u8]>,
    width: u8,
}

#[inline(always)]
fn with_index_moved(packed: u32, by: u32) -> u32 {
    if packed & ELEMENT_BIT == 0 { packed } else { packed.wrapping_add(by) | ELEMENT_BIT }
}

impl Block {
    fn new(vias: &[u32]) -> Self {
        let (mut slots, mut list, mut numbers) = ([u16::MAX; 1 << SLOT_BITS], [0; BLOCK], [0u8; BLOCK]);
        let mut listed = 0;
        for ((&via, number), place) in vias.iter().zip(&mut numbers).zip(0u32..) {
            let entry = with_index_moved(via, place.wrapping_neg());
            let mut slot = (entry.wrapping_mul(0x9e37_79b1) >> (u32::BITS - SLOT_BITS)) as usize;
            while list.get(usize::from(slots[slot])).is_some_and(|&other| other != entry) {
                slot = (slot + 1) % slots.len();
            }
            if slots[slot] == u16::MAX {
                (slots[slot], list[listed], listed) = (listed as u16, entry, listed + 1);
            }
            *number = slots[slot] as u8;
        }
        let width = ((listed - 1) | 1).ilog2() + 1;
        let list_start = BLOCK / 8 * width as usize;
        let mut bytes = vec![0; list_start + 4 * listed.max(2)].into_boxed_slice();
        write_bits::<_, 8>(&mut bytes, width, &numbers, u64::from);
        let entries = bytes[list_start..].as_chunks_mut().0;
        entries.iter_mut().zip(list).for_each(|(bytes, entry)| *bytes = entry.to_le_bytes());
        Self { bytes, width: width as u8 }
    }

    #[inline(always)]
    fn get(&self, place: usize) -> u32 {
        let at = BLOCK / 8 * usize::from(self.width) + 4 * read_bits(&self.bytes, self.width, place) as usize;
        with_index_moved(u32::from_le_bytes(self.bytes[at..at + 4].try_into().unwrap()), place as u32)
    }
}

/// Holds the results of [`Via::pack`](crate::heap::Via::pack). All are zero past its end.
#[derive(Default)]
pub(in crate::heap) struct Vias {
    blocks: Vec<Block>,
    tail: Vec<u32>,
}

impl Vias {
    #[inline(always)]
    pub fn get(&self, edge: usize) -> u32 {
        match self.blocks.get(edge / BLOCK) {
            Some(block) => block.get(edge % BLOCK),
            None => self.tail.get(edge - self.blocks.len() * BLOCK).copied().unwrap_or(0),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, via: u32) {
        self.tail.push(via);
        if self.tail.len() == BLOCK {
            self.close_block();
        }
    }

    #[inline(always)]
    pub fn extend<T>(&mut self, mut items: &[T], via_of: impl Fn(&T) -> u32) {
        while let Some(fitting) =
            items.split_off(..items.len().min(BLOCK - self.tail.len())).filter(|it| !it.is_empty())
        {
            self.tail.extend(fitting.iter().map(&via_of));
            if self.tail.len() == BLOCK {
                self.close_block();
            }
        }
    }

    #[inline(never)]
    fn close_block(&mut self) {
        if self.blocks.len() == self.blocks.capacity() {
            self.blocks.reserve_exact(growth(self.blocks.len()).min(self.blocks.len() + 1));
        }
        self.blocks.push(Block::new(&self.tail));
        self.tail.clear();
    }

    /// Packs the edge's block anew.
    pub fn set(&mut self, edge: usize, via: u32) {
        if let Some(block) = self.blocks.get_mut(edge / BLOCK) {
            let vias: [u32; BLOCK] = std::array::from_fn(|at| if at == edge % BLOCK { via } else { block.get(at) });
            *block = Block::new(&vias);
        } else if let Some(old) = self.tail.get_mut(edge - self.blocks.len() * BLOCK) {
            *old = via;
        }
    }
}
