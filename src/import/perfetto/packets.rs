//! One `TracePacket`: its sequence's state first, then its time, then its data.
//!
//! ```text
//! 8 timestamp, 58 its clock     10 sequence, 98 machine       13 flags: 1 state cleared, 2 needs state
//! 41 state cleared (older)      42 packets before it lost     59 defaults, 12 interned data
//! ```
//!
//! Any other field is the data, of which a packet has one.

use super::clocks::Clocks;
use super::counters::{self, GpuCounters};
use super::events::Events;
use super::frames::FrameTimeline;
use super::ftrace::Ftrace;
use super::processes::Processes;
use super::samples::Samples;
use super::sequence::{Sequence, Sequences};
use super::tracks::Tracks;
use super::unread::{self, Unread};
use crate::base::warnings::{WarningKind, Warnings};
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::protobuf::{Field, Fields, WireType};
use crate::timeline::TimelineBuilder;

const ZLIB_PACKETS: u32 = 50;
pub const ZSTD_PACKETS: u32 = 133;

const STATE_CLEARED: u64 = 1;
const NEEDS_STATE: u64 = 2;

/// What it costs to read a packet of any size, in bytes of work.
const PACKET_WORK: u64 = 8;

/// What all kinds of data are read with.
pub struct Context<'a> {
    pub timeline: &'a mut TimelineBuilder,
    pub warnings: &'a mut Warnings,
    pub processes: &'a mut Processes,
    pub clocks: &'a mut Clocks,
    pub unread: &'a mut Unread,
    pub args: &'a mut Arguments,
    /// The packet's clock, if it has one, and its time on that clock.
    pub stamp: Option<(Option<u64>, i64)>,
    pub offset: u64,
}

impl Context<'_> {
    /// The packet's time on the trace's clock. `None`, with a warning, if it has none.
    #[inline]
    pub fn time_ns(&mut self) -> Option<i64> {
        if self.stamp.is_none() {
            self.skip("Events with no time were skipped");
        }
        self.stamp.map(|(clock, time_ns)| self.clocks.trace_time(clock, time_ns))
    }

    pub fn skip(&mut self, cause: &str) {
        self.warnings.note(WarningKind::Skipped, cause, self.offset);
    }

    pub fn check_whole(&mut self, fields: Fields) -> Option<()> {
        if !fields.rest().is_empty() {
            self.skip(MALFORMED);
        }
        fields.rest().is_empty().then_some(())
    }
}

const MALFORMED: &str = "Malformed packets were skipped";

#[derive(Default)]
struct Header<'a> {
    timestamp: Option<u64>,
    clock: Option<u64>,
    sequence: u64,
    machine: u64,
    flags: u64,
    follows_loss: bool,
    defaults: Option<&'a [u8]>,
    has_interned: bool,
    data: Field<'a>,
    /// A descriptor, snapshot or the like that shares the packet with other data.
    has_more_data: bool,
}

#[derive(Default)]
pub struct Reader {
    pub packet_count: u64,
    /// Bytes read and written so far.
    pub work: u64,
    sequences: Sequences,
    processes: Processes,
    clocks: Clocks,
    unread: Unread,
    args: Arguments,
    readers: DataReaders,
    is_settled: bool,
}

#[derive(Default)]
struct DataReaders {
    tracks: Tracks,
    events: Events,
    ftrace: Ftrace,
    gpu: GpuCounters,
    frames: FrameTimeline,
    samples: Samples,
    /// As of the recorder's latest statistics, which count from its start.
    lost_chunks: u64,
    facts: Vec<(String, String)>,
}

fn is_data(field: &Field) -> bool {
    field.wire == WireType::Bytes && !matches!(field.number, 12 | 59)
}

impl<'a> Header<'a> {
    #[inline]
    fn of(packet: &'a [u8]) -> Option<Self> {
        let (mut header, mut fields) = (Self::default(), Fields::new(packet));
        while let Some(field) = fields.next_inlined() {
            match field.number {
                8 => header.timestamp = Some(field.value),
                58 => header.clock = Some(field.value),
                10 => header.sequence = field.value,
                98 => header.machine = field.value,
                13 => header.flags |= field.value,
                41 if field.value != 0 => header.flags |= STATE_CLEARED,
                42 => header.follows_loss = field.value != 0,
                59 => header.defaults = Some(field.bytes),
                12 => header.has_interned = true,
                _ if is_data(&field) => {
                    header.has_more_data = header.data.is_present();
                    header.data = field;
                }
                _ => {}
            }
        }
        fields.rest().is_empty().then_some(header)
    }
}

