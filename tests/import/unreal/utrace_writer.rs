//! Writes `.utrace` files. A cycle is a nanosecond unless a test says otherwise.

use crate::varint::varint;

pub const START_CYCLE: u64 = 5_000_000_000_000;

const ALL_STREAMS: [usize; 8] = [0, 1, 2, 3, 4, 5, 6, 7];

/// An event's value also gives its field's type.
#[derive(Clone)]
pub enum Value<'a> {
    U8(u8),
    U32(u32),
    I32(i32),
    U64(u64),
    F64(f64),
    Bytes(Vec<u8>),
    Ansi(&'a str),
    Wide(&'a str),
}
use Value::*;

pub type Fields<'a> = &'a [(&'a str, Value<'a>)];

impl Value<'_> {
    fn encoded(&self) -> (u8, Vec<u8>) {
        match self {
            U8(value) => (0x00, vec![*value]),
            U32(value) => (0x02, value.to_le_bytes().into()),
            I32(value) => (0x12, value.to_le_bytes().into()),
            U64(value) => (0x03, value.to_le_bytes().into()),
            F64(value) => (0x43, value.to_le_bytes().into()),
            Bytes(bytes) => (0x80, bytes.clone()),
            Ansi(text) => (0x88, text.as_bytes().into()),
            Wide(text) => (0x89, text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        }
    }
}

pub fn cycle(since_start: u64) -> (&'static str, Value<'static>) {
    ("Cycle", U64(START_CYCLE + since_start))
}

/// A batch's record at a time since the start: `Some(timer)` begins a scope, `None` ends one.
pub type ScopeBoundary = (u64, Option<u64>);

pub struct Utrace {
    protocol: u8,
    /// Streams are cut into packets of this size, and those above 64 bytes are compressed.
    pub packet_bytes: usize,
    /// Strings and arrays are cut into blocks of this size.
    pub aux_bytes: usize,
    /// Of each stream's previous marker.
    last_stamps: Vec<u64>,
    declared: Vec<String>,
    streams: Vec<Vec<u8>>,
}

impl Utrace {
    /// Without the event that gives the clock.
    pub fn bare(protocol: u8) -> Self {
        Self {
            protocol,
            packet_bytes: 4000,
            aux_bytes: 4000,
            last_stamps: vec![0; ALL_STREAMS.len()],
            declared: Vec::new(),
            streams: vec![Vec::new(); ALL_STREAMS.len()],
        }
    }

    /// With the game thread on stream 2.
    pub fn new(protocol: u8) -> Self {
        let mut file = Self::bare(protocol);
        file.clock(2, 1_000_000_000).thread(2, "GameThread", -1);
        file
    }

    pub fn clock(&mut self, stream: usize, frequency: u64) -> &mut Self {
        self.event(stream, "$Trace.NewTrace", &[("StartCycle", U64(START_CYCLE)), ("CycleFrequency", U64(frequency))])
    }

    pub fn thread(&mut self, id: usize, name: &str, sort_hint: i32) -> &mut Self {
        let fields = [("ThreadId", U32(id as u32)), ("SortHint", I32(sort_hint)), ("Name", Ansi(&format!("{name}\0")))];
        self.event(id, "$Trace.ThreadInfo", &fields)
    }

    pub fn grouped_thread(&mut self, id: usize, group: &str, name: &str, sort_hint: i32) -> &mut Self {
        self.event(id, "$Trace.ThreadGroupBegin", &[("Name", Ansi(group))]).thread(id, name, sort_hint);
        self.event(id, "$Trace.ThreadGroupEnd", &[])
    }

    /// Timers 0, 1, 2 and so on.
    pub fn timers(&mut self, names: &[&str]) -> &mut Self {
        for (id, name) in (0..).zip(names) {
            let source = [("File", Ansi("C:\\Game\\Source\\Game.cpp")), ("Line", U32(10 + id))];
            self.event(1, "CpuProfiler.EventSpec", &[&[("Id", U32(id)), ("Name", Ansi(name))], &source[..]].concat());
        }
        self
    }

    pub fn batch(&mut self, stream: usize, boundaries: &[ScopeBoundary]) -> &mut Self {
        let (mut data, mut last) = (Vec::new(), 0);
        for &(time, timer) in boundaries {
            data.extend(varint((START_CYCLE + time - last) << 2 | u64::from(timer.is_some())));
            data.extend(timer.map_or(Vec::new(), |timer| varint(timer << u8::from(self.protocol == 7))));
            last = START_CYCLE + time;
        }
        let name = if self.protocol == 7 { "CpuProfiler.EventBatchV3" } else { "CpuProfiler.EventBatchV2" };
        self.event(stream, name, &[("Data", Bytes(data))])
    }

    pub fn enter(&mut self, stream: usize, time: u64) -> &mut Self {
        self.stamp(stream, 8, time)
    }

    pub fn leave(&mut self, stream: usize, time: u64) -> &mut Self {
        let uid = if self.protocol == 7 { 9 } else { 12 };
        self.stamp(stream, uid, time)
    }

    fn stamp(&mut self, stream: usize, uid: u64, time: u64) -> &mut Self {
        let last = std::mem::replace(&mut self.last_stamps[stream], time);
        let cycles = if self.protocol == 7 { time } else { time - last };
        self.raw(stream, &(cycles << 8 | uid << 1).to_le_bytes())
    }

    pub fn frame(&mut self, stream: usize, kind: u8, start: u64, end: u64) -> &mut Self {
        self.event(stream, "Misc.BeginFrame", &[cycle(start), ("FrameType", U8(kind))]);
        self.event(stream, "Misc.EndFrame", &[cycle(end), ("FrameType", U8(kind))])
    }

    pub fn raw(&mut self, stream: usize, bytes: &[u8]) -> &mut Self {
        self.streams[stream].extend(bytes);
        self
    }

    /// Stream 1 makes it an important event. Events of the logger `Misc` have a serial.
    pub fn event(&mut self, stream: usize, name: &str, fields: Fields) -> &mut Self {
        let (is_record, has_serial) = (stream == 1, stream != 1 && name.starts_with("Misc."));
        let has_aux = fields.iter().any(|(_, value)| value.encoded().0 >= 0x80);
        let uid = self.uid(name, u8::from(is_record) | u8::from(has_aux) << 1 | u8::from(!has_serial) << 2, fields);
        let (mut body, mut aux) = (vec![0; if has_serial { 3 } else { 0 }], Vec::new());
        for (index, (_, value)) in (0..).zip(fields) {
            match value.encoded() {
                (..0x80, bytes) => body.extend(bytes),
                (_, bytes) => bytes.chunks(self.aux_bytes).for_each(|block| {
                    aux.extend(((block.len() as u32) << 13 | index << 8 | if is_record { 1 } else { 2 }).to_le_bytes());
                    aux.extend(block);
                }),
            }
        }
        body.extend(aux);
        body.extend(has_aux.then_some(if is_record { 3 } else { 6 }));
        if is_record {
            self.record(1, uid, &body)
        } else {
            self.raw(stream, &(uid << 1 | 1).to_le_bytes()).raw(stream, &body)
        }
    }

    fn record(&mut self, stream: usize, uid: u16, body: &[u8]) -> &mut Self {
        self.raw(stream, &[&uid.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat())
    }

    fn uid(&mut self, name: &str, flags: u8, fields: Fields) -> u16 {
        if let Some(index) = self.declared.iter().position(|known| known == name) {
            return 16 + index as u16;
        }
        self.declared.push(name.to_owned());
        let (uid, (logger, event)) = (15 + self.declared.len() as u16, name.split_once('.').unwrap());
        let mut body = uid.to_le_bytes().to_vec();
        body.extend([fields.len() as u8, flags, logger.len() as u8, event.len() as u8]);
        let mut offset = 0u16;
        for (name, value) in fields {
            let (kind, bytes) = value.encoded();
            let size = if kind < 0x80 { bytes.len() as u16 } else { 0 };
            body.extend(if self.protocol == 5 { &[][..] } else { &[0, 0xcc] });
            body.extend([offset.to_le_bytes(), size.to_le_bytes(), [kind, name.len() as u8]].concat());
            offset += size;
        }
        body.extend([logger, event].into_iter().chain(fields.iter().map(|field| field.0)).flat_map(str::bytes));
        self.record(0, 0, &body);
        uid
    }

    /// Declarations first, then names, then each thread.
    pub fn bytes(&self) -> Vec<u8> {
        self.in_order(&ALL_STREAMS)
    }

    pub fn in_order(&self, streams: &[usize]) -> Vec<u8> {
        [&b"2CRT\x04\0\x02\0\xc1\x07\x04"[..], &[self.protocol], &self.packets(streams)].concat()
    }

    /// The packets of what was written since the last call, without a header.
    pub fn drain(&mut self) -> Vec<u8> {
        let packets = self.packets(&ALL_STREAMS);
        self.streams.iter_mut().for_each(Vec::clear);
        packets
    }

    fn packets(&self, streams: &[usize]) -> Vec<u8> {
        let mut file = Vec::new();
        for &stream in streams {
            for payload in self.streams[stream].chunks(self.packet_bytes) {
                let packed = [&(payload.len() as u16).to_le_bytes()[..], &lz4_flex::block::compress(payload)].concat();
                let (payload, mark) = if payload.len() > 64 { (&packed[..], 0x8000) } else { (payload, 0) };
                file.extend([payload.len() as u16 + 4, stream as u16 | mark].into_iter().flat_map(u16::to_le_bytes));
                file.extend(payload);
            }
        }
        file
    }
}
