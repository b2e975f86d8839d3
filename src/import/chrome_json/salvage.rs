//! Keeps an event whose arguments are beyond any reading. They become one text.

use memchr::{memchr_iter, memmem, memrchr_iter};

use super::event::Event;
use crate::import::codec::json::{Cursor, Stop, Value, is_event};

/// How far the next event may be.
const MAX_EVENT_BYTES: usize = 64 << 10;
/// Objects in the arguments that are taken for the next event, and commas that are tried as their end.
const MAX_TRIES: usize = 256;

/// The JSON of the event at the cursor, and its length in the file.
pub(super) fn without_arguments(cursor: &Cursor) -> Result<Option<(Vec<u8>, usize)>, Stop> {
    let near = cursor.ahead(MAX_EVENT_BYTES)?;
    Ok(length(near).and_then(|length| Some((rewrite(&near[..length])?, length))))
}

/// Up to the next event, or else the end of all events.
fn length(near: &[u8]) -> Option<usize> {
    let is_between =
        |at: &usize| near[..*at].ends_with(b"\n") || matches!(near[..*at].trim_ascii_end(), [.., b',' | b'}']);
    let next = memchr_iter(b'{', near).filter(is_between).take(MAX_TRIES).find(|&at| is_event(&near[at..]));
    let is_last = |at: &usize| matches!(near[at + 1..].trim_ascii_start(), [b']', ..]);
    let last = || memrchr_iter(b'}', near).find(is_last).map(|at| at + 1);
    next.or_else(|| last().filter(|_| near.len() < MAX_EVENT_BYTES))
}

fn rewrite(event: &[u8]) -> Option<Vec<u8>> {
    let event = event.trim_ascii_end();
    let (head, rest) = event.strip_suffix(b",").unwrap_or(event).split_at(memmem::find(event, b"\"args\"")? + 6);
    let rest = rest.trim_ascii().strip_prefix(b":")?;
    // The members after the arguments begin at the first comma from which the rest is readable.
    let mut ends: Vec<_> = memrchr_iter(b',', rest).take(MAX_TRIES).collect();
    ends.reverse();
    ends.into_iter().chain([rest.len()]).find_map(|end| {
        let (args, tail) = match rest.split_at(end) {
            (args, []) => (args.strip_suffix(b"}").unwrap_or(args), &b"}"[..]),
            (args, _) if !args.trim_ascii_end().ends_with(b"}") => return None,
            parts => parts,
        };
        let text = serde_json::Value::from(String::from_utf8_lossy(args.trim_ascii()));
        let whole = [head, format!(r#":{{"text":{text}}}"#).as_bytes(), tail].concat();
        let mut cursor = Cursor::new(&whole);
        let json = cursor.value().ok().filter(|_| cursor.at == whole.len())?;
        let Event { phase, time_ns, duration_ns, .. } = Event::parse(Value(&json));
        (phase != 0 && time_ns.is_some() && (phase != b'X' || duration_ns.is_some())).then(|| json.into_owned())
    })
}
