//! CPU profiles and heap snapshots.

mod profiles;
mod snapshot_writer;
mod snapshots;
