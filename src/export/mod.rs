//! Parts of a trace as files for other programs.

pub mod chrome_json;
pub mod folded;
pub mod pprof;
pub mod svg;

use std::borrow::Cow;

/// Writes as `\u001b` what could drive a terminal, reverse a line, or is no character in XML.
fn printable(text: &str) -> Cow<'_, str> {
    let is_escaped = |letter: char| {
        let is_layout =
            matches!(letter, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        letter.is_control() || is_layout || matches!(letter, '\u{fffe}' | '\u{ffff}')
    };
    let shown =
        |letter| if is_escaped(letter) { format!("\\u{:04x}", u32::from(letter)) } else { String::from(letter) };
    if text.contains(is_escaped) { text.chars().map(shown).collect::<String>().into() } else { text.into() }
}
