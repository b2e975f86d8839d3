//! Finds the names of accounts in paths, however their separators are escaped.

use std::borrow::Cow;

use memchr::memmem;

use super::{Blot, encoded};

/// Folders that hold one for each account.
const HOMES: [&str; 3] = ["home", "Users", "users"];

/// A folder's name is one of these and the account.
const PREFIXES: [&str; 2] = ["hsperfdata_", "_bazel_"];

/// Separators as an address and as JSON may spell them. Any number of backslashes may come before one.
const SPELLED_SEPARATORS: [&str; 7] = ["/", "%2f", "%5c", "%252f", "%255c", r"\u002f", r"\u005c"];

/// After these, `/home/feed` is a route. Blotting would make one name of several.
const REQUEST_METHODS: [&str; 7] = ["GET ", "POST ", "PUT ", "PATCH ", "DELETE ", "HEAD ", "OPTIONS "];

/// A last part of a path that ends so is a file in a program's own `home`, and no `first.last`.
const FILE_ENDINGS: &str =
    ".html .htm .css .json .png .jpg .svg .js .jsx .mjs .ts .tsx .vue .php .py .rb .go .rs .cs .kt .java";

/// Vite serves the whole file system below this.
const SERVED_ROOT: &str = "@fs";

/// What is looked at on either side of a home. An account has up to 32 bytes, and more where they are escaped.
const SEEN_UNITS: usize = 128;

/// In bytes of UTF-16.
pub const REACH: usize = 2 * (2 * SEEN_UNITS + PREFIXES[0].len());

pub fn find(bytes: &[u8], blots: &mut Vec<Blot>) {
    for (word, width) in HOMES.into_iter().chain(PREFIXES).flat_map(|word| [(word, 1), (word, 2)]) {
        for at in memmem::find_iter(bytes, &encoded(word, width)) {
            let (end, seen) = (at + word.len() * width, SEEN_UNITS * width);
            let before = narrowed(&bytes[at.checked_sub(seen).unwrap_or(at % width)..at], width);
            let after = narrowed(&bytes[end..bytes.len().min(end + seen)], width);
            let blot =
                |(skipped, units): (usize, usize)| Blot { bytes: 0..units * width, width }.moved(end + skipped * width);
            blots.extend(account(&before, word, &after).map(blot));
        }
    }
}

/// A byte for each unit.
fn narrowed(bytes: &[u8], width: usize) -> Cow<'_, [u8]> {
    match width {
        1 => bytes.into(),
        _ => bytes.as_chunks().0.iter().map(|&[low, high]| if high > 0 { 0x80 } else { low }).collect(),
    }
}

/// Where the account begins in what comes `after` the word, and its length.
fn account(before: &[u8], word: &str, after: &[u8]) -> Option<(usize, usize)> {
    let (parent, separator) = split_separator(before)?;
    let is_windows = parent.ends_with(b":") || separator.ends_with(b"\\");
    if PREFIXES.contains(&word) {
        return Some((0, name_length(after, separator, is_windows)?));
    }
    // The same separator must follow, or `\\home\n` in JSON would lose half of its line feed.
    let next = [separator, b"/"].into_iter().find(|next| after.starts_with(next))?;
    let is_home = (word != "users" || is_windows) && leads_to_root(parent);
    Some((next.len(), name_length(&after[next.len()..], separator, is_windows).filter(|_| is_home)?))
}

/// What comes before the separator with which a text ends, and that separator.
fn split_separator(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let start = SPELLED_SEPARATORS.iter().find_map(|spelled| {
        let start = text.len().checked_sub(spelled.len())?;
        text[start..].eq_ignore_ascii_case(spelled.as_bytes()).then_some(start)
    });
    let rest = &text[..start.unwrap_or(text.len())];
    let start = rest.iter().rposition(|&unit| unit != b'\\').map_or(0, |at| at + 1);
    (start < text.len()).then(|| text.split_at(start))
}

fn is_in_name(unit: u8) -> bool {
    unit.is_ascii_alphanumeric() || unit >= 0x80 || b"._-@%+~$".contains(&unit)
}

/// Whether the folders at the end of `path` go up to a root of the file system, and not through another home. Those of
/// the class `com/acme`, the address `https://site.org/en` and the route `GET /api` do not.
fn leads_to_root(mut path: &[u8]) -> bool {
    loop {
        let is_in_part = |end: usize| {
            split_separator(&path[..end]).is_none() && (is_in_name(path[end - 1]) || path[end - 1] == b':')
        };
        let (above, part) = path.split_at((1..=path.len()).rfind(|&end| !is_in_part(end)).unwrap_or(0));
        let above = split_separator(above).map(|split| split.0);
        let is_scheme = |(text, _): (&[u8], _)| text.ends_with(b":") || text.ends_with(b"%3A");
        // In a binary file one letter may be the length of the path, and in a command line it may be a flag.
        let is_word = part.last_chunk::<2>().is_some_and(|end| end.iter().all(u8::is_ascii_lowercase));
        let has_port = part.contains(&b':') && part.last().is_some_and(u8::is_ascii_digit);
        let is_host = (is_word || has_port) && above.and_then(split_separator).is_some_and(is_scheme);
        let is_route = REQUEST_METHODS.iter().any(|method| path.ends_with(method.as_bytes()));
        if is_host || is_route || part == b"." || HOMES.iter().any(|home| part == home.as_bytes()) {
            return false;
        } else if !is_word || part == SERVED_ROOT.as_bytes() {
            return true;
        }
        let Some(above) = above else { return false };
        path = above;
    }
}

/// Only Windows allows spaces, and then the path must go on for the name's end to be known.
fn name_length(text: &[u8], separator: &[u8], is_windows: bool) -> Option<usize> {
    let is_escape = |rest: &[u8]| separator != b"\\" && rest.starts_with(b"\\u") && !rest.starts_with(separator);
    let goes_on = |at: usize| {
        let rest = &text[at..];
        rest.starts_with(separator) || rest.starts_with(b"/") || rest.starts_with(b"\\") && !is_escape(rest)
    };
    let end = |others: &[u8]| {
        (0..text.len())
            .find(|&at| goes_on(at) || !(is_in_name(text[at]) || text[at] == b'\\' || others.contains(&text[at])))
    };
    let word = end(b"")?;
    let is_file = FILE_ENDINGS.split(' ').any(|ending| text[..word].ends_with(ending.as_bytes()));
    let length = match end(if is_windows { b" '&()," } else { b"" }) {
        Some(end) if goes_on(end) => end,
        _ if !is_file && (text[word] <= b' ' || b"\"':;,)".contains(&text[word])) => word,
        _ => 0,
    };
    (length > 0).then_some(length)
}
