//! The records of a dump, as they stream by. All numbers are big-endian; `ID` is 4 or 8 bytes, and 0 is null.
//!
//! ```text
//! file    "JAVA PROFILE 1.0.x\0", u4 size of ID, u8 milliseconds since 1970, records
//! record  u1 tag, u4 time, u4 length, body
//!   01 symbol   ID, modified UTF-8
//!   02 class    u4 serial, ID class, u4 trace, ID name
//!   04 frame    ID, ID method, ID signature, ID source file, u4 class serial, i4 line
//!   05 trace    u4 serial, u4 thread, u4 n, n frame IDs
//!   0C, 1C heap sub-records, each a u1 tag and a body without a length; 2C follows the last 1C
//!     20 class            ID, u4 trace, 6 IDs, u4 instance size, constants, statics, fields
//!     21 instance         ID, u4 trace, ID class, u4 length, the fields of its class and then of each superclass
//!     22 object array     ID, u4 trace, u4 n, ID array class, n IDs
//!     23 primitive array  ID, u4 trace, u4 n, u1 type, n values (C3: without them)
//!     FE Android heap     u4 kind, ID name
//!     roots               ID, and what `root` reads
//! ```

use crate::base::limits::MAX_NAME_BYTES;
use crate::base::warnings::{WarningKind, Warnings};
use crate::import::codec::bytes::Bytes;
use crate::import::common::java_types::PRIMITIVES;
use crate::source::Input;

/// More than a class with the most constants, statics and fields takes. Of a longer stack trace this much is read.
const MAX_WHOLE_BYTES: usize = 4 << 20;

/// The longest head of an instance or array.
pub const MAX_HEAD_BYTES: usize = 25;

const CLASS_TAG: u8 = 0x20;
pub const END_TAG: u8 = 0x2c;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct IdSize(pub u8);

impl IdSize {
    #[inline(always)]
    pub fn read(self, bytes: &mut Bytes) -> Option<u64> {
        if self.0 == 8 { bytes.u64_be() } else { bytes.u32_be().map(u64::from) }
    }

    /// Null past the end.
    #[inline(always)]
    pub fn at(self, bytes: &[u8], offset: usize) -> u64 {
        bytes.get(offset..).and_then(|rest| self.read(&mut Bytes::new(rest))).unwrap_or(0)
    }

    /// Whether [`Self::at`] is not null, which needs no turning of its bytes.
    #[inline(always)]
    pub fn is_set(self, bytes: &[u8], offset: usize) -> bool {
        let mut rest = Bytes::new(bytes.get(offset..).unwrap_or_default());
        if self.0 == 8 { rest.u64_le().unwrap_or(0) != 0 } else { rest.u32_le().unwrap_or(0) != 0 }
    }

    #[inline]
    pub fn all(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        let mut bytes = Bytes::new(bytes);
        std::iter::from_fn(move || self.read(&mut bytes))
    }

