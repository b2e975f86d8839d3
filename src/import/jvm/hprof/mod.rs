//! HPROF heap dumps of HotSpot, Dalvik and ART. The wire layout is in [`records`].
//!
//! Records come in any order, so the file is read twice: once for its objects, and once for their references, which can
//! then be resolved as they are met. Values stay in the file.

mod blocks;
mod classes;
mod inspections;
mod layout;
mod objects;
mod records;
mod references;
mod roots;
mod settle;
mod symbols;
mod values;

use blocks::Blocks;
use objects::Objects;
use records::{IdSize, Scanner};
use settle::settle;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warnings::WarningKind;
use crate::import::codec::bytes::Bytes;
use crate::import::{Format, Recording};
use crate::source::Input;

const MAGIC: &[u8] = b"JAVA PROFILE ";
const HEADER_BYTES: usize = 31;

/// The shares of the progress at which the parts of the work end.
const OBJECTS_READ: f64 = 0.3;
const SETTLED: f64 = 0.4;
const REFERENCES_READ: f64 = 0.95;

/// The heap leaves one part in this many of the spare memory, so that its own room never ends a pass.
const UNCLAIMED_PART: u64 = 20;

pub const FORMAT: Format = Format {
    name: "hprof",
    recognise: |start| start.starts_with(MAGIC),
    read: |input, out| Box::pin(read(input, out)),
    revisits: true,
};

struct Header {
    ids: IdSize,
    has_android_version: bool,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let pace = out.pace.clone();
    out.pace = pace.part(0.0, OBJECTS_READ);
    while out.more(input).await && input.window().len() < HEADER_BYTES {}
    let Header { ids, has_android_version } = read_header(input, out)?;

    let mut objects = Objects::new(ids, out.file, out.spare_bytes() - out.spare_bytes() / UNCLAIMED_PART);
    let mut scanner = Scanner::new(ids);
    loop {
        objects.progress = input.progress();
        scanner.scan(input, out.warnings, |record, offset| objects.read(record, offset));
        if !out.more(input).await {
            break;
        }
    }
    let is_cut = scanner.is_cut(input);
    let heap_offset = end_first_pass(&mut objects, is_cut, input, out)?;

    let (file, settling) = (Blocks::new(input.stored()), pace.part(OBJECTS_READ, SETTLED));
    let mut references = settle(objects, file, has_android_version, is_cut, out.warnings, &settling).await;
    if references.has_room {
        out.pace = pace.part(SETTLED, REFERENCES_READ);
        input.restart_at(heap_offset);
        let mut scanner = Scanner::new(ids);
        while out.more(input).await {
            // The first pass has reported the damage.
            scanner.scan(input, &mut Default::default(), |record, _| {
                references.read(record);
                Some(())
            });
        }
    }
    let mut builder = references.finish(out.warnings);
    out.info.facts.extend_from_slice(&builder.info().facts);
    out.heaps.add(builder.finish(&pace.part(REFERENCES_READ, 1.0)).await);
    Ok(())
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

/// Gives the offset at which the second pass starts.
fn end_first_pass(objects: &mut Objects, is_cut: bool, input: &Input, out: &mut Recording) -> Result<u64> {
    let end = input.stored().size().min(input.offset().saturating_add(input.window().len() as u64));
    let has_objects = objects.builder.heap().node_count() > 0 || !objects.unstored.is_empty();
    let Some(heap_offset) = objects.heap_offset.filter(|_| has_objects) else {
        return Err(match out.out_of_memory {
            true => Error::new(ErrorKind::Limit, "the dump's names alone do not fit into the memory budget").at(end),
            false => Error::damaged("the dump ends before its first object; it was cut short, or holds no heap", end),
        });
    };
    let info = objects.builder.info();
    (info.time_ns, info.renamable) = (Some(0), true);
    if is_cut {
        info.incomplete = Some("Only the start of the dump was read, so references and roots are missing.".to_owned());
        if !out.out_of_memory {
            let cause = "The dump is cut short, so objects and chains may be missing";
            out.warnings.note(WarningKind::Truncated, cause, end);
        }
    }
    Ok(heap_offset)
}
