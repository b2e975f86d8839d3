//! Finds packets: each is the byte `0a`, a varint length and a `TracePacket`. There is no header.

use crate::base::limits::MAX_RECORD_BYTES;
use crate::import::codec::protobuf::{Field, Fields, WireType, take_varint};

const PACKET_TAG: u8 = 0x0a;
const MAX_VARINT_BYTES: usize = 10;

/// After damage, reading resumes at a packet of up to this size with up to this many fields.
const RESUMED_PACKET_BYTES: usize = 1 << 20;
const RESUMED_PACKET_FIELDS: usize = 32;

const SNIFFED_PACKETS: usize = 16;

pub enum Next<'a> {
    /// A packet, and the bytes that it takes with its frame.
    Packet(&'a [u8], usize),
    /// A packet that reaches past the end: what there is of it, and its length if that is there.
    Partial(&'a [u8], usize),
    Damage,
}

#[inline]
pub fn next(bytes: &[u8]) -> Next<'_> {
    let mut rest = match bytes {
        [] => return Next::Partial(&[], 0),
        [PACKET_TAG, rest @ ..] => rest,
        _ => return Next::Damage,
    };
    match take_varint(&mut rest) {
        Some(length) if length <= MAX_RECORD_BYTES as u64 => match rest.get(..length as usize) {
            Some(packet) => Next::Packet(packet, bytes.len() - rest.len() + packet.len()),
            None => Next::Partial(rest, length as usize),
        },
        None if rest.len() < MAX_VARINT_BYTES => Next::Partial(&[], 0),
        _ => Next::Damage,
    }
}

/// The wire type of the fields by which a packet is known.
fn wire_of(number: u32) -> Option<WireType> {
    match number {
        3 | 8 | 10 | 13 | 41 | 42 | 58 | 79 | 87 | 98 => Some(WireType::Varint),
        1 | 2 | 4..=7 | 9 | 11 | 12 | 33..=40 | 43..=45 | 50 | 52 | 56 | 59 | 60 | 66 | 76 | 133 => {
            Some(WireType::Bytes)
        }
        _ => None,
    }
}

fn fits(field: Field) -> bool {
    wire_of(field.number).is_none_or(|wire| wire == field.wire)
}

/// Other protocol buffers also start with a message in field 1, and text can start with a line feed. So the first
/// packets must have fields of the right types, one of them telling, and a byte that text does not have.
pub fn recognise(start: &[u8]) -> bool {
    let (mut rest, mut is_telling) = (start, false);
    for _ in 0..SNIFFED_PACKETS {
        let (packet, after) = match next(rest) {
            Next::Packet(packet, size) => (packet, Some(&rest[size..])),
            Next::Partial(packet, _) => (packet, None),
            Next::Damage => return false,
        };
        let mut fields = Fields::new(packet);
        if !fields.all(fits) || (after.is_some() && !fields.rest().is_empty()) {
            return false;
        }
        is_telling |= Fields::new(packet).any(is_telling_field) || (after.is_none() && opens_bulk(fields.rest()));
        rest = after.unwrap_or_default();
        if is_telling || rest.is_empty() {
            break;
        }
    }
    let is_text = |byte: &u8| *byte >= b' ' || b"\t\n\r\x0c\x1b".contains(byte);
    is_telling
        && matches!(rest.first(), None | Some(&PACKET_TAG))
        && !start[..start.len() - rest.len()].iter().all(is_text)
}

fn is_telling_field(field: Field) -> bool {
    match field.number {
        // The low numbers occur in every schema, so these need their own first field too.
        1 => {
            field.get(1).wire == WireType::Varint && field.pick([2, 4]).iter().any(|part| part.wire == WireType::Bytes)
        }
        2 | 6 => field.get(1).get(1).wire == WireType::Varint,
        number => matches!(number, 8 | 10 | 11 | 33 | 36 | 43..=45 | 50 | 60 | 133),
    }
}

/// Whether these bytes start kernel events or compressed packets, which can be larger than all that is sniffed.
fn opens_bulk(mut field: &[u8]) -> bool {
    let tag = take_varint(&mut field).filter(|tag| tag & 7 == 2).zip(take_varint(&mut field));
    let number = tag.map(|(tag, _)| tag >> 3);
    matches!(
        (number, field),
        (Some(1), [0x08, _, 0x12 | 0x22 | 0x48 | 0x50, ..]) | (Some(50), [0x78, ..]) | (Some(133), [0x28, ..])
    )
}

/// Looks for a packet after damage. Gives how many bytes certainly start none, and whether one follows them.
pub fn resume(bytes: &[u8], at_end: bool) -> (usize, bool) {
    for at in memchr::memchr_iter(PACKET_TAG, bytes) {
        match next(&bytes[at..]) {
            Next::Packet(packet, size) if packet.len() <= RESUMED_PACKET_BYTES && is_plausible(packet) => {
                match bytes.get(at + size) {
                    Some(&PACKET_TAG) => return (at, true),
                    None => return (at, at_end),
                    Some(_) => {}
                }
            }
            Next::Partial(_, length) if length <= RESUMED_PACKET_BYTES && !at_end => return (at, false),
            _ => {}
        }
    }
    (bytes.len(), false)
}

fn is_plausible(packet: &[u8]) -> bool {
    let mut fields = Fields::new(packet);
    fields.by_ref().take(RESUMED_PACKET_FIELDS).all(fits)
        && fields.rest().is_empty()
        && Fields::new(packet).any(|field| matches!(field.number, 10 | 11 | 50 | 60 | 133))
}
