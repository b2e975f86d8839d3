//! The tables that rows refer to, and the sequence numbers that betray lost events.
//!
//! ```text
//! trace            8 × u16 UTC time, u64 ticks then, u64 ticks per second, u32 pointer size;
//!                  then u32 process, or in version 6 u32 count × (key, value)
//! stacks           u32 first id, u32 count × (u32 size, addresses, innermost first)
//! sequence point   u64 time, u32 count × (u64 thread, u32 sequence);
//!                  in version 6 u64 time, u32 flags, u32 count × (varint thread, varint sequence)
//! threads          (u16 size, varint index, items)…
//! removed threads  (varint index, varint sequence)…
//! label lists      u32 first id, u32 count × labels, of which the last has the top bit of its kind set
//! ```

use hashbrown::HashMap;

use super::blocks::Kind;
use super::bulk::HEAP_COMMAND;
use super::event::Event;
use super::metadata::Metadata;
use super::rows::{Row, Rows};
use super::runtime::Runtime;
use super::universal::SharedSymbols;
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::bytes::Bytes;
use crate::import::dotnet::encodings::ReadEncodings;

const FORGET_THREADS: u32 = 1;
const FORGET_METADATA: u32 = 2;

const LOST: &str = "The recorder dropped events; a larger `dotnet-trace collect --buffersize` prevents that";

#[derive(Default)]
pub struct Session {
    is_v6: bool,
    sync_ticks: u64,
    ns_per_tick: f64,
    pointer_bytes: u8,
    process_id: u64,
    metadata: HashMap<u32, Metadata>,
    stacks: HashMap<u32, Vec<u64>>,
    /// Activity id, and an opcode or 0.
    label_lists: HashMap<u32, (u128, u8)>,
    /// The process id and thread id of each index, in version 6.
    threads: HashMap<u64, (u64, u64)>,
    /// The sequence number and time of each capture thread's latest event.
    latest: HashMap<u64, (u32, i64)>,
    /// The time of the latest event or sequence point.
    now_ns: i64,
    runtimes: Vec<Runtime>,
    symbols: SharedSymbols,
    runtime_by_process: HashMap<u64, usize>,
}

impl Session {
    pub fn new(mut bytes: Bytes, is_v6: bool, out: &mut Recording) -> Option<Self> {
        out.info.wall_clock_ns = unix_ns(&mut Bytes::new(bytes.take(16)?));
        let (sync_ticks, ticks_per_second) = (bytes.u64_le()?, bytes.u64_le().filter(|&ticks| ticks > 0)?);
        let pointer_bytes = bytes.u32_le().filter(|size| matches!(size, 4 | 8))? as u8;
        let mut process_id = if is_v6 { 0 } else { bytes.u32_le()?.into() };
        for _ in 0..if is_v6 { bytes.u32_le()? } else { 0 } {
            let (key, value) = (bytes.counted_utf8()?, bytes.counted_utf8()?);
            if key == "ProcessId" {
                process_id = value.parse().unwrap_or(0);
            }
        }
        let ns_per_tick = 1e9 / ticks_per_second as f64;
        Some(Self { is_v6, sync_ticks, ns_per_tick, pointer_bytes, process_id, ..Self::default() })
    }

