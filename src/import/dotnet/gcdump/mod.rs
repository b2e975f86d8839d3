//! `.gcdump`: one heap graph, serialised by PerfView's library. All integers are little-endian.
//!
//! ```text
//! text "!FastSerialization.1", begin "GCHeapDump", begin "Graphs.MemoryGraph", u64 bytes, u32 root node
//! u32 count × (text name, u32 usual size, text module)     types
//! u32 count × u32 offset                                   where each node lies in the blob
//! u32 length, blob
//! u32 count × u64 address
//! 4 bytes, f32 count multiplier, f32 size multiplier, two objects or 01 for each, text log, u64 time, text machine,
//! text process, u32 its id, 2 × u64, u32 count × f32       how many objects each of a type stands for
//!
//! begin  04 04 01, u32 version, u32 oldest reader, text name, 06
//! text   i32 count, or -1 for none, then that many UTF-16 units, each encoded alone as UTF-8
//! ```

mod graph;
mod heap;
mod root_nodes;

use graph::{FileType, Graph};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::memory;
use crate::base::warnings::WarningKind;
use crate::heap::{Age, HeapBuilder};
use crate::import::codec::bytes::Bytes;
use crate::import::{Format, Recording};
use crate::source::Input;

pub const FORMAT: Format = Format {
    name: "gcdump",
    recognise: |start| start.starts_with(SIGNATURE),
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
};

const SIGNATURE: &[u8] = b"\x14\0\0\0!FastSerialization.1";

/// 1970 in steps of 100 ns since the year 1.
const UNIX_EPOCH_TICKS: i64 = 621_355_968_000_000_000;

/// The shares of the progress at which the file is read and the builder is filled.
const READ: f64 = 0.3;
const FILLED: f64 = 0.9;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Section {
    #[default]
    Head,
    Types,
    Offsets,
    Blob,
    Addresses,
    Tail,
}

#[derive(Default)]
struct GcDump {
    section: Section,
    /// The items of this section that are yet to come.
    left: u32,
    graph: Graph,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let (pace, mut dump) = (out.pace.clone(), GcDump::default());
    out.pace = pace.part(0.0, READ);
    while out.more(input).await {
        dump.read_items(input)?;
    }
    // The graph is freed once the builder is filled, so even what is kept for questions may be borrowed.
    let mut builder = HeapBuilder::new(out.file, memory::free_bytes());
    dump.read_end(&mut builder, input, out)?;
    out.pace = pace.part(READ, FILLED);
    heap::fill(&mut builder, dump.graph, out).await;
    out.heaps.add(builder.finish(&pace.part(FILLED, 1.0)).await);
    Ok(())
}

/// Reads as many of the `left` numbers that are to come as are at hand. `None` if that is not one.
fn read_numbers<T, const N: usize>(
    bytes: &mut Bytes,
    left: &mut u32,
    numbers: &mut Vec<T>,
    number: impl Fn([u8; N]) -> T,
) -> Option<()> {
    let count = (bytes.rest().len() / N).clamp(1, *left as usize);
    let part = bytes.take(count * N)?;
    if numbers.len() + count > numbers.capacity() {
        // Doubling alone could pass the budget.
        let affordable = memory::free_bytes() / 2 / N as u64;
        numbers.reserve_exact(count.max(affordable.min((*left).into()).min(numbers.len() as u64) as usize));
    }
    numbers.extend(part.as_chunks().0.iter().map(|&bytes| number(bytes)));
    *left -= count as u32;
    Some(())
}

impl GcDump {
    fn read_items(&mut self, input: &mut Input) -> Result<()> {
        let (mut bytes, mut read) = (Bytes::new(input.window()), 0);
        while let Some(outcome) = self.read_item(&mut bytes) {
            outcome?;
            read = bytes.position();
        }
        input.consume(read);
        Ok(())
    }

    /// `None` if the bytes run out; the item is then read again. The short tail is left for the end.
    #[inline]
    fn read_item(&mut self, bytes: &mut Bytes) -> Option<Result<()>> {
        let graph = &mut self.graph;
        if self.left == 0 {
            (self.section, self.left) = match self.section {
                Section::Head => match read_head(bytes)? {
                    Ok(root) => {
                        graph.root = root;
                        (Section::Types, bytes.u32_le()?)
                    }
                    Err(error) => return Some(Err(error)),
                },
                Section::Types => (Section::Offsets, bytes.u32_le()?),
                Section::Offsets => (Section::Blob, bytes.u32_le()?),
                Section::Blob => (Section::Addresses, bytes.u32_le()?),
                Section::Addresses => (Section::Tail, 0),
                Section::Tail => return None,
            };
            return Some(Ok(()));
        }
        match self.section {
            Section::Types => {
                let (name, usual_bytes, module) = (text(bytes)?, bytes.u32_le()? as i32, text(bytes)?);
                let (name, module) = (graph.names.intern(&name), graph.names.intern(&module));
                graph.types.push(FileType { name, usual_bytes, module });
                self.left -= 1;
            }
            Section::Offsets => read_numbers(bytes, &mut self.left, &mut graph.offsets, u32::from_le_bytes)?,
            Section::Blob => read_numbers(bytes, &mut self.left, &mut graph.blob, u8::from_le_bytes)?,
            _ => read_numbers(bytes, &mut self.left, &mut graph.addresses, u64::from_le_bytes)?,
        }
        Some(Ok(()))
    }

