//! One `TracePacket`: its sequence's state first, then its time, then its data, of which a packet has one.

use super::clocks::Clocks;
use super::context::{Context, MALFORMED};
use super::counters::{self, GpuCounters};
use super::events::Events;
use super::frame_timeline::FrameTimeline;
use super::framing::{self, Next};
use super::ftrace::Ftrace;
use super::header::Header;
use super::heap_graph::HeapGraphs;
use super::heap_profile::HeapProfiles;
use super::java_classes;
use super::log;
use super::processes::Processes;
use super::samples::Samples;
use super::schema::trace_packet::*;
use super::schema::{sequence_flags, trace_config, trace_stats, track_descriptor};
use super::sequence::{Sequence, Sequences};
use super::stacks;
use super::tracks::Tracks;
use super::unread::Unread;
use super::waiting::WAITING_EVENT_BYTES;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::arguments::Arguments;
use crate::import::codec::protobuf::{Field, Fields, WireType, message, named, pick};
use crate::import::common::kernel::drawing::Drawing;

/// What a CPU sample takes to be put in order and drawn.
const SAMPLE_BYTES: u64 = 32;

/// What it costs to read a packet of any size, in bytes of work.
const PACKET_WORK: u64 = 8;

/// A longer list says nothing of which app is under study.
const MAX_TRACED_APPS: usize = 64;

#[derive(Default)]
pub struct Reader {
    pub has_packets: bool,
    /// Bytes read and written in this step.
    pub work: u64,
    sequences: Sequences,
    processes: Processes,
    clocks: Clocks,
    unread: Unread,
    args: Arguments,
    readers: DataReaders,
}

#[derive(Default)]
struct DataReaders {
    tracks: Tracks,
    events: Events,
    ftrace: Ftrace,
    gpu: GpuCounters,
    frames: FrameTimeline,
    drawing: Drawing,
    samples: Samples,
    heap_profiles: HeapProfiles,
    heap_graphs: HeapGraphs,
    /// Symbols or original names, which may be for another file.
    has_names: bool,
    /// As of the recorder's latest statistics, which count from its start.
    lost_chunks: u64,
    facts: Vec<(String, String)>,
}

fn is_data(field: &Field) -> bool {
    field.wire == WireType::Bytes && !matches!(field.number, INTERNED_DATA | TRACE_PACKET_DEFAULTS)
}

impl Reader {
    /// Reads the plain track events at the start of `bytes` that come from the writer of the packet before, until
    /// `most_work` is done, and gives the bytes that they took. Packets come in long runs from one writer, so what
    /// [`Self::read`] looks up for each is looked up once. The bytes are at `offset`, or were unpacked from there.
    ///
    /// Only what nearly every event needs is inlined here. An engine runs a function slowly until it has optimised it,
    /// which takes the longer the larger it is.
    #[inline(never)]
    pub fn read_run(
        &mut self,
        bytes: &[u8],
        most_work: u64,
        offset: u64,
        is_unpacked: bool,
        out: &mut Recording,
    ) -> usize {
        let Some((writer @ (0, _), sequence)) = self.sequences.current().filter(|it| it.1.is_valid) else { return 0 };
        let (DataReaders { events, tracks, .. }, mut consumed) = (&mut self.readers, 0);
        let context = &mut Context {
            timeline: out.timeline,
            profile: out.profile,
            renames: &mut out.heaps.renames,
            writer,
            warnings: out.warnings,
            processes: &mut self.processes,
            stamp: None,
            clocks: &mut self.clocks,
            unread: &mut self.unread,
            args: &mut self.args,
            offset: 0,
        };
        while self.work < most_work
            && let Next::Packet(packet, size) = framing::next(&bytes[consumed..])
            && let Some(header) = Header::of_plain_event(packet)
            && header.sequence == writer.1
            && header.flags & sequence_flags::INCREMENTAL_STATE_CLEARED == 0
        {
            context.stamp = stamp(&header, sequence, context.clocks);
            context.offset = offset + if is_unpacked { 0 } else { consumed as u64 };
            events.read_commonest(header.data.bytes, sequence, tracks, context);
            self.work += PACKET_WORK + (size + context.args.written_bytes() / 4) as u64;
            consumed += size;
        }
        consumed
    }

