//! EventPipe's `.nettrace`, versions 4 to 6: blocks of events, and of the metadata and stacks that events refer to.

mod blocks;
mod bulk;
mod clr;
mod collections;
mod event_source;
mod metadata;
mod mono_provider;
mod payload;
mod rows;
mod runtime;
mod session;
mod universal;

use blocks::{Frame, Framing, Kind};
use session::Session;

use crate::base::error::{Error, Result};
use crate::base::steps::Progress;
use crate::base::warnings::WarningKind;
use crate::import::{Format, Importer, Recording};
use crate::source::Input;

pub const FORMAT: Format = Format {
    name: "nettrace",
    recognise: |start| start.starts_with(b"Nettrace"),
    read: |input, out| Box::pin(crate::import::in_steps(Nettrace::default(), input, out)),
    revisits: false,
};

#[derive(Default)]
struct Nettrace {
    /// `None` until the file's first bytes have been read.
    framing: Option<Framing>,
    /// `None` until the trace block has.
    session: Option<Session>,
    is_read: bool,
    /// As of the last step of reading: summing over every process is too slow for each step of finishing.
    held_bytes: u64,
}

impl Importer for Nettrace {
    fn step(&mut self, input: &mut Input, out: &mut Recording) -> Result<Progress<()>> {
        if !self.is_read {
            self.read_blocks(input, out)?;
            return Ok(Progress::Working(input.progress()));
        }
        input.hold();
        let session = self.session.as_mut().ok_or_else(|| no_header(input.offset()))?;
        Ok(if session.finish(out) { Progress::Done(()) } else { Progress::Working(input.progress()) })
    }
}

fn no_header(offset: u64) -> Error {
    Error::damaged("the trace's header is cut short or damaged", offset)
}

impl Nettrace {
    fn read_blocks(&mut self, input: &mut Input, out: &mut Recording) -> Result<()> {
        if self.framing.is_none() {
            self.framing = Framing::read(input)?;
        }
        while let Some(framing) = &mut self.framing {
            let (frame, span) = framing.next(input.window(), input.offset(), input.at_end());
            let offset = input.offset() + span.start as u64;
            match (frame, &mut self.session) {
                (Frame::Wanting, _) => {
                    input.consume(span.end);
                    break;
                }
                (Frame::End, _) => {
                    self.is_read = true;
                    input.hold();
                    return Ok(());
                }
                (Frame::Block { kind: Kind::Trace, body, .. }, None) => {
                    self.session = Some(Session::new(body, framing.is_v6, out).ok_or_else(|| no_header(offset))?);
                }
                (_, None) => return Err(no_header(offset)),
                (Frame::Block { kind, body, is_cut }, Some(session)) => {
                    if session.read_block(kind, body, offset, out).is_none() && !is_cut {
                        out.warnings.note(WarningKind::Skipped, "The rest of a damaged block was skipped", offset);
                    }
                }
                (Frame::Damaged, _) => {
                    out.warnings.note(WarningKind::Skipped, "Bytes that are no block were skipped", offset)
                }
            }
            input.consume(span.end);
        }
        self.is_read = input.at_end();
        if let Some(session) = self.session.as_mut().filter(|_| self.is_read) {
            session.is_cut = true;
            if !out.out_of_memory {
                let cause = "The trace has no end: the process was killed, or the file was cut";
                out.warnings.note(WarningKind::Truncated, cause, input.offset() + input.window().len() as u64);
            }
        }
        Ok(())
    }
}
