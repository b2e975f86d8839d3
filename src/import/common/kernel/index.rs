//! Tables by a pair of ids from the file. One map type serves all, which keeps the module small.

pub type Index = hashbrown::HashMap<(u64, u64), u32>;

/// The place in `list` of what has this key. It is made the first time.
#[inline]
pub fn find_or_add<T>(index: &mut Index, key: (u64, u64), list: &mut Vec<T>, make: impl FnOnce() -> T) -> usize {
    *index.entry(key).or_insert_with(|| {
        list.push(make());
        list.len() as u32 - 1
    }) as usize
}
