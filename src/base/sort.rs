//! Stable sorts: one that pauses, and two that share their machine code, since each use of the standard library's adds
//! kilobytes to the download.

use std::cmp::Ordering;

use crate::base::steps::{Pace, in_chunks};

/// Items that [`in_steps`] sorts in one go.
const RUN: usize = 1 << 11;

/// As fast as the standard sort. Unless the items are in order already, it takes 24 bytes for each.
pub fn by_numbers<T>(items: &mut [T], key: impl Fn(&T) -> (i64, i64)) {
    if !items.is_sorted_by_key(&key) {
        let keys = items.iter().map(key).zip(0..).collect();
        arrange(items, order_of_keys(keys));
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

#[inline(never)]
fn order_of_keys(mut keys: Vec<((i64, i64), usize)>) -> Vec<usize> {
    keys.sort_unstable();
    keys.into_iter().map(|key| key.1).collect()
}

#[inline(never)]
fn order_by(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<_> = (0..count).collect();
    order.sort_unstable_by(|&a, &b| compare(a, b).then(a.cmp(&b)));
    order
}

/// Moves the item at `order[place]` to `place`, one cycle of the permutation after another.
fn arrange<T>(items: &mut [T], mut order: Vec<usize>) {
    for first in 0..order.len() {
        let mut place = first;
        loop {
            let source = std::mem::replace(&mut order[place], place);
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
    fn both_agree_with_the_standard_stable_sort() {
        for count in 0..200i64 {
            let given: Vec<_> =
                (0..count).map(|index| ((index * index + count) % 7 - 3, index * count % 5, -index)).collect();
            let [mut expected, mut by_numbers, mut by_order] = [(); 3].map(|()| given.clone());
            expected.sort_by_key(|item| (item.0, item.1));
            super::by_numbers(&mut by_numbers, |item| (item.0, item.1));
            super::by(&mut by_order, |a, b| (a.0, a.1).cmp(&(b.0, b.1)));
            assert_eq!((&by_numbers, &by_order), (&expected, &expected));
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
