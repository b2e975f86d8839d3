//! The kernel's trace as text: plain, compressed by `atrace -z`, or inside a page that systrace wrote.

mod compressed;
mod html;

use super::common::kernel::text::{self, Reader};
use super::{Format, Recording, SNIFFED_BYTES};
use crate::base::error::{Error, ErrorKind, Result};
use crate::source::Input;
use compressed::Compressed;

pub(super) const PAGE_FORMATS: &[Format] = &[Format {
    name: "systrace",
    recognise: html::recognise,
    read: |input, out| Box::pin(html::read(input, out)),
    revisits: false,
}];

pub(super) const TEXT_FORMAT: &Format = &Format {
    name: "ftrace",
    recognise: |start| Compressed::find(start).is_some() || text::is_trace(start),
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
};

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    // A recording starts in the middle of whatever runs.
    out.timeline.expect_missing_begins();
    let mut reader = Reader::default();
    while out.more(input).await && input.window().len() < SNIFFED_BYTES {}
    if let Some((offset, compressed)) = Compressed::find(input.window()) {
        input.consume(offset);
        compressed.read(&mut reader, input, out).await;
    } else {
        loop {
            reader.push(input.window(), out);
            input.consume(input.window().len());
            if input.at_end() {
                break;
            }
            reader.stop_if_spent(input, out);
            out.more(input).await;
        }
    }
    let has_events = reader.has_events;
    reader.finish(out).await;
    if !has_events && out.timeline.extent(out.file).is_none() {
        let message = "this ftrace text holds no events with a time in seconds: enable some, such as \
            sched/sched_switch, with the tracer `nop` and a `trace_clock` such as `local` or `boot`";
        return Err(Error::new(ErrorKind::Empty, message));
    }
    Ok(())
}
