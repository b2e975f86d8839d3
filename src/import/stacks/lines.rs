//! The lines of a text profile. One can be as long as a deep stack.

use crate::base::text::lossy;
use crate::base::warnings::WarningKind;
use crate::import::{Recording, SNIFFED_BYTES};
use crate::source::Input;

/// Hands over each line without the space at its end, with its offset. A last line with no line feed after it is taken
/// for cut unless it `is_whole`.
pub(super) async fn read(
    input: &mut Input,
    out: &mut Recording<'_>,
    is_whole: fn(&[u8]) -> bool,
    each: &mut dyn FnMut(&str, u64, &mut Recording),
) {
    out.more(input).await;
    loop {
        let window = input.window();
        // A line that the budget or a damaged archive has cut would pass for a whole one.
        let is_cut = || {
            out.warnings.iter().any(|warning| warning.file == Some(out.file) && warning.kind == WarningKind::Truncated)
        };
        let is_last = input.at_end() && !out.out_of_memory && !is_cut();
        let ended = memchr::memrchr(b'\n', window).map_or(0, |end| end + 1);
        let last = window[ended..].trim_ascii();
        let is_last = is_last && !last.is_empty();
        if is_last && !is_whole(last) {
            out.warnings.note(WarningKind::Truncated, "The file ends inside a line", input.offset() + ended as u64);
        }
        let is_last = is_last && is_whole(last);
        let length = if is_last { window.len() } else { ended };
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', &window[..length]).chain(is_last.then_some(length)) {
            each(&lossy(window[start..end].trim_ascii_end()), input.offset() + start as u64, out);
            start = length.min(end + 1);
        }
        input.consume(length);
        if input.at_end() {
            return;
        }
        out.more(input).await;
    }
}

/// What [`sniffed`] gave when the file was recognised. Nothing is consumed.
pub(super) async fn first(input: &mut Input, out: &mut Recording<'_>) -> Vec<String> {
    while input.window().len() < SNIFFED_BYTES && out.more(input).await {}
    sniffed(&input.window()[..input.window().len().min(SNIFFED_BYTES)])
}

/// The whole lines at a file's start that are neither blank nor comments. None if it is not text.
pub(super) fn sniffed(start: &[u8]) -> Vec<String> {
    let end = if start.len() < SNIFFED_BYTES { start.len() } else { memchr::memrchr(b'\n', start).unwrap_or(0) };
    let text = String::from_utf8_lossy(if start.contains(&0) { &[] } else { &start[..end] });
    text.lines().map(str::trim_end).filter(|line| has_content(line)).map(str::to_owned).collect()
}

pub(super) fn has_content(line: &str) -> bool {
    !line.is_empty() && !line.starts_with('#')
}
