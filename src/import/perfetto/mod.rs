//! Perfetto's protobuf traces: a run of packets (`framing.rs`), each read by `packets.rs`.
//!
//! A packet can hold a compressed run of further packets, which are read in its place.

mod annotations;
mod chromium;
mod clocks;
mod context;
mod counters;
mod events;
mod frame_timeline;
mod framing;
mod ftrace;
mod header;
mod heap_graph;
mod heap_profile;
mod java_classes;
mod legacy;
mod log;
mod marks;
mod merged;
mod packets;
mod processes;
mod samples;
mod sched;
mod schema;
mod scrub;
mod sequence;
mod stacks;
mod tracks;
mod unread;

use std::io::{Cursor, Read};

use super::common::kernel::{index, waiting};
use super::{Format, Recording};
use crate::base::error::{Error, Result};
use crate::base::limits::{EXPANSION_GRACE_BYTES, MAX_EXPANSION};
use crate::base::warnings::WarningKind;
use crate::import::codec::protobuf::Field;
use crate::source::{Input, Zstd};
use framing::Next;
use packets::Reader;
use schema::trace_packet::ZSTD_COMPRESSED_PACKETS;
pub(super) use scrub::scrub;

pub(super) const FORMATS: &[Format] = &[Format {
    name: "perfetto",
    recognise: framing::recognise,
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
}];

/// Bytes read and written in one step.
const WORK_PER_STEP: u64 = 512 << 10;

const UNPACKED_CHUNK_BYTES: u64 = 256 << 10;

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    // A recording starts in the middle of whatever runs.
    out.timeline.expect_missing_begins();
    let mut file = File::default();
    while out.more(input).await && (input.window().is_empty() || file.start_step(input, out)) {
        while file.pause_if_due(input, out).await {
            match file.read_window(input, out) {
                Some(compressed) => file.read_compressed(compressed, input, out).await,
                None if file.is_due() => {}
                None => break,
            }
        }
    }
    if !file.reader.has_packets {
        return Err(Error::damaged("the file ends inside its first packet", 0));
    }
    file.reader.finish(out).await;
    Ok(())
}

#[derive(Default)]
struct File {
    reader: Reader,
    /// Of all compressed packets so far.
    unpacked_bytes: u64,
    /// Where the damage began that is being searched past.
    damage_offset: Option<u64>,
}

struct Compressed {
    packets: Box<dyn Read>,
    offset: u64,
    /// For all of the file's compressed packets up to the end of this one.
    unpacked_limit: u64,
}

impl Compressed {
    fn new(field: Field, offset: u64) -> Self {
        let bytes = Cursor::new(field.bytes.to_vec());
        let packets: Box<dyn Read> = match field.number {
            ZSTD_COMPRESSED_PACKETS => Box::new(Zstd::new(bytes)),
            _ => Box::new(flate2::bufread::ZlibDecoder::new(bytes)),
        };
        let unpacked_limit = EXPANSION_GRACE_BYTES.max(MAX_EXPANSION * (offset + field.bytes.len() as u64));
        Self { packets, offset, unpacked_limit }
    }
}

impl File {
    fn is_due(&self) -> bool {
        self.reader.work >= WORK_PER_STEP
    }

    /// False once the budget is spent.
    fn start_step(&mut self, input: &mut Input, out: &mut Recording) -> bool {
        self.reader.work = 0;
        if !out.out_of_memory && input.offset() > 0 && out.spare_bytes() <= self.reader.bytes_to_finish() {
            out.stop_at_budget(input);
        }
        !out.out_of_memory
    }

    /// False once the budget is spent.
    async fn pause_if_due(&mut self, input: &mut Input, out: &mut Recording<'_>) -> bool {
        if self.is_due() {
            out.pause(input.progress()).await;
            self.start_step(input, out);
        }
        !out.out_of_memory
    }

    /// Reads whole packets until a pause is due, or one is compressed.
    #[inline(never)]
    fn read_window(&mut self, input: &mut Input, out: &mut Recording) -> Option<Compressed> {
        while !self.is_due() {
            if let Some(offset) = self.damage_offset {
                let (passed, found) = framing::resume(input.window(), input.at_end());
                input.consume(passed);
                if found {
                    out.warnings.note(WarningKind::Skipped, "Damaged stretches of the file were skipped", offset);
                } else if input.at_end() {
                    let cause = "The file is cut short or damaged, and no whole packet follows";
                    out.warnings.note(WarningKind::Truncated, cause, offset);
                } else {
                    break;
                }
                self.damage_offset = None;
            }
            input.consume(self.reader.read_run(input.window(), WORK_PER_STEP, input.offset(), false, out));
            match framing::next(input.window()) {
                Next::Packet(packet, size) => {
                    let offset = input.offset();
                    let compressed = self.reader.read(packet, offset, out).map(|field| Compressed::new(field, offset));
                    input.consume(size);
                    if compressed.is_some() {
                        return compressed;
                    }
                }
                Next::Partial(..) if !input.at_end() || input.window().is_empty() => break,
                // A packet that reaches past the end may only have a damaged length.
                Next::Partial(..) | Next::Damage => {
                    self.damage_offset = Some(input.offset());
                    input.consume(1);
                }
            }
        }
        None
    }

    async fn read_compressed(&mut self, compressed: Compressed, input: &mut Input, out: &mut Recording<'_>) {
        const DAMAGED: &str = "Compressed packets are damaged, and were read as far as they go";
        let Compressed { mut packets, offset, unpacked_limit } = compressed;
        let (mut buffer, mut consumed, mut is_sound) = (Vec::new(), 0, true);
        let problem = loop {
            consumed += self.read_unpacked(&buffer[consumed..], offset, out);
            match framing::next(&buffer[consumed..]) {
                Next::Packet(..) => {}
                Next::Partial(..) if self.unpacked_bytes > unpacked_limit => {
                    break "Compressed packets that unpack to thousands of times their size were skipped";
                }
                Next::Partial(..) if is_sound => {
                    buffer.drain(..std::mem::take(&mut consumed));
                    let before = buffer.len();
                    is_sound = packets.by_ref().take(UNPACKED_CHUNK_BYTES).read_to_end(&mut buffer).is_ok();
                    match (buffer.len() - before) as u64 {
                        0 if is_sound && buffer.is_empty() => return,
                        0 => break DAMAGED,
                        count => {
                            self.unpacked_bytes += count;
                            self.reader.work += count / 4;
                        }
                    }
                }
                Next::Partial(..) | Next::Damage => break DAMAGED,
            }
            if !self.pause_if_due(input, out).await {
                return;
            }
        };
        out.warnings.note(WarningKind::Skipped, problem, offset);
    }

    /// Reads whole packets until a pause is due, and gives the bytes that they took.
    #[inline(never)]
    fn read_unpacked(&mut self, bytes: &[u8], offset: u64, out: &mut Recording) -> usize {
        let mut consumed = 0;
        while !self.is_due()
            && let Next::Packet(packet, size) = framing::next(&bytes[consumed..])
        {
            if self.reader.read(packet, offset, out).is_some() {
                out.warnings.note(WarningKind::Skipped, "Packets compressed twice were skipped", offset);
            }
            consumed += size;
            consumed += self.reader.read_run(&bytes[consumed..], WORK_PER_STEP, offset, true, out);
        }
        consumed
    }
}
