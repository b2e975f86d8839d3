//! One chunk in memory, and its values, which are decoded where they lie and only as far as they are asked for.
//!
//! ```text
//! checkpoint  start, duration, offset of the previous, u1 kind, n pools
//! pool        type, n × (key, value)
//! field       a constant's key, if it is pooled; n and n values, if it is an array; else its type's fields in order
//! ```

use std::borrow::Cow;
use std::ops::Range;

use hashbrown::HashMap;

use super::metadata::{Encoding, Field, Metadata, Type, Unit};
use super::wire::{self, Header, Text, number};
use crate::base::limits::MAX_NAME_BYTES;
use crate::base::steps::Pace;
use crate::import::codec::bytes::Bytes;
use crate::import::common::java_types::{source_form, without_address};

/// Of values written inside each other. The JDK needs three.
const MAX_NESTING: u32 = 12;

/// The constants that one step notes.
pub const CONSTANTS_STEP_BYTES: usize = 256 << 10;

pub struct Chunk {
    pub header: Header,
    /// In the file.
    pub offset: u64,
    pub bytes: Vec<u8>,
    pub metadata: Metadata,
    /// Where each constant starts, by its type and key.
    constants: HashMap<Key, u32>,
}

/// A constant's type, and its key in that type's pool.
pub type Key = (u32, u64);

impl Chunk {
    pub fn new(header: Header, offset: u64, bytes: Vec<u8>, metadata: Metadata) -> Self {
        Self { header, offset, bytes, metadata, constants: HashMap::new() }
    }

    /// The type and payload of the event at `at`, which moves past it.
    #[inline]
    pub fn next_event(&self, at: &mut usize) -> Option<(u64, Range<usize>)> {
        let mut bytes = Bytes::new(&self.bytes[*at..]);
        let (type_id, payload) = wire::event(&mut bytes)?;
        *at += bytes.position();
        Some((type_id, *at - payload.len()..*at))
    }

    /// Notes where its constants lie. `None` for damage.
    pub async fn read_checkpoint(&mut self, payload: Range<usize>, pace: &Pace) -> Option<()> {
        let (bytes, mut paused_at) = (&mut Bytes::new(&self.bytes[payload.clone()]), 0);
        let (_start, _duration, _previous, _kind) = (number(bytes)?, number(bytes)?, number(bytes)?, bytes.u8()?);
        for _ in 0..number(bytes)? {
            let pool = self.metadata.find(number(bytes)?);
            for _ in 0..number(bytes)? {
                let (pool, key, start) = (pool?, number(bytes)?, payload.start + bytes.position());
                self.skip(pool, bytes, MAX_NESTING)?;
                self.constants.insert((pool as u32, key), start as u32);
                if bytes.position() - paused_at >= CONSTANTS_STEP_BYTES {
                    paused_at = bytes.position();
                    pace.pause(0.0).await;
                }
            }
        }
        Some(())
    }

    /// `None` unless the payload holds all the fields of the type.
    pub fn event<'a>(&'a self, of_type: usize, payload: &'a [u8]) -> Option<Value<'a>> {
        self.skip(of_type, &mut Bytes::new(payload), MAX_NESTING)?;
        Some(Value { chunk: self, of_type, bytes: payload, key: None })
    }

    fn constant(&self, of_type: usize, key: u64) -> Option<Value<'_>> {
        let key = (of_type as u32, key);
        let bytes = &self.bytes[*self.constants.get(&key)? as usize..];
        Some(Value { chunk: self, of_type, bytes, key: Some(key) })
    }

    /// Every value takes a byte or more, so no count in the file can make this outlast the bytes.
    fn skip(&self, of_type: usize, bytes: &mut Bytes, nesting: u32) -> Option<()> {
        let Type { encoding, fields, .. } = &self.metadata.types[of_type];
        match encoding {
            Encoding::Boolean | Encoding::Byte => bytes.u8().map(drop),
            Encoding::Char | Encoding::Integer(_) => number(bytes).map(drop),
            Encoding::Float => bytes.f32_be().map(drop),
            Encoding::Double => bytes.f64_be().map(drop),
            Encoding::Text => Text::read(bytes).map(drop),
            Encoding::Fields => {
                let nesting = nesting.checked_sub(1).filter(|_| !fields.is_empty())?;
                fields.iter().try_for_each(|field| self.skip_field(field, bytes, nesting))
            }
        }
    }

    #[inline]
    fn skip_field(&self, field: &Field, bytes: &mut Bytes, nesting: u32) -> Option<()> {
        let count = if field.is_array { number(bytes)? } else { 1 };
        (0..count).try_for_each(|_| self.skip_item(field, bytes, nesting))
    }

    #[inline]
    fn skip_item(&self, field: &Field, bytes: &mut Bytes, nesting: u32) -> Option<()> {
        if field.is_constant { number(bytes).map(drop) } else { self.skip(field.of_type, bytes, nesting) }
    }
}

#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub chunk: &'a Chunk,
    of_type: usize,
    /// From its start on.
    bytes: &'a [u8],
    /// If it is a constant.
    pub key: Option<Key>,
}

/// One field of a value.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    chunk: &'a Chunk,
    pub field: &'a Field,
    bytes: Bytes<'a>,
}

