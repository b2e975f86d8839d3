//! Top-level members other than events.

use crate::base::error::{Error, ErrorKind};
use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::import::codec::json::Value;

const MAX_FACTS: usize = 200;
const FACT_CHARACTERS: usize = 500;

/// A member that is too long to read has an absent value.
pub(super) fn add(key: &str, value: Value, out: &mut Recording) {
    match key {
        "baseTimeNanoseconds" => out.info.wall_clock_ns = value.integer(),
        "beginningOfTime" => out.info.wall_clock_ns = value.micros_as_ns(),
        "displayTimeUnit" => {}
        "systemTraceEvents" => out.warnings.note(WarningKind::Unsupported, super::kernel_text::NOT_TEXT, None),
        _ if value.0.starts_with(b"{") => {
            let prefix = if matches!(key, "metadata" | "otherData") { String::new() } else { format!("{key}.") };
            value.members().for_each(|(inner, value)| add_fact(format!("{prefix}{inner}"), value, out));
        }
        _ => add_fact(key.to_owned(), value, out),
    }
}

fn add_fact(name: String, value: Value, out: &mut Recording) {
    let text = value.text();
    if !text.is_empty() && out.info.facts.len() < MAX_FACTS {
        let words: Vec<_> = text.split_ascii_whitespace().take(FACT_CHARACTERS).collect();
        out.info.facts.push((shortened(name), shortened(words.join(" "))));
    }
}

fn shortened(mut text: String) -> String {
    if let Some((end, _)) = text.char_indices().nth(FACT_CHARACTERS) {
        text.replace_range(end.., "…");
    }
    text
}

/// Names the other kind of JSON file that has this member.
pub(super) fn refusal(key: &str, value: Value) -> Option<Error> {
    let (what, advice) = match key {
        "log" if !value.get("entries").is_absent() => ("an HTTP archive", "record in the Performance panel instead"),
        "edges" | "strings" => ("a graph, or a heap snapshot with its members reordered", "open the original file"),
        _ => return None,
    };
    Some(Error::new(ErrorKind::UnknownFormat, format!("this is {what}, which Tideroot does not read; {advice}")))
}
