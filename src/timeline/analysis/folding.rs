//! One name for slices whose names differ only in a serial number, such as `doFrame 191058`.

use std::borrow::Cow;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::names::{NameId, Names};
use crate::base::steps::{Pace, in_chunks};

/// What stands for a number in a folded name.
const ANY_NUMBER: &str = "#";

/// Fewer digits at the end of a word are part of it: `vec3`, `base64`, `sha256`.
const SERIAL_DIGITS: usize = 4;

/// A shorter word of digits and the letters a to f may be a word: `fade2`, `3d`.
const HASH_DIGITS: usize = 8;

const UUID_PARTS: [usize; 5] = [8, 4, 4, 4, 12];

/// The name with `#` for each number, address, hash and UUID. Numbers that tell one piece of code from another stay:
/// those within a word (`conv2d`, `python3.11`), of a generated class (`Main$1`), and a place in a source
/// file (`app.py:12`).
pub fn fold_numbers(name: &str) -> Cow<'_, str> {
    let (mut folded, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(start) = name[at..].find(char::is_alphanumeric).map(|offset| at + offset) {
        let (before, rest) = name.split_at(start);
        let word = &rest[..rest.find(|letter: char| !letter.is_alphanumeric()).unwrap_or(rest.len())];
        at = start + word.len();
        let is_version = name[copied..start].strip_suffix('.').is_some_and(|kept| kept.ends_with(is_digit));
        let number = if is_version || before.ends_with(['$', '`']) || ends_with_source_file(before) {
            None
        } else if let Some(length) = uuid_length(rest).or_else(|| number_length(rest, word)) {
            Some(start..start + length)
        } else {
            let stem = word.trim_end_matches(is_digit).len();
            (word.len() - stem >= SERIAL_DIGITS).then_some(start + stem..at)
        };
        if let Some(number) = number {
            folded.extend([&name[copied..number.start], ANY_NUMBER]);
            (copied, at) = (number.end, number.end);
        }
    }
    if copied == 0 { Cow::Borrowed(name) } else { Cow::Owned(folded + &name[copied..]) }
}

/// All names of a timeline, folded.
#[derive(Debug, Default)]
pub struct FoldedNames {
    pub names: Names,
    folded_by_name: Vec<NameId>,
}

impl FoldedNames {
    pub async fn new(names: &Names, pace: &Pace) -> Result<Self> {
        memory::need(names.count() as u64 * size_of::<NameId>() as u64)?;
        let mut folded = Self { folded_by_name: Vec::with_capacity(names.count()), ..Self::default() };
        in_chunks(names.count(), pace, &mut |range| {
            let each = range.map(|name| folded.names.intern(&fold_numbers(names.get(NameId(name as u32)))));
            folded.folded_by_name.extend(each);
        })
        .await;
        Ok(folded)
    }

    /// Takes one of the timeline's names, and gives one of its own.
    pub fn of(&self, name: NameId) -> NameId {
        self.folded_by_name[name.index()]
    }
}

fn is_digit(letter: char) -> bool {
    letter.is_ascii_digit()
}

fn is_hex(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Of the number that `text` begins with, whose first `word` is given. A unit or a factor may follow: `16.6ms`, `4x4`.
fn number_length(text: &str, word: &str) -> Option<usize> {
    let is_hash = word.len() >= HASH_DIGITS && is_hex(word) && word.contains(is_digit);
    if is_hash || word.strip_prefix("0x").is_some_and(is_hex) {
        return Some(word.len());
    }
    let digits = |text: &str| text.len() - text.trim_start_matches(is_digit).len();
    let whole = Some(digits(text)).filter(|&whole| whole > 0)?;
    let fraction = text[whole..].strip_prefix('.').map_or(0, digits);
    let is_dimension = whole == 1 && word[1..].starts_with(['d', 'D']);
    (!is_dimension).then_some(whole + fraction + usize::from(fraction > 0))
}

fn uuid_length(text: &str) -> Option<usize> {
    let uuid = text.get(..UUID_PARTS.iter().sum::<usize>() + UUID_PARTS.len() - 1)?;
    uuid.split('-').map(|part| is_hex(part).then_some(part.len())).eq(UUID_PARTS.map(Some)).then_some(uuid.len())
}

/// Whether a line or a column comes next: after `app.py:` or `app.js:12:`.
fn ends_with_source_file(text: &str) -> bool {
    let Some(text) = text.strip_suffix(':') else { return false };
    let file = text.trim_end_matches(is_digit).strip_suffix(':').unwrap_or(text);
    let stem = file.trim_end_matches(|letter: char| letter.is_ascii_alphabetic());
    stem.len() < file.len() && stem.ends_with('.')
}

#[cfg(test)]
mod tests {
    use super::fold_numbers;

    #[test]
    fn serial_numbers_fold() {
        for (name, folded) in [
            ("Choreographer#doFrame 191058", "Choreographer#doFrame #"),
            ("7", "#"),
            ("worker-3: job_17", "worker-#: job_#"),
            ("Frame19105", "Frame#"),
            ("GET /users/12/orders?page=2", "GET /users/#/orders?page=#"),
            ("took 16.67ms.", "took #ms."),
            ("resize 1080x2400", "resize #x#"),
            ("free 0x7fa3 at 9fceb02d0ae5", "free # at #"),
            ("job abcdefab-e89b-12d3-a456-426614174000 ß1", "job # ß1"),
            ("step 4 (train.py:12)", "step # (train.py:12)"),
        ] {
            assert_eq!(fold_numbers(name), folded);
        }
    }

    #[test]
    fn numbers_that_name_code_stay() {
        for name in [
            "",
            "aten::conv2d",
            "sha256",
            "python3.11",
            "draw 3D",
            "Main$1.run",
            "List`1",
            "f (app.js:12:40)",
            "deadbeef",
        ] {
            assert_eq!(fold_numbers(name), name);
        }
    }
}
