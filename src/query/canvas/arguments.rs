//! A slice's JSON arguments as a flat list, such as `data.frames[0].url`. Numbers keep their digits.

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

/// A later text wins where two have the same path. One that is not JSON is given as it is.
pub fn flatten(texts: &[String]) -> Arguments {
    let mut arguments = Arguments::default();
    for text in texts {
        let earlier = std::mem::take(&mut arguments.rows);
        if arguments.read(text).is_err() {
            arguments.rows = vec![("(as recorded)".to_owned(), shortened(text))];
        }
        let later = std::mem::take(&mut arguments.rows);
        arguments.rows.extend(earlier.into_iter().filter(|(path, _)| later.iter().all(|row| row.0 != *path)));
        arguments.rows.extend(later);
    }
    arguments
}

/// An object or array that is being read.
struct Container {
    path_bytes: usize,
    /// For an array, the index of the latest element.
    index: Option<usize>,
}

impl Arguments {
    fn read(&mut self, text: &str) -> Result<(), JiterError> {
        let mut json = Jiter::new(text.as_bytes()).with_allow_inf_nan();
        let (mut path, mut open) = (String::new(), Vec::<Container>::new());
        loop {
            let path_bytes = path.len();
            if self.rows.len() == MAX_ROWS || path_bytes > MAX_TEXT_BYTES {
                self.cut = true;
                return Ok(());
            }
            let value = match json.peek()? {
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
            self.rows.push((path.clone(), shortened(value)));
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
