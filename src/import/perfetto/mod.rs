//! Perfetto's protobuf traces: a run of packets (`framing.rs`), each read by `packets.rs`.
//!
//! A packet can hold a compressed run of further packets, which are read in its place.

mod annotations;
mod atrace;
mod clocks;
mod counters;
mod events;
mod frames;
mod framing;
mod ftrace;
mod legacy;
mod merged;
mod packets;
mod processes;
mod samples;
mod sequence;
mod tracks;
mod unread;

use std::io::{Cursor, Read};

use super::{Format, Importer, Recording};
use crate::base::error::{Error, Result};
use crate::base::limits::{EXPANSION_GRACE_BYTES, MAX_EXPANSION};
use crate::base::steps::Progress;
use crate::base::warnings::WarningKind;
use crate::import::codec::protobuf::Field;
use crate::source::{Input, Zstd};
use framing::Next;
use packets::Reader;

pub(super) const FORMATS: &[Format] = &[Format {
    name: "perfetto",
    recognise: framing::recognise,
    read: |input, out| Box::pin(crate::import::in_steps(Perfetto::default(), input, out)),
    revisits: false,
}];

/// Dense indexes by a pair of ids from the file. One map type serves all, which keeps the module small.
type Index = hashbrown::HashMap<(u64, u64), u32>;

/// What an entry of an [`Index`] takes, with its share of the unused room.
const INDEX_ENTRY_BYTES: u64 = 64;

/// Bytes read and written in one step.
const WORK_PER_STEP: u64 = 512 << 10;

const UNPACKED_CHUNK_BYTES: usize = 256 << 10;

/// The packets inside a compressed one.
struct Unpacking {
    reader: Box<dyn Read>,
    buffer: Vec<u8>,
    consumed: usize,
    has_failed: bool,
    /// Of the outer packet.
    offset: u64,
    /// For all of the file's compressed packets up to the end of this one.
    unpacked_limit: u64,
}

#[derive(Default)]
struct Perfetto {
    reader: Reader,
    unpacking: Option<Unpacking>,
    unpacked_bytes: u64,
    /// Where the damage began that is being searched past.
    damage_offset: Option<u64>,
    is_finishing: bool,
}

impl Importer for Perfetto {
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        if !self.is_finishing {
            self.is_finishing = self.read(input, out);
            return Ok(Progress::Working(input.progress()));
        }
        if self.reader.packet_count == 0 {
            return Err(Error::damaged("the file ends inside its first packet", 0));
        }
        Ok(if self.reader.finish_some(out) { Progress::Done(()) } else { Progress::Working(1.0) })
    }
}

impl Perfetto {
    /// True once everything has been read.
    fn read(&mut self, input: &mut Input, out: &mut Recording) -> bool {
        let work_limit = self.reader.work + WORK_PER_STEP;
        while self.reader.work < work_limit {
            if out.out_of_memory {
                return true;
            } else if self.unpacking.is_some() {
                self.read_unpacked(work_limit, out);
                continue;
            } else if let Some(damage_offset) = self.damage_offset {
                let (passed, found) = framing::resume(input.window(), input.at_end());
                input.consume(passed);
                if found {
                    out.warnings.note(
                        WarningKind::Skipped,
                        "Damaged stretches of the file were skipped",
                        damage_offset,
                    );
                    self.damage_offset = None;
                } else {
                    if input.at_end() {
                        let cause = "The file is cut short or damaged, and no whole packet follows";
                        out.warnings.note(WarningKind::Truncated, cause, damage_offset);
                    }
                    return input.at_end();
                }
            }
            match framing::next(input.window()) {
                Next::Packet(packet, size) => {
                    let compressed = self.reader.read(packet, input.offset(), out);
                    self.unpacking = compressed.map(|field| Unpacking::new(field, input.offset()));
                    input.consume(size);
                }
                Next::Partial(..) if !input.at_end() || input.window().is_empty() => return input.at_end(),
                // A packet that reaches past the end may only have a damaged length.
                Next::Partial(..) | Next::Damage => {
                    self.damage_offset = Some(input.offset());
                    input.consume(1);
                }
            }
        }
        input.hold();
        false
    }

    fn read_unpacked(&mut self, work_limit: u64, out: &mut Recording) {
        let Some(inner) = &mut self.unpacking else { return };
        let problem = loop {
            if self.reader.work >= work_limit {
                return;
            }
            match framing::next(&inner.buffer[inner.consumed..]) {
                Next::Packet(packet, size) => {
                    if self.reader.read(packet, inner.offset, out).is_some() {
                        out.warnings.note(WarningKind::Skipped, "Packets compressed twice were skipped", inner.offset);
                    }
                    inner.consumed += size;
                }
                Next::Partial(..) if self.unpacked_bytes > inner.unpacked_limit => {
                    break Some("Compressed packets that unpack to thousands of times their size were skipped");
                }
                Next::Partial(..) => match inner.fill() {
                    (0, true) if inner.buffer.is_empty() => break None,
                    (0, _) => break Some(DAMAGED_COMPRESSION),
                    (count, _) => {
                        self.unpacked_bytes += count;
                        self.reader.work += count / 4;
                    }
                },
                Next::Damage => break Some(DAMAGED_COMPRESSION),
            }
        };
        problem.inspect(|cause| out.warnings.note(WarningKind::Skipped, cause, inner.offset));
        self.unpacking = None;
    }
}

const DAMAGED_COMPRESSION: &str = "Compressed packets are damaged, and were read as far as they go";

impl Unpacking {
    fn new(compressed: Field, offset: u64) -> Self {
        let bytes = Cursor::new(compressed.bytes.to_vec());
        let reader: Box<dyn Read> = match compressed.number {
            packets::ZSTD_PACKETS => Box::new(Zstd::new(bytes)),
            _ => Box::new(flate2::bufread::ZlibDecoder::new(bytes)),
        };
        let unpacked_limit = EXPANSION_GRACE_BYTES.max(MAX_EXPANSION * (offset + compressed.bytes.len() as u64));
        Self { reader, buffer: Vec::new(), consumed: 0, has_failed: false, offset, unpacked_limit }
    }

    /// How many bytes it added, and whether all went well. After a failure it adds none, and fails again.
    fn fill(&mut self) -> (u64, bool) {
        self.buffer.drain(..std::mem::take(&mut self.consumed));
        let before = self.buffer.len();
        let is_sound = !self.has_failed
            && self.reader.by_ref().take(UNPACKED_CHUNK_BYTES as u64).read_to_end(&mut self.buffer).is_ok();
        self.has_failed = !is_sound;
        ((self.buffer.len() - before) as u64, is_sound)
    }
}
