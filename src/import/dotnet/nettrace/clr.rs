//! The timeline's share of the provider `Microsoft-Windows-DotNETRuntime`. Texts are UTF-16.
//!
//! ```text
//!  10 allocation tick  u32, u32 kind, u16, u64 bytes since the last tick, pointer, type name
//!  14, 13 finalizers   begin; end with a u32 count
//!  80 throw            type name, message
//!  81, 91 contention   begin, end
//! 145 compiling        u64 method, u64 module, u32 token, u32 IL size, class, name, signature
//! 143 method loaded    u64 method, u64 module, u64 start, u32 size, u32 token, u32 flags, class, name, signature
//! ```

use hashbrown::HashMap;

use super::collections::Collections;
use super::event::Event;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::process::Process;
use crate::import::dotnet::samples::Allocated;
use crate::import::dotnet::type_names::source_form;
use crate::timeline::TimelineBuilder;

const ALLOCATION_TICK: u32 = 10;
const FINALIZERS_END: u32 = 13;
const FINALIZERS_BEGIN: u32 = 14;
const THROW: u32 = 80;
const CONTENTION_BEGIN: u32 = 81;
const CONTENTION_END: u32 = 91;
const METHOD_LOADED: u32 = 143;
const COMPILING: u32 = 145;

#[derive(Default)]
pub struct Clr {
    /// When each thing under way began, by thread, id of its first event, and method.
    begun_ns: HashMap<(u64, u32, u64), i64>,
    pub collections: Collections,
    args: Arguments,
}

impl Clr {
    pub fn read(&mut self, mut event: Event, process: &mut Process, out: &mut Recording) -> Option<()> {
        let (args, timeline) = (self.args.start(), &mut *out.timeline);
        match event.metadata.event_id {
            id @ (FINALIZERS_BEGIN | CONTENTION_BEGIN | COMPILING) => {
                let method = if id == COMPILING { event.payload.u64_le()? } else { 0 };
                self.begun_ns.insert((event.thread_id, id, method), event.time_ns);
            }
            FINALIZERS_END => {
                args.key("objects").unsigned(event.payload.u32_le()?.into());
                self.end(&event, (FINALIZERS_BEGIN, 0), ["Finalizers", "gc"], process, timeline);
            }
            CONTENTION_END => {
                if let Some(start_ns) = self.begun_ns.remove(&(event.thread_id, CONTENTION_BEGIN, 0)) {
                    let at = event.at(process, timeline);
                    process.add_lock_wait(start_ns, at, timeline);
                }
            }
            METHOD_LOADED => {
                let (method, name) = Self::read_method(&mut event, process)?;
                args.key("signature").text(&event.payload.utf16()?);
                self.end(&event, (COMPILING, method), [&format!("JIT {name}"), "jit"], process, timeline);
                process.contents.compilations += 1;
            }
            THROW => {
                let class = source_form(&event.payload.utf16()?);
                args.key("message").text(&event.payload.utf16()?);
                let (at, stack) = (event.at(process, timeline), process.code.stack(event.stack, out.profile));
                process.add_exception(at, Some(&class), args, stack, timeline);
            }
            ALLOCATION_TICK => {
                event.payload.take(10)?;
                let (bytes, _type) = (event.payload.u64_le()?, event.pointer()?);
                let label =
                    timeline.label(&format!("new {}", source_form(&event.payload.utf16()?)), "allocation sample");
                let (at, stack) = (event.at(process, timeline), process.code.stack(event.stack, out.profile));
                process.add_instant(at, label, args.key("bytesSinceLastSample").unsigned(bytes), stack);
                process.samples.add_allocation(at.thread, Allocated { time_ns: at.time_ns, stack, label, bytes });
                process.contents.allocation_samples += 1;
            }
            _ => self.collections.read(event, process, timeline)?,
        }
        Some(())
    }

    /// Reads up to the signature, and answers the method's id and name. The rundown has the same layout.
    pub fn read_method(event: &mut Event, process: &mut Process) -> Option<(u64, String)> {
        let bytes = &mut event.payload;
        let (method, _module, start, size) = (bytes.u64_le()?, bytes.u64_le()?, bytes.u64_le()?, bytes.u32_le()?);
        bytes.take(8)?;
        let name = format!("{}.{}", source_form(&bytes.utf16()?), bytes.utf16()?);
        process.code.bodies.add(start, size.into(), &name);
        Some((method, name))
    }

    fn end(
        &mut self,
        event: &Event,
        first: (u32, u64),
        label: [&str; 2],
        process: &mut Process,
        timeline: &mut TimelineBuilder,
    ) {
        if let Some(start_ns) = self.begun_ns.remove(&(event.thread_id, first.0, first.1)) {
            let (label, at) = (timeline.label(label[0], label[1]), event.at(process, timeline));
            process.add_runtime_slice(label, start_ns, at, self.args.finish(), timeline);
        }
    }

    /// The next end may be that of something whose beginning was lost.
    pub fn lose_events(&mut self, thread_id: u64) {
        self.begun_ns.remove(&(thread_id, FINALIZERS_BEGIN, 0));
        self.begun_ns.remove(&(thread_id, CONTENTION_BEGIN, 0));
        self.collections.lose_events(thread_id);
    }
}
