//! What was lost or assumed while reading, counted by cause.

use serde::Serialize;
use tsify::Tsify;

use crate::base::limits::MAX_WARNING_CAUSES;
use crate::base::text::grouped;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// The file ends early.
    Truncated,
    /// Malformed or unknown records were passed over.
    Skipped,
    UnmatchedEnd,
    /// The recorder itself dropped events.
    LostEvents,
    MemoryLimit,
    /// The file holds a kind of data that Tideroot does not read.
    Unsupported,
    /// The recording lacks something; the message says how to record it.
    NotRecorded,
    /// A value is missing from the file and was assumed.
    Assumed,
}

#[derive(Clone, Debug)]
pub struct Warning {
    pub kind: WarningKind,
    /// The file that was being read, if the warning concerns one.
    pub file: Option<usize>,
    pub count: u64,
    cause: String,
    first_offset: Option<u64>,
}

impl Warning {
    pub fn message(&self) -> String {
        let cause = &self.cause;
        match (self.count, self.first_offset) {
            (1, None) => cause.clone(),
            (1, Some(offset)) => format!("{cause} (at byte {})", grouped(offset)),
            (count, None) => format!("{cause} ({} in all)", grouped(count)),
            (count, Some(offset)) => {
                format!("{cause} ({} in all, the first at byte {})", grouped(count), grouped(offset))
            }
        }
    }
}

/// Leads the cause where the bytes of a file gave out.
pub const READING_STOPPED: &str = "Reading stopped: ";

#[derive(Debug, Default)]
pub struct Warnings {
    list: Vec<Warning>,
    file: Option<usize>,
}

impl Warnings {
    /// Sets the file that later warnings concern.
    pub fn set_file(&mut self, file: Option<usize>) {
        self.file = file;
    }

    /// Counts one occurrence. `cause` is a sentence without its full stop, the same for every occurrence.
    pub fn note(&mut self, kind: WarningKind, cause: &str, offset: impl Into<Option<u64>>) {
        self.count(kind, cause, 1, offset);
    }

    /// Counts several occurrences; none adds no warning.
    pub fn count(&mut self, kind: WarningKind, cause: &str, count: u64, offset: impl Into<Option<u64>>) {
        if count == 0 {
            return;
        }
        let file = self.file;
        let of_kind = |warning: &Warning| warning.file == file && warning.kind == kind;
        let find = |list: &[Warning], cause: &str| list.iter().rposition(|w| of_kind(w) && w.cause == cause);
        let crowded = || self.list.iter().filter(|warning| of_kind(warning)).count() >= MAX_WARNING_CAUSES;
        let cause = if find(&self.list, cause).is_none() && crowded() { "More problems of this kind" } else { cause };
        match find(&self.list, cause) {
            Some(index) => self.list[index].count = self.list[index].count.saturating_add(count),
            None => self.list.push(Warning { kind, file, count, cause: cause.to_owned(), first_offset: offset.into() }),
        }
    }

    /// Takes back the current file's warnings of one kind.
    pub fn withdraw(&mut self, kind: WarningKind) {
        self.list.retain(|warning| warning.file != self.file || warning.kind != kind);
    }

    pub fn iter(&self) -> impl Iterator<Item = &Warning> {
        self.list.iter()
    }

    /// Those about archives and compression, which reading the unpacked files again would not give.
    pub fn of_wrappers(mut self) -> Self {
        self.list.retain(|warning| warning.file.is_none() || warning.cause.starts_with(READING_STOPPED));
        self
    }

    /// Takes over the warnings that a separate piece of work gathered.
    pub fn append(&mut self, mut other: Self) {
        self.list.append(&mut other.list);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_causes_are_counted_with_their_first_offset() {
        let mut warnings = Warnings::default();
        warnings.note(WarningKind::Skipped, "Bad events were skipped", 48_113);
        warnings.count(WarningKind::Skipped, "Bad events were skipped", 1_311, 90_000);
        let messages: Vec<_> = warnings.iter().map(Warning::message).collect();
        assert_eq!(messages, ["Bad events were skipped (1,312 in all, the first at byte 48,113)"]);
    }

    #[test]
    fn endless_distinct_causes_share_one_warning() {
        let mut warnings = Warnings::default();
        (0..1000).for_each(|tag| warnings.note(WarningKind::Skipped, &format!("Tag {tag}"), None));
        assert_eq!(warnings.iter().count(), MAX_WARNING_CAUSES + 1);
        assert_eq!(warnings.iter().map(|warning| warning.count).sum::<u64>(), 1000);
    }
}