impl Reader {
    /// Gives back compressed packets, which the caller is to unpack.
    #[inline]
    pub fn read<'a>(&mut self, packet: &'a [u8], offset: u64, out: &mut Recording) -> Option<Field<'a>> {
        self.packet_count += 1;
        self.work += PACKET_WORK + packet.len() as u64;
        let Some(header) = Header::of(packet) else {
            out.warnings.note(WarningKind::Skipped, MALFORMED, offset);
            return None;
        };
        if matches!(header.data.number, ZLIB_PACKETS | ZSTD_PACKETS) {
            return Some(header.data);
        }
        (self.processes.machine, self.clocks.machine) = (header.machine, header.machine);
        let (sequence, is_new) = self.sequences.get(header.machine, header.sequence);
        // Recorders mark the first packet of every sequence so too.
        if header.follows_loss && !is_new {
            out.warnings.note(WarningKind::LostEvents, "The recorder lost packets", offset);
        }
        if header.flags & STATE_CLEARED != 0 {
            sequence.clear();
        } else if header.follows_loss {
            sequence.is_valid = false;
        }
        header.defaults.inspect(|defaults| sequence.set_defaults(defaults, &mut self.readers.tracks));
        if header.has_interned && sequence.is_valid {
            Fields::new(packet).filter(|field| field.number == 12).for_each(|data| sequence.intern(data));
        }
        let all_data = || Fields::new(packet).filter(is_data);
        let snapshot = if header.has_more_data { all_data().find(|data| data.number == 6) } else { Some(header.data) };
        if let Some(snapshot) = snapshot.filter(|data| data.number == 6) {
            self.clocks.add_snapshot(snapshot, &mut sequence.clocks);
            if !header.has_more_data {
                return None;
            }
        }
        // A descriptor says all that it has to say by itself, whatever its flags claim.
        if header.flags & NEEDS_STATE != 0 && !sequence.is_valid && header.data.number != 60 {
            let cause = "Packets were skipped because names or times that they rely on were lost";
            out.warnings.note(WarningKind::LostEvents, cause, offset);
            return None;
        }
        let clock = header.clock.or(sequence.default_clock);
        self.args.start();
        let context = &mut Context {
            timeline: out.timeline,
            warnings: out.warnings,
            processes: &mut self.processes,
            stamp: header
                .timestamp
                .and_then(|timestamp| sequence.clocks.stamp(clock, self.clocks.scaled(clock, timestamp))),
            clocks: &mut self.clocks,
            unread: &mut self.unread,
            args: &mut self.args,
            offset,
        };
        if header.has_more_data {
            all_data().for_each(|data| self.readers.read(data, sequence, context));
        } else if header.data.is_present() {
            self.readers.read(header.data, sequence, context);
        }
        self.work += self.args.written_bytes() as u64 / 4;
        None
    }

    /// True once everything has been handed to the timeline.
    pub fn finish_some(&mut self, out: &mut Recording) -> bool {
        let DataReaders { tracks, events, ftrace, frames, lost_chunks, facts, .. } = &mut self.readers;
        if !std::mem::replace(&mut self.is_settled, true) {
            frames.finish(out);
            tracks.count_events(&mut self.processes);
            self.processes.settle(out.timeline);
            tracks.settle(&mut self.processes, out.timeline);
            self.clocks.finish(out);
            self.unread.report(out.warnings);
            let cause = "The recorder's buffer was full, so chunks of events were overwritten or dropped";
            out.warnings.count(WarningKind::LostEvents, cause, *lost_chunks, None);
            out.info.facts.append(facts);
            return false;
        }
        tracks.pour_some(out.timeline)
            && ftrace.finish_some(&mut self.processes, out.timeline)
            && events.finish_some(tracks, &mut self.processes, out)
    }
}

impl DataReaders {
    #[inline]
    fn read(&mut self, data: Field, sequence: &mut Sequence, context: &mut Context) {
        match data.number {
            11 => _ = self.events.read(data, sequence, &mut self.tracks, context),
            60 => self.tracks.describe(data, context),
            43 => _ = context.processes.describe_process(data, context.timeline),
            44 => {
                let thread = context.processes.describe_thread(data, context.timeline);
                sequence.home = Some(self.tracks.of_thread(thread, context));
                sequence.running_us = data.get(6).unsigned().map(|reference| reference as i64);
            }
            1 => self.ftrace.read(data, context),
            2 => context.processes.read_tree(data, context.timeline),
            7 => _ = counters::read_system(data, context),
            9 => _ = counters::read_processes(data, context),
            38 => _ = counters::read_battery(data, context),
            52 => _ = self.gpu.read(data, sequence, context),
            76 => _ = self.frames.read(data, context),
            66 => _ = self.samples.read_perf(data, sequence, context),
            54 => _ = self.samples.read_streaming(data, sequence, &self.tracks, context),
            61 => self.samples.read_symbols(data, context.timeline),
            35 => {
                let lost = data.each(1).flat_map(|buffer| buffer.pick([3, 18]));
                self.lost_chunks = lost.fold(0, |sum, chunks| sum.saturating_add(chunks.value));
            }
            45 => self.facts = system_facts(data),
            number if unread::is_bookkeeping(number) => {}
            number => match unread::packet_kind(number) {
                Some(kind) => context.unread.note(kind),
                None => context.skip("Packets of an unknown kind were skipped"),
            },
        }
    }
}

/// `SystemInfo`: 1 {1 system, 3 release, 4 machine}, 2 Android build, 4 recorder version.
fn system_facts(info: Field) -> Vec<(String, String)> {
    let [uname, build, recorder] = info.pick([1, 2, 4]);
    let system = uname.pick([1, 3, 4]).map(Field::text).join(" ");
    let facts = [("System", system.trim()), ("Android build", &build.text()), ("Recorder", &recorder.text())];
    facts.iter().filter(|(_, value)| !value.is_empty()).map(|&(name, value)| (name.into(), value.into())).collect()
}
