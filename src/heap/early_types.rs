//! A heap's types with their counts and own sizes, to show while its index is still being made.

use super::{Census, Heap, Tally, heaviest_first};
use crate::base::memory;
use crate::base::steps::Pace;

/// More than real programs have, and few enough that the copies of their names take no room from the index.
const MAX_TYPES: usize = 20_000;

pub struct EarlyType {
    pub name: String,
    pub own: bool,
    pub tally: Tally,
    pub native_bytes: u64,
}

/// It borrows nothing, since the heap is still being changed. Mappings and source maps have not renamed its types yet.
pub struct EarlyTypes {
    pub file_name: String,
    /// The largest first.
    pub types: Vec<EarlyType>,
}

impl EarlyTypes {
    /// `None` if there is no room to count.
    pub async fn count(heap: &Heap, file_name: &str, pace: &Pace) -> Option<Self> {
        memory::need(Census::bytes_for(heap)).ok()?;
        let census = Census::default().count_all(heap, pace).await;
        let all: Vec<_> = census.types().collect();
        let largest = heaviest_first(all.len(), &|at| all[at].tally.bytes as i64).into_iter().take(MAX_TYPES);
        let types = largest.map(|at| all[at]).map(|totals| EarlyType {
            name: heap.name(totals.name).to_owned(),
            own: totals.own,
            tally: totals.tally,
            native_bytes: totals.native_bytes,
        });
        Some(Self { file_name: file_name.to_owned(), types: types.collect() })
    }
}
