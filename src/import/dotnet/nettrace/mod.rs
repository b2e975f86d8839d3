//! EventPipe's `.nettrace`, versions 4 to 6: blocks of events, and of the metadata and stacks that events refer to.

mod blocks;
mod bulk;
mod clr;
mod collections;
mod event;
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
use crate::base::warnings::WarningKind;
use crate::import::{Format, Recording};
use crate::source::Input;

pub const FORMAT: Format = Format {
    name: "nettrace",
    recognise: |start| start.starts_with(b"Nettrace"),
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
};

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let (mut framing, mut session, mut has_end) = (None, None, false);
    while !has_end && out.more(input).await {
        if framing.is_none() {
            framing = Framing::read(input)?;
        }
        if let Some(framing) = &mut framing {
            has_end = read_blocks(framing, &mut session, input, out)?;
        }
    }
    let session = session.ok_or_else(|| no_header(input.offset()))?;
    if !has_end && !out.out_of_memory {
        let cause = "The trace has no end: the process was killed, or the file was cut";
        out.warnings.note(WarningKind::Truncated, cause, input.offset() + input.window().len() as u64);
    }
    session.finish(!has_end, out).await;
    Ok(())
}

fn no_header(offset: u64) -> Error {
    Error::damaged("the trace's header is cut short or damaged", offset)
}

/// Consumes the blocks in the window, of which the file's first starts the session. True at the end mark.
fn read_blocks(
    framing: &mut Framing,
    session: &mut Option<Session>,
    input: &mut Input,
    out: &mut Recording,
) -> Result<bool> {
    loop {
        let (frame, span) = framing.next(input.window(), input.offset(), input.at_end());
        let offset = input.offset() + span.start as u64;
        match (frame, &mut *session) {
            (Frame::Wanting, _) => {
                input.consume(span.end);
                return Ok(false);
            }
            (Frame::End, _) => return Ok(true),
            (Frame::Block { kind: Kind::Trace, body, .. }, None) => {
                *session = Some(Session::new(body, framing.is_v6, out).ok_or_else(|| no_header(offset))?);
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
}
