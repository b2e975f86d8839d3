//! The machine-wide samples of `dotnet-trace collect-linux`. Numbers are varints; a text is UTF-8 after a u16 length.
//!
//! ```text
//! cpu                             weight
//! ProcessSymbol                   id, mapping, first address, last address, name
//! ProcessCreate, ExistingProcess  id in its namespace, name
//! ```

use super::event::Event;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::process::Process;
use crate::timeline::TimelineBuilder;

pub fn read(mut event: Event, process: &mut Process, timeline: &mut TimelineBuilder) -> Option<()> {
    let bytes = &mut event.payload;
    match event.metadata.name.as_str() {
        "cpu" => {
            let stack = process.code.stack(event.stack);
            process.samples.skips_waiting_threads = true;
            process.samples.add(event.thread_id, event.time_ns, stack);
        }
        "ProcessSymbol" => {
            let (_id, _mapping, first, last) = (bytes.varint()?, bytes.varint()?, bytes.varint()?, bytes.varint()?);
            let name = String::from_utf8_lossy(bytes.sized()?.rest());
            process.code.add_body(first, last.saturating_sub(first).saturating_add(1), &name);
        }
        "ProcessCreate" | "ExistingProcess" => {
            bytes.varint()?;
            process.name(&String::from_utf8_lossy(bytes.sized()?.rest()), timeline);
        }
        _ => {}
    }
    Some(())
}
