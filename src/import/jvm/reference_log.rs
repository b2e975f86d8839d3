//! The reference tables that ART and Dalvik print, anywhere in a log or tombstone and behind any prefix.
//!
//! ```text
//! JNI ERROR (app bug): global reference table overflow (max=51200)global reference table dump:
//!   Last 10 entries (of 51200):
//!     51199: 0x12f93d18 double[] (2 elements)
//!   Summary:
//!     25258 of double[] (2 elements) (2 unique instances)
//! ```
//!
//! Pasting destroys indentation, so only words count.

use hashbrown::HashMap;

use super::lines::read_lines;
use crate::base::error::{Error, Result};
use crate::base::text::grouped;
use crate::base::warnings::WarningKind;
use crate::heap::{ReferenceGroup, ReferenceTable, TableKind};
use crate::import::codec::copy::CleanCopy;
use crate::import::codec::json::{Cursor, Document, root_keys};
use crate::import::{Format, Recording, unknown_format};
use crate::source::Input;

/// A table can start megabytes into a log, so any text is searched.
pub const FORMAT: Format = Format {
    name: "art-reference-table",
    recognise: |start| !start.contains(&0) || memchr::memmem::find(start, b" reference table").is_some(),
    read: |input, out| Box::pin(read(input, out)),
    revisits: false,
};

/// The JSON that Android Studio exports its Logcat as.
pub const STUDIO_FORMAT: Format = Format {
    recognise: |start| root_keys(start).iter().any(|key| key == STUDIO_MESSAGES),
    read: |input, out| Box::pin(read_studio_export(input, out)),
    ..FORMAT
};

const STUDIO_MESSAGES: &str = "logcatMessages";

/// `weak global` must be tried before `global`.
const KINDS: [(&str, TableKind); 5] = [
    ("weak global", TableKind::WeakGlobal),
    ("global", TableKind::Global),
    ("local", TableKind::Local),
    ("monitors", TableKind::Monitors),
    ("pinned array", TableKind::PinnedArray),
];

/// After this many lines of its own writer that are no part of it, a table has ended.
const MAX_STRAY_LINES: u32 = 32;

#[derive(Default)]
struct Tables {
    /// From an overflow line that waits for its table.
    limit: Option<u64>,
    open: Option<Printout>,
    closed: Vec<Printout>,
    /// One crash prints a table several times. Copies have the same kind, size and newest entry.
    index_by_identity: HashMap<String, usize>,
}

/// One table as it was printed.
struct Printout {
    table: ReferenceTable,
    offset: u64,
    has_header: bool,
    /// The words before each of its lines, `None` for those that change with the clock.
    prefix: Option<Vec<Option<String>>>,
    part: Part,
    stray_lines: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Header,
    Entries,
    AllocationStack,
    Summary,
    Empty,
}

async fn read(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let mut tables = Tables::default();
    read_lines(input, out, &mut |line, offset, _| tables.read(line, offset)).await;
    tables.finish(out)
}

async fn read_studio_export(input: &mut Input, out: &mut Recording<'_>) -> Result<()> {
    let (mut document, mut tables) = (Document::open(input, out).await, Tables::default());
    while let Some((key, opening)) = document.next_member(out).await {
        if (&*key, opening) != (STUDIO_MESSAGES, b'[') {
            document.whole(out).await;
            continue;
        }
        let scan = &mut |cursor: &mut Cursor, _: &mut Recording| {
            let offset = cursor.offset();
            cursor.elements(&mut |entry| {
                let [header, message] = entry.pick(["header", "message"]);
                let thread = header.get("tid").text();
                message.text().lines().for_each(|line| tables.read(&format!("{thread} {}", line.trim_end()), offset));
            })
        };
        document.items(out, scan).await;
    }
    document.ending().report(out);
    tables
        .finish(out)
        .map_err(|error| Error { message: "this Logcat export has no JNI reference table".into(), ..error })
}

