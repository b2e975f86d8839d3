//! Perfetto's protobuf.

mod android;
mod heap_graphs;
mod packets;
pub mod pftrace_writer;
mod profiles;
mod sources;
mod track_events;
