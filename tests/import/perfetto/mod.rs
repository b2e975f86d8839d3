//! Perfetto's protobuf.

mod android;
mod packets;
pub mod pftrace_writer;
mod sources;
mod track_events;