    /// Gives back compressed packets, which the caller is to unpack.
    #[inline(never)]
    pub fn read<'a>(&mut self, packet: &'a [u8], offset: u64, out: &mut Recording) -> Option<Field<'a>> {
        self.has_packets = true;
        self.work += PACKET_WORK + packet.len() as u64;
        let Some(header) = Header::of(packet) else {
            out.warnings.note(WarningKind::Skipped, MALFORMED, offset);
            return None;
        };
        if matches!(header.data.number, COMPRESSED_PACKETS | ZSTD_COMPRESSED_PACKETS) {
            return Some(header.data);
        }
        (self.processes.machine, self.clocks.machine) = (header.machine, header.machine);
        let (sequence, is_new) = self.sequences.get(header.machine, header.sequence);
        if header.has_state || header.flags & sequence_flags::INCREMENTAL_STATE_CLEARED != 0 {
            let follows_loss = update_state(packet, header.flags, sequence, &mut self.clocks, &mut self.readers.tracks);
            // Recorders mark the first packet of every sequence so too.
            if follows_loss && !is_new {
                out.warnings.note(WarningKind::LostEvents, "The recorder lost packets", offset);
            }
            if header.data.number == CLOCK_SNAPSHOT && !header.has_more_data {
                return None;
            }
        }
        // A descriptor says all that it has to say by itself, whatever its flags claim.
        if header.flags & sequence_flags::NEEDS_INCREMENTAL_STATE != 0
            && !sequence.is_valid
            && header.data.number != TRACK_DESCRIPTOR
        {
            let cause = "Packets were skipped because names or times that they rely on were lost";
            out.warnings.note(WarningKind::LostEvents, cause, offset);
            return None;
        }
        self.args.start();
        let context = &mut Context {
            timeline: out.timeline,
            profile: out.profile,
            renames: &mut out.heaps.renames,
            writer: (header.machine, header.sequence),
            warnings: out.warnings,
            processes: &mut self.processes,
            stamp: stamp(&header, sequence, &self.clocks),
            clocks: &mut self.clocks,
            unread: &mut self.unread,
            args: &mut self.args,
            offset,
        };
        if header.data.number == TRACK_EVENT && !header.has_more_data {
            self.readers.events.read(header.data.bytes, sequence, &mut self.readers.tracks, context);
        } else {
            self.readers.read_all(packet, sequence, context);
        }
        self.work += self.args.written_bytes() as u64 / 4;
        None
    }

    /// What [`Self::finish`] will need.
    pub fn bytes_to_finish(&self) -> u64 {
        let DataReaders { tracks, events, ftrace, frames, samples, .. } = &self.readers;
        (tracks.waiting_count() + events.frames.waiting_count()) as u64 * WAITING_EVENT_BYTES
            + samples.count() as u64 * SAMPLE_BYTES
            + ftrace.bytes_to_finish()
            + frames.bytes_to_finish()
    }

    pub async fn finish(self, out: &mut Recording<'_>) {
        let Self { mut processes, clocks, unread, readers, .. } = self;
        let DataReaders {
            mut tracks,
            events,
            mut ftrace,
            frames,
            mut drawing,
            samples,
            heap_profiles,
            heap_graphs,
            has_names,
            lost_chunks,
            facts,
            ..
        } = readers;
        ftrace.replay(&mut processes, &mut drawing, out).await;
        frames.finish(&mut drawing, &mut processes, out);
        tracks.count_events(&mut processes);
        processes.settle(out.timeline);
        samples.finish(out);
        let has_allocations = !heap_profiles.is_empty();
        heap_profiles.finish(&mut processes, out);
        clocks.finish(out);
        let cause = "The recorder's buffer was full, so chunks of events were overwritten or dropped";
        out.warnings.count(WarningKind::LostEvents, cause, lost_chunks, None);
        out.info.facts.extend(facts);
        tracks.finish(&mut processes, out).await;
        ftrace.finish(&mut processes, out).await;
        events.frames.finish(&mut tracks, &mut processes, out).await;
        events.legacy.finish(out).await;
        drawing.finish(&mut processes, out);
        let has_heaps = heap_graphs.finish(&mut processes, out).await;
        let shows_any = has_allocations || has_heaps || out.timeline.extent(out.file).is_some();
        out.info.is_helper = has_names && !shows_any;
        unread.report(shows_any, out);
    }
}

/// For [`Context::stamp`]. It moves an incremental clock on.
#[inline(always)]
fn stamp(header: &Header, sequence: &mut Sequence, clocks: &Clocks) -> Option<(Option<u64>, i64)> {
    let clock = header.clock.or(sequence.default_clock);
    sequence.clocks.stamp(clock, clocks.scaled(clock, header.timestamp?))
}

