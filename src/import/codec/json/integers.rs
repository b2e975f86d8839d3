//! Fast reading of long arrays of whole numbers, which are most of a heap snapshot.
//!
//! Sixty-four bytes are classified at once, so no number waits for the end of the one before it. The eight bytes that end
//! each number are collected, and turned into values four at a time.

use super::lanes::{Lanes, closing_decimals};
use super::scan::{array, decimal, word};

/// So many numbers stay in the processor's nearest cache.
const BATCH: usize = 2048;
const MOST_IN_BLOCK: usize = 32;

/// A block, between the eight bytes before it and the eight after it.
type Block = [u8; 80];
const MARGIN: usize = 8;

const EIGHT_DIGITS: u32 = 100_000_000;

#[derive(Default)]
pub struct IntegerScanner {
    endings: Vec<[u8; 8]>,
    /// For each number of over eight digits, its index and what the digits before its ending are worth.
    heads: Vec<(usize, u32)>,
}

impl IntegerScanner {
    /// Appends some of an array's elements from `at` on, for as long as they are whole numbers below 4.2 billion, and
    /// gives the place where it stopped, which is outside any number.
    pub fn scan(&mut self, bytes: &[u8], at: usize, numbers: &mut Vec<u32>) -> usize {
        self.endings.resize(BATCH + MOST_IN_BLOCK, [0; 8]);
        let (end, count) = self.collect(bytes, at);
        let known = numbers.len();
        numbers.resize(known + count.next_multiple_of(4), 0);
        for (values, endings) in numbers[known..].as_chunks_mut().0.iter_mut().zip(self.endings.as_chunks().0) {
            *values = closing_decimals(endings);
        }
        numbers.truncate(known + count);
        self.heads.drain(..).for_each(|(index, head)| numbers[known + index] += head);
        end
    }

    /// Answers where it stopped, and how many endings it has.
    #[inline(never)]
    fn collect(&mut self, bytes: &[u8], mut at: usize) -> (usize, usize) {
        let (endings, mut count) = (&mut self.endings[..], 0);
        while let Some(block) = array::<80>(bytes, at.wrapping_sub(MARGIN))
            && let Some(found) = endings[count..].first_chunk_mut::<MOST_IN_BLOCK>()
        {
            let (a, b, c, d) = (classes(block, 0), classes(block, 16), classes(block, 32), classes(block, 48));
            let (digits, zeros, gaps) = (a.0 | b.0 | c.0 | d.0, a.1 | b.1 | c.1 | d.1, a.2 | b.2 | c.2 | d.2);
            let (starts, mut ends) = (digits & !(digits << 1), gaps & (digits << 1));
            let continues_number = block[MARGIN - 1].is_ascii_digit() && digits & 1 == 1;
            if digits | gaps != u64::MAX || gaps == 0 || starts & zeros & (digits >> 1) != 0 || continues_number {
                break;
            }
            let twos = digits & digits >> 1;
            let fours = twos & twos >> 2;
            let long_starts = starts & fours & fours >> 4 & digits >> 8;
            if long_starts != 0 && !add_heads(block, long_starts, ends, count, &mut self.heads) {
                break;
            }
            // Filling more slots than there are numbers costs less than a loop whose end cannot be foreseen.
            let in_block = ends.count_ones() as usize;
            let slots = found.as_chunks_mut::<8>().0;
            take_endings(block, &mut ends, &mut slots[0]);
            take_endings(block, &mut ends, &mut slots[1]);
            if ends != 0 {
                take_endings(block, &mut ends, &mut slots[2]);
                if ends != 0 {
                    take_endings(block, &mut ends, &mut slots[3]);
                }
            }
            count += in_block;
            at += 64 - gaps.leading_zeros() as usize;
        }
        (at, count)
    }
}

#[inline(always)]
fn take_endings(block: &Block, ends: &mut u64, slots: &mut [[u8; 8]; 8]) {
    for slot in slots {
        let end = ends.trailing_zeros() as usize;
        slot.copy_from_slice(&block[end..end + 8]);
        *ends &= ends.wrapping_sub(1);
    }
}

/// The digits, zeros and gaps among the sixteen bytes from `at` on, as bits by their place in the block.
#[inline(always)]
fn classes(block: &Block, at: usize) -> (u64, u64, u64) {
    let Some(bytes) = array(block, MARGIN + at) else { return (0, 0, 0) };
    let lanes = Lanes::load(bytes);
    let gaps = lanes.equal(b',').or(lanes.equal(b' ')).or(lanes.within(b'\t', b'\n')).or(lanes.equal(b'\r'));
    let (digits, zeros) = (lanes.within(b'0', b'9'), lanes.equal(b'0'));
    (u64::from(digits.bits()) << at, u64::from(zeros.bits()) << at, u64::from(gaps.bits()) << at)
}

/// False, with none added, if a number is too large. `first` is the index of the block's first number.
fn add_heads(block: &Block, mut starts: u64, ends: u64, first: usize, heads: &mut Vec<(usize, u32)>) -> bool {
    let known = heads.len();
    // The block's last number may have no end yet.
    while starts != 0 && ends >> starts.trailing_zeros() != 0 {
        let start = starts.trailing_zeros() as usize;
        let head = match ((ends >> start).trailing_zeros() as usize, word(block, MARGIN + start)) {
            (length @ (9 | 10), Some(word)) => decimal(word, length - 8) as u32,
            _ => u32::MAX,
        };
        if head >= u32::MAX / EIGHT_DIGITS {
            heads.truncate(known);
            return false;
        }
        heads.push((first + (ends & ((1 << start) - 1)).count_ones() as usize, head * EIGHT_DIGITS));
        starts &= starts - 1;
    }
    true
}
