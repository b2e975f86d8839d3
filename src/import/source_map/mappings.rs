//! A map's `mappings`: lines apart by `;`, segments by `,`, each of one, four or five numbers.
//!
//! The numbers are the column in the built script, the source, its line, its column, and the name. Each is a difference
//! from the one before, in groups of five bits written as Base64, lowest first, with the sign in the lowest bit.

use crate::profile::source_map::{Position, Segment, SourceMap};

const CONTINUES: u32 = 32;

/// Where a section's lines, sources and names begin in the whole map.
pub(super) struct Start {
    pub built: Position,
    pub source: usize,
    pub name: usize,
}

pub(super) fn base64_digit(letter: u8) -> Option<u32> {
    Some(u32::from(match letter {
        b'A'..=b'Z' => letter - b'A',
        b'a'..=b'z' => letter - b'a' + 26,
        b'0'..=b'9' => letter - b'0' + 52,
        b'+' => 62,
        b'/' => 63,
        _ => return None,
    }))
}

/// No more segments than this are in the text.
pub(super) fn count(text: &str) -> usize {
    text.split([',', ';']).filter(|segment| !segment.is_empty()).count()
}

/// Adds the segments. `None` at the first that is damaged, since all later ones depend on it.
pub(super) fn decode(text: &str, start: &Start, map: &mut SourceMap) -> Option<()> {
    let mut sums = [0u32; 5];
    for (line, segments) in (0u32..).zip(text.split(';')) {
        sums[0] = if line == 0 { start.built.column } else { 0 };
        for segment in segments.split(',').filter(|segment| !segment.is_empty()) {
            let (mut letters, mut count) = (segment.bytes(), 0);
            while letters.len() > 0 {
                let sum = sums.get_mut(count)?;
                *sum = sum.checked_add_signed(number(&mut letters)?)?;
                count += 1;
            }
            let index = |field: usize, first: usize, all: usize| match count > field {
                true => first.checked_add(sums[field] as usize).filter(|&index| index < all).map(|index| index as u32),
                false => Some(u32::MAX),
            };
            map.segments.push(Segment {
                built: Position { line: start.built.line.checked_add(line)?, column: sums[0] },
                source: index(1, start.source, map.sources.len()).filter(|_| !matches!(count, 2 | 3))?,
                original: Position { line: sums[2], column: sums[3] },
                // Tools drop `names` to save room and leave the segments as they are.
                name: index(4, start.name, map.names.len()).unwrap_or(u32::MAX),
            });
        }
    }
    Some(())
}

fn number(letters: &mut impl Iterator<Item = u8>) -> Option<i32> {
    let mut bits = 0u64;
    for shift in (0..=30).step_by(5) {
        let digit = base64_digit(letters.next()?)?;
        bits |= u64::from(digit % CONTINUES) << shift;
        if digit < CONTINUES {
            return i32::try_from(bits >> 1).ok().map(|size| if bits & 1 == 0 { size } else { -size });
        }
    }
    None
}
