//! Stable sorts: one that pauses, and others that share their machine code, since each use of the standard library's adds
//! kilobytes to the download.

use std::cmp::Ordering;

use crate::base::steps::{Pace, in_chunks};

/// Items that [`in_steps`] sorts in one go.
const RUN: usize = 1 << 11;

/// Up to this many items, comparing them costs less than counting their digits.
const FEW: usize = 48;

/// The places that a digit sends items to stay in the processor's nearest caches.
const MAX_DIGIT_BITS: u32 = 11;

/// In linear time. Unless the items are in order already, it takes 16 bytes for each.
pub fn by_numbers<T>(items: &mut [T], key: impl Fn(&T) -> (i64, i64)) {
    if !items.is_sorted_by_key(&key) {
        let order = order_by_numbers(items.len(), &|index| key(&items[index]));
        arrange(items, order);
    }
}

/// [`by_numbers`] with room for a second copy. That is faster for long lists, whose items are then fetched side by side.
#[inline(never)]
pub fn copying_by_numbers<T: Copy>(items: &mut Vec<T>, key: impl Fn(&T) -> (i64, i64)) {
    if !items.is_sorted_by_key(&key) {
        let order = order_by_numbers(items.len(), &|index| key(&items[index]));
        *items = order.iter().map(|&index| items[index as usize]).collect();
    }
}

/// For any order, at the cost of an indirect call for each comparison.
pub fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let order = order_by(items.len(), &|a, b| compare(&items[a], &items[b]));
    arrange(items, order);
}

/// A merge sort that pauses, for lists of millions. Unless they are few or in order, it takes room for a second copy.
pub async fn in_steps<T: Copy>(items: &mut Vec<T>, compare: impl Fn(&T, &T) -> Ordering, pace: &Pace) {
    let count = items.len();
    let passes = count.div_ceil(RUN).next_power_of_two().ilog2();
    let part =
        |pass: u32| pace.part(f64::from(pass) / f64::from(passes + 1), f64::from(pass + 1) / f64::from(passes + 1));
    for (index, run) in items.chunks_mut(RUN).enumerate() {
        run.sort_by(&compare);
        if passes > 0 {
            part(0).pause((index * RUN) as f64 / count as f64).await;
        }
    }
    let mut merged = Vec::new();
    for pass in 0..passes {
        let width = RUN << pass;
        if (width..count).step_by(2 * width).all(|border| compare(&items[border - 1], &items[border]).is_le()) {
            continue;
        }
        merged.clear();
        merged.reserve_exact(count);
        let (mut left, mut right) = (0..0, 0..0);
        in_chunks(count, &part(pass + 1), &mut |places| {
            for place in places {
                if place == right.end {
                    left = place..count.min(place + width);
                    right = left.end..count.min(left.end + width);
                }
                let takes_left =
                    right.is_empty() || !left.is_empty() && compare(&items[left.start], &items[right.start]).is_le();
                let side = if takes_left { &mut left } else { &mut right };
                merged.push(items[side.start]);
                side.start += 1;
            }
        })
        .await;
        std::mem::swap(items, &mut merged);
    }
}

/// The numbers below `count`, sorted as [`by_numbers`] does, for items that are too large to be worth moving.
#[inline(never)]
pub fn order_by_numbers(count: usize, key: &dyn Fn(usize) -> (i64, i64)) -> Vec<u32> {
    if count <= FEW {
        return order_by(count, &|a, b| key(a).cmp(&key(b)));
    }
    let [major, minor] = Spread::of_both(count, key);
    // A radix sort, lowest digit first. An entry is an index below as many of its key's bits as fit.
    let index_bits = count.ilog2() + 1;
    let (mut entries, mut spare) = (Vec::from_iter(0..count as u64), vec![0; count]);
    let (index_of, key_bits) = (|entry: u64| entry & ((1 << index_bits) - 1), major.bits + minor.bits);
    for low in (0..key_bits).step_by((u64::BITS - index_bits) as usize) {
        for entry in &mut entries {
            let (first, second) = key(index_of(*entry) as usize);
            let part = match minor.bits.checked_sub(low) {
                Some(left @ 1..) => major.reduce(first).unbounded_shl(left) | minor.reduce(second) >> low,
                _ => major.reduce(first) >> (low - minor.bits),
            };
            *entry = part << index_bits | index_of(*entry);
        }
        let bits = (key_bits - low).min(u64::BITS - index_bits);
        let digit_bits = bits.div_ceil(bits.div_ceil(index_bits.min(MAX_DIGIT_BITS)));
        for shift in (index_bits..index_bits + bits).step_by(digit_bits as usize) {
            distribute(&entries, &mut spare, shift, digit_bits);
            std::mem::swap(&mut entries, &mut spare);
        }
    }
    drop(spare);
    entries.iter().map(|&entry| index_of(entry) as u32).collect()
}

