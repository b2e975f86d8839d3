//! LEB128 for the core's own packed columns. Bytes from a file are read with `import::bytes`, which checks them.

#[inline]
pub fn put(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

#[inline]
pub fn put_signed(bytes: &mut Vec<u8>, value: i64) {
    put(bytes, ((value << 1) ^ (value >> 63)) as u64);
}

/// Takes one value off the front.
#[inline]
pub fn take(bytes: &mut &[u8]) -> u64 {
    let (mut value, mut shift) = (0, 0);
    while let [byte, rest @ ..] = *bytes {
        *bytes = rest;
        value |= u64::from(byte & 0x7f) << (shift & 63);
        if *byte < 0x80 {
            break;
        }
        shift += 7;
    }
    value
}

#[inline]
pub fn take_signed(bytes: &mut &[u8]) -> i64 {
    let value = take(bytes);
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// [`put`] without a branch on the length, for values such as time deltas whose length is hard to predict.
#[inline(always)]
pub fn put_uneven(bytes: &mut Vec<u8>, value: u64) {
    if value >> 56 != 0 {
        return put(bytes, value);
    }
    let mut word = value & 0x0fff_ffff | (value >> 28) << 32;
    word = word & 0x0000_3fff_0000_3fff | (word & 0x0fff_c000_0fff_c000) << 2;
    word = word & 0x007f_007f_007f_007f | (word & 0x3f80_3f80_3f80_3f80) << 1;
    let continued = (word | 1).ilog2() / 8;
    let encoded = (word | CONTINUATION_BITS & ((1 << (8 * continued)) - 1)).to_le_bytes();
    // A copy of fixed length is one store.
    let end = bytes.len() + continued as usize + 1;
    bytes.extend_from_slice(&encoded);
    bytes.truncate(end);
}

/// [`take`] in the manner of [`put_uneven`].
#[inline(always)]
pub fn take_uneven(bytes: &mut &[u8]) -> u64 {
    let word = bytes.first_chunk().map_or(CONTINUATION_BITS, |chunk| u64::from_le_bytes(*chunk));
    let last_bytes = !word & CONTINUATION_BITS;
    if last_bytes == 0 {
        return take(bytes);
    }
    *bytes = &bytes[last_bytes.trailing_zeros() as usize / 8 + 1..];
    let mut value = word & (last_bytes ^ (last_bytes - 1));
    value = value & 0x007f_007f_007f_007f | (value & 0x7f00_7f00_7f00_7f00) >> 1;
    value = value & 0x0000_3fff_0000_3fff | (value & 0x3fff_0000_3fff_0000) >> 2;
    value & 0x0fff_ffff | (value >> 32) << 28
}

const CONTINUATION_BITS: u64 = 0x8080_8080_8080_8080;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manners_agree_at_every_length() {
        let values: Vec<_> = (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, 0xdead_beef_cafe_f00d >> bit]).collect();
        let (mut plain, mut uneven) = (Vec::new(), Vec::new());
        values.iter().for_each(|&value| put(&mut plain, value));
        values.iter().for_each(|&value| put_uneven(&mut uneven, value));
        assert_eq!(plain, uneven);
        let mut rest = &plain[..];
        values.iter().for_each(|&value| assert_eq!(take_uneven(&mut rest), value));
        assert!(rest.is_empty());
    }
}
