//! Stable sorts that share their machine code. Each use of the standard library's adds kilobytes to the download.

use std::cmp::Ordering;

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
}
