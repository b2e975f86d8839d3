//! Finding slices by the text of their name, category or arguments. Each distinct text is tested once.

use std::borrow::Cow;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use regex_lite::{Regex, RegexBuilder};

use super::{LaneId, SliceSet};
use crate::base::names::NameId;
use crate::base::steps::Pace;
use crate::base::text::{Needle, lossy};
use crate::timeline::build::lane_writer::LaneWriter;
use crate::timeline::model::args::ArgsSet;
use crate::timeline::{ArgsId, Cell, Lane, Slice, TimeRange, Timeline, TrackId};

/// A regular expression can cost its own length for every byte that it reads.
const MAX_REGEX_BYTES: usize = 64 << 10;

const EXCERPT_LEAD_BYTES: usize = 32;
const EXCERPT_CHARS: usize = 120;

const COPIED_SLICE_BYTES: u64 = 8;
const COPIED_ROW_BYTES: u64 = 256;

const TEXT_BYTES_PER_PAUSE: usize = 32 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchField {
    Name,
    Category,
    /// The JSON text of the arguments, keys included, without white space outside its strings.
    Args,
}

/// Ignores case; a regular expression does so for ASCII only.
pub enum TextTest {
    /// As it was typed, and any other way in which arguments may spell it.
    Plain(Needle, Vec<Needle>),
    Regex(Regex),
}

impl TextTest {
    pub fn plain(text: &str) -> Self {
        // The text may begin inside a string or outside one.
        let mut spellings = [false, true].map(|in_string| tightened(text, in_string)).to_vec();
        spellings.dedup();
        spellings.retain(|spelling| spelling != text);
        Self::Plain(Needle::new(text), spellings.iter().map(|spelling| Needle::new(spelling)).collect())
    }

    pub fn regex(pattern: &str) -> Result<Self, regex_lite::Error> {
        RegexBuilder::new(pattern).case_insensitive(true).size_limit(MAX_REGEX_BYTES).build().map(Self::Regex)
    }

    pub fn passes(&self, text: &str, field: SearchField) -> bool {
        self.find(text, field).is_some()
    }

    fn find(&self, text: &str, field: SearchField) -> Option<usize> {
        match self {
            Self::Plain(typed, spellings) => {
                let spellings = if field == SearchField::Args { &spellings[..] } else { &[] };
                typed.find(text).or_else(|| spellings.iter().find_map(|spelling| spelling.find(text)))
            }
            Self::Regex(regex) => regex.find(text).map(|found| found.start()),
        }
    }

    /// The part of these arguments in which it finds something, from the start of that argument if it is near.
    pub fn excerpt(&self, json: &str) -> Option<String> {
        let mut buffer = Vec::new();
        let text = searched_text(json.as_bytes(), &mut buffer);
        let found = self.find(&text, SearchField::Args)?;
        let before = text.char_indices().take_while(|&(at, _)| at <= found);
        let near: Vec<_> = before.filter(|&(at, _)| at + EXCERPT_LEAD_BYTES >= found).collect();
        let argument = near.iter().rfind(|(_, letter)| matches!(letter, '{' | ',')).map(|(at, _)| ("", at + 1));
        let (lead, start) = argument.unwrap_or(("…", near.first()?.0));
        Some(lead.chars().chain(text[start..].trim().trim_end_matches('}').chars().take(EXCERPT_CHARS)).collect())
    }
}

/// A piece of JSON without the white space around its punctuation.
fn tightened(text: &str, mut in_string: bool) -> String {
    let is_punctuation = |letter| matches!(letter, ':' | ',' | '[' | ']' | '{' | '}');
    let mut tight = String::new();
    for (at, letter) in text.char_indices() {
        in_string ^= letter == '"';
        let is_padding = || tight.ends_with(is_punctuation) || text[at..].trim_start().starts_with(is_punctuation);
        if in_string || !letter.is_whitespace() || !is_padding() {
            tight.push(letter);
        }
    }
    tight
}

/// JSON text with its strings as the user sees them, and no white space between them.
fn searched_text<'a>(json: &'a [u8], buffer: &'a mut Vec<u8>) -> Cow<'a, str> {
    if !json.iter().fold(false, |found, &byte| found | (byte <= b' ') | (byte == b'\\')) {
        return lossy(json);
    }
    buffer.clear();
    let mut rest = json;
    while let Some((&byte, after)) = rest.split_first() {
        if byte != b'"' {
            buffer.extend((!byte.is_ascii_whitespace()).then_some(byte));
            rest = after;
            continue;
        }
        let mut parser = jiter::Jiter::new(rest);
        let Ok(string) = parser.known_str() else { break };
        buffer.push(b'"');
        buffer.extend_from_slice(string.as_bytes());
        buffer.push(b'"');
        rest = &rest[parser.current_index()..];
    }
    buffer.extend_from_slice(rest);
    lossy(buffer)
}

