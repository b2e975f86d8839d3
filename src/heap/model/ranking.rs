//! Sorting by weight, with one copy of the sort's machine code for all callers.

/// Lowest first. The second half makes ranks distinct.
type Rank = (u64, u32);

/// Takes its key by reference, so that all its users share one copy of the sort's machine code.
#[inline(never)]
pub(in crate::heap) fn sort_by_rank(items: &mut [u32], rank: &dyn Fn(u32) -> Rank) {
    items.sort_unstable_by_key(|&item| rank(item));
}

/// `items` by falling weight, equals in their own order.
pub fn by_weight<T: Clone>(items: &[T], weight: impl Fn(&T) -> i64) -> Vec<T> {
    heaviest_first(items.len(), &|index| weight(&items[index])).into_iter().map(|index| items[index].clone()).collect()
}

/// The numbers below `count` by falling weight, equals in their own order. For lists that are short.
pub fn heaviest_first(count: usize, weight: &dyn Fn(usize) -> i64) -> Vec<usize> {
    let weights: Vec<i64> = (0..count).map(weight).collect();
    let mut order: Vec<u32> = (0..count as u32).collect();
    sort_by_rank(&mut order, &|index| (i64::MAX.abs_diff(weights[index as usize]), index));
    order.into_iter().map(|index| index as usize).collect()
}
