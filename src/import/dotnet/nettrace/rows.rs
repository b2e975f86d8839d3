//! The rows of a block of events, which before version 6 also carry metadata.
//!
//! ```text
//! block       u16 header size, u16 flags (1: compressed), the rest of the header, rows
//! compressed  u8 flags, then varints; a field that is left out keeps its value from the row before
//!             01 metadata id; 02 sequence delta, capture thread, processor; 04 thread; 08 stack id; always time delta;
//!             10 activity id (16 bytes), or in version 6 a label list; 20 related activity id; 80 payload size; payload
//! plain       u32 size, u32 metadata id, u32 sequence, u64 thread, u64 capture thread, u32 processor, u32 stack id,
//!             u64 time, two activity ids or a u32 label list, u32 payload size, payload; padded to 4 before version 6
//! ```

use crate::import::codec::bytes::Bytes;

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub metadata: u32,
    /// Counts the capture thread's events from 1, lost ones too.
    pub sequence: u32,
    /// The thread that wrote the event. Both threads are ids, or in version 6 indexes.
    pub capture_thread: u64,
    pub thread: u64,
    pub stack: u32,
    pub ticks: u64,
    pub activity: u128,
    pub label_list: u32,
    payload_bytes: u64,
}

pub struct Rows<'a> {
    bytes: Bytes<'a>,
    is_v6: bool,
    is_compressed: bool,
    pub row: Row,
}

impl<'a> Rows<'a> {
    pub fn new(mut bytes: Bytes<'a>, is_v6: bool) -> Option<Self> {
        let (header_bytes, flags) = (bytes.u16_le()?, bytes.u16_le()?);
        bytes.take(header_bytes.checked_sub(4)?)?;
        Some(Self { bytes, is_v6, is_compressed: flags & 1 != 0, row: Row::default() })
    }

    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// Moves to the next row and gives its payload.
    #[inline]
    pub fn advance(&mut self) -> Option<Bytes<'a>> {
        if self.is_compressed { self.read_compressed() } else { self.read_plain() }.map(Bytes::new)
    }

    #[inline]
    fn read_compressed(&mut self) -> Option<&'a [u8]> {
        let (bytes, row) = (&mut self.bytes, &mut self.row);
        let flags = bytes.u8()?;
        if flags & 0x01 != 0 {
            row.metadata = bytes.varint()? as u32;
        }
        if flags & 0x02 != 0 {
            row.sequence = row.sequence.wrapping_add(bytes.varint()? as u32);
            row.capture_thread = bytes.varint()?;
            let _processor = bytes.varint()?;
        }
        row.sequence = row.sequence.wrapping_add(u32::from(self.is_v6 || row.metadata != 0));
        if flags & 0x04 != 0 {
            row.thread = bytes.varint()?;
        }
        if flags & 0x08 != 0 {
            row.stack = bytes.varint()? as u32;
        }
        row.ticks = row.ticks.wrapping_add(bytes.varint()?);
        match (flags & 0x10 != 0, self.is_v6) {
            (true, true) => row.label_list = bytes.varint()? as u32,
            (true, false) => row.activity = u128::from_le_bytes(bytes.array()?),
            (false, _) => {}
        }
        if flags & 0x20 != 0 && !self.is_v6 {
            bytes.take(16)?;
        }
        if flags & 0x80 != 0 {
            row.payload_bytes = bytes.varint()?;
        }
        bytes.take(row.payload_bytes)
    }

    fn read_plain(&mut self) -> Option<&'a [u8]> {
        let (bytes, row) = (&mut self.bytes, &mut self.row);
        let _size = bytes.u32_le()?;
        // The top bit says that no later row is earlier.
        (row.metadata, row.sequence) = (bytes.u32_le()? & (u32::MAX >> 1), bytes.u32_le()?);
        (row.thread, row.capture_thread) = (bytes.u64_le()?, bytes.u64_le()?);
        let _processor = bytes.u32_le()?;
        (row.stack, row.ticks) = (bytes.u32_le()?, bytes.u64_le()?);
        if self.is_v6 {
            row.label_list = bytes.u32_le()?;
        } else {
            row.activity = u128::from_le_bytes(bytes.array()?);
            bytes.take(16)?;
        }
        let size = bytes.u32_le()?;
        let payload = bytes.take(size)?;
        let padding = if self.is_v6 { 0 } else { size.wrapping_neg() as usize % 4 };
        bytes.take(padding.min(bytes.rest().len())).map(|_| payload)
    }
}