    /// `None` if the block is damaged; what came before the damage is kept.
    pub fn read_block(&mut self, kind: Kind, mut bytes: Bytes, offset: u64, out: &mut Recording) -> Option<()> {
        match kind {
            Kind::Events => {
                let mut rows = Rows::new(bytes, self.is_v6)?;
                while !rows.is_empty() {
                    let payload = rows.advance()?;
                    self.read_event(&rows.row, payload, offset, out);
                }
            }
            Kind::Metadata if self.is_v6 => {
                let _header = bytes.sized()?;
                while !bytes.is_empty() {
                    self.add_metadata(bytes.sized()?)?;
                }
            }
            Kind::Metadata => {
                let mut rows = Rows::new(bytes, false)?;
                while !rows.is_empty() {
                    self.add_metadata(rows.advance()?)?;
                }
            }
            Kind::Stacks => {
                let first = bytes.u32_le()?;
                for index in 0..bytes.u32_le()? {
                    let size = bytes.u32_le()?;
                    let mut stack = Bytes::new(bytes.take(size)?);
                    let addresses = std::iter::from_fn(|| stack.pointer(self.pointer_bytes)).collect();
                    self.stacks.insert(first.wrapping_add(index), addresses);
                }
            }
            Kind::SequencePoint => self.read_sequence_point(bytes, offset, out)?,
            Kind::Threads => {
                while !bytes.is_empty() {
                    self.add_thread(bytes.sized()?, out)?;
                }
            }
            Kind::RemovedThreads => {
                while !bytes.is_empty() {
                    let (thread, sequence) = (bytes.varint()?, bytes.varint()? as u32);
                    self.check_sequence(thread, sequence, 0, offset, out);
                    self.latest.remove(&thread);
                    self.threads.remove(&thread);
                }
            }
            Kind::LabelLists => {
                let first = bytes.u32_le()?;
                for index in 0..bytes.u32_le()? {
                    self.label_lists.insert(first.wrapping_add(index), read_labels(&mut bytes)?);
                }
            }
            Kind::Trace | Kind::Unknown => {}
        }
        Some(())
    }

    fn add_metadata(&mut self, bytes: Bytes) -> Option<()> {
        let (id, metadata) = Metadata::read(bytes, self.is_v6)?;
        self.metadata.insert(id, metadata);
        Some(())
    }

    fn add_thread(&mut self, mut bytes: Bytes, out: &mut Recording) -> Option<()> {
        let index = bytes.varint()?;
        let (mut name, mut process_id, mut thread_id) = (String::new(), self.process_id, index);
        loop {
            match bytes.u8() {
                Some(1) => name = bytes.counted_utf8()?,
                Some(2) => process_id = bytes.varint()?,
                Some(3) => thread_id = bytes.varint()?,
                Some(4) => _ = (bytes.counted_utf8()?, bytes.counted_utf8()?),
                _ => break,
            }
        }
        self.threads.insert(index, (process_id, thread_id));
        let (runtime, _) = self.locate(index, out);
        let threads = &mut self.runtimes[runtime].process.threads;
        let thread = threads.current(thread_id, out.timeline);
        threads.rename(thread, &name, out.timeline);
        Some(())
    }

    fn read_sequence_point(&mut self, mut bytes: Bytes, offset: u64, out: &mut Recording) -> Option<()> {
        (self.stacks, self.label_lists) = (HashMap::new(), HashMap::new());
        self.now_ns = self.time_ns(bytes.u64_le()?);
        let flags = if self.is_v6 { bytes.u32_le()? } else { 0 };
        for _ in 0..bytes.u32_le()? {
            let (thread, sequence) =
                if self.is_v6 { (bytes.varint()?, bytes.varint()? as u32) } else { (bytes.u64_le()?, bytes.u32_le()?) };
            self.check_sequence(thread, sequence, 0, offset, out);
        }
        if flags & FORGET_THREADS != 0 {
            (self.threads, self.latest) = (HashMap::new(), HashMap::new());
        }
        if flags & FORGET_METADATA != 0 {
            self.metadata = HashMap::new();
        }
        Some(())
    }

    fn read_event(&mut self, row: &Row, payload: Bytes, offset: u64, out: &mut Recording) {
        self.now_ns = self.time_ns(row.ticks);
        self.check_sequence(row.capture_thread, row.sequence, 1, offset, out);
        let (runtime, thread_id) = self.locate(row.thread, out);
        let (runtime, time_ns, pointer_bytes) = (&mut self.runtimes[runtime], self.now_ns, self.pointer_bytes);
        let read = self.metadata.get(&row.metadata).and_then(|metadata| {
            let (activity, opcode) = self.label_lists.get(&row.label_list).copied().unwrap_or((row.activity, 0));
            let opcode = if opcode == 0 { metadata.opcode } else { opcode };
            let stack = self.stacks.get(&row.stack).map_or(&[][..], Vec::as_slice);
            runtime.read(
                Event { metadata, time_ns, thread_id, stack, activity, opcode, pointer_bytes, payload },
                &mut self.symbols,
                out,
            )
        });
        if read.is_none() {
            out.warnings.note(
                WarningKind::Skipped,
                "Events that are too short or have no metadata were skipped",
                offset,
            );
            runtime.lose_events(thread_id, time_ns, time_ns, out.timeline);
        }
    }

