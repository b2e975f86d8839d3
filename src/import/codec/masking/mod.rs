//! Blots out private text among bytes of any format. Lengths stay as they are, so no structure is harmed.

mod accounts;

use std::ops::Range;

use memchr::memmem;

/// py-spy names a root frame `process 12:"python app.py --flag"`.
const PROCESS_FRAME: &[u8] = b"process ";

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
        self.texts.iter().map(|text| text.0.len()).fold(accounts::REACH, usize::max)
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
        accounts::find(bytes, &mut blots);
        for start in memmem::find_iter(bytes, COMMAND_HEADING).map(|at| at + COMMAND_HEADING.len()) {
            let length = memchr::memchr2(b'\n', b'\r', &bytes[start..]);
            blots.extend(length.map(|length| Blot { bytes: start..start + length, width: 1 }));
        }
        for start in memmem::find_iter(bytes, PROCESS_FRAME).map(|at| at + PROCESS_FRAME.len()) {
            blots.extend(frame_arguments(&bytes[start..]).map(|bytes| Blot { bytes, width: 1 }.moved(start)));
        }
        blots
    }

    pub fn mask(&self, bytes: &mut [u8]) {
        self.find(bytes).iter().for_each(|blot| blot.apply(bytes, 0));
    }
}

/// Gives a name what a cleaned copy of its file would have.
pub fn mask_name(name: &mut String) {
    let mut bytes = [name.as_bytes(), b"\n"].concat();
    Masker::default().mask(&mut bytes);
    *name = String::from_utf8_lossy(&bytes[..name.len()]).into_owned();
}

/// In what follows [`PROCESS_FRAME`]. Within JSON, its quotes are escaped.
fn frame_arguments(bytes: &[u8]) -> Option<Range<usize>> {
    let bytes = &bytes[..bytes.len().min(MAX_TEXT_BYTES)];
    let digits = bytes.iter().position(|byte| !byte.is_ascii_digit()).filter(|&digits| digits > 0)?;
    let quote = [&b"\""[..], b"\\\""]
        .into_iter()
        .find(|quote| bytes[digits..].strip_prefix(b":").is_some_and(|rest| rest.starts_with(quote)))?;
    let start = digits + 1 + quote.len();
    let end = (start + memchr::memchr3(b'"', b'\n', b';', &bytes[start..])?).checked_sub(quote.len() - 1)?;
    Some(start + memchr::memchr(b' ', bytes.get(start..end)?)? + 1..end)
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
            (r"\/home\/jo\/a c:\\users\\jo\\ /export/home/jo/", r"\/home\/xx\/a c:\\users\\xx\\ /export/home/xx/"),
            ("C:/Users/J D/ C:/Users/J%20D/ '/home/j.d'", "C:/Users/xxx/ C:/Users/xxxxx/ '/home/xxx'"),
            ("/mnt/data/home/jo/a /home/jo+ci/a", "/mnt/data/home/xx/a /home/xxxxx/a"),
            ("-I/srv/nfs/home/jo file:///net/box/home/j.d ", "-I/srv/nfs/home/xx file:///net/box/home/xxx "),
            ("/System/Volumes/Data/Users/jo/ (/home/al)", "/System/Volumes/Data/Users/xx/ (/home/xx)"),
            (r"\\wsl$\Ubuntu\home\jo\a D:\\\\Users\\\\O'B\\\\a", r"\\wsl$\Ubuntu\home\xx\a D:\\\\Users\\\\xxx\\\\a"),
            ("?f=%2Fhome%2Fjo%2Fa C%3A%5CUsers%5Cjo%5Ca", "?f=%2Fhome%2Fxx%2Fa C%3A%5CUsers%5Cxx%5Ca"),
            (
                r"\u002Fhome\u002Fjo\u002Fa /home/j\u00f6rg/ /home/jo\n",
                r"\u002Fhome\u002Fxx\u002Fa /home/xxxxxxxxx/ /home/xx\n",
            ),
            ("http://localhost:5173/@fs/home/jo/a", "http://localhost:5173/@fs/home/xx/a"),
            ("/home/jo/site/home/feed/a.go2a/home/jo/", "/home/xx/site/home/feed/a.go2a/home/xx/"),
            ("run app.dll --token 12.", "run app.dllxxxxxxxxxxx."),
        ];
        let kept = [
            "GET /home/feed ",
            "com/acme/home/feed/List",
            "https://a.org/home/news/",
            "\"/home/index.html\"",
            "\"/home\"",
            "GET /en/home/feed ",
            "https://a.org/en/home/news/ http://localhost:8080/home/news/ https%3A%2F%2Fa.org%2Fhome%2Fnews%2F",
            "/srv/site/home/views.py:12 ./src/home/feed/a.js /api/users/42/",
            r"C:\\home\nnext\t",
        ];
        for (text, expected) in cases.into_iter().chain(kept.map(|text| (text, text))) {
            for width in [1, 2] {
                assert_eq!(masked(text, width), encoded(expected, width), "{text}");
            }
        }
    }

    #[test]
    fn a_frame_that_stands_for_a_process_keeps_only_its_program() {
        assert_eq!(masked("process 12:\"python a -p\";main 3", 1), b"process 12:\"python xxxx\";main 3");
        assert_eq!(masked(r#""process 12:\"python a -p\"""#, 1), br#""process 12:\"python xxxx\"""#);
    }
}
