//! The page that systrace writes. Megabytes of viewer come first; none of it is run.
//!
//! ```text
//! <script class="trace-data" type="application/text">     then, unescaped: the kernel's text, `ps` tables or Chrome JSON
//! var linuxPerfData = "\                                  in old pages: the kernel's text, each line ending in \n\
//! ```

use memchr::memmem;

use crate::base::error::{Error, ErrorKind, Result};
use crate::base::warnings::WarningKind;
use crate::import::common::kernel::text::{self, Embedded};
use crate::import::{Recording, SNIFFED_BYTES};
use crate::source::Input;

/// The viewer's own code holds these too, but never at the end of a line.
const SECTION: &[u8] = br#"<script class="trace-data" type="application/text">"#;
const OLD_SECTION: &[u8] = br#"var linuxPerfData = "\"#;
const SECTION_END: &[u8] = b"</script>";

/// Marks the JSON in which systrace times itself, on the clock of the computer that it ran on.
const OWN_CLOCK: &[u8] = br#""SYSTRACE""#;

pub fn recognise(start: &[u8]) -> bool {
    let start = start.trim_ascii_start();
    ["<!doctype html", "<html"]
        .iter()
        .any(|tag| start.get(..tag.len()).is_some_and(|s| s.eq_ignore_ascii_case(tag.as_bytes())))
}

pub async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let (mut text, mut has_sections) = (Embedded::default(), false);
    out.more(input).await;
    while let Some(is_old) = next_section(input, out).await {
        has_sections = true;
        while !input.at_end() && input.window().len() < SNIFFED_BYTES && out.more(input).await {}
        let start = &input.window()[..input.window().len().min(SNIFFED_BYTES)];
        let start = start[..memmem::find(start, SECTION_END).unwrap_or(start.len())].trim_ascii_start();
        if start.starts_with(b"{") || start.starts_with(b"[") {
            let mut json = Vec::new();
            read_section(input, out, &mut |lines| json.extend_from_slice(lines)).await;
            if memmem::find(&json, OWN_CLOCK).is_none() && crate::import::read_embedded_json(json, out).await.is_err() {
                out.warnings.note(WarningKind::Skipped, "Sections of JSON that are no trace were skipped", None);
            }
        } else if is_old {
            read_section(input, out, &mut |lines| text.push(&unescaped(lines))).await;
        } else if start.starts_with(b"PROCESS DUMP") || text::is_trace(start) {
            read_section(input, out, &mut |lines| text.push(lines)).await;
        }
    }
    if !has_sections {
        let message = "this is a web page, which Tideroot does not read; download the recording itself";
        return Err(Error::new(ErrorKind::UnknownFormat, message));
    }
    if memmem::find(&input.window().to_ascii_lowercase(), b"</html>").is_none() && !out.out_of_memory {
        out.warnings.note(WarningKind::Truncated, "The page ends inside its trace", input.offset());
    }
    text.finish(out).await;
    Ok(())
}

/// Moves past the next opening, and says whether it is of the old kind.
async fn next_section(input: &mut Input, out: &mut Recording<'_>) -> Option<bool> {
    loop {
        let window = input.window();
        let opening = memchr::memchr2_iter(b'\n', b'\r', window).find_map(|end| {
            [SECTION, OLD_SECTION].iter().position(|opening| window[..end].ends_with(opening)).map(|kind| (end, kind))
        });
        if let Some((end, kind)) = opening {
            input.consume(end);
            return Some(kind == 1);
        }
        input.consume(window.len().saturating_sub(SECTION.len()));
        if input.at_end() {
            return None;
        }
        out.more(input).await;
    }
}

/// Hands over the rest of a section, in whole lines unless they are very long.
async fn read_section(input: &mut Input, out: &mut Recording<'_>, take: &mut dyn FnMut(&[u8])) {
    loop {
        let window = input.window();
        if let Some(end) = memmem::find(window, SECTION_END) {
            take(&window[..end]);
            take(b"\n");
            return input.consume(end);
        }
        let of_long_line = window.len().saturating_sub(SNIFFED_BYTES);
        let length = memchr::memrchr(b'\n', window).map_or(of_long_line, |end| end + 1);
        take(&window[..length]);
        input.consume(length);
        if input.at_end() {
            return;
        }
        out.more(input).await;
    }
}

/// Lines of a script's string as what they stand for.
fn unescaped(lines: &[u8]) -> Vec<u8> {
    let (mut text, mut bytes) = (Vec::with_capacity(lines.len()), lines.iter().filter(|&&byte| byte != b'\r'));
    while let Some(&byte) = bytes.next() {
        match (byte == b'\\').then(|| bytes.next()) {
            None => text.push(byte),
            Some(Some(b'n')) => text.push(b'\n'),
            Some(Some(b'\n') | None) => {}
            Some(Some(&escaped)) => text.push(escaped),
        }
    }
    text
}
