//! One argument of a slice, by its path: `route`, `data.frames[0].url`. Numbers keep their digits.

use jiter::{Jiter, JiterError, Peek};

use crate::timeline::{ArgsId, ArgsReader};

/// Deeper arguments are not looked for, since each level is a call.
const MAX_DEPTH: usize = 64;

impl ArgsReader<'_> {
    /// A string as it reads, and any other value as its JSON text.
    pub fn value_at(&mut self, id: ArgsId, path: &str) -> Option<String> {
        let find = |text: &String| find(&mut Jiter::new(text.as_bytes()).with_allow_inf_nan(), path, 0).ok()?;
        self.texts(id).iter().rev().find_map(find)
    }
}

/// `path` is what remains below the value that comes next. A key may hold dots itself, so every key that fits is tried.
fn find(json: &mut Jiter, path: &str, depth: usize) -> Result<Option<String>, JiterError> {
    let (peek, mut found) = (json.peek()?, None);
    if path.is_empty() && peek == Peek::String {
        found = Some(json.known_str()?.to_owned());
    } else if path.is_empty() {
        let start = json.current_index();
        json.known_skip(peek)?;
        found = Some(String::from_utf8_lossy(json.slice_to_current(start)).into_owned());
    } else if peek == Peek::Object && depth < MAX_DEPTH {
        let path = if depth == 0 { Some(path) } else { path.strip_prefix('.') };
        let below = |key: &str| path?.strip_prefix(key).filter(|rest| rest.is_empty() || rest.starts_with(['.', '[']));
        let mut member = json.known_object()?.map(below);
        while let Some(rest) = member {
            match rest {
                Some(rest) => found = find(json, rest, depth + 1)?.or(found),
                None => json.next_skip()?,
            }
            member = json.next_key()?.map(below);
        }
    } else if peek == Peek::Array && depth < MAX_DEPTH {
        let wanted = path.strip_prefix('[').and_then(|path| path.split_once(']'));
        let wanted = wanted.and_then(|(index, rest)| Some((index.parse::<usize>().ok()?, rest)));
        let (mut element, mut index) = (json.known_array()?, 0);
        while let Some(peek) = element {
            match wanted.filter(|wanted| wanted.0 == index) {
                Some((_, rest)) => found = find(json, rest, depth + 1)?,
                None => json.known_skip(peek)?,
            }
            (element, index) = (json.array_step()?, index + 1);
        }
    } else {
        json.known_skip(peek)?;
    }
    Ok(found)
}
