//! Chrome Trace Event JSON.

mod damage;
mod events;
