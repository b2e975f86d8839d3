//! `systemTraceEvents`: the kernel's trace as one JSON string, which can be most of the file.

use crate::base::warnings::WarningKind;
use crate::import::codec::json::{Cursor, Stop, Value};
use crate::import::common::kernel::text::{Embedded, is_trace};
use crate::import::{Recording, SNIFFED_BYTES};

pub(super) const NOT_TEXT: &str = "The systemTraceEvents are not the text of a Linux kernel's trace, and are not read";

#[derive(Default)]
pub(super) struct KernelText {
    text: Embedded,
    start: Vec<u8>,
}

impl KernelText {
    fn push(&mut self, bytes: &[u8]) {
        self.start.extend(bytes.iter().take(SNIFFED_BYTES - self.start.len()));
        self.text.push(bytes);
    }

    /// Reads on in the string, up to and including its closing quote.
    pub fn read_string(&mut self, cursor: &mut Cursor) -> Result<(), Stop> {
        loop {
            let rest = &cursor.window[cursor.at..];
            let plain = memchr::memchr2(b'"', b'\\', rest).unwrap_or(rest.len());
            self.push(&rest[..plain]);
            cursor.at += plain;
            let escape = match rest[plain..] {
                [b'"', ..] => {
                    cursor.at += 1;
                    return Ok(());
                }
                // A character outside the basic plane is two escapes.
                [_, b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] => cursor.ahead(12)?,
                [_, b'u', ..] => cursor.ahead(6)?,
                [_, _, ..] => &rest[plain..plain + 2],
                _ => return Err(Stop::Cut),
            };
            // One that is damaged must not swallow the closing quote.
            let escape = if escape[2..].contains(&b'"') { &escape[..2] } else { escape };
            match escape {
                br"\n" => self.push(b"\n"),
                _ => self.push(Value(&[b"\"", escape, b"\""].concat()).text().as_bytes()),
            }
            cursor.at += escape.len();
        }
    }

    /// To be called once the threads have their names.
    pub async fn finish(self, out: &mut Recording<'_>) {
        if is_trace(&self.start) {
            self.text.finish(out).await;
        } else if !self.start.trim_ascii().is_empty() {
            out.warnings.note(WarningKind::Unsupported, NOT_TEXT, None);
        }
    }
}
