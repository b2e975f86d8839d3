//! The provider `Microsoft-DotNETRuntimeMonoProfiler`. Ids are u64, objects and slots pointers, texts UTF-16.
//!
//! ```text
//! 16 class loaded   class, module, name            48 range registered    start, u64 size, u8 source, key, name
//! 19 vtable loaded  vtable, class                  49 range unregistered  start
//! 29 enter          method; 30 to 32 leave         50 roots               u32 count × (object, slot)
//! 36 throw          class, object                  51, 52 dump            starts, ends
//! 38 GC phase       u8 phase, u32 generation       53 object              address, vtable, u64 size, u8 generation,
//! 39 allocation     vtable, object, u64 size                              u32 count × (u32 distance, target)
//! 40 moves          u32 count × (old, new)         57, 59, 61 thread      id: started, stopped, named (with a name)
//! 41 heap resized   u64 bytes                      62 method name         method, class, name, signature
//!  8 to 10 JIT      method: begins, fails, done    63 vtable's class      vtable, class, module, name
//! ```

use super::event::Event;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::mono::{Advice, HeapObject, Mono, PHASE_STOPPING_WORLD, Registration};
use crate::import::dotnet::process::{At, Process};
use crate::timeline::TimelineBuilder;

pub const ADVICE: Advice = Advice {
    for_roots: "dotnet-trace collect --diagnostic-port PORT --providers Microsoft-DotNETRuntimeMonoProfiler:0x800C910009:4",
    for_names: "dotnet-trace collect --diagnostic-port PORT --providers Microsoft-DotNETRuntimeMonoProfiler:0x40020010010:5",
};

#[derive(Default)]
pub struct MonoProvider {
    pub mono: Mono,
    /// The start of the latest pause.
    pause: Option<At>,
    references: Vec<(u64, u64)>,
}

impl MonoProvider {
    pub fn read(&mut self, mut event: Event, process: &mut Process, out: &mut Recording) -> Option<()> {
        let (at, mono) = (event.at(process, out.timeline), &mut self.mono);
        match event.metadata.event_id {
            29 => mono.enter(at, event.payload.u64_le()?, process, out.timeline),
            // An ordinary exit, a tail call, and an exit by exception.
            30..=32 => mono.leave(at, event.payload.u64_le()?, process, out.timeline),
            8 => mono.begin_compiling(at, event.payload.u64_le()?),
            9 | 10 => mono.end_compiling(at, event.payload.u64_le()?, process, out.timeline),
            36 => {
                let (class, mut args) = (event.payload.u64_le()?, Arguments::default());
                args.start().key("object").address(event.pointer()?);
                let stack =
                    mono.stack_or_calls(at.thread, process.code.stack(event.stack, out.profile), process, out.profile);
                process.add_exception(at, mono.symbols.class_name(class), &mut args, stack, out.timeline);
            }
            38..=41 => self.read_gc(event, at, process, out)?,
            48..=53 => self.read_heap(event, at, out)?,
            _ => self.read_names(event, at, process, out.timeline)?,
        }
        Some(())
    }

    fn read_gc(&mut self, mut event: Event, at: At, process: &mut Process, out: &mut Recording) -> Option<()> {
        match event.metadata.event_id {
            38 => {
                let (phase, generation) = (event.payload.u8()?, event.payload.u32_le()?);
                if phase == PHASE_STOPPING_WORLD {
                    self.pause = Some(at);
                }
                self.mono.gc_phase(at, phase, generation > 0, process, out.timeline);
            }
            39 => {
                let (vtable, address, bytes) = (event.payload.u64_le()?, event.pointer()?, event.payload.u64_le()?);
                let stack = process.code.stack(event.stack, out.profile);
                self.mono.allocate(at, HeapObject { address, vtable, bytes }, stack, process, out);
            }
            40 => {
                // Moves are written once the world runs again, when the old addresses may already have new objects.
                let at = self.pause.filter(|pause| pause.thread == at.thread).unwrap_or(at);
                for _ in 0..event.payload.u32_le()? {
                    self.mono.move_object(at, event.pointer()?, event.pointer()?);
                }
            }
            _ => out.timeline.add_counter_value(process.memory.heap_size, at.time_ns, event.payload.u64_le()? as f64),
        }
        Some(())
    }

    fn read_heap(&mut self, mut event: Event, at: At, out: &mut Recording) -> Option<()> {
        let mono = &mut self.mono;
        match event.metadata.event_id {
            48 => {
                let (start, bytes) = (event.pointer()?, &mut event.payload);
                let (size, source, key) = (bytes.u64_le()?, bytes.u8()?, bytes.u64_le()?);
                mono.ranges.register(at.time_ns, Registration { start, size, source, key, name: &bytes.utf16()? });
            }
            49 => mono.ranges.unregister(at.time_ns, event.pointer()?),
            50 => {
                for _ in 0..event.payload.u32_le()? {
                    let (object, slot) = (event.pointer()?, event.pointer()?);
                    mono.shots.add_root(at, slot, object);
                }
            }
            51 => mono.open_shot(at, event.pointer_bytes, out),
            52 => mono.close_shot(at, true),
            _ => {
                let (address, vtable, bytes) = (event.pointer()?, event.payload.u64_le()?, event.payload.u64_le()?);
                let _generation = event.payload.u8()?;
                self.references.clear();
                for _ in 0..event.payload.u32_le()? {
                    self.references.push((event.payload.u32_le()?.into(), event.pointer()?));
                }
                let object = HeapObject { address, vtable, bytes };
                mono.shots.add_object(at, object, &self.references, event.pointer_bytes, out);
            }
        }
        Some(())
    }

    fn read_names(
        &mut self,
        mut event: Event,
        at: At,
        process: &mut Process,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        let (bytes, symbols) = (&mut event.payload, &mut self.mono.symbols);
        match event.metadata.event_id {
            16 => symbols.name_class(bytes.u64_le()?, bytes.u64_le()?, &bytes.utf16()?),
            19 => symbols.add_vtable(bytes.u64_le()?, bytes.u64_le()?),
            63 => {
                let (vtable, class) = (bytes.u64_le()?, bytes.u64_le()?);
                symbols.add_vtable(vtable, class);
                symbols.name_class(class, bytes.u64_le()?, &bytes.utf16()?);
            }
            62 => {
                let (method, class, name, signature) =
                    (bytes.u64_le()?, bytes.utf16()?, bytes.utf16()?, bytes.utf16()?);
                let parameters = signature.find('(').map_or("", |start| &signature[start..]);
                symbols.name_method(method, format!("{class}:{name} {parameters}").trim_end(), timeline);
            }
            57 => process.threads.start(event.thread_id, bytes.u64_le()?, timeline),
            59 => process.threads.end(bytes.u64_le()?, at.time_ns),
            61 => process.threads.name(bytes.u64_le()?, &bytes.utf16()?, at.thread, at.time_ns, timeline),
            _ => {}
        }
        Some(())
    }
}
