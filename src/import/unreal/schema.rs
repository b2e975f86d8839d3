//! Event types, as the file declares them, and the values of one event.
//!
//! ```text
//! declaration  u16 uid, u8 fields, u8 flags, u8 logger length, u8 name length, descriptors, logger, name, field names
//! descriptor   protocol 5:  u16 offset, u16 size, u8 type, u8 name length
//!              later:       u8 family, u8 unused, u16 offset, u16 size, u8 type, u8 name length
//! type         bits 0-1 log2 of the element size, 0x08 string, 0x10 signed, 0x40 float, 0x80 array
//! aux block    u32: bits 0-7 its mark, 8-12 the field's index, 13-31 the size; then the bytes
//! ```
//!
//! Arrays and strings follow the fixed fields as aux blocks, any number for one field.

use std::borrow::Cow;

use crate::import::codec::arguments::Arguments;
use crate::import::codec::bytes::Bytes;

const IMPORTANT: u8 = 1;
const MAY_HAVE_AUX: u8 = 2;
const NO_SERIAL: u8 = 4;

const STRING: u8 = 0x08;
const SIGNED: u8 = 0x10;
const FLOAT: u8 = 0x40;
const ARRAY: u8 = 0x80;

/// Ends the aux blocks of a record, or those of one field.
const RECORD_AUX_END: u8 = 3;

/// What an event type means to the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    NewTrace,
    Session,
    /// A channel's name, or that it is switched on or off.
    Channel,
    RecorderMemory,
    ThreadInfo,
    ThreadTiming,
    ThreadGroupBegin,
    ThreadGroupEnd,
    TimerSpec,
    Metadata,
    Batch {
        version: u8,
    },
    EndThread,
    /// Names the timed scope that was just entered.
    Marker,
    BeginFrame,
    EndFrame,
    BookmarkSpec,
    Bookmark,
    LogCategory,
    LogSpec,
    Log,
    CounterSpec,
    CounterValue,
    RegionBegin,
    RegionEnd,
    /// The recorder's own affairs, and names for events that are not read.
    Bookkeeping,
    Unread,
}

fn meaning(logger: &str, name: &str, flags: u8) -> Meaning {
    match (logger, name) {
        ("$Trace", "NewTrace") => Meaning::NewTrace,
        ("$Trace", "ThreadInfo") => Meaning::ThreadInfo,
        ("$Trace", "ThreadTiming") => Meaning::ThreadTiming,
        ("$Trace", "ThreadGroupBegin") => Meaning::ThreadGroupBegin,
        ("$Trace", "ThreadGroupEnd") => Meaning::ThreadGroupEnd,
        ("$Trace", "MemoryStats") => Meaning::RecorderMemory,
        ("Trace", "ChannelAnnounce" | "ChannelToggle") => Meaning::Channel,
        ("Diagnostics", "Session2") => Meaning::Session,
        ("CpuProfiler", "EventSpec" | "MetadataSpec") => Meaning::TimerSpec,
        ("CpuProfiler", "Metadata") => Meaning::Metadata,
        ("CpuProfiler", "EventBatch" | "EndCapture") => Meaning::Batch { version: 1 },
        ("CpuProfiler", "EventBatchV2" | "EndCaptureV2") => Meaning::Batch { version: 2 },
        ("CpuProfiler", "EventBatchV3") => Meaning::Batch { version: 3 },
        ("CpuProfiler", "EndThread") => Meaning::EndThread,
        ("Cpu", _) => Meaning::Marker,
        ("Misc", "BeginFrame") => Meaning::BeginFrame,
        ("Misc", "EndFrame") => Meaning::EndFrame,
        ("Misc", "BookmarkSpec") => Meaning::BookmarkSpec,
        ("Misc", "Bookmark") => Meaning::Bookmark,
        ("Misc", "RegionBegin" | "RegionBeginWithId") => Meaning::RegionBegin,
        ("Misc", "RegionEnd" | "RegionEndWithId") => Meaning::RegionEnd,
        ("Logging", "LogCategory") => Meaning::LogCategory,
        ("Logging", "LogMessageSpec") => Meaning::LogSpec,
        ("Logging", "LogMessage") => Meaning::Log,
        ("Counters", "Spec") => Meaning::CounterSpec,
        ("Counters", "SetValueInt" | "SetValueFloat") => Meaning::CounterValue,
        ("$Trace" | "Trace" | "MetadataStack", _) | ("Memory", "MemoryScope" | "MemoryScopePtr") => {
            Meaning::Bookkeeping
        }
        _ if flags & IMPORTANT != 0 => Meaning::Bookkeeping,
        _ => Meaning::Unread,
    }
}

