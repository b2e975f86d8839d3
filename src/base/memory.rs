//! Counting what the core holds against its memory budget.

/// The bytes that a vector has reserved.
pub fn held<T>(list: &Vec<T>) -> u64 {
    list.capacity() as u64 * size_of::<T>() as u64
}
