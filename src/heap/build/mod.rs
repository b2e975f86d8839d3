//! How an importer fills a heap, within the memory budget.

pub(super) mod builder;
mod edge_list;