#[derive(Debug)]
struct Field {
    name: String,
    offset: usize,
    size: usize,
    kind: u8,
}

#[derive(Debug)]
pub struct EventType {
    pub logger: String,
    pub name: String,
    pub meaning: Meaning,
    pub fixed_bytes: usize,
    flags: u8,
    fields: Vec<Field>,
}

impl EventType {
    /// The uid and the type that a declaration gives it.
    pub fn declared(body: &[u8], protocol: u8) -> Option<(u16, Self)> {
        let mut bytes = Bytes::new(body);
        let (uid, [count, flags, logger_bytes, name_bytes]) = (bytes.u16_le()?, bytes.array()?);
        let mut descriptors = Bytes::new(bytes.take(usize::from(count) * if protocol == 5 { 6 } else { 8 })?);
        let mut text = |length: u8| Some(String::from_utf8_lossy(bytes.take(length)?).into_owned());
        let (logger, name) = (text(logger_bytes)?, text(name_bytes)?);
        let mut fields = Vec::new();
        while !descriptors.is_empty() {
            let [family, _] = if protocol == 5 { [0; 2] } else { descriptors.array()? };
            let (offset, size, [kind, last]) = (descriptors.u16_le()?, descriptors.u16_le()?, descriptors.array()?);
            // A reference has a uid in place of its size; a definition's id has its type last, and no name.
            let (kind, size, name_bytes) = match family {
                0 => (kind, size, last),
                1 => (kind, 1 << (kind & 3), last),
                _ => (last, 1 << (last & 3), 0),
            };
            fields.push(Field { name: text(name_bytes)?, offset: offset.into(), size: size.into(), kind });
        }
        let (meaning, fixed_bytes) = (meaning(&logger, &name, flags), fields.iter().map(|field| field.size).sum());
        Some((uid, Self { logger, name, meaning, fixed_bytes, flags, fields }))
    }

    pub fn has_serial(&self) -> bool {
        self.flags & NO_SERIAL == 0
    }

    pub fn may_have_aux(&self) -> bool {
        self.flags & MAY_HAVE_AUX != 0
    }
}

/// Takes one aux block: its field's index and its bytes.
pub fn take_aux<'a>(bytes: &mut Bytes<'a>) -> Option<(usize, &'a [u8])> {
    let head = bytes.u32_le()?;
    Some(((head >> 8) as usize & 31, bytes.take(head >> 13)?))
}

/// Text in characters of `unit_bytes`, without the NUL that some fields end in.
pub fn decode(bytes: &[u8], unit_bytes: usize) -> String {
    let mut text = match unit_bytes {
        1 => String::from_utf8_lossy(bytes).into_owned(),
        2 => String::from_utf16_lossy(&bytes.as_chunks().0.iter().map(|u| u16::from_le_bytes(*u)).collect::<Vec<_>>()),
        _ => bytes.as_chunks().0.iter().map(|u| char::from_u32(u32::from_le_bytes(*u)).unwrap_or('\u{fffd}')).collect(),
    };
    text.truncate(text.trim_end_matches('\0').len());
    text
}

/// Up to eight bytes as a number. A signed one is extended to 64 bits.
pub fn integer(bytes: &[u8], signed: bool) -> u64 {
    let fill = if signed && bytes.last().is_some_and(|top| *top >= 0x80) { u64::MAX } else { 0 };
    bytes.iter().rev().fold(fill, |value, &byte| value << 8 | u64::from(byte))
}

