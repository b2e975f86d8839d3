//! The records of a buffer: a tag byte, the time since the record before, and fields. They have no length.
//!
//! ```text
//! number     LEB128; signed ones are sign-extended
//! pointer    pointer base + signed
//! object     (object base + signed) << 3
//! method     the method before + signed, starting from the method base
//! text       UTF-8 up to a NUL
//! backtrace  number, that many methods: innermost first in a sample, outermost first elsewhere
//! ```
//!
//! All sums wrap at 64 bits, those of time too.

use std::borrow::Cow;

use super::counters::Counters;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::encodings::ReadEncodings;
use crate::import::dotnet::mono::{Activity, HeapObject, Mono, Registration};
use crate::import::dotnet::process::{At, Process};
use crate::import::dotnet::samples::State;
use crate::profile::StackId;
use crate::timeline::{LabelId, TimelineBuilder};

const NAME: u8 = 0x02;
const LOAD: u8 = 0x22;
const UNLOAD: u8 = 0x42;

pub struct Buffer<'a> {
    pub bytes: Bytes<'a>,
    pub time: u64,
    pub pointer_base: u64,
    pub object_base: u64,
    pub method: u64,
}

impl<'a> Buffer<'a> {
    #[inline]
    fn number(&mut self) -> Option<u64> {
        self.bytes.varint()
    }

    #[inline]
    fn pointer(&mut self) -> Option<u64> {
        Some(self.pointer_base.wrapping_add(self.bytes.signed_varint()?))
    }

    #[inline]
    fn object(&mut self) -> Option<u64> {
        Some(self.object_base.wrapping_add(self.bytes.signed_varint()?) << 3)
    }

    #[inline]
    fn method(&mut self) -> Option<u64> {
        self.method = self.method.wrapping_add(self.bytes.signed_varint()?);
        Some(self.method)
    }

    fn text(&mut self) -> Option<Cow<'a, str>> {
        self.bytes.until_nul().map(String::from_utf8_lossy)
    }

    /// Passes over numbers, pointers and objects.
    fn skip(&mut self, count: u64) -> Option<()> {
        (0..count).try_for_each(|_| self.number().map(drop))
    }

    fn skip_backtrace(&mut self, is_there: bool) -> Option<()> {
        (0..if is_there { self.number()? } else { 0 }).try_for_each(|_| self.method().map(drop))
    }
}

pub struct Log {
    pub process: Process,
    pub mono: Mono,
    counters: Counters,
    pointer_bytes: u8,
    has_name: bool,
    /// Of the latest record that was whole.
    latest_ns: i64,
    references: Vec<(u64, u64)>,
    frames: Vec<LabelId>,
}

impl Log {
    pub fn new(process_id: u64, pointer_bytes: u8, timeline: &mut TimelineBuilder) -> Self {
        Self {
            process: Process::new(process_id, timeline),
            mono: Mono::default(),
            counters: Counters::default(),
            pointer_bytes,
            has_name: false,
            latest_ns: 0,
            references: Vec::new(),
            frames: Vec::new(),
        }
    }

    /// Answers how many bytes of whole records the buffer starts with.
    pub fn read(&mut self, mut buffer: Buffer, thread_id: u64, out: &mut Recording) -> usize {
        let mut at = At { thread: self.process.threads.current(thread_id, out.timeline), time_ns: 0 };
        loop {
            let start = buffer.bytes.position();
            if self.read_record(&mut buffer, &mut at, thread_id, out).is_none() {
                return start;
            }
            self.latest_ns = at.time_ns;
        }
    }

    pub fn lose_records(&mut self, thread_id: Option<u64>, timeline: &mut TimelineBuilder) {
        let thread = thread_id.map(|id| self.process.threads.current(id, timeline));
        self.mono.lose_records(thread, self.latest_ns);
    }

    #[inline]
    fn read_record(&mut self, buffer: &mut Buffer, at: &mut At, thread_id: u64, out: &mut Recording) -> Option<()> {
        let tag = buffer.bytes.u8()?;
        buffer.time = buffer.time.wrapping_add(buffer.number()?);
        at.time_ns = buffer.time as i64;
        match tag {
            0x23 => self.mono.enter(*at, buffer.method()?, &mut self.process, out.timeline),
            // The second is an exit by exception.
            0x13 | 0x33 => self.mono.leave(*at, buffer.method()?, &self.process, out.timeline),
            NAME | LOAD | UNLOAD => self.read_metadata(tag, buffer, at, thread_id, out.timeline)?,
            _ => match tag & 0xf {
                0 | 1 => self.read_gc(tag, buffer, *at, out)?,
                6 => self.read_heap(tag, buffer, *at, out)?,
                _ => self.read_other(tag, buffer, *at, out)?,
            },
        }
        Some(())
    }