impl<'a> Member<'a> {
    /// Whether it names no constant, as opposed to one that is missing.
    pub fn is_null(mut self) -> bool {
        number(&mut self.bytes) == Some(0)
    }

    /// The elements of an array, or the one value of another field. `None` stands for null.
    pub fn items(self) -> impl Iterator<Item = Option<Value<'a>>> {
        let Self { chunk, field, mut bytes } = self;
        let count = if field.is_array { number(&mut bytes).unwrap_or(0) } else { 1 };
        (0..count).map_while(move |index| {
            if index > 0 {
                chunk.skip_item(field, &mut bytes, MAX_NESTING)?;
            }
            Some(match field.is_constant {
                true => chunk.constant(field.of_type, number(&mut bytes.clone())?),
                false => Some(Value { chunk, of_type: field.of_type, bytes: bytes.rest(), key: None }),
            })
        })
    }
}

impl<'a> Value<'a> {
    pub fn of_type(self) -> &'a Type {
        &self.chunk.metadata.types[self.of_type]
    }

    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        let (chunk, mut bytes, mut previous) = (self.chunk, Bytes::new(self.bytes), None);
        self.of_type().fields.iter().map_while(move |field| {
            if let Some(previous) = previous.replace(field) {
                chunk.skip_field(previous, &mut bytes, MAX_NESTING)?;
            }
            Some(Member { chunk, field, bytes })
        })
    }

    pub fn member(self, name: &str) -> Option<Member<'a>> {
        self.members().find(|member| member.field.name == name)
    }

    /// `None` if there is no such field, or it is null.
    pub fn get(self, name: &str) -> Option<Self> {
        self.member(name)?.items().next()?
    }

    /// What a wrapper holds.
    pub fn unwrapped(self) -> Option<Self> {
        if self.of_type().is_simple { self.members().next()?.items().next()? } else { Some(self) }
    }

    pub fn integer(self) -> Option<i64> {
        let bytes = &mut Bytes::new(self.bytes);
        match self.of_type().encoding {
            Encoding::Boolean | Encoding::Byte => bytes.u8().map(|byte| (byte as i8).into()),
            Encoding::Char => number(bytes).map(|unit| (unit as u16).into()),
            Encoding::Integer(bits) => number(bytes).map(|value| (value << (64 - bits)) as i64 >> (64 - bits)),
            _ => None,
        }
    }

    pub fn float(self) -> Option<f64> {
        match self.of_type().encoding {
            Encoding::Float => Bytes::new(self.bytes).f32_be().map(f64::from),
            Encoding::Double => Bytes::new(self.bytes).f64_be(),
            _ => self.integer().map(|integer| integer as f64),
        }
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.undecoded_text()?.decode(MAX_NAME_BYTES)
    }

    pub fn undecoded_text(self) -> Option<Text<'a>> {
        let string = self.unwrapped().filter(|value| value.of_type().encoding == Encoding::Text)?;
        let read = |value: Self| Text::read(&mut Bytes::new(value.bytes));
        match read(string)? {
            Text::Constant(key) => read(self.chunk.constant(string.of_type, key)?),
            text => Some(text),
        }
    }

    pub fn integer_at(self, name: &str) -> Option<i64> {
        self.get(name)?.integer()
    }

    /// A span of time, in whichever unit its field has.
    pub fn span_ns_at(self, name: &str) -> Option<i64> {
        let (member, span) = (self.member(name)?, self.integer_at(name)?);
        Some(match member.field.unit {
            Unit::Span(unit_ns) => span.saturating_mul(unit_ns),
            _ => self.chunk.header.span_ns(span),
        })
    }

    pub fn text_at(self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.text()
    }

    /// Of a `Class`.
    pub fn class_name(self) -> Option<String> {
        self.text_at("name").map(|name| source_form(&name))
    }

    /// Of a `Method`. async-profiler gives a native function no real descriptor, and its library for a class.
    pub fn method_name(self) -> Option<String> {
        let (name, class) = (self.text_at("name")?, self.get("type").and_then(Self::class_name).unwrap_or_default());
        let class = without_address(&class).unwrap_or(&class);
        Some(match self.text_at("descriptor") {
            _ if class.is_empty() => name.into_owned(),
            Some(descriptor) if descriptor.ends_with(")L;") => format!("{name} ({class})"),
            _ => format!("{class}.{name}"),
        })
    }

    /// Of a `Thread`.
    pub fn thread_name(self) -> String {
        let name = ["javaName", "osName"].iter().find_map(|field| self.text_at(field).filter(|name| !name.is_empty()));
        let kind = if self.integer_at("virtual") == Some(1) { "Virtual thread" } else { "Thread" };
        name.map_or_else(|| format!("{kind} #{}", self.thread_id().unsigned_abs()), Cow::into_owned)
    }

    /// Of a `Thread`, the same in all chunks: its Java id, or for a thread of the JVM's own, the system's id negated.
    pub fn thread_id(self) -> i64 {
        let java_id = self.integer_at("javaThreadId").filter(|&id| id > 0);
        java_id.unwrap_or_else(|| self.integer_at("osThreadId").unwrap_or(0).saturating_neg())
    }

    /// Of a `StackTrace`, innermost first.
    pub fn frames(self) -> impl Iterator<Item = Self> {
        self.member("frames").into_iter().flat_map(Member::items).flatten()
    }
}