/// Four or eight bytes as a number.
pub fn float(bytes: &[u8]) -> f64 {
    let bits = integer(bytes, false);
    if bytes.len() == 4 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Fields are found by name, since their order and width differ between engine versions.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    pub kind: &'a EventType,
    pub fixed: &'a [u8],
    pub aux: &'a [u8],
}

impl<'a> Event<'a> {
    pub fn integer(&self, name: &str) -> Option<u64> {
        let (_, field) = self.field(name)?;
        Some(integer(self.fixed_part(field)?, field.kind & SIGNED != 0))
    }

    /// An integer field counts as signed.
    pub fn number(&self, name: &str) -> Option<f64> {
        let (_, field) = self.field(name)?;
        if field.kind & FLOAT == 0 {
            Some(self.integer(name)? as i64 as f64)
        } else {
            self.fixed_part(field).map(float)
        }
    }

    /// Empty if the field is absent.
    pub fn bytes(&self, name: &str) -> Cow<'a, [u8]> {
        self.field(name).map_or(Cow::Borrowed(&[]), |(index, _)| self.aux_part(index))
    }

    /// Empty if the field is absent.
    pub fn text(&self, name: &str) -> String {
        self.field(name).map(|(index, field)| decode(&self.aux_part(index), 1 << (field.kind & 3))).unwrap_or_default()
    }

    /// The name of a source file, without its folders, and the line.
    pub fn source(&self, file_field: &str) -> String {
        match (self.text(file_field).rsplit(['/', '\\']).next(), self.integer("Line")) {
            (Some(""), _) | (None, _) => String::new(),
            (Some(file), Some(line)) => format!("{file}:{line}"),
            (Some(file), None) => file.to_owned(),
        }
    }

    /// Writes every number and string.
    pub fn write_fields(&self, args: &mut Arguments) {
        for (index, field) in self.fields().filter(|(_, field)| !field.name.is_empty()) {
            match (field.kind, self.fixed_part(field)) {
                (kind, _) if kind & STRING != 0 => {
                    args.key(&field.name).text(&decode(&self.aux_part(index), 1 << (kind & 3)))
                }
                (kind, Some(bytes)) if kind & ARRAY == 0 => match args.key(&field.name) {
                    args if kind & FLOAT != 0 => args.float(float(bytes)),
                    args if kind & SIGNED != 0 => args.signed(integer(bytes, true) as i64),
                    args => args.unsigned(integer(bytes, false)),
                },
                _ => continue,
            };
        }
    }

    fn fields(&self) -> impl Iterator<Item = (usize, &'a Field)> + use<'a> {
        self.kind.fields.iter().enumerate()
    }

    fn field(&self, name: &str) -> Option<(usize, &'a Field)> {
        self.fields().find(|(_, field)| field.name == name)
    }

    fn fixed_part(&self, field: &Field) -> Option<&'a [u8]> {
        self.fixed.get(field.offset..field.offset + field.size)
    }

    fn aux_part(&self, index: usize) -> Cow<'a, [u8]> {
        let (mut blocks, mut joined) = (Bytes::new(self.aux), Cow::Borrowed(&[][..]));
        loop {
            while blocks.rest().first() == Some(&RECORD_AUX_END) {
                blocks.u8();
            }
            match take_aux(&mut blocks) {
                Some((field, bytes)) if field == index && joined.is_empty() => joined = Cow::Borrowed(bytes),
                Some((field, bytes)) if field == index => joined.to_mut().extend_from_slice(bytes),
                Some(_) => {}
                None => return joined,
            }
        }
    }
}

/// The item at `index`, in a list that grows to hold it.
pub fn slot<T: Default>(list: &mut Vec<T>, index: u16) -> &mut T {
    if list.len() <= index.into() {
        list.resize_with(usize::from(index) + 1, T::default);
    }
    &mut list[usize::from(index)]
}
