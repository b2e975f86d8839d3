//! A slice's JSON arguments as a flat list, such as `data.frames[0].url`. Numbers keep their digits.

use hashbrown::HashSet;
use jiter::{Jiter, JiterError, Peek};
use serde::Serialize;
use tsify::Tsify;

const MAX_ROWS: usize = 1000;

/// Of a path, and of a value.
const MAX_TEXT_BYTES: usize = 16 << 10;

#[derive(Debug, Default, Serialize, Tsify)]
pub struct Arguments {
    /// Paths and values.
    pub rows: Vec<(String, String)>,
    /// Whether there were too many to list.
    cut: bool,
}

pub struct Argument {
    pub path: String,
    pub value: String,
    /// Otherwise the value is a number, `true`, `false`, `null`, `[]` or `{}`.
    pub is_string: bool,
}

/// As many as a person would read.
pub fn flatten(texts: &[String]) -> Arguments {
    let Reader { rows, cut, .. } = Reader::of(texts, MAX_ROWS);
    Arguments { rows: rows.into_iter().map(|row| (row.path, row.value)).collect(), cut }
}

pub fn all(texts: &[String]) -> Vec<Argument> {
    Reader::of(texts, usize::MAX).rows
}

struct Reader {
    rows: Vec<Argument>,
    /// Of each text.
    max_rows: usize,
    cut: bool,
}

/// An object or array that is being read.
struct Container {
    path_bytes: usize,
    /// For an array, the index of the latest element.
    index: Option<usize>,
}

impl Reader {
    /// A later text wins where two have the same path. One that is not JSON is given as it is.
    fn of(texts: &[String], max_rows: usize) -> Self {
        let mut reader = Self { rows: Vec::new(), max_rows, cut: false };
        for text in texts {
            let mut earlier = std::mem::take(&mut reader.rows);
            if reader.read(text).is_err() {
                reader.rows = vec![Argument { path: "(as recorded)".into(), value: shortened(text), is_string: true }];
            }
            if !earlier.is_empty() {
                let later: HashSet<&str> = reader.rows.iter().map(|row| row.path.as_str()).collect();
                earlier.retain(|row| !later.contains(row.path.as_str()));
                drop(later);
                reader.rows.splice(..0, earlier);
            }
        }
        reader
    }

    fn read(&mut self, text: &str) -> Result<(), JiterError> {
        let mut json = Jiter::new(text.as_bytes()).with_allow_inf_nan();
        let (mut path, mut open) = (String::new(), Vec::<Container>::new());
        loop {
            let path_bytes = path.len();
            if self.rows.len() == self.max_rows || path_bytes > MAX_TEXT_BYTES {
                self.cut = true;
                return Ok(());
            }
            let next = json.peek()?;
            let value = match next {
                Peek::Object => match json.known_object()? {
                    Some(key) => {
                        push_key(&mut path, key);
                        open.push(Container { path_bytes, index: None });
                        continue;
                    }
                    None if open.is_empty() => return Ok(()),
                    None => "{}",
                },
                Peek::Array if json.known_array()?.is_some() => {
                    path.push_str("[0]");
                    open.push(Container { path_bytes, index: Some(0) });
                    continue;
                }
                Peek::Array => "[]",
                Peek::String => json.known_str()?,
                scalar => {
                    let start = json.current_index();
                    json.known_skip(scalar)?;
                    text.get(start..json.current_index()).unwrap_or_default()
                }
            };
            self.rows.push(Argument { path: path.clone(), value: shortened(value), is_string: next == Peek::String });
            if !advance(&mut json, &mut path, &mut open)? {
                return Ok(());
            }
        }
    }
}

/// Moves on to the next value, leaving the containers that have ended. False after the last.
fn advance(json: &mut Jiter, path: &mut String, open: &mut Vec<Container>) -> Result<bool, JiterError> {
    while let Some(container) = open.last_mut() {
        path.truncate(container.path_bytes);
        if let Some(index) = &mut container.index {
            if json.array_step()?.is_some() {
                *index += 1;
                path.push_str(&format!("[{index}]"));
                return Ok(true);
            }
        } else if let Some(key) = json.next_key()? {
            push_key(path, key);
            return Ok(true);
        }
        open.pop();
    }
    Ok(false)
}

fn push_key(path: &mut String, key: &str) {
    if !path.is_empty() {
        path.push('.');
    }
    path.push_str(key);
}

fn shortened(text: &str) -> String {
    match text.char_indices().find(|&(offset, _)| offset >= MAX_TEXT_BYTES) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