    fn read_metadata(
        &mut self,
        tag: u8,
        buffer: &mut Buffer,
        at: &mut At,
        thread_id: u64,
        timeline: &mut TimelineBuilder,
    ) -> Option<()> {
        const CLASS: u8 = 1;
        const IMAGE: u8 = 2;
        const ASSEMBLY: u8 = 3;
        const DOMAIN: u8 = 4;
        const THREAD: u8 = 5;
        const CONTEXT: u8 = 6;
        const VTABLE: u8 = 7;
        let (kind, id) = (buffer.bytes.u8()?, buffer.pointer()?);
        let threads = &mut self.process.threads;
        match (kind, tag) {
            (CLASS, _) => self.mono.symbols.name_class(id, buffer.pointer()?, &buffer.text()?),
            // The file's name, and on loading the module's id.
            (IMAGE, _) => (0..1 + u8::from(tag == LOAD)).try_for_each(|_| buffer.text().map(drop))?,
            (ASSEMBLY, _) => drop((buffer.pointer()?, buffer.text()?)),
            (DOMAIN, NAME) => {
                let name = buffer.text()?;
                if !std::mem::replace(&mut self.has_name, true) {
                    self.process.name(&name, timeline);
                }
            }
            (DOMAIN, _) => {}
            (THREAD, NAME) => threads.name(id, &buffer.text()?, at.thread, at.time_ns, timeline),
            (THREAD, LOAD) => {
                threads.start(id, id, timeline);
                at.thread = threads.current(thread_id, timeline);
            }
            (THREAD, _) => threads.end(id, at.time_ns),
            (CONTEXT, _) => {
                // The default context is number 0, and lives as long as the runtime.
                self.mono.shots.has_shut_down |= tag == UNLOAD && id == 0;
                buffer.skip(1)?;
            }
            (VTABLE, _) => {
                let (_domain, class) = (buffer.pointer()?, buffer.pointer()?);
                self.mono.symbols.add_vtable(id, class);
            }
            _ => return None,
        }
        Some(())
    }

    fn read_gc(&mut self, tag: u8, buffer: &mut Buffer, at: At, out: &mut Recording) -> Option<()> {
        match tag {
            // An allocation, without and with a backtrace.
            0x00 | 0x10 => {
                let object =
                    HeapObject { vtable: buffer.pointer()?, address: buffer.object()?, bytes: buffer.number()? };
                let stack = if tag == 0x10 { self.read_stack(buffer, false, out)? } else { StackId::default() };
                self.mono.allocate(at, object, stack, &mut self.process, out);
            }
            0x11 => {
                let [phase, generation] = buffer.bytes.array()?;
                self.mono.gc_phase(at, phase, generation > 0, &mut self.process, out.timeline);
            }
            0x21 => out.timeline.add_counter_value(self.process.memory.heap_size, at.time_ns, buffer.number()? as f64),
            // Moves. The count is of addresses, old and new in turn.
            0x31 => {
                for _ in 0..buffer.number().filter(|count| count % 2 == 0)? / 2 {
                    self.mono.move_object(at, buffer.object()?, buffer.object()?);
                }
            }
            // A handle is made (type, handle, object) or freed (type, handle).
            0x41 | 0x61 => buffer.skip(3).and_then(|()| buffer.skip_backtrace(tag == 0x61))?,
            0x51 | 0x71 => buffer.skip(2).and_then(|()| buffer.skip_backtrace(tag == 0x71))?,
            0x81 => self.mono.begin(at, Activity::Finalizers),
            0x91 => self.mono.end(at, Activity::Finalizers, &mut self.process, out.timeline),
            // One object's finalizer begins or ends.
            0xa1 | 0xb1 => buffer.skip(1)?,
            _ => return None,
        }
        Some(())
    }