/// Prints tables as ART does, without the log around them and without the strings that entries quote.
pub fn write_tables(tables: &[ReferenceTable], copy: &mut CleanCopy) {
    let mut line = |text: String| copy.write((text + "\n").as_bytes());
    for ReferenceTable { kind, entries, overflowed_at, rows, newest, .. } in tables {
        let kind = KINDS.iter().find(|known| known.1 == *kind).map_or("global", |known| known.0);
        overflowed_at.inspect(|limit| line(format!("{kind} reference table overflow (max={limit})")));
        line(format!("{kind} reference table dump:\n  Last {} entries (of {entries}):", newest.len()));
        newest.iter().for_each(|entry| line(format!("    {}", entry.split(" \"").next().unwrap_or_default())));
        line("  Summary:".to_owned());
        for ReferenceGroup { type_name, elements, count, unique, .. } in rows {
            let elements = if *elements > 0 { format!(" ({elements} elements)") } else { String::new() };
            line(format!("    {count} of {type_name}{elements} ({unique} unique instances)"));
        }
    }
}

impl Tables {
    fn finish(mut self, out: &mut Recording) -> Result<()> {
        self.close();
        if self.closed.is_empty() {
            return Err(unknown_format());
        }
        for printout in self.closed {
            printout.warn(out);
            out.heaps.add_table(printout.table);
        }
        Ok(())
    }

    fn read(&mut self, line: &str, offset: u64) {
        if let Some((_, limit)) = line.split_once("able overflow (max=") {
            self.limit = limit.split(')').next().and_then(|digits| digits.parse().ok());
        }
        let kind = header(line);
        let awaits_entries = self.open.as_ref().is_some_and(|open| open.part == Part::Header);
        if kind.is_some() || (!awaits_entries && entry_count(line).is_some()) {
            self.close();
            let table = ReferenceTable::new(kind.unwrap_or(TableKind::Global));
            self.open = Some(Printout {
                table: ReferenceTable { overflowed_at: self.limit.take(), ..table },
                offset,
                has_header: kind.is_some(),
                prefix: None,
                part: Part::Header,
                stray_lines: 0,
            });
        }
        if let Some(open) = &mut self.open {
            match open.read(line) {
                Some(true) => open.stray_lines = 0,
                Some(false) => open.stray_lines += 1,
                None => {}
            }
            if open.stray_lines > MAX_STRAY_LINES {
                self.close();
            }
        }
    }

    fn close(&mut self) {
        let Some(mut printout) = self.open.take() else { return };
        printout.table.entries = printout.table.entries.max(printout.listed());
        let ReferenceTable { kind, entries, newest, .. } = &printout.table;
        let identity = format!("{} {entries} {}", *kind as u8, newest.first().map_or("", String::as_str));
        let index = *self.index_by_identity.entry(identity).or_insert(self.closed.len());
        match self.closed.get_mut(index) {
            Some(copy) if copy.completeness() < printout.completeness() => *copy = printout,
            Some(_) => {}
            None => self.closed.push(printout),
        }
    }
}

impl Printout {
    /// Whether the line is part of the table; `None` for a line of another writer.
    fn read(&mut self, line: &str) -> Option<bool> {
        let Some(prefix) = &self.prefix else { return self.read_first(line) };
        let mut message = line.trim_start();
        // Android Studio prints its header only on the first line of each message, and a long table is several.
        if prefix.iter().all(Option::is_some) {
            message = after_studio_header(message).unwrap_or(message);
        }
        for expected in prefix {
            let (word, rest) = message.split_once(char::is_whitespace)?;
            message = rest.trim_start();
            if expected.as_deref() != constant(word) {
                return None;
            }
        }
        let newest = &mut self.table.newest;
        match (self.part, newest.last_mut()) {
            (Part::Empty, _) => return Some(false),
            (Part::Summary, _) => return Some(row(message).map(|row| self.table.rows.push(row)).is_some()),
            _ if message == "Summary:" => self.part = Part::Summary,
            _ if is_entry(message) => {
                newest.push(message.to_owned());
                self.part = Part::Entries;
            }
            (_, Some(entry)) if message.ends_with("llocated at:") => {
                *entry += &format!("\n  {message}");
                self.part = Part::AllocationStack;
            }
            (Part::AllocationStack, Some(entry)) if message.contains('(') => *entry += &format!("\n    {message}"),
            _ => return Some(false),
        }
        Some(true)
    }

