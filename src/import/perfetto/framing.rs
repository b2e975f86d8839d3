//! Finds packets: each is the byte `0a`, a varint length and a `TracePacket`. There is no header.

use super::schema::trace_packet::*;
use super::schema::{clock, clock_snapshot, ftrace_event_bundle as bundle, process_tree, tree_process};
use crate::base::limits::MAX_RECORD_BYTES;
use crate::import::codec::protobuf::{Field, Fields, WireType, take_varint};

const PACKET_TAG: u8 = 0x0a;
const MAX_VARINT_BYTES: usize = 10;

/// After damage, reading resumes at a packet of up to this size with up to this many fields.
const RESUMED_PACKET_BYTES: usize = 1 << 20;
const RESUMED_PACKET_FIELDS: usize = 32;

const SNIFFED_PACKETS: usize = 16;

/// Nearly every packet has one of these.
const COMMONEST_FIELDS: [u32; 5] =
    [TRUSTED_PACKET_SEQUENCE_ID, TRACK_EVENT, TRACK_DESCRIPTOR, COMPRESSED_PACKETS, ZSTD_COMPRESSED_PACKETS];

pub enum Next<'a> {
    /// A packet, and the bytes that it takes with its frame.
    Packet(&'a [u8], usize),
    /// A packet that reaches past the end: what there is of it, and its length if that is there.
    Partial(&'a [u8], usize),
    Damage,
}

#[inline(always)]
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
#[rustfmt::skip]
fn wire_of(number: u32) -> Option<WireType> {
    match number {
        TRUSTED_UID | TIMESTAMP | TRUSTED_PACKET_SEQUENCE_ID | SEQUENCE_FLAGS | INCREMENTAL_STATE_CLEARED | MACHINE_ID
        | PREVIOUS_PACKET_DROPPED | TIMESTAMP_CLOCK_ID | TRUSTED_PID | FIRST_PACKET_ON_SEQUENCE => Some(WireType::Varint),
        FTRACE_EVENTS | PROCESS_TREE | INODE_FILE_MAP | CHROME_EVENTS | CLOCK_SNAPSHOT | SYS_STATS | PROCESS_STATS
        | TRACK_EVENT | INTERNED_DATA | TRACE_CONFIG..=POWER_RAILS | PROCESS_DESCRIPTOR..=SYSTEM_INFO | HEAP_GRAPH
        | COMPRESSED_PACKETS | GPU_COUNTER_EVENT | TRACE_PACKET_DEFAULTS | TRACK_DESCRIPTOR | PERF_SAMPLE
        | FRAME_TIMELINE_EVENT | ZSTD_COMPRESSED_PACKETS => Some(WireType::Bytes),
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
        FTRACE_EVENTS => {
            let [cpu, event, compact] = field.pick([bundle::CPU, bundle::EVENT, bundle::COMPACT_SCHED]);
            cpu.wire == WireType::Varint && [event.wire, compact.wire].contains(&WireType::Bytes)
        }
        PROCESS_TREE => field.get(process_tree::PROCESSES).get(tree_process::PID).wire == WireType::Varint,
        CLOCK_SNAPSHOT => field.get(clock_snapshot::CLOCKS).get(clock::CLOCK_ID).wire == WireType::Varint,
        TIMESTAMP | TRACE_CONFIG | SYNCHRONIZATION_MARKER | PROCESS_DESCRIPTOR..=SYSTEM_INFO => true,
        // A file of names for another trace has nothing else.
        MODULE_SYMBOLS | DEOBFUSCATION_MAPPING => field.wire == WireType::Bytes,
        number => COMMONEST_FIELDS.contains(&number),
    }
}

/// Whether these bytes start kernel events, names or compressed packets, which can be larger than all that is sniffed.
fn opens_bulk(mut field: &[u8]) -> bool {
    let tag = take_varint(&mut field).filter(|tag| tag & 7 == 2).zip(take_varint(&mut field));
    match tag.and_then(|(tag, _)| u32::try_from(tag >> 3).ok()) {
        // The tag of `cpu`, its value, and the tag of `event`, `compact_sched` or an earlier bundle's last time.
        Some(FTRACE_EVENTS) => matches!(field, [0x08, _, 0x12 | 0x22 | 0x48 | 0x50, ..]),
        // The tag of a path, of a package's name or of a class.
        Some(MODULE_SYMBOLS | DEOBFUSCATION_MAPPING) => matches!(field, [0x0a | 0x1a, ..]),
        // The first byte of each compression's own header.
        Some(COMPRESSED_PACKETS) => field.starts_with(&[0x78]),
        Some(ZSTD_COMPRESSED_PACKETS) => field.starts_with(&[0x28]),
        _ => false,
    }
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
        && Fields::new(packet).any(|field| COMMONEST_FIELDS.contains(&field.number))
}
