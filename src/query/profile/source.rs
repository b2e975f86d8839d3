//! The text of a source file, as a source map holds it.

use crate::query::prelude::*;

const DEFAULT_CONTEXT: u32 = 10;
const MAX_CONTEXT: u32 = 1000;

/// A minified library's line can be megabytes long.
const MAX_LINE_CHARS: usize = 400;

/// The lines around `file` and `line`, or around the definition of a heap's function or of an object's class.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct SourceQuery {
    /// As `top` and `lines` give it. A `:line` or `:line:column` may follow.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    pub object: Option<String>,
    /// The last, unless given.
    pub heap: Option<usize>,
    /// How many lines before and after.
    pub context: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SourceText {
    pub file: String,
    pub line: u32,
    /// The number of the first of `lines`.
    pub first_line: u32,
    pub lines: Vec<String>,
    pub own: bool,
}

impl Query for SourceQuery {
    /// `None` if no map holds the text.
    type Answer = Option<SourceText>;

    async fn answer(self, trace: &OpenTrace, _pace: &Pace) -> Result<Self::Answer> {
        let (Some((file, line)), Some(maps)) = (self.place(trace)?, trace.source_maps.opened()) else {
            return Ok(None);
        };
        let found =
            maps.sources().find_map(|source| Some((source, source.text.as_ref().filter(|_| source.path == file)?)));
        let Some((source, text)) = found else { return Ok(None) };
        let context = self.context.unwrap_or(DEFAULT_CONTEXT).min(MAX_CONTEXT);
        let first_line = line.saturating_sub(context).max(1);
        let shortened = |line: &str| match line.char_indices().nth(MAX_LINE_CHARS) {
            Some((end, _)) => format!("{}…", &line[..end]),
            None => line.to_owned(),
        };
        let lines = text.lines().take(line.saturating_add(context) as usize).skip(first_line as usize - 1);
        Ok(Some(SourceText { file, line, first_line, lines: lines.map(shortened).collect(), own: source.is_own() }))
    }
}

impl SourceQuery {
    fn place(&self, trace: &OpenTrace) -> Result<Option<(String, u32)>> {
        match (&self.file, &self.object) {
            (Some(file), None) => {
                let (file, line) = numbered(file).map_or((&**file, 1), |place| numbered(place.0).unwrap_or(place));
                Ok(Some((file.to_owned(), self.line.unwrap_or(line))))
            }
            (None, Some(id)) => {
                let heaps = trace.heaps.all();
                let heap = self.heap.map_or(heaps.last(), |index| heaps.get(index));
                let heap = heap.ok_or_else(|| Error::not_found("there is no such heap"))?;
                Ok(heap.defined_at(heap.find(id).ok_or_else(|| Error::not_found(format!("there is no object {id}")))?))
            }
            _ => Err(Error::usage("give either a file or an object")),
        }
    }
}

/// `text` without the `:12` at its end, and that number.
fn numbered(text: &str) -> Option<(&str, u32)> {
    text.rsplit_once(':').and_then(|(rest, number)| Some((rest, number.parse().ok()?)))
}