    /// The line after the header shows the prefix of all that follow; the header's own may differ.
    fn read_first(&mut self, line: &str) -> Option<bool> {
        let (prefix, part) = if let Some((prefix, entries)) = entry_count(line) {
            self.table.entries = entries;
            (prefix, Part::Entries)
        } else if let Some(prefix) = line.strip_suffix("Summary:") {
            (prefix, Part::Summary)
        } else {
            (line.strip_suffix("(empty)")?, Part::Empty)
        };
        self.prefix = Some(prefix.split_whitespace().map(|word| constant(word).map(str::to_owned)).collect());
        self.part = part;
        Some(true)
    }

    fn listed(&self) -> u64 {
        self.table.rows.iter().fold(0, |sum, row| sum.saturating_add(row.count))
    }

    fn completeness(&self) -> (u64, usize, bool) {
        (self.listed(), self.table.newest.len(), self.has_header)
    }

    fn warn(&self, out: &mut Recording) {
        if !self.has_header {
            let cause = "The first line of a reference table is missing, so it is shown as the global table";
            out.warnings.note(WarningKind::Assumed, cause, self.offset);
        }
        let (listed, entries) = (self.listed(), self.table.entries);
        // A weak table's summary leaves out its cleared entries.
        if self.part == Part::Header {
            out.warnings.note(WarningKind::Truncated, "The log ends after a reference table's header", self.offset);
        } else if listed < entries && self.table.kind != TableKind::WeakGlobal {
            let (listed, entries) = (grouped(listed), grouped(entries));
            let cause = format!("The log is cut: a table's rows cover {listed} of its {entries} entries");
            out.warnings.note(WarningKind::Truncated, &cause, self.offset);
        }
    }
}

/// Dalvik puts the table's address before `dump:`.
fn header(line: &str) -> Option<TableKind> {
    let (before, address) = line.strip_suffix(" dump:")?.rsplit_once(" reference table")?;
    let kind = KINDS.iter().find(|(name, _)| before.ends_with(name))?.1;
    (address.is_empty() || address.starts_with(" (0x")).then_some(kind)
}

/// The prefix of `Last 10 entries (of 51200):`, and its second number.
fn entry_count(line: &str) -> Option<(&str, u64)> {
    let (before, entries) = line.strip_suffix("):")?.rsplit_once(" entries (of ")?;
    Some((before.rsplit_once("Last ")?.0, entries.parse::<u32>().ok()?.into()))
}

/// A word of a prefix, unless it is a date or a time.
fn constant(word: &str) -> Option<&str> {
    let is_clock = |three: &[u8]| matches!(three, [b'0'..=b'9', b':' | b'.' | b'-', b'0'..=b'9']);
    (!word.as_bytes().windows(3).any(is_clock)).then_some(word)
}

/// What follows a header that starts with a date or time and ends with the letter of the level.
fn after_studio_header(line: &str) -> Option<&str> {
    constant(line.split(' ').next()?).is_none().then_some(())?;
    let level = line
        .as_bytes()
        .windows(3)
        .position(|three| matches!(three, [b' ', b'V' | b'D' | b'I' | b'W' | b'E' | b'A' | b'F', b' ']))?;
    Some(line[level + 2..].trim_start())
}

fn is_entry(message: &str) -> bool {
    message.split_once(": ").is_some_and(|(index, object)| {
        index.parse::<u32>().is_ok() && (object.starts_with("0x") || object.starts_with("cleared"))
    })
}

/// `3 of byte[] (2 elements) (3 unique instances)`. A row that was cut is none.
fn row(message: &str) -> Option<ReferenceGroup> {
    fn take_number(text: &mut &str, unit: &str) -> Option<u64> {
        let (rest, digits) = text.strip_suffix(unit)?.rsplit_once(" (")?;
        *text = rest;
        digits.parse().ok()
    }
    // A tombstone closes its abort message with a quote.
    let (count, mut type_name) = message.trim_end_matches('\'').split_once(" of ")?;
    let count: u32 = count.parse().ok()?;
    let unique = take_number(&mut type_name, " unique instances)").or((count == 1).then_some(1))?;
    let elements = take_number(&mut type_name, " elements)").unwrap_or(0);
    let group = ReferenceGroup { elements, count: count.into(), unique, ..ReferenceGroup::default() };
    (!type_name.contains(' ')).then(|| ReferenceGroup { type_name: type_name.to_owned(), ..group })
}
