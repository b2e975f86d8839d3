//! Numbers and names as they read in a sentence.

use crate::base::text::grouped;
use crate::timeline::{Timeline, TrackGroupId};

/// Longer names are cut.
const NAME_LETTERS: usize = 100;

pub fn percent(part: i64, whole: i64) -> String {
    format!("{}%", (i128::from(part) * 200 / i128::from(whole.max(1)) + 1) / 2)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `load (/opt/app/pages.py:7)` as `load (pages.py:7)`.
pub fn short(name: &str) -> String {
    let place = name.strip_suffix(')').and_then(|name| name.rsplit_once(" ("));
    let name = match place.filter(|(_, place)| place.ends_with(|letter: char| letter.is_ascii_digit())) {
        Some((function, place)) => format!("{function} ({})", file_name(place)),
        None if name.is_empty() => "An unnamed slice".to_owned(),
        None => name.to_owned(),
    };
    match name.char_indices().nth(NAME_LETTERS) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name,
    }
}

/// Puts a group's name before a sentence, if the group is a process.
pub fn name_process(sentence: &mut String, timeline: &Timeline, id: TrackGroupId) {
    let group = timeline.group(id);
    if group.pid.is_some() {
        *sentence = format!("{}: {sentence}", timeline.names.get(group.name));
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}
