//! Small reads at scattered offsets of a stored file. Each read of a browser's file costs as much as many kilobytes.

use std::cell::RefCell;
use std::rc::Rc;

use crate::source::ReadAt;

const BLOCK_BYTES: usize = 64 << 10;
const BLOCKS: usize = 16;

pub struct Blocks {
    file: Rc<dyn ReadAt>,
    /// Each with its number in the file; the one used last comes last.
    recent: RefCell<Vec<(u64, Vec<u8>)>>,
}

impl Blocks {
    pub fn new(file: Rc<dyn ReadAt>) -> Self {
        Self { file, recent: RefCell::default() }
    }

    /// Up to `length` bytes: fewer where the file ends or cannot be read.
    pub fn read(&self, offset: u64, length: usize) -> Vec<u8> {
        let (mut bytes, mut recent) = (Vec::new(), self.recent.borrow_mut());
        while bytes.len() < length {
            let at = offset + bytes.len() as u64;
            let (number, start) = (at / BLOCK_BYTES as u64, (at % BLOCK_BYTES as u64) as usize);
            let block = match recent.iter().rposition(|block| block.0 == number) {
                Some(index) => recent.remove(index).1,
                None => self.file.read_range(at - start as u64, BLOCK_BYTES).unwrap_or_default(),
            };
            let Some(rest) = block.get(start..).filter(|rest| !rest.is_empty()) else { break };
            bytes.extend_from_slice(&rest[..rest.len().min(length - bytes.len())]);
            if recent.len() == BLOCKS {
                recent.remove(0);
            }
            recent.push((number, block));
        }
        bytes
    }
}
