//! HPROF heap dumps of HotSpot, Dalvik and ART. The wire layout is in [`records`].
//!
//! Records come in any order, so the file is read twice: once for its objects, and once for their references, which can
//! then be resolved as they are met. Values stay in the file. One with several dumps is read again for each.

mod blocks;
mod classes;
mod dumps;
mod habits;
mod inspections;
mod layout;
mod objects;
mod reader;
mod records;
mod references;
mod roots;
mod scrub;
mod settle;
mod sizes;
mod symbols;
mod threads;
mod values;

use std::rc::Rc;

use blocks::Blocks;
use dumps::DumpStart;
use objects::Objects;
use records::{IdSize, Scanner};
pub use scrub::scrub;
use settle::settle;
use symbols::Symbols;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::steps::Pace;
use crate::base::warnings::WarningKind;
use crate::heap::Age;
use crate::import::codec::bytes::Bytes;
use crate::import::{Format, Recording};
use crate::source::Input;

const MAGIC: &[u8] = b"JAVA PROFILE ";
const HEADER_BYTES: usize = 31;

/// The share of the progress that the first pass takes.
const OBJECTS_READ: f64 = 0.3;

/// The shares of the rest at which its parts end.
const SETTLED: f64 = 0.15;
const REFERENCES_READ: f64 = 0.93;

/// The heap leaves one part in this many of the spare memory, so that its own room never ends a pass.
const UNCLAIMED_PART: u64 = 20;

pub const FORMAT: Format = Format {
    name: "hprof",
    recognise: |start| start.starts_with(MAGIC),
    read: |input, out| Box::pin(read(input, out)),
    revisits: true,
};

#[derive(Clone, Copy)]
struct Header {
    ids: IdSize,
    has_android_version: bool,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.clone();
    out.pace = pace.part(0.0, OBJECTS_READ);
    while out.more(input).await && input.window().len() < HEADER_BYTES {}
    let header = read_header(input, out)?;
    let (mut objects, is_cut) = read_objects(header, Rc::default(), u64::MAX, input, out).await;
    check_first_pass(&objects, is_cut, input, out)?;
    let (starts, pace) = (std::mem::take(&mut objects.dumps.all), pace.part(OBJECTS_READ, 1.0));
    if let [start] = starts[..] {
        add_heap(header, objects, (DumpStart { time_us: 0, ..start }, u64::MAX), is_cut, input, out, &pace).await;
        return Ok(());
    }
    let symbols = objects.symbols.clone();
    drop(objects);
    for (index, &start) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(u64::MAX, |next| next.offset);
        let pace = pace.part(index as f64 / starts.len() as f64, (index + 1) as f64 / starts.len() as f64);
        out.pace = pace.part(0.0, OBJECTS_READ);
        input.restart_at(start.offset);
        let (objects, is_cut) = read_objects(header, symbols.clone(), end, input, out).await;
        if !objects.is_empty() {
            add_heap(header, objects, (start, end), is_cut, input, out, &pace.part(OBJECTS_READ, 1.0)).await;
        }
        if out.out_of_memory {
            break;
        }
    }
    Ok(())
}

/// The first pass, up to the offset `end`. Also answers whether the dump should have gone on.
async fn read_objects(
    header: Header,
    symbols: Rc<Symbols>,
    end: u64,
    input: &mut Input,
    out: &mut Recording<'_>,
) -> (Objects, bool) {
    // Symbols come from a pass over the whole file, which has reported the damage.
    let (is_repeated, mut unheard) = (Rc::strong_count(&symbols) > 1, Default::default());
    let memory_bytes = out.spare_bytes() - out.spare_bytes() / UNCLAIMED_PART;
    let (mut objects, mut scanner) =
        (Objects::new(header.ids, symbols, out.file, memory_bytes), Scanner::new(header.ids, end));
    loop {
        let damage = if is_repeated { &mut unheard } else { &mut *out.warnings };
        scanner.scan(input, damage, &mut objects);
        if !scanner.wants_more(input) || !out.more(input).await {
            return (objects, scanner.is_cut(input));
        }
    }
}