    fn read_end(&mut self, builder: &mut HeapBuilder, input: &Input, out: &mut Recording) -> Result<()> {
        let end = input.offset() + input.window().len() as u64;
        if self.graph.blob.is_empty() {
            return Err(match out.out_of_memory {
                true => Error::new(ErrorKind::Limit, "the dump's tables do not fit the memory budget").at(end),
                false => Error::damaged("the dump ends before its first object", end),
            });
        }
        let tail = (self.section == Section::Tail)
            .then(|| read_tail(Bytes::new(input.window()), &mut self.graph, builder, out));
        if tail.flatten().is_none() && !out.out_of_memory {
            let cause = match self.section {
                Section::Tail => "The dump ends early, but its objects are all there",
                Section::Addresses => {
                    "The dump ends early: its objects are all there, but numbered for want of addresses"
                }
                _ => "The dump ends early, and its objects are numbered for want of addresses",
            };
            out.warnings.note(WarningKind::Truncated, cause, end);
        }
        Ok(())
    }
}

/// Gives the root node.
fn read_head(bytes: &mut Bytes) -> Option<Result<u32>> {
    let refuse = |kind, message: &str| Some(Err(Error::new(kind, message).at(SIGNATURE.len() as u64)));
    bytes.take(SIGNATURE.len())?;
    let (version, _, name) = begin(bytes)?;
    if name.ends_with("EventPipeFile") {
        return refuse(
            ErrorKind::UnsupportedVersion,
            "this is a .netperf trace of .NET Core 2; record a .nettrace instead",
        );
    } else if !name.ends_with("GCHeapDump") {
        return refuse(ErrorKind::UnknownFormat, "this is a file of PerfView, but no .gcdump");
    } else if version < 9 {
        return refuse(
            ErrorKind::UnsupportedVersion,
            &format!("this dump has version {version}; 9 and later are read"),
        );
    } else if begin(bytes)?.1 > 0 {
        return refuse(ErrorKind::UnsupportedVersion, "this dump has the graph of .NET Native, which is not read");
    }
    let _total_bytes = bytes.u64_le()?;
    bytes.u32_le().map(Ok)
}

fn read_tail(mut bytes: Bytes, graph: &mut Graph, builder: &mut HeapBuilder, out: &mut Recording) -> Option<()> {
    let (_pointer_size, count_multiplier, _size_multiplier) = (bytes.take(4)?, bytes.f32_le()?, bytes.f32_le()?);
    if count_multiplier > 1.0 {
        let share = format!("about 1 in {count_multiplier:.1}");
        let cause =
            format!("The dump holds a sample of the heap's objects, {share}; totals and retained sizes are estimates");
        out.warnings.note(WarningKind::NotRecorded, &cause, None);
    }
    skip_heap_descriptions(&mut bytes)?;
    let (_log, ticks) = (text(&mut bytes)?, bytes.u64_le()? as i64);
    out.info.wall_clock_ns = ticks.checked_sub(UNIX_EPOCH_TICKS).and_then(|ticks| ticks.checked_mul(100));
    if out.info.wall_clock_ns.is_some() {
        (builder.info().time_ns, builder.info().age) = (Some(0), out.info.wall_clock_ns.map(Age::WallClock));
        out.info.facts.push(("Time zone".to_owned(), "not recorded; taken as UTC".to_owned()));
    }
    for name in ["Machine", "Process"] {
        out.info.facts.extend(Some((name.to_owned(), text(&mut bytes)?)).filter(|fact| !fact.1.is_empty()));
    }
    let (_process_id, _memory_bytes, count) = (bytes.u32_le()?, bytes.take(16)?, bytes.u32_le()?);
    graph.multipliers = (0..count).map(|_| bytes.f32_le()).collect::<Option<_>>()?;
    Some(())
}

/// PerfView describes a JavaScript heap by nothing, and a .NET heap by its size and a list of segments.
fn skip_heap_descriptions(bytes: &mut Bytes) -> Option<()> {
    const NONE: u8 = 1;
    const KNOWN_TYPE: u8 = 2;
    const END: u8 = 6;
    for has_segments in [false, true] {
        if *bytes.rest().first()? != NONE {
            begin(bytes)?;
            for _ in 0..if has_segments { bytes.u64_le().and_then(|_| bytes.u32_le())? } else { 0 } {
                // Only the first segment spells out its type.
                if *bytes.rest().get(1)? == KNOWN_TYPE { bytes.take(6).map(drop) } else { begin(bytes).map(drop) }?;
                // Six addresses, and a seventh since there is a heap of pinned objects. Being aligned, none starts as an end does.
                bytes.take(48)?;
                bytes.take(if *bytes.rest().first()? == END { 1 } else { 9 })?;
            }
        }
        bytes.u8()?;
    }
    Some(())
}

/// Version, oldest reader and name.
fn begin(bytes: &mut Bytes) -> Option<(u32, u32, String)> {
    let (_tags, version, oldest_reader) = (bytes.take(3)?, bytes.u32_le()?, bytes.u32_le()?);
    let name = text(bytes)?;
    bytes.u8().map(|_| (version, oldest_reader, name))
}

fn text(bytes: &mut Bytes) -> Option<String> {
    let units = bytes.u32_le()? as i32;
    let mut length = 0;
    for _ in 0..units {
        length += (bytes.rest().get(length)?.leading_ones() as usize).clamp(1, 3);
    }
    bytes.take(length).map(|text| simd_cesu8::decode_lossy(text).into_owned())
}
