//! Blots out private text among bytes of any format. Lengths stay as they are, so no structure is harmed.

use std::ops::Range;

use memchr::memmem;

/// What comes before the name of an account, in paths that programs record.
const ACCOUNT_PREFIXES: [&str; 6] = ["/home/", "/Users/", "\\Users\\", "\\Users\\\\", "/hsperfdata_", "/_bazel_"];

/// Linux allows 32 bytes, Windows 20 characters.
const MAX_ACCOUNT_BYTES: usize = 40;

/// The line of `perf script --header`.
const COMMAND_HEADING: &[u8] = b"\n# cmdline : ";

/// Of a longer line or text, this much is known by its start; an operating system allows a few times more.
const MAX_TEXT_BYTES: usize = 128 << 10;

/// A shorter text would also match bytes that are no text.
const MIN_TEXT_BYTES: usize = 6;

/// Units of `width` bytes: 1, or 2 for UTF-16.
pub struct Blot {
    pub bytes: Range<usize>,
    width: usize,
}

impl Blot {
    /// `bytes` start at `offset`, and may hold only a part of the blot.
    pub fn apply(&self, bytes: &mut [u8], offset: usize) {
        for at in self.bytes.start.max(offset)..self.bytes.end.min(offset + bytes.len()) {
            bytes[at - offset] = if (at - self.bytes.start).is_multiple_of(self.width) { b'x' } else { 0 };
        }
    }

    pub fn moved(self, by: usize) -> Self {
        Self { bytes: self.bytes.start + by..self.bytes.end + by, ..self }
    }
}

/// Finds the names of accounts, and the texts that it is told.
#[derive(Default)]
pub struct Masker {
    /// As they are encoded, each with its width and the bytes at its start that stay.
    texts: Vec<(Vec<u8>, usize, usize)>,
}

fn encoded(text: &str, width: usize) -> Vec<u8> {
    if width == 1 { text.into() } else { text.encode_utf16().flat_map(u16::to_le_bytes).collect() }
}

impl Masker {
    /// Where `kept` is followed by `private`, the latter is blotted out.
    pub fn add_text(&mut self, kept: &str, private: &str) {
        for width in [1, 2] {
            let (kept, private) = (encoded(kept, width), encoded(private, width));
            if !private.is_empty() && kept.len() + private.len() >= MIN_TEXT_BYTES {
                self.texts.push(([&kept[..], &private].concat(), width, kept.len()));
            }
        }
    }

    /// Whatever is found lies within this many bytes, so pieces of a file must overlap by as much.
    pub fn reach(&self) -> usize {
        self.texts.iter().map(|text| text.0.len()).fold(4 * MAX_ACCOUNT_BYTES, usize::max)
    }

    /// As [`Self::reach`], for text files.
    pub fn reach_in_lines(&self) -> usize {
        self.reach().max(MAX_TEXT_BYTES)
    }

    pub fn find(&self, bytes: &[u8]) -> Vec<Blot> {
        let mut blots = Vec::new();
        for (text, width, kept) in &self.texts {
            let blot = |at| Blot { bytes: at + kept..at + text.len(), width: *width };
            blots.extend(memmem::find_iter(bytes, text).map(blot));
        }
        for (prefix, width) in ACCOUNT_PREFIXES.into_iter().flat_map(|prefix| [(prefix, 1), (prefix, 2)]) {
            let needle = encoded(prefix, width);
            let is_folder = prefix.ends_with(['/', '\\']);
            for at in memmem::find_iter(bytes, &needle).filter(|&at| !(is_folder && is_within_path(bytes, at, width))) {
                let start = at + needle.len();
                let blot = |units| Blot { bytes: start..start + units * width, width };
                blots.extend(account_length(&bytes[start..], width).map(blot));
            }
        }
        for start in memmem::find_iter(bytes, COMMAND_HEADING).map(|at| at + COMMAND_HEADING.len()) {
            let length = memchr::memchr2(b'\n', b'\r', &bytes[start..]);
            blots.extend(length.map(|length| Blot { bytes: start..start + length, width: 1 }));
        }
        blots
    }

    pub fn mask(&self, bytes: &mut [u8]) {
        self.find(bytes).iter().for_each(|blot| blot.apply(bytes, 0));
    }
}

/// `com/acme/home/feed/List` is a class, and `site.org/home/news/` an address. One letter may be a length or a flag.
fn is_within_path(bytes: &[u8], at: usize, width: usize) -> bool {
    let Some(from) = at.checked_sub(2 * width) else { return false };
    let before = [bytes[from], bytes[from + width]];
    // Some systems keep accounts under /var/home or /usr/home.
    before.iter().all(u8::is_ascii_lowercase) && !matches!(&before, b"ar" | b"sr")
}

/// In units. A name at the very end of a path has no dot, as that of a file would.
fn account_length(bytes: &[u8], width: usize) -> Option<usize> {
    let units = bytes.chunks_exact(width).take(MAX_ACCOUNT_BYTES + 1);
    let units: Vec<u8> =
        units.map(|unit| if unit.get(1).is_some_and(|&high| high > 0) { 0x80 } else { unit[0] }).collect();
    let is_in_name = |unit: u8| unit.is_ascii_alphanumeric() || unit >= 0x80 || b"._-@".contains(&unit);
    let word = units.iter().position(|&unit| !is_in_name(unit))?;
    let with_spaces = units.iter().position(|&unit| !is_in_name(unit) && unit != b' ');
    let length = match with_spaces {
        Some(end) if units[end] == b'\\' || end == word && units[end] == b'/' => end,
        _ if !units[..word].contains(&b'.') && (units[word] <= b' ' || b"\"':;".contains(&units[word])) => word,
        _ => 0,
    };
    (length > 0).then_some(length)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(text: &str, width: usize) -> Vec<u8> {
        let (mut bytes, mut masker) = (encoded(text, width), Masker::default());
        masker.add_text("app.dll", " --token 12");
        masker.mask(&mut bytes);
        bytes
    }

    #[test]
    fn accounts_and_known_texts_go_and_other_paths_stay() {
        let cases = [
            ("file:///home/jo.doe/a.js", "file:///home/xxxxxx/a.js"),
            ("\"/Users/jo\" -I/home/al/include", "\"/Users/xx\" -I/home/xx/include"),
            (r"C:\Users\Jo Doe\a C:\\Users\\jo\\a", r"C:\Users\xxxxxx\a C:\\Users\\xx\\a"),
            ("/tmp/hsperfdata_jo/12 /var/home/jo/", "/tmp/hsperfdata_xx/12 /var/home/xx/"),
            ("run app.dll --token 12.", "run app.dllxxxxxxxxxxx."),
        ];
        let kept = ["com/acme/home/feed/List", "https://a.org/home/news/", "\"/home/index.html\"", "\"/home\""];
        for (text, expected) in cases.into_iter().chain(kept.map(|text| (text, text))) {
            for width in [1, 2] {
                assert_eq!(masked(text, width), encoded(expected, width), "{text}");
            }
        }
    }
}
