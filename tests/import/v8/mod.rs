//! CPU profiles and heap snapshots.

mod budget;
mod profiles;
mod snapshot_writer;
mod snapshots;
