//! What a `TracePacket` says beside its data: its writer, its time and its flags.

use super::schema::trace_packet::*;
use crate::import::codec::protobuf::{Field, Fields, WireType, message};

#[derive(Default)]
pub struct Header<'a> {
    pub timestamp: Option<u64>,
    pub clock: Option<u64>,
    pub sequence: u64,
    pub machine: u64,
    pub flags: u64,
    /// It has more for its sequence's state than its flags.
    pub has_state: bool,
    pub data: Field<'a>,
    /// A descriptor, snapshot or the like that shares the packet with other data.
    pub has_more_data: bool,
}

impl<'a> Header<'a> {
    /// For a packet that has only a track event and the fields that go with every one.
    #[inline(always)]
    pub fn of_plain_event(packet: &'a [u8]) -> Option<Self> {
        let (mut header, mut fields, mut event) = (Self::default(), Fields::new(packet), None);
        // In the order of Perfetto's SDK and service. Any other takes more rounds.
        while let left @ 1.. = fields.rest().len() {
            header.timestamp = fields.expect_varint(TIMESTAMP).or(header.timestamp);
            header.clock = fields.expect_varint(TIMESTAMP_CLOCK_ID).or(header.clock);
            header.flags |= fields.expect_varint(SEQUENCE_FLAGS).unwrap_or(0);
            if event.is_none() {
                event = fields.expect_bytes(TRACK_EVENT);
            }
            fields.expect_varint(TRUSTED_UID);
            header.sequence = fields.expect_varint(TRUSTED_PACKET_SEQUENCE_ID).unwrap_or(header.sequence);
            fields.expect_varint(TRUSTED_PID);
            if fields.rest().len() == left {
                return None;
            }
        }
        Some(Self { data: Field { number: TRACK_EVENT, ..message(event?) }, ..header })
    }

    #[inline(never)]
    pub fn of(packet: &'a [u8]) -> Option<Self> {
        let (mut header, mut fields) = (Self::default(), Fields::new(packet));
        while let Some(field) = fields.next_inlined() {
            match field.number {
                TIMESTAMP => header.timestamp = Some(field.value),
                TIMESTAMP_CLOCK_ID => header.clock = Some(field.value),
                TRUSTED_PACKET_SEQUENCE_ID => header.sequence = field.value,
                MACHINE_ID => header.machine = field.value,
                SEQUENCE_FLAGS => header.flags |= field.value,
                INCREMENTAL_STATE_CLEARED | PREVIOUS_PACKET_DROPPED | TRACE_PACKET_DEFAULTS | INTERNED_DATA => {
                    header.has_state = true
                }
                _ if field.wire == WireType::Bytes => {
                    header.has_state |= field.number == CLOCK_SNAPSHOT;
                    header.has_more_data = header.data.is_present();
                    header.data = field;
                }
                _ => {}
            }
        }
        fields.rest().is_empty().then_some(header)
    }
}
