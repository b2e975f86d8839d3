//! Writes a Mono log whose buffers all have bases of zero. A class and its vtable have the same id.

use super::{Fields, fields};

pub const STACK: u8 = 1;
pub const STATIC: u8 = 3;

pub struct Log {
    file: Fields,
    records: Fields,
    thread: u64,
    now_ns: u64,
    written_ns: u64,
    method: i64,
}

impl Log {
    pub fn new() -> Self {
        let head = fields().raw(b"\x01ZPM").raw([3, 0, 17, 8]).u64(1_700_000_000_000).u64(0).u64(0).u32(77).u16(0);
        let file = head.each(["log", "x86-64", "linux"], |file, text| file.u32(text.len() as u32 + 1).ended_utf8(text));
        Self { file, records: fields(), thread: 1, now_ns: 0, written_ns: 0, method: 0 }
    }

    /// Starts a new buffer.
    pub fn on(&mut self, thread: u64) -> &mut Self {
        let records = std::mem::take(&mut self.records);
        if !records.0.is_empty() {
            let head = fields().raw(b"\x01LPM").u32(records.0.len() as u32).raw([0; 24]).u64(self.thread).u64(0);
            self.file.0.extend(head.raw(records).0);
        }
        (self.thread, self.written_ns, self.method) = (thread, 0, 0);
        self
    }

    pub fn at(&mut self, time_ns: u64) -> &mut Self {
        self.now_ns = time_ns;
        self
    }

    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.on(0).file.0)
    }

    pub fn record(&mut self, tag: u8, body: Fields) -> &mut Self {
        let delta = self.now_ns.wrapping_sub(std::mem::replace(&mut self.written_ns, self.now_ns));
        self.records = std::mem::take(&mut self.records).u8(tag).varint(delta).raw(body);
        self
    }

    fn methods(&mut self, body: Fields, methods: &[i64]) -> Fields {
        body.each(methods, |body, &method| body.signed(method - std::mem::replace(&mut self.method, method)))
    }

    fn with_backtrace(&mut self, tag: u8, body: Fields, methods: &[i64]) -> &mut Self {
        let body = self.methods(body.varint(methods.len() as u64), methods);
        self.record(tag, body)
    }

    pub fn enter(&mut self, method: i64) -> &mut Self {
        let body = self.methods(fields(), &[method]);
        self.record(0x23, body)
    }

    pub fn leave(&mut self, method: i64) -> &mut Self {
        let body = self.methods(fields(), &[method]);
        self.record(0x13, body)
    }

    pub fn name_method(&mut self, method: i64, name: &str) -> &mut Self {
        let body = self.methods(fields(), &[method]);
        self.record(0x43, body.raw([0, 0]).ended_utf8(name))
    }

    pub fn class(&mut self, id: i64, name: &str) -> &mut Self {
        self.record(0x22, fields().u8(1).signed(id).signed(0).ended_utf8(name));
        self.record(0x22, fields().u8(7).signed(id).signed(0).signed(id))
    }

    /// Starts a new buffer.
    pub fn start_thread(&mut self, id: i64, name: &str) -> &mut Self {
        self.on(id as u64).record(0x22, fields().u8(5).signed(id)).name_thread(id, name)
    }

    pub fn name_thread(&mut self, id: i64, name: &str) -> &mut Self {
        self.record(0x02, fields().u8(5).signed(id).ended_utf8(name))
    }

    pub fn end_thread(&mut self) -> &mut Self {
        self.record(0x42, fields().u8(5).signed(self.thread as i64))
    }

    pub fn allocate(&mut self, address: i64, class: i64, outermost_first: &[i64]) -> &mut Self {
        self.with_backtrace(0x10, fields().signed(class).signed(address / 8).varint(24), outermost_first)
    }

    pub fn throw(&mut self, address: i64, outermost_first: &[i64]) -> &mut Self {
        self.with_backtrace(0x84, fields().signed(address / 8), outermost_first)
    }

    pub fn sample(&mut self, thread: i64, innermost_first: &[i64]) -> &mut Self {
        self.with_backtrace(0x07, fields().signed(thread).varint(1).signed(0x7000), innermost_first)
    }

    pub fn move_object(&mut self, from: i64, to: i64) -> &mut Self {
        self.record(0x31, fields().varint(2).signed(from / 8).signed(to / 8))
    }

    pub fn gc_phase(&mut self, phase: u8) -> &mut Self {
        self.record(0x11, fields().u8(phase).u8(1))
    }

    pub fn register(&mut self, start: i64, size: u64, source: u8, key: i64) -> &mut Self {
        self.record(0x46, fields().signed(start).varint(size).u8(source).signed(key).ended_utf8("Range"))
    }

    pub fn unregister(&mut self, start: i64) -> &mut Self {
        self.record(0x56, fields().signed(start))
    }

    pub fn start_shot(&mut self) -> &mut Self {
        self.record(0x06, fields())
    }

    pub fn end_shot(&mut self) -> &mut Self {
        self.record(0x16, fields())
    }

    pub fn root(&mut self, slot: i64, object: i64) -> &mut Self {
        self.record(0x36, fields().varint(1).signed(slot).signed(object / 8))
    }

    /// Each reference is its distance from the one before, and its target.
    pub fn object(&mut self, address: i64, class: i64, bytes: u64, references: &[(u64, i64)]) -> &mut Self {
        let head = fields().signed(address / 8).signed(class).varint(bytes).u8(1).varint(references.len() as u64);
        self.record(0x26, head.each(references, |body, &(distance, target)| body.varint(distance).signed(target / 8)))
    }
}
