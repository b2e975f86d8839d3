//! Questions about heaps.

use serde::Serialize;
use tsify::Tsify;

use crate::trace::Trace;

commands! { "HeapCommands": }

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HeapSummary {
    pub objects: u64,
}

pub(super) fn summaries(_trace: &Trace) -> Vec<HeapSummary> {
    Vec::new()
}
