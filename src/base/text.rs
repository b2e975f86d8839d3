//! Numbers as they read in messages, and looking for a part of a text.

use std::borrow::Cow;
use std::cell::RefCell;

use memchr::memmem::Finder;

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    let digits = number.to_string();
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// `17201000` as `17.2 ms`: three digits, as the page writes times.
pub fn duration(ns: i64) -> String {
    let ns = u128::from(ns.unsigned_abs());
    let unit = (1..=3).rev().find(|&unit| ns * 2000 >= 1000u128.pow(unit) * 1999).unwrap_or(0);
    let in_parts = |parts: u64| (ns * u128::from(parts) * 2 / 1000u128.pow(unit)).div_ceil(2) as u64;
    let parts = [1000, 100, 10].into_iter().find(|&parts| in_parts(parts) < 1000).unwrap_or(1);
    let decimals = format!(".{:01$}", in_parts(parts) % parts, parts.ilog10() as usize);
    let name = ["ns", "µs", "ms", "s"][unit as usize];
    format!("{}{} {name}", grouped(in_parts(parts) / parts), decimals.trim_end_matches('0').trim_end_matches('.'))
}

/// `1572864` as `1.5 MiB`: three digits, as the page writes sizes.
pub fn byte_size(bytes: u64) -> String {
    let unit = (bytes.max(1).ilog2() / 10).min(4);
    let in_parts = |parts: u64| ((u128::from(bytes) * u128::from(parts) * 2) >> (10 * unit)).div_ceil(2) as u64;
    let parts = [100, 10].into_iter().find(|&parts| in_parts(parts) < 1000).unwrap_or(1);
    let decimals = format!(".{:01$}", in_parts(parts) % parts, parts.ilog10() as usize);
    let name = ["B", "KiB", "MiB", "GiB", "TiB"][unit as usize];
    format!("{}{} {name}", grouped(in_parts(parts) / parts), decimals.trim_end_matches('0').trim_end_matches('.'))
}

/// [`String::from_utf8_lossy`], whose own check is several times slower on short text.
#[inline]
pub(crate) fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A part of a text to look for, in any case. An empty one is in every text.
pub struct Needle {
    finder: Box<Finder<'static>>,
    buffer: RefCell<String>,
}

impl Needle {
    pub fn new(part: &str) -> Self {
        Self { finder: Box::new(Finder::new(&lower_case(part)).into_owned()), buffer: RefCell::default() }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.finder.needle().is_empty() || self.find(text).is_some()
    }

    /// The byte at which the first match starts; beyond ASCII, roughly.
    pub fn find(&self, text: &str) -> Option<usize> {
        if !text.is_ascii() {
            return self.finder.find(lower_case(text).as_bytes());
        }
        let mut buffer = self.buffer.borrow_mut();
        text.clone_into(&mut buffer);
        buffer.make_ascii_lowercase();
        self.finder.find(buffer.as_bytes())
    }
}

/// Letter by letter: `str::to_lowercase` looks at a letter's place in its word, which a part of a word does not show.
/// For the same reason Greek's final sigma counts as the other one.
fn lower_case(text: &str) -> String {
    text.chars().flat_map(char::to_lowercase).map(|letter| if letter == 'ς' { 'σ' } else { letter }).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_needle_ignores_case_wherever_it_is_in_a_word() {
        let is_in = |part, text| super::Needle::new(part).is_in(text);
        assert!(is_in("", "") && is_in("MAP", "HashMap") && is_in("größe", "GRÖßE") && !is_in("maps", "HashMap"));
        assert!(is_in("ΟΔΟΣ", "ΟΔΟΣΤΡΩΜΑ") && is_in("Σ", "ΟΔΟΣ") && is_in("ΟΔΟΣ", "οδος"));
    }

    #[test]
    fn sizes_have_three_digits() {
        let sizes = [0, 100, 1023, 1024, 1075, 10_235, 300_134, 3 << 29].map(super::byte_size);
        assert_eq!(sizes, ["0 B", "100 B", "1,023 B", "1 KiB", "1.05 KiB", "10 KiB", "293 KiB", "1.5 GiB"]);
    }
}
