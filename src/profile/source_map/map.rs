//! One source map, and the function of a source that a place in the built script belongs to.

use std::cell::OnceCell;

use super::Position;
use super::origin::Origin;
use super::outline::{Function, Outline};
use crate::base::memory;

/// Tokens, scopes and uses, for each byte of a densely written file.
const OUTLINE_BYTES_PER_BYTE: u64 = 48;

/// What minifiers leave between a function's name and its parameters.
const NAME_GAPS: [&str; 5] = ["", "=", "=async ", "=function", "=async function"];

/// A stretch of the built script, up to the next, and where it came from.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    pub built: Position,
    /// An index into [`SourceMap::sources`]. Past its end for code that the tool made up.
    pub source: u32,
    pub original: Position,
    /// An index into [`SourceMap::names`], or past its end.
    pub name: u32,
}

#[derive(Debug, Default)]
pub struct Source {
    pub path: String,
    pub text: Option<String>,
    /// The map says that it is someone else's code.
    pub is_ignored: bool,
    outline: OnceCell<Option<Outline>>,
}

impl Source {
    pub fn new(path: String, text: Option<String>) -> Self {
        Self { path, text, ..Self::default() }
    }

    pub fn is_own(&self) -> bool {
        !self.is_ignored && Origin::of(&self.path) == Origin::Program
    }

    pub(super) fn outline(&self) -> Option<&Outline> {
        let outline = || {
            let text = self.text.as_deref().filter(|text| u32::try_from(text.len()).is_ok())?;
            memory::need(OUTLINE_BYTES_PER_BYTE * text.len() as u64).ok()?;
            let ending = self.path.split('?').next()?.rsplit('.').next()?;
            Some(Outline::new(text, !matches!(ending, "js" | "mjs" | "cjs" | "jsx")))
        };
        self.outline.get_or_init(outline).as_ref()
    }
}

#[derive(Debug, Default)]
pub struct SourceMap {
    /// The index of its file in the trace.
    pub file: usize,
    /// The paths that its script may have: the map's own without `.map`, and the one that it names.
    pub script_paths: Vec<String>,
    pub sources: Vec<Source>,
    pub names: Vec<String>,
    /// By their place in the built script.
    pub segments: Vec<Segment>,
}

/// A function of the built script, as an engine describes it.
#[derive(Clone, Copy, Debug)]
pub struct Built<'a> {
    pub name: &'a str,
    /// That of its parameters, or of the word `class`.
    pub position: Position,
}

/// The same function in its source.
#[derive(Debug)]
pub struct Original<'a> {
    /// Empty if it has none.
    pub name: String,
    pub source: &'a Source,
    pub position: Position,
    pub(super) source_index: u32,
    /// `None` if the map lacks the source's text, or no function starts there.
    pub(super) function: Option<&'a Function>,
}

/// Minifiers shorten variables to this many letters, so a longer name is the author's.
pub(super) const MINIFIED_LETTERS: usize = 3;

impl SourceMap {
    pub(super) fn line(&self, line: u32) -> &[Segment] {
        let [start, end] =
            [line, line.saturating_add(1)].map(|line| self.segments.partition_point(|it| it.built.line < line));
        &self.segments[start..end]
    }

    pub(super) fn segment_at(&self, position: Position) -> Option<&Segment> {
        let line = self.line(position.line);
        line[..line.partition_point(|segment| segment.built <= position)].last()
    }

    pub(super) fn name_at(&self, position: Position) -> Option<&str> {
        let segment = self.segment_at(position).filter(|segment| segment.built == position)?;
        self.names.get(segment.name as usize).map(String::as_str)
    }

    /// The segments that are about a function's head, as opposed to whatever came before it.
    pub(super) fn head_segments(&self, built: Built) -> impl Iterator<Item = &Segment> {
        let Position { line, column } = built.position;
        let reach = (built.name.len() + "async function* ".len()) as u32;
        let at = self.segment_at(built.position).filter(|segment| column - segment.built.column <= reach);
        // Some tools mark no bracket, only the first parameter.
        let next = Position { line, column: column.saturating_add(1) };
        let segments = at.into_iter().chain(self.segment_at(next).filter(|segment| segment.built == next));
        segments.filter(|segment| (segment.source as usize) < self.sources.len())
    }

    pub fn original(&self, built: Built) -> Option<Original<'_>> {
        let source = |segment: &Segment| &self.sources[segment.source as usize];
        let found = |segment| Some((segment, source(segment).outline()?.function_at(segment.original)?));
        let (segment, function) = match self.head_segments(built).find_map(found) {
            Some((segment, function)) => (segment, Some(function)),
            None => (self.head_segments(built).next()?, None),
        };
        let name = match function {
            Some(function) if !function.name.is_empty() || built.name.len() <= MINIFIED_LETTERS => &function.name,
            Some(_) => built.name,
            None => self.name_before(built).unwrap_or(built.name),
        };
        let position = function.map_or(segment.original, |function| function.head.start);
        Some(Original {
            name: name.to_owned(),
            source: source(segment),
            position,
            source_index: segment.source,
            function,
        })
    }

    /// Without the source, a name is known only where the built one stands right before the parameters. The name at the
    /// function's own place would be that of an arrow's parameter.
    fn name_before(&self, built: Built) -> Option<&str> {
        let Position { line, column } = built.position;
        let length = built.name.encode_utf16().count();
        let before =
            |gap: &&str| self.name_at(Position { line, column: column.checked_sub((length + gap.len()) as u32)? });
        NAME_GAPS.iter().filter(|_| length > 0).find_map(before)
    }

    /// The line of `source` that a whole line of the built script came from, if it came from one.
    pub(super) fn original_line(&self, line: u32, source: u32) -> Option<u32> {
        let (first, last) = (self.line(line).first()?, self.line(line).last()?);
        let is_one = [first, last].iter().all(|it| (it.source, it.original.line) == (source, first.original.line));
        is_one.then_some(first.original.line)
    }
}
