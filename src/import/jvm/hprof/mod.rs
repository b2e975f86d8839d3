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
use references::References;
use settle::{Settled, settle};

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::steps::{Progress, Steps};
use crate::base::warnings::WarningKind;
use crate::heap::Heap;
use crate::import::codec::bytes::Bytes;
use crate::import::{Format, Importer, Recording};
use crate::source::Input;

const MAGIC: &[u8] = b"JAVA PROFILE ";
const HEADER_BYTES: usize = 31;

/// The shares of the progress at which the phases end.
const OBJECTS_READ: f64 = 0.3;
const SETTLED: f64 = 0.4;
const REFERENCES_READ: f64 = 0.95;

pub const FORMAT: Format = Format {
    name: "hprof",
    recognise: |start| start.starts_with(MAGIC),
    read: |input, out| Box::pin(crate::import::in_steps(Phase::Header, input, out)),
    revisits: true,
};

#[derive(Clone, Copy)]
struct Header {
    ids: IdSize,
    has_android_version: bool,
}

enum Phase {
    Header,
    Objects(Header, Scanner, Box<Objects>),
    /// With the offset of the heap's first segment.
    Settling(Header, u64, Steps<'static, Settled>),
    References(Scanner, Box<References>),
    Finishing(Steps<'static, Heap>),
}

impl Importer for Phase {
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        let (next, done) = match std::mem::replace(self, Self::Header) {
            Self::Header if input.window().len() < HEADER_BYTES && !input.at_end() => (Self::Header, 0.0),
            Self::Header => {
                let header = read_header(input, out)?;
                // The loader stops a file that leaves too little of the budget for questions.
                let objects = Objects::new(header.ids, out.file, out.spare_bytes() - out.spare_bytes() / 6);
                (Self::Objects(header, Scanner::new(header.ids), Box::new(objects)), 0.0)
            }
            Self::Objects(header, mut scanner, mut objects) => {
                objects.progress = input.progress();
                scanner.scan(input, out.warnings, |record, offset| objects.read(record, offset));
                let next = match input.at_end() {
                    true => start_settling(header, scanner.is_cut(input), *objects, input, out)?,
                    false => Self::Objects(header, scanner, objects),
                };
                (next, OBJECTS_READ * input.progress())
            }
            Self::Settling(header, heap_offset, mut steps) => match steps.step() {
                Progress::Working(done) => {
                    (Self::Settling(header, heap_offset, steps), OBJECTS_READ + (SETTLED - OBJECTS_READ) * done)
                }
                Progress::Done(Settled { references, warnings }) => {
                    warnings.into_iter().for_each(|(kind, cause, count)| out.warnings.count(kind, cause, count, None));
                    if references.has_room {
                        input.restart_at(heap_offset);
                        (Self::References(Scanner::new(header.ids), Box::new(references)), SETTLED)
                    } else {
                        (start_finishing(references, out), REFERENCES_READ)
                    }
                }
            },
            Self::References(mut scanner, mut references) => {
                // The first pass has reported the damage.
                scanner.scan(input, &mut Default::default(), |record, _| {
                    references.read(record);
                    Some(())
                });
                let next = match input.at_end() {
                    true => start_finishing(*references, out),
                    false => Self::References(scanner, references),
                };
                (next, SETTLED + (REFERENCES_READ - SETTLED) * input.progress())
            }
            Self::Finishing(mut steps) => match steps.step() {
                Progress::Working(done) => (Self::Finishing(steps), REFERENCES_READ + (1.0 - REFERENCES_READ) * done),
                Progress::Done(heap) => {
                    out.heaps.add(heap);
                    return Ok(Progress::Done(()));
                }
            },
        };
        *self = next;
        Ok(Progress::Working(done))
    }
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

fn start_settling(
    header: Header,
    is_cut: bool,
    mut objects: Objects,
    input: &Input,
    out: &mut Recording,
) -> Result<Phase> {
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
            out.warnings.note(
                WarningKind::Truncated,
                "The dump is cut short, so objects and chains may be missing",
                end,
            );
        }
    }
    let file = Blocks::new(input.stored());
    let steps = Steps::new(|pace| settle(objects, file, header.has_android_version, is_cut, pace));
    Ok(Phase::Settling(header, heap_offset, steps))
}

fn start_finishing(references: References, out: &mut Recording) -> Phase {
    let cause = "An instance's fields are not those of its class, so its references may be wrong";
    out.warnings.count(WarningKind::Skipped, cause, references.misfits, None);
    let has_met_all = references.has_met_all();
    let mut builder = references.finish();
    if !has_met_all {
        builder.give_up_edges();
    }
    out.info.facts.extend_from_slice(&builder.info().facts);
    Phase::Finishing(Steps::new(|pace| async move { builder.finish(&pace).await }))
}