    fn read_heap(&mut self, tag: u8, buffer: &mut Buffer, at: At, out: &mut Recording) -> Option<()> {
        match tag {
            0x06 => self.mono.open_shot(at, self.pointer_bytes, out),
            0x16 => self.mono.close_shot(at, true),
            0x26 => {
                let object =
                    HeapObject { address: buffer.object()?, vtable: buffer.pointer()?, bytes: buffer.number()? };
                let _generation = buffer.bytes.u8()?;
                self.references.clear();
                for _ in 0..buffer.number()? {
                    self.references.push((buffer.number()?, buffer.object()?));
                }
                self.mono.shots.add_object(at, object, &self.references, self.pointer_bytes, out);
            }
            0x36 => {
                for _ in 0..buffer.number()? {
                    self.mono.shots.add_root(at, buffer.pointer()?, buffer.object()?);
                }
            }
            0x46 => {
                let (start, size, source, key) =
                    (buffer.pointer()?, buffer.number()?, buffer.bytes.u8()?, buffer.pointer()?);
                self.mono.ranges.register(at.time_ns, Registration { start, size, source, key, name: &buffer.text()? });
            }
            0x56 => self.mono.ranges.unregister(at.time_ns, buffer.pointer()?),
            _ => return None,
        }
        Some(())
    }

    fn read_other(&mut self, tag: u8, buffer: &mut Buffer, at: At, out: &mut Recording) -> Option<()> {
        match tag {
            // A compiled method: its code's address and size, and its name.
            0x43 => {
                let method = buffer.method()?;
                buffer.skip(2)?;
                self.mono.symbols.name_method(method, &buffer.text()?, out.timeline);
                self.process.contents.compilations += 1;
            }
            // A throw, without and with a backtrace.
            0x04 | 0x84 => {
                let mut args = Arguments::default();
                args.start().key("object").address(buffer.object()?);
                let stack = if tag == 0x84 { self.read_stack(buffer, false, out)? } else { StackId::default() };
                let stack = self.mono.stack_or_calls(at.thread, stack, &mut self.process, out.profile);
                self.process.add_exception(at, None, &mut args, stack, out.timeline);
            }
            // An exception clause: its type, index, method and exception.
            0x14 => drop((buffer.bytes.u8()?, buffer.number()?, buffer.method()?, buffer.object()?)),
            // A monitor is contended (1), then acquired or not.
            0x05 | 0x85 => {
                let (outcome, _object) = (buffer.bytes.u8()?, buffer.object()?);
                buffer.skip_backtrace(tag == 0x85)?;
                match outcome {
                    1 => self.mono.begin(at, Activity::Contention),
                    _ => self.mono.end(at, Activity::Contention, &mut self.process, out.timeline),
                }
            }
            // A sample: the thread, native addresses, and a backtrace.
            0x07 => {
                let (thread_id, native_frames) = (buffer.pointer()?, buffer.number()?);
                buffer.skip(native_frames)?;
                let stack = self.read_stack(buffer, true, out)?;
                self.process.samples.add(thread_id, at.time_ns, stack, State::Unknown);
            }
            // A native symbol: address, size and name.
            0x17 => drop((buffer.skip(2)?, buffer.text()?)),
            0x37 => self.counters.read_definitions(&mut buffer.bytes)?,
            0x47 => self.counters.read_values(&mut buffer.bytes, at.time_ns, &self.process, out.timeline)?,
            // A buffer of code: type, address, size, and for a specific trampoline its name.
            0x18 => {
                let kind = buffer.bytes.u8()?;
                buffer.skip(2)?;
                if kind == 5 {
                    buffer.text()?;
                }
            }
            // A sync point, and the id of code compiled ahead of time.
            0x0a => drop(buffer.bytes.u8()?),
            0x1a => drop(buffer.text()?),
            _ => return None,
        }
        Some(())
    }

    fn read_stack(&mut self, buffer: &mut Buffer, is_innermost_first: bool, out: &mut Recording) -> Option<StackId> {
        self.frames.clear();
        for _ in 0..buffer.number()? {
            self.frames.push(self.mono.symbols.method(buffer.method()?, out.timeline));
        }
        if is_innermost_first {
            self.frames.reverse();
        }
        Some(
            self.frames
                .iter()
                .fold(StackId::default(), |caller, &method| self.process.code.call(caller, method, out.profile)),
        )
    }
}