/// Does all that follows the first pass, for the dump between `start` and `end`.
async fn add_heap(
    header: Header,
    mut objects: Objects,
    (start, end): (DumpStart, u64),
    is_cut: bool,
    input: &mut Input,
    out: &mut Recording<'_>,
    pace: &Pace,
) {
    let is_scrubbed = objects.symbols.is_scrubbed();
    let (info, time_ns) = (objects.builder.info(), 1000 * i64::from(start.time_us));
    (info.time_ns, info.renamable, info.lacks_values) = (Some(time_ns), true, is_scrubbed);
    info.age = out.info.wall_clock_ns.map(|start_ns| Age::WallClock(start_ns.saturating_add(time_ns)));
    info.incomplete =
        is_cut.then(|| "Only the start of the dump was read, so references and roots are missing.".into());
    let (file, settling) = (Blocks::new(input.stored()), pace.part(0.0, SETTLED));
    let mut references = settle(objects, file, header.has_android_version, is_cut, out.warnings, &settling).await;
    out.show_types(references.builder.heap(), &pace.part(SETTLED, SETTLED)).await;
    if references.has_room {
        out.pace = pace.part(SETTLED, REFERENCES_READ);
        input.restart_at(start.offset);
        let mut scanner = Scanner::new(header.ids, end);
        while scanner.wants_more(input) && out.more(input).await {
            // The first pass has reported the damage.
            scanner.scan(input, &mut Default::default(), &mut references);
        }
    }
    let mut builder = references.finish(out.warnings);
    // The file shows those of its last dump.
    if end == u64::MAX {
        out.info.facts.extend_from_slice(&builder.info().facts);
    }
    out.heaps.add(builder.finish(&pace.part(REFERENCES_READ, 1.0)).await);
}

fn read_header(input: &mut Input, out: &mut Recording) -> Result<Header> {
    let mut bytes = Bytes::new(input.window().get(MAGIC.len()..HEADER_BYTES).unwrap_or_default());
    let (Some(version), Some(id_bytes), Some(time_ms)) = (bytes.array::<6>(), bytes.u32_be(), bytes.u64_be()) else {
        return Err(Error::damaged("the dump ends inside its header", input.window().len() as u64));
    };
    let [b'1', b'.', b'0', b'.', minor @ b'1'..=b'3', 0] = version else {
        let version = String::from_utf8_lossy(Bytes::new(&version).until_nul().unwrap_or(&version));
        let message = format!("this is HPROF version {version}; Tideroot reads 1.0.1 to 1.0.3");
        return Err(Error::new(ErrorKind::UnsupportedVersion, message).at(MAGIC.len() as u64));
    };
    if id_bytes != 4 && id_bytes != 8 {
        return Err(Error::damaged(format!("the dump's ids have {id_bytes} bytes, not 4 or 8"), 19));
    }
    out.info.facts.push(("Version".to_owned(), format!("1.0.{}, {id_bytes}-byte ids", char::from(minor))));
    out.info.wall_clock_ns = i64::try_from(time_ms).ok().filter(|&ms| ms > 0).and_then(|ms| ms.checked_mul(1_000_000));
    input.consume(HEADER_BYTES);
    Ok(Header { ids: IdSize(id_bytes as u8), has_android_version: minor == b'3' })
}

fn check_first_pass(objects: &Objects, is_cut: bool, input: &Input, out: &mut Recording) -> Result<()> {
    let end = input.stored().size().min(input.offset().saturating_add(input.window().len() as u64));
    if objects.is_empty() {
        return Err(match out.out_of_memory {
            true => Error::new(ErrorKind::Limit, "the dump's names alone do not fit into the memory budget").at(end),
            false => Error::damaged("the dump ends before its first object; it was cut short, or holds no heap", end),
        });
    }
    if is_cut && !out.out_of_memory {
        out.warnings.note(WarningKind::Truncated, "The dump is cut short, so objects and chains may be missing", end);
    }
    Ok(())
}