/// The labels and arguments that a search has found.
pub struct Matches {
    labels: FixedBitSet,
    args: ArgsSet,
}

impl Matches {
    #[inline]
    pub fn includes(&self, slice: &Slice) -> bool {
        self.labels.contains(slice.label.index()) || (slice.args != ArgsId::NONE && self.args.contains(slice.args))
    }
}

impl Timeline {
    /// A text that serves as a category is tested as a name.
    pub async fn find(
        &self,
        fields: &[SearchField],
        passes: &dyn Fn(&str, SearchField) -> bool,
        pace: &Pace,
    ) -> Matches {
        let mut names = FixedBitSet::with_capacity(self.names.count());
        let mut unpaused_bytes = 0;
        for index in 0..self.names.count() {
            let name = self.names.get(NameId(index as u32));
            names.set(index, passes(name, SearchField::Name));
            unpaused_bytes += name.len() + 1;
            if unpaused_bytes >= TEXT_BYTES_PER_PAUSE {
                unpaused_bytes = 0;
                pace.pause(0.0).await;
            }
        }
        let found = |field, name: NameId| names.contains(name.index()) && fields.contains(&field);
        let mut labels = FixedBitSet::with_capacity(self.labels.all().len());
        for (index, label) in self.labels.all().iter().enumerate() {
            labels.set(index, found(SearchField::Name, label.name) || found(SearchField::Category, label.category));
        }
        let (mut args, mut buffer) = (ArgsSet::default(), Vec::new());
        let blocks = if fields.contains(&SearchField::Args) { self.args.block_count() } else { 0 };
        for block in 0..blocks {
            let mut test = |json: &[u8]| passes(&searched_text(json, &mut buffer), SearchField::Args);
            self.args.find_in_block(block, &mut test, &mut args);
            pace.pause(block as f64 / blocks as f64).await;
        }
        Matches { labels, args }
    }
}

/// A copy of the slices that were found, a flat lane for each row, so that drawing them costs only their pixels.
#[derive(Debug, Default)]
pub struct Highlights {
    /// By track and row.
    rows: Vec<(TrackId, u32, Lane)>,
}

impl Highlights {
    /// What [`Lane::view`] would give if the track held only the slices found. A cell's `depth` is its track's row.
    pub fn view(&self, track: TrackId, rows: Range<u32>, range: TimeRange, shift: u32) -> Vec<Cell> {
        let first = self.rows.partition_point(|row| (row.0, row.1) < (track, rows.start));
        let mut cells = Vec::new();
        for (_, row, lane) in self.rows[first..].iter().take_while(|row| row.0 == track && row.1 < rows.end) {
            cells.extend(lane.view(range, shift, 0..1).into_iter().map(|cell| Cell { depth: *row, ..cell }));
        }
        cells
    }

    fn add(&mut self, scope: &SliceSet, id: LaneId, by_depth: &mut Vec<Option<Box<LaneWriter>>>) {
        let source = scope.lane(id);
        for (writer, row) in by_depth.drain(..).zip(source.first_row()..) {
            if let Some(mut lane) = writer.map(|mut writer| writer.take_lane()) {
                lane.rebase(source.origin_ns);
                self.rows.push((id.track, row, lane));
            }
        }
    }
}

impl SliceSet<'_> {
    /// `None` if the copy would take more than `max_bytes`. The scope's tracks must be in the order of their ids.
    pub async fn highlights(&self, matches: &Matches, max_bytes: u64, pace: &Pace) -> Option<Highlights> {
        let (mut highlights, mut by_depth, mut current) = (Highlights::default(), Vec::new(), None);
        let mut bytes = 0;
        self.scan(pace, &mut |id, task| {
            if bytes > max_bytes {
                return;
            }
            if let Some(previous) = current.replace(id).filter(|previous| *previous != id) {
                highlights.add(self, previous, &mut by_depth);
            }
            // Written on the file's clock like their source, so that the two share one grid of buckets.
            let origin_ns = self.lane(id).origin_ns;
            task.for_each(|slice, _| {
                if !matches.includes(slice) {
                    return;
                }
                let depth = slice.depth as usize;
                by_depth.resize_with(by_depth.len().max(depth + 1), || None);
                let writer = by_depth[depth].get_or_insert_with(|| {
                    bytes += COPIED_ROW_BYTES;
                    Box::new(LaneWriter::new(self.timeline.layout.page_edges))
                });
                bytes += COPIED_SLICE_BYTES;
                let (start_ns, end_ns) = (slice.start_ns + origin_ns, slice.end_ns + origin_ns);
                writer.advance(start_ns);
                writer.enter(&Slice { start_ns, end_ns, args: ArgsId::NONE, ..*slice }.into());
            });
        })
        .await;
        current.inspect(|&last| highlights.add(self, last, &mut by_depth));
        (bytes <= max_bytes).then_some(highlights)
    }
}