/// Takes in what a packet says of its sequence and of the clocks. True if packets before it were lost.
#[inline(never)]
fn update_state(packet: &[u8], flags: u64, sequence: &mut Sequence, clocks: &mut Clocks, tracks: &mut Tracks) -> bool {
    let packet = message(packet);
    let [cleared, dropped, defaults, snapshot] =
        packet.pick([INCREMENTAL_STATE_CLEARED, PREVIOUS_PACKET_DROPPED, TRACE_PACKET_DEFAULTS, CLOCK_SNAPSHOT]);
    if cleared.value != 0 || flags & sequence_flags::INCREMENTAL_STATE_CLEARED != 0 {
        sequence.clear();
    } else if dropped.value != 0 {
        sequence.is_valid = false;
    }
    if defaults.is_present() {
        sequence.set_defaults(defaults.bytes, tracks);
    }
    if sequence.is_valid {
        packet.each(INTERNED_DATA).for_each(|data| sequence.intern(data));
    }
    if snapshot.wire == WireType::Bytes {
        clocks.add_snapshot(snapshot, &mut sequence.clocks);
    }
    dropped.value != 0
}

impl DataReaders {
    #[inline(never)]
    fn read_all(&mut self, packet: &[u8], sequence: &mut Sequence, context: &mut Context) {
        Fields::new(packet).filter(is_data).for_each(|data| self.read(data, sequence, context));
    }

    fn read(&mut self, data: Field, sequence: &mut Sequence, context: &mut Context) {
        match data.number {
            TRACK_EVENT => _ = self.events.read(data.bytes, sequence, &mut self.tracks, context),
            TRACK_DESCRIPTOR => {
                let node = self.tracks.describe(data, context);
                let thread = data.get(track_descriptor::THREAD);
                if thread.is_present() {
                    sequence.describe_thread(node, thread);
                }
            }
            REMOTE_CLOCK_SYNC => context.clocks.add_remote_sync(data),
            PROCESS_DESCRIPTOR => _ = context.processes.describe_process(data, context.timeline),
            THREAD_DESCRIPTOR => {
                let thread = context.processes.describe_thread(data, context.timeline);
                sequence.describe_thread(self.tracks.of_thread(thread, context), data);
            }
            FTRACE_EVENTS => self.ftrace.read(data, sequence, context),
            ANDROID_LOG => log::read(data, context),
            TRACE_CONFIG => self.drawing.chosen_apps = traced_apps(data),
            PROCESS_TREE => context.processes.read_tree(data, context.timeline),
            SYS_STATS => _ = counters::read_system(data, context),
            PROCESS_STATS => _ = counters::read_processes(data, context),
            BATTERY => _ = counters::read_battery(data, context),
            GPU_COUNTER_EVENT => _ = self.gpu.read(data, sequence, context),
            FRAME_TIMELINE_EVENT => _ = self.frames.read(data, context),
            PERF_SAMPLE => _ = self.samples.read_perf(data, sequence, context),
            STREAMING_PROFILE_PACKET => _ = self.samples.read_streaming(data, sequence, &self.tracks, context),
            PROFILE_PACKET => self.heap_profiles.read(data, sequence, context),
            HEAP_GRAPH => self.heap_graphs.read(data, context),
            DEOBFUSCATION_MAPPING => {
                self.has_names = true;
                java_classes::read_renames(data, context.renames);
            }
            MODULE_SYMBOLS => {
                self.has_names = true;
                stacks::read_symbols(data, context.profile);
            }
            TRACE_STATS => {
                let numbers = named! { chunks_overwritten = 3, chunks_discarded = 18 };
                let lost = data.each(trace_stats::BUFFER_STATS).flat_map(|buffer| buffer.pick(numbers));
                self.lost_chunks = lost.fold(0, |sum, chunks| sum.saturating_add(chunks.value));
            }
            SYSTEM_INFO => self.facts = system_facts(data),
            number => context.unread.note_packet(number),
        }
    }
}

fn traced_apps(config: Field) -> Vec<String> {
    let [source_config, ftrace_config, atrace_apps] = named! { config = 1, ftrace_config = 100, atrace_apps = 3 };
    let sources = config.each(trace_config::DATA_SOURCES).map(|source| source.get(source_config).get(ftrace_config));
    sources
        .flat_map(|source| source.each(atrace_apps))
        .take(MAX_TRACED_APPS)
        .map(|app| app.text().into_owned())
        .collect()
}

fn system_facts(info: Field) -> Vec<(String, String)> {
    pick! { info => utsname = 1, android_build_fingerprint = 2, tracing_service_version = 4 }
    let system = utsname.pick(named! { sysname = 1, release = 3, machine = 4 }).map(Field::text).join(" ");
    let (build, recorder) = (android_build_fingerprint.text(), tracing_service_version.text());
    let facts = [("System", system.trim()), ("Android build", &build), ("Recorder", &recorder)];
    facts.iter().filter(|(_, value)| !value.is_empty()).map(|&(name, value)| (name.into(), value.into())).collect()
}