    /// `step` is what the number has grown by if nothing is lost. One that has shrunk belongs to a new thread with the
    /// same id, or in a sequence point is only a lower bound.
    fn check_sequence(&mut self, thread: u64, sequence: u32, step: u32, offset: u64, out: &mut Recording) {
        let latest = self.latest.entry(thread).or_insert((0, 0));
        let (lost, since_ns) = (sequence.wrapping_sub(latest.0).wrapping_sub(step) as i32, latest.1);
        if step > 0 || lost > 0 {
            *latest = (sequence, self.now_ns);
        }
        if lost > 0 {
            out.warnings.count(WarningKind::LostEvents, LOST, lost as u64, offset);
            let (runtime, thread_id) = self.locate(thread, out);
            self.runtimes[runtime].lose_events(thread_id, since_ns, self.now_ns, out.timeline);
        }
    }

    /// The index of a thread's runtime, and the thread's id.
    fn locate(&mut self, thread: u64, out: &mut Recording) -> (usize, u64) {
        let (process_id, thread_id) = self.threads.get(&thread).copied().unwrap_or((self.process_id, thread));
        let runtime = *self.runtime_by_process.entry(process_id).or_insert_with(|| {
            self.runtimes.push(Runtime::new(process_id, out.timeline));
            self.runtimes.len() - 1
        });
        (runtime, thread_id)
    }

    /// Exact for the 104 days after the start.
    fn time_ns(&self, ticks: u64) -> i64 {
        (ticks.wrapping_sub(self.sync_ticks) as i64 as f64 * self.ns_per_tick) as i64
    }

    /// `is_cut` says that the file lacks its end mark.
    pub async fn finish(mut self, is_cut: bool, out: &mut Recording<'_>) {
        if !self.runtimes.iter().any(Runtime::has_heap) {
            let contents = match &self.runtimes[..] {
                [] => "no events".to_owned(),
                [only] => only.process.describe_contents(),
                all => format!("events of {} processes", all.len()),
            };
            let cause = format!("This trace has no heap dump; it holds {contents}. To record one: {HEAP_COMMAND}");
            out.warnings.note(WarningKind::NotRecorded, &cause, None);
        }
        out.pace = out.pace.part(1.0, 1.0);
        self.symbols.values_mut().for_each(|bodies| bodies.sort());
        for runtime in self.runtimes {
            out.pause(1.0).await;
            runtime.finish(is_cut, &self.symbols, out).await;
        }
    }
}

fn read_labels(bytes: &mut Bytes) -> Option<(u128, u8)> {
    let (mut activity, mut opcode) = (0, 0);
    loop {
        let kind = bytes.u8()?;
        match kind & 0x7f {
            1 => activity = u128::from_le_bytes(bytes.array()?),
            2 | 3 => _ = bytes.take(16)?,
            4 | 8 => _ = bytes.take(8)?,
            5 => _ = (bytes.counted_utf8()?, bytes.counted_utf8()?),
            6 => _ = (bytes.counted_utf8()?, bytes.varint()?),
            7 => opcode = bytes.u8()?,
            9 | 10 => _ = bytes.u8()?,
            _ => return None,
        }
        if kind & 0x80 != 0 {
            return Some((activity, opcode));
        }
    }
}

/// Year, month, day of the week, day, hour, minute, second and millisecond.
fn unix_ns(bytes: &mut Bytes) -> Option<i64> {
    let [year, month, _, day, hour, minute, second, ms] = [(); 8].map(|()| i64::from(bytes.u16_le().unwrap_or(0)));
    // Counted from March, a year ends with its leap day, and its months have 30.6 days on average.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469;
    ((((days * 24 + hour) * 60 + minute) * 60 + second) * 1000 + ms).checked_mul(1_000_000)
}
