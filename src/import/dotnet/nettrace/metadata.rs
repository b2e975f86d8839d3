//! What a kind of event is called and what its payload holds. The runtime's own events have an id and nothing else.
//!
//! ```text
//! versions 4, 5  u32 id, UTF-16 provider, u32 event id, UTF-16 name, u64 keywords, u32 version, u32 level, fields, tags
//!   fields       u32 count × (type, UTF-16 name)
//!   tag          u32 size, u8 kind, body: 1 the opcode; 2 better fields, u32 count × (u32 size + 4, UTF-16 name, type)
//! version 6      varint id, provider, varint event id, name, fields, u16 size, options
//!   fields       u16 count × (u16 size, name, type)
//! type           its code (u32; u8 in version 6), then fields for a struct or an element type for an array
//! ```

use crate::base::limits::MAX_PAYLOAD_DEPTH;
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::encodings::ReadEncodings;

pub const OPCODE_START: u8 = 1;
pub const OPCODE_STOP: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Provider {
    Runtime,
    Rundown,
    Sampler,
    EventPipe,
    MonoProfiler,
    Universal,
    /// The runtime's private and stress providers, whose events have neither names nor fields.
    Undescribed,
    EventSource,
}

pub enum Type {
    /// By its code.
    Plain(u8),
    Struct(Vec<Field>),
    Array(Extent, Box<Type>),
}

#[derive(Clone, Copy)]
pub enum Extent {
    /// A u16 count comes first.
    Counted,
    Fixed(u16),
    /// A u16 position, from the field's end, and a u16 size in bytes.
    Relative,
    /// The same from the payload's start.
    Absolute,
}

pub struct Field {
    pub name: String,
    pub of: Type,
}

pub struct Metadata {
    pub provider: Provider,
    pub provider_name: String,
    pub event_id: u32,
    pub name: String,
    pub opcode: u8,
    /// Empty if there are none, or if their description is not readable.
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    V4,
    V5,
    V6,
}

impl Metadata {
    /// With the id by which events refer to it.
    pub fn read(mut bytes: Bytes, is_v6: bool) -> Option<(u32, Self)> {
        let bytes = &mut bytes;
        let (id, provider_name, event_id, name) = match is_v6 {
            true => (bytes.varint()? as u32, bytes.counted_utf8()?, bytes.varint()? as u32, bytes.counted_utf8()?),
            false => (bytes.u32_le()?, bytes.utf16()?, bytes.u32_le()?, bytes.utf16()?),
        };
        let provider = match provider_name.as_str() {
            "Microsoft-Windows-DotNETRuntime" => Provider::Runtime,
            "Microsoft-Windows-DotNETRuntimeRundown" => Provider::Rundown,
            "Microsoft-DotNETCore-SampleProfiler" => Provider::Sampler,
            "Microsoft-DotNETCore-EventPipe" => Provider::EventPipe,
            "Microsoft-DotNETRuntimeMonoProfiler" => Provider::MonoProfiler,
            "Universal.System" | "Universal.Events" => Provider::Universal,
            other if other.starts_with("Microsoft-Windows-DotNETRuntime") => Provider::Undescribed,
            _ => Provider::EventSource,
        };
        let name = if name.is_empty() { format!("Event {event_id}") } else { name };
        let mut metadata = Self { provider, provider_name, event_id, name, opcode: 0, fields: Vec::new() };
        // An event whose description goes wrong further on still has its name, and shows its payload as bytes.
        let _ = if is_v6 { metadata.read_v6_details(bytes) } else { metadata.read_details(bytes) };
        // `EventSource.Write` wraps the fields in a struct with no name.
        if let [Field { name, of: Type::Struct(inner) }] = &mut metadata.fields[..]
            && name.is_empty()
        {
            metadata.fields = std::mem::take(inner);
        }
        Some((id, metadata))
    }

    fn read_details(&mut self, bytes: &mut Bytes) -> Option<()> {
        bytes.take(16)?;
        self.fields = read_fields(bytes, Layout::V4, 0)?;
        loop {
            let (size, kind) = (bytes.u32_le()?, bytes.u8()?);
            let mut body = Bytes::new(bytes.take(size)?);
            match kind {
                1 => self.opcode = body.u8()?,
                2 => self.fields = read_fields(&mut body, Layout::V5, 0)?,
                _ => {}
            }
        }
    }

    fn read_v6_details(&mut self, bytes: &mut Bytes) -> Option<()> {
        self.fields = read_fields(bytes, Layout::V6, 0)?;
        let mut options = bytes.sized()?;
        loop {
            match options.u8()? {
                1 => self.opcode = options.u8()?,
                3 => _ = options.take(8)?,
                4 | 5 => _ = options.counted_utf8()?,
                6 => _ = (options.counted_utf8()?, options.counted_utf8()?),
                7 => _ = options.take(16)?,
                8 | 9 => _ = options.u8()?,
                _ => return None,
            }
        }
    }
}

fn read_fields(bytes: &mut Bytes, layout: Layout, depth: usize) -> Option<Vec<Field>> {
    let mut fields = Vec::new();
    for _ in 0..if layout == Layout::V6 { bytes.u16_le()?.into() } else { bytes.u32_le()? } {
        fields.push(match layout {
            Layout::V4 => Field { of: read_type(bytes, layout, depth)?, name: bytes.utf16()? },
            Layout::V5 => {
                let size = bytes.u32_le()?.checked_sub(4)?;
                let mut field = Bytes::new(bytes.take(size)?);
                Field { name: field.utf16()?, of: read_type(&mut field, layout, depth)? }
            }
            Layout::V6 => {
                let mut field = bytes.sized()?;
                Field { name: field.counted_utf8()?, of: read_type(&mut field, layout, depth)? }
            }
        });
    }
    Some(fields)
}

fn read_type(bytes: &mut Bytes, layout: Layout, depth: usize) -> Option<Type> {
    let code = if layout == Layout::V6 { bytes.u8()? } else { bytes.u32_le()?.try_into().ok()? };
    Some(match code {
        _ if depth == MAX_PAYLOAD_DEPTH => return None,
        1 => Type::Struct(read_fields(bytes, layout, depth + 1)?),
        19 | 22 | 24 | 25 if layout != Layout::V4 => {
            let element = Box::new(read_type(bytes, layout, depth + 1)?);
            let extent = match code {
                19 => Extent::Counted,
                22 => Extent::Fixed(bytes.u16_le()?),
                24 => Extent::Relative,
                _ => Extent::Absolute,
            };
            Type::Array(extent, element)
        }
        _ => Type::Plain(code),
    })
}
