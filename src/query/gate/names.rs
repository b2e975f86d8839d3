//! The name in a budget, and what a name that is not known may have meant.

use crate::base::text::Needle;
use crate::query::prelude::*;

const SUGGESTED: usize = 3;

/// A name is near if at most one in this many of its letters is wrong.
const LETTERS_PER_SLIP: usize = 3;

/// Comparing two names costs the product of their lengths.
const NAMES_PER_PAUSE: usize = 1 << 10;

/// Whether `name` is all of `pattern`, in which a `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between.is_some_and(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1)).is_some())
}

/// The end of a sentence that offers the nearest of `known`, or nothing if none is near.
pub async fn suggestion(wanted: &str, known: impl Iterator<Item = impl AsRef<str>>, pace: &Pace) -> String {
    let letters = wanted.replace('*', "").to_lowercase();
    let (needle, most_slips) = (Needle::new(&letters), (letters.len() / LETTERS_PER_SLIP).max(1));
    let mut nearest: Vec<(usize, String)> = Vec::new();
    for (index, name) in known.enumerate() {
        let name = name.as_ref();
        // With a `*`, the rest of a name may be anything.
        let compared = name.get(..letters.len()).filter(|_| wanted.ends_with('*')).unwrap_or(name);
        let is_alike = compared.len().abs_diff(letters.len()) <= most_slips;
        let slips = is_alike.then(|| strsim::osa_distance(&letters, &compared.to_lowercase()));
        let distance = slips.filter(|&slips| slips <= most_slips);
        let distance = distance.or_else(|| needle.is_in(name).then(|| most_slips + name.len()));
        if let Some(near) = distance.map(|distance| (distance, name.to_owned())).filter(|near| !nearest.contains(near))
        {
            nearest.insert(nearest.partition_point(|nearer| *nearer < near), near);
            nearest.truncate(SUGGESTED);
        }
        if (index + 1).is_multiple_of(NAMES_PER_PAUSE) {
            pace.pause(1.0).await;
        }
    }
    let mut offered: Vec<_> = nearest.iter().map(|(_, name)| format!("\"{name}\"")).collect();
    offered.extend(nearest.iter().any(|(_, name)| name.starts_with(wanted)).then(|| format!("\"{wanted}*\"")));
    if offered.is_empty() { String::new() } else { format!(" (did you mean {}?)", offered.join(" or ")) }
}
