//! The lines of a text file.

use std::borrow::Cow;

use crate::import::Recording;
use crate::source::Input;

/// The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 16 << 10;

/// Hands over each line with its offset and without trailing space.
pub async fn read_lines(input: &mut Input, out: &mut Recording<'_>, visit: &mut dyn FnMut(&str, u64, &mut Recording)) {
    let mut in_long_line = false;
    while out.more(input).await {
        while !input.window().is_empty() {
            let window = input.window();
            let end = memchr::memchr2(b'\n', b'\r', window);
            if end.is_none() && window.len() < MAX_LINE_BYTES && !input.at_end() {
                break;
            }
            let length = end.unwrap_or(window.len());
            if length > 0 && !in_long_line {
                let line = String::from_utf8_lossy(&window[..length.min(MAX_LINE_BYTES)]);
                visit(without_controls(line).trim_end(), input.offset(), out);
            }
            in_long_line = end.is_none();
            input.consume(length + usize::from(end.is_some()));
        }
    }
}

/// Drops the colours of `logcat -v color`, each `ESC [ ... m`, and the NULs that a crash leaves in a log.
fn without_controls(line: Cow<str>) -> Cow<str> {
    if memchr::memchr2(0x1b, 0, line.as_bytes()).is_none() {
        return line;
    }
    let mut parts = line.split("\x1b[");
    let first = parts.next();
    let coloured = parts.map(|part| part.split_once('m').map_or(part, |(_, text)| text));
    first.into_iter().chain(coloured).flat_map(|text| text.split('\0')).collect::<String>().into()
}
