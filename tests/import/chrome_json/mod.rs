//! Chrome Trace Event JSON.

mod damage;
mod events;
mod lenient;
mod producers;