/// The numbers below `count`, by their texts and then by themselves.
pub fn order_by_text<'a>(count: usize, text: &dyn Fn(usize) -> &'a str) -> Vec<u32> {
    const STEP: usize = 7;
    let mut order = Vec::from_iter(0..count as u32);
    // Stretches of the order whose texts begin alike, and for how many bytes.
    let mut tied = vec![(0..count, 0)];
    while let Some((places, skipped)) = tied.pop() {
        // The next bytes, above how many of them there are.
        let key = |&index: &u32| {
            let rest = &text(index as usize).as_bytes()[skipped..];
            let bytes = (0..STEP).fold(0, |key, at| key << 8 | i64::from(rest.get(at).copied().unwrap_or(0)));
            (bytes << 4 | rest.len().min(STEP + 1) as i64, index)
        };
        let mut keys: Vec<_> = order[places.clone()].iter().map(key).collect();
        copying_by_numbers(&mut keys, |key| (key.0, 0));
        order[places.clone()].iter_mut().zip(&keys).for_each(|(index, key)| *index = key.1);
        let mut place = places.start;
        for same in keys.chunk_by(|a, b| a.0 == b.0) {
            if same.len() > 1 && same[0].0 & 15 > STEP as i64 {
                tied.push((place..place + same.len(), skipped + STEP));
            }
            place += same.len();
        }
    }
    order
}

/// The bits in which one of the two numbers differs among the keys.
struct Spread {
    least: i64,
    /// The lowest bits, which all have in common.
    shift: u32,
    bits: u32,
}

impl Spread {
    fn of_both(count: usize, key: &dyn Fn(usize) -> (i64, i64)) -> [Self; 2] {
        let first: [i64; 2] = key(0).into();
        let (mut least, mut most, mut differing, mut is_minor_sorted) = (first, first, [0; 2], true);
        for index in 1..count {
            let numbers: [i64; 2] = key(index).into();
            is_minor_sorted &= numbers[1] >= most[1];
            for part in 0..2 {
                (least[part], most[part]) = (least[part].min(numbers[part]), most[part].max(numbers[part]));
                differing[part] |= numbers[part] ^ first[part];
            }
        }
        if is_minor_sorted {
            most[1] = least[1];
        }
        [0, 1].map(|part| {
            let shift = differing[part].trailing_zeros() % u64::BITS;
            Self {
                least: least[part],
                shift,
                bits: u64::BITS - (most[part].abs_diff(least[part]) >> shift).leading_zeros(),
            }
        })
    }

    #[inline(always)]
    fn reduce(&self, number: i64) -> u64 {
        number.wrapping_sub(self.least) as u64 >> self.shift
    }
}

/// Copies the entries in the order of one digit.
#[inline(never)]
fn distribute(entries: &[u64], into: &mut [u64], shift: u32, digit_bits: u32) {
    let digit = |entry: u64| (entry >> shift) as usize & ((1 << digit_bits) - 1);
    let mut places = vec![0u32; 1 << digit_bits];
    entries.iter().for_each(|&entry| places[digit(entry)] += 1);
    places.iter_mut().fold(0, |start, place| start + std::mem::replace(place, start));
    for &entry in entries {
        let place = &mut places[digit(entry)];
        into[*place as usize] = entry;
        *place += 1;
    }
}