    pub fn bytes_of(self, value_type: ValueType) -> u8 {
        match value_type {
            ValueType::Object => self.0,
            ValueType::Primitive(index) => PRIMITIVES[usize::from(index)].1,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueType {
    Object,
    /// An index into [`PRIMITIVES`].
    Primitive(u8),
}

impl ValueType {
    pub const BOOLEAN: Self = Self::Primitive(0);
    pub const CHAR: Self = Self::Primitive(1);
    pub const INT: Self = Self::Primitive(6);

    #[inline]
    pub fn read(bytes: &mut Bytes) -> Option<Self> {
        match bytes.u8()? {
            2 => Some(Self::Object),
            code @ 4..=11 => Some(Self::Primitive(code - 4)),
            _ => None,
        }
    }
}

/// The bits of a field or element.
#[derive(Clone, Copy)]
pub struct Value {
    pub of_type: ValueType,
    pub bits: u64,
}

impl Value {
    pub fn read(of_type: ValueType, ids: IdSize, bytes: &mut Bytes) -> Option<Self> {
        let bits = bytes.take(ids.bytes_of(of_type))?.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(Self { of_type, bits })
    }
}

/// An instance or array, up to its values.
#[derive(Clone, Copy)]
pub struct Head {
    pub id: u64,
    pub shape: Shape,
    /// An array's elements, or the bytes of an instance's fields.
    pub length: u32,
    /// What follows in the file.
    pub value_bytes: u64,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Instance { class: u64 },
    Objects { class: u64 },
    Primitives(u8),
}

impl Head {
    #[inline(always)]
    pub fn read(tag: u8, ids: IdSize, bytes: &mut Bytes) -> Option<Self> {
        let id = ids.read(bytes)?;
        bytes.u32_be()?;
        let (shape, length, width) = match tag {
            0x21 => (Shape::Instance { class: ids.read(bytes)? }, bytes.u32_be()?, 1),
            0x22 => {
                let length = bytes.u32_be()?;
                (Shape::Objects { class: ids.read(bytes)? }, length, ids.0)
            }
            0x23 | 0xc3 => {
                let (length, element) = (bytes.u32_be()?, ValueType::read(bytes)?);
                let ValueType::Primitive(index) = element else { return None };
                (Shape::Primitives(index), length, if tag == 0x23 { ids.bytes_of(element) } else { 0 })
            }
            _ => return None,
        };
        Some(Self { id, shape, length, value_bytes: u64::from(length) * u64::from(width) })
    }

    /// The length of its record, values included.
    #[inline]
    pub fn written_bytes(&self, ids: IdSize) -> u64 {
        let class_or_type = if matches!(self.shape, Shape::Primitives(_)) { 1 } else { ids.0 };
        u64::from(9 + ids.0 + class_or_type) + self.value_bytes
    }
}

/// Names are the ids of symbols.
#[derive(Default)]
pub struct ClassRecord {
    pub id: u64,
    pub parent: u64,
    pub loader: u64,
    pub signers: u64,
    pub protection_domain: u64,
    pub instance_bytes: u32,
    pub statics: Vec<(u64, Value)>,
    pub fields: Vec<(u64, ValueType)>,
}

impl ClassRecord {
    fn read(ids: IdSize, bytes: &mut Bytes) -> Option<Self> {
        let mut class = Self { id: ids.read(bytes)?, ..Self::default() };
        bytes.u32_be()?;
        for id in [&mut class.parent, &mut class.loader, &mut class.signers, &mut class.protection_domain] {
            *id = ids.read(bytes)?;
        }
        bytes.take(2 * ids.0)?;
        class.instance_bytes = bytes.u32_be()?;
        let value = |bytes: &mut Bytes| Value::read(ValueType::read(bytes)?, ids, bytes);
        for _constant in 0..bytes.u16_be()? {
            bytes.u16_be().and_then(|_| value(bytes))?;
        }
        for _ in 0..bytes.u16_be()? {
            class.statics.push((ids.read(bytes)?, value(bytes)?));
        }
        for _ in 0..bytes.u16_be()? {
            class.fields.push((ids.read(bytes)?, ValueType::read(bytes)?));
        }
        Some(class)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RootTag {
    Unknown,
    JniGlobal,
    JniLocal,
    Stack,
    StickyClass,
    Monitor,
    Thread,
    InternedString,
    Finalizing,
    Debugger,
    Internal,
    JniMonitor,
    /// Old Android lists objects that are no roots.
    Unreachable,
}

#[derive(Clone, Copy)]
pub struct RootRecord {
    pub tag: RootTag,
    pub object: u64,
    /// The address of a JNI global's slot.
    pub handle: u64,
    pub thread: u32,
    /// The index of a frame, or `u32::MAX`; for a thread, the serial of its trace.
    pub place: u32,
}

fn root(tag: u8, ids: IdSize, bytes: &mut Bytes) -> Option<RootRecord> {
    let (tag, numbers) = match tag {
        0xff => (RootTag::Unknown, 0),
        0x01 => (RootTag::JniGlobal, 0),
        0x02 => (RootTag::JniLocal, 2),
        0x03 => (RootTag::Stack, 2),
        0x04 | 0x06 => (RootTag::Stack, 1),
        0x05 => (RootTag::StickyClass, 0),
        0x07 => (RootTag::Monitor, 0),
        0x08 => (RootTag::Thread, 2),
        0x89 => (RootTag::InternedString, 0),
        0x8a => (RootTag::Finalizing, 0),
        0x8b => (RootTag::Debugger, 0),
        0x8c | 0x8d => (RootTag::Internal, 0),
        0x8e => (RootTag::JniMonitor, 2),
        0x90 => (RootTag::Unreachable, 0),
        _ => return None,
    };
    let object = ids.read(bytes)?;
    let handle = if tag == RootTag::JniGlobal { ids.read(bytes)? } else { 0 };
    let thread = if numbers > 0 { bytes.u32_be()? } else { 0 };
    Some(RootRecord { tag, object, handle, thread, place: if numbers > 1 { bytes.u32_be()? } else { u32::MAX } })
}

pub enum Record<'a> {
    Symbol(Bytes<'a>),
    LoadClass(Bytes<'a>),
    Frame(Bytes<'a>),
    Trace(Bytes<'a>),
    /// The start of a heap record: whether a dump has ended before it, and its microseconds since the header's time.
    Segment(bool, u32),
    /// The symbol that names the Android heap of the objects that follow in this segment.
    Space(u64),
    Root(RootRecord),
    Class(Box<ClassRecord>),
    /// With its fields, if it is an instance.
    Object(Head, &'a [u8]),
    /// A stretch of the latest object array, and the index at which it starts.
    Elements(u32, &'a [u8]),
}

/// A record if it is wanted, and its length; `None` until more bytes have come.
type Next<'a> = Option<(Option<Record<'a>>, u64)>;

/// Takes the records of a pass.
pub trait Visitor {
    /// `None` for a malformed record.
    fn record(&mut self, record: Record, offset: u64) -> Option<()>;

    /// Instances and arrays are nearly all of a dump, so they have a loop of their own. Those that this leaves in the run
    /// come as records.
    fn objects(&mut self, _run: &mut Run) {}
}

impl<F: FnMut(Record)> Visitor for F {
    fn record(&mut self, record: Record, _offset: u64) -> Option<()> {
        self(record);
        Some(())
    }
}

/// The instances and arrays that follow each other, whole, at some place in the window.
pub struct Run<'a> {
    ids: IdSize,
    offset: u64,
    rest: &'a [u8],
}

impl<'a> Run<'a> {
    /// Visits each with its values and its offset, and moves past them.
    #[inline(always)]
    pub fn for_each(&mut self, mut visit: impl FnMut(Head, &'a [u8], u64)) {
        let (ids, mut bytes, mut used) = (self.ids, Bytes::new(self.rest), 0);
        while let Some(tag) = bytes.u8()
            && let Some(head) = Head::read(tag, ids, &mut bytes)
            && let Some(values) = bytes.take(head.value_bytes)
        {
            visit(head, values, self.offset + used as u64);
            used = bytes.position();
        }
        (self.rest, self.offset) = (&self.rest[used..], self.offset + used as u64);
    }
}

/// One pass over the records.
pub struct Scanner {
    ids: IdSize,
    /// Where the pass ends.
    end: u64,
    /// Offsets at which the open heap segment and the open object array end.
    segment_end: u64,
    array_end: u64,
    next_element: u32,
    awaits_end_record: bool,
}

impl Scanner {
    pub fn new(ids: IdSize, end: u64) -> Self {
        Self { ids, end, segment_end: 0, array_end: 0, next_element: 0, awaits_end_record: false }
    }

    /// Consumes the records in the window.
    pub fn scan(&mut self, input: &mut Input, damage: &mut Warnings, visitor: &mut dyn Visitor) {
        let (window, start) = (input.window(), input.offset());
        let (mut offset, end) = (start, self.end.min(start.saturating_add(window.len() as u64)));
        while offset < end {
            let rest = &window[(offset - start) as usize..];
            if offset >= self.array_end && self.is_in_segment(offset) {
                let length = (self.segment_end.min(end) - offset).min(MAX_WHOLE_BYTES as u64);
                let mut run = Run { ids: self.ids, offset, rest: &rest[..length as usize] };
                visitor.objects(&mut run);
                if std::mem::replace(&mut offset, run.offset) != run.offset {
                    continue;
                }
            }
            let Some((record, length)) = self.next(rest, offset, damage) else { break };
            if record.is_some_and(|record| visitor.record(record, offset).is_none()) {
                damage.note(WarningKind::Skipped, "A record that is too short was skipped", offset);
            }
            offset = offset.saturating_add(length);
        }
        input.skip(offset - start);
    }

    /// What starts `rest`, which lies at `offset`.
    pub fn next<'a>(&mut self, rest: &'a [u8], offset: u64, damage: &mut Warnings) -> Next<'a> {
        if offset < self.array_end {
            self.elements(rest, offset)
        } else if self.is_in_segment(offset) {
            self.sub_record(rest, offset, damage)
        } else {
            self.record(rest, offset, damage)
        }
    }

    pub fn is_in_segment(&self, offset: u64) -> bool {
        offset < self.segment_end
    }

    pub fn wants_more(&self, input: &Input) -> bool {
        input.offset() < self.end
    }

    /// At the end of the pass: whether the dump should have gone on.
    pub fn is_cut(&self, input: &Input) -> bool {
        let is_in_record = !input.window().is_empty() || input.ended_in_skip() || input.offset() < self.segment_end;
        self.wants_more(input) && (is_in_record || self.awaits_end_record)
    }

    fn record<'a>(&mut self, rest: &'a [u8], offset: u64, damage: &mut Warnings) -> Next<'a> {
        let mut bytes = Bytes::new(rest);
        let (tag, time_us, length) = (bytes.u8()?, bytes.u32_be()?, u64::from(bytes.u32_be()?));
        let head = bytes.position() as u64;
        let mut body = |most: usize| bytes.take(length.min(most as u64)).map(Bytes::new);
        let record = match tag {
            0x01 => Some(Record::Symbol(body(MAX_NAME_BYTES)?)),
            0x02 => Some(Record::LoadClass(body(MAX_NAME_BYTES)?)),
            0x04 => Some(Record::Frame(body(MAX_NAME_BYTES)?)),
            0x05 => Some(Record::Trace(body(MAX_WHOLE_BYTES)?)),
            0x0c | 0x1c => {
                // Old JVMs fill in the length afterwards, so one that was killed leaves zero before the objects.
                let is_open = length == 0 && matches!(bytes.u8()?, CLASS_TAG..=0x23);
                self.segment_end = if is_open { u64::MAX } else { offset + head + length };
                let follows_end = !std::mem::replace(&mut self.awaits_end_record, tag == 0x1c);
                return Some((Some(Record::Segment(follows_end, time_us)), head));
            }
            END_TAG => {
                self.awaits_end_record = false;
                None
            }
            0x03 | 0x06 | 0x07 | 0x0a | 0x0b | 0x0d | 0x0e => None,
            _ => {
                // A crash can leave gigabytes of zeros, which read as empty records.
                let count = (rest.iter().take_while(|&&byte| byte == 0).count() as u64 / head).max(1);
                damage.count(WarningKind::Skipped, "A record of an unknown kind was skipped", count, offset);
                return Some((None, count * head + length));
            }
        };
        Some((record, head + length))
    }

    fn elements<'a>(&mut self, rest: &'a [u8], offset: u64) -> Next<'a> {
        let width = usize::from(self.ids.0);
        let count = (self.array_end - offset).min(rest.len() as u64) as usize / width;
        let first = self.next_element;
        self.next_element += count as u32;
        (count > 0).then(|| (Some(Record::Elements(first, &rest[..count * width])), (count * width) as u64))
    }

    fn sub_record<'a>(&mut self, rest: &'a [u8], offset: u64, damage: &mut Warnings) -> Next<'a> {
        let left = self.segment_end - offset;
        let most = left.min(MAX_WHOLE_BYTES as u64) as usize;
        let mut bytes = Bytes::new(&rest[..rest.len().min(most)]);
        let record = self.read_sub_record(&mut bytes);
        let head = bytes.position() as u64;
        match record {
            Some(Record::Object(Head { shape: Shape::Objects { .. } | Shape::Primitives(_), value_bytes, .. }, _))
                if head + value_bytes > left => {}
            Some(Record::Object(object @ Head { shape: Shape::Objects { .. }, value_bytes, .. }, _)) => {
                (self.array_end, self.next_element) = (offset + head + value_bytes, 0);
                return Some((Some(Record::Object(object, &[])), head));
            }
            Some(Record::Object(Head { shape: Shape::Primitives(_), value_bytes, .. }, _)) => {
                return Some((record, head + value_bytes));
            }
            Some(_) => return Some((record, head)),
            None if rest.len() < most => return None,
            None => {}
        }
        let cause = "A damaged object was skipped with the rest of its segment, so chains may be missing";
        damage.note(WarningKind::Skipped, cause, offset);
        Some((None, left.min(u64::MAX / 2)))
    }

    fn read_sub_record<'a>(&self, bytes: &mut Bytes<'a>) -> Option<Record<'a>> {
        Some(match bytes.u8()? {
            tag @ (0x21..=0x23 | 0xc3) => {
                let head = Head::read(tag, self.ids, bytes)?;
                Record::Object(head, bytes.take(if tag == 0x21 { head.length } else { 0 })?)
            }
            CLASS_TAG => Record::Class(Box::new(ClassRecord::read(self.ids, bytes)?)),
            0xfe => Record::Space(bytes.u32_be().and_then(|_| self.ids.read(bytes))?),
            tag => Record::Root(root(tag, self.ids, bytes)?),
        })
    }
}
