//! Finds a recording that was copied with text before it, such as log lines or a Markdown fence.

use super::document::{is_at_events, root_keys};
use super::{Cursor, Stop};

/// How far a recording's first brace may be from the key that gives it away.
const NEAR_BYTES: usize = 4096;

/// Where a recording begins in `start`.
pub fn recording_in_text(start: &[u8]) -> Option<usize> {
    /// Later objects are only glanced at, or nested ones would cost their square.
    const WHOLLY_READ_OBJECTS: usize = 64;
    const GLANCE_BYTES: usize = 512;
    const TELLING_KEYS: [&str; 4] = ["traceEvents", "ph", "snapshot", "nodes"];
    let objects = memchr::memchr_iter(b'{', start).filter(|at| start[at + 1..].trim_ascii_start().starts_with(b"\""));
    let (_, brace) = objects.enumerate().find(|&(index, at)| {
        let end = if index < WHOLLY_READ_OBJECTS { start.len() } else { start.len().min(at + GLANCE_BYTES) };
        root_keys(&start[at..end]).iter().any(|key| TELLING_KEYS.contains(&key.as_str()))
    })?;
    let before = start[..brace].trim_ascii_end();
    (!before.contains(&0)).then(|| before.strip_suffix(b"[").map_or(brace, <[u8]>::len))
}

/// Moves through text of any length to a trace, and gives the number of its objects that are open there.
/// `searched` counts the bytes after the cursor that have been looked at.
pub fn seek_trace(cursor: &mut Cursor, searched: &mut usize) -> Result<u64, Stop> {
    loop {
        let rest = &cursor.window[cursor.at..];
        let is_telling = |at: &usize| rest[*at..].starts_with(b"\"ph\"") || rest[*at..].starts_with(b"\"traceEvents\"");
        let end = if cursor.at_end { rest.len() } else { rest.len().saturating_sub(NEAR_BYTES) }.max(*searched);
        let Some(key) = memchr::memchr_iter(b'"', &rest[*searched..end]).map(|at| at + *searched).find(is_telling)
        else {
            *searched = end.min(NEAR_BYTES);
            cursor.at += end - *searched;
            return Err(Stop::Cut);
        };
        let near = key.saturating_sub(NEAR_BYTES)..rest.len().min(key + NEAR_BYTES);
        let is_key = rest[key + 1..near.end]
            .splitn(2, |&byte| byte == b'"')
            .nth(1)
            .is_some_and(|after| after.trim_ascii_start().starts_with(b":"));
        if is_key
            && let Some(offset) = recording_in_text(&rest[near.clone()]).filter(|offset| near.start + offset < key)
        {
            cursor.at += near.start + offset;
            return Ok(0);
        } else if is_at_events(&Cursor { at: cursor.at + key, ..*cursor })? {
            cursor.at += key;
            return Ok(1);
        }
        *searched = key + 1;
    }
}