#[inline(never)]
fn order_by(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<u32> {
    let mut order = Vec::from_iter(0..count as u32);
    order.sort_unstable_by(|&a, &b| compare(a as usize, b as usize).then(a.cmp(&b)));
    order
}

/// Moves the item at `order[place]` to `place`, one cycle of the permutation after another.
fn arrange<T>(items: &mut [T], mut order: Vec<u32>) {
    for first in 0..order.len() {
        let mut place = first;
        loop {
            let source = std::mem::replace(&mut order[place], place as u32) as usize;
            if source == first || source == place {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::RUN;
    use crate::base::steps::run;

    #[test]
    fn all_agree_with_the_standard_stable_sort() {
        for count in 0..200i64 {
            let given: Vec<_> =
                (0..count).map(|index| ((index * index + count) % 7 - 3, index * count % 5, -index)).collect();
            let [mut expected, mut by_numbers, mut copied, mut by_order] = [(); 4].map(|()| given.clone());
            expected.sort_by_key(|item| (item.0, item.1));
            super::by_numbers(&mut by_numbers, |item| (item.0, item.1));
            super::copying_by_numbers(&mut copied, |item| (item.0, item.1));
            super::by(&mut by_order, |a, b| (a.0, a.1).cmp(&(b.0, b.1)));
            assert_eq!([&by_numbers, &copied, &by_order], [&expected; 3]);
        }
    }

    #[test]
    fn numbers_of_any_width_are_sorted_by_their_digits() {
        let mut seed = 1i64;
        let mut random = |bits: u32, shift: u32| {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (seed.unbounded_shr(64 - bits) << shift).wrapping_add(5)
        };
        let shapes = [(0, 0), (2, 0), (3, 60), (9, 3), (31, 0), (55, 0), (57, 2), (64, 0)];
        for (major, minor) in shapes.into_iter().flat_map(|major| shapes.map(|minor| (major, minor))) {
            for (count, is_minor_sorted) in [(49, false), (256, true), (300, false), (2500, false)] {
                let mut keys = Vec::from_iter((0..count).map(|_| (random(major.0, major.1), random(minor.0, minor.1))));
                keys.sort_by_key(|key| if is_minor_sorted { key.1 } else { 0 });
                let mut expected = Vec::from_iter(0..count as u32);
                expected.sort_by_key(|&index| keys[index as usize]);
                assert!(
                    super::order_by_numbers(count, &|index| keys[index]) == expected,
                    "{major:?} {minor:?} {count}"
                );
            }
        }
    }

    #[test]
    fn texts_are_sorted_however_long_they_begin_alike() {
        let text =
            |n: usize| ["a".repeat(n * n % 23), ["", "\0", "é", "b"][n % 4].repeat(n % 5), "a".repeat(n % 3)].concat();
        for count in [0, 1, 30, 2000] {
            let (texts, mut expected) = (Vec::from_iter((0..count).map(text)), Vec::from_iter(0..count as u32));
            expected.sort_by_key(|&index| &texts[index as usize]);
            assert_eq!(super::order_by_text(count, &|index| &texts[index]), expected);
        }
    }

    #[test]
    fn the_paced_sort_agrees_with_it_across_runs_and_chunks() {
        let keys: [fn(usize) -> usize; 4] = [|at| at * at % 1009, |at| at / 3, |at| !at / 3, |at| at % (2 * RUN)];
        for count in [0, 1, RUN, RUN + 1, 3 * RUN, 9 * RUN + 5] {
            for key in keys {
                let mut items: Vec<_> = (0..count).map(|at| (key(at), at)).collect();
                let mut expected = items.clone();
                expected.sort_by_key(|item| item.0);
                run(async |pace| super::in_steps(&mut items, |a, b| a.0.cmp(&b.0), pace).await);
                assert!(items == expected, "{count} items");
            }
        }
    }
}
