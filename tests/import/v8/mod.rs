//! CPU profiles and heap snapshots.

mod budget;
mod keys;
mod profiles;
mod snapshot_habits;
mod snapshot_writer;
pub mod snapshots;
