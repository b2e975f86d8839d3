//! The lines that programs logged.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::names::NameId;
use crate::base::sort;
use crate::base::steps::Pace;
use crate::timeline::{TimeRange, TrackId};

/// Messages lie in blocks of about this size, so that no one text grows by doubling.
const BLOCK_BYTES: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum LogLevel {
    Verbose,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

/// A line as an importer gives it.
#[derive(Clone, Copy, Debug)]
pub struct NewLog<'a> {
    pub time_ns: i64,
    pub level: LogLevel,
    /// Its category, logger or source. May be empty.
    pub tag: &'a str,
    pub message: &'a str,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    /// Where a click on it leads. With `None`, to the file's thread that has its `tid`, if there is one.
    pub track: Option<TrackId>,
}

#[derive(Clone, Copy, Debug)]
pub struct LogLine {
    pub time_ns: i64,
    pub level: LogLevel,
    pub tag: NameId,
    pub file: u32,
    pub pid: Option<i64>,
    pub tid: Option<i64>,
    pub track: Option<TrackId>,
    /// A block, and a start and an end in it.
    message: [u32; 3],
}

/// Those of all files; by time once loading has ended.
#[derive(Debug, Default)]
pub struct Logs {
    pub(crate) lines: Vec<LogLine>,
    blocks: Vec<String>,
}

impl Logs {
    pub fn all(&self) -> &[LogLine] {
        &self.lines
    }

    /// The places in [`Self::all`] of the lines in a range.
    pub fn within(&self, range: TimeRange) -> Range<usize> {
        let count_before = |time_ns| self.lines.partition_point(|line| line.time_ns < time_ns);
        count_before(range.from.min(range.to))..count_before(range.to)
    }

    pub fn message(&self, line: &LogLine) -> &str {
        let [block, start, end] = line.message.map(|place| place as usize);
        &self.blocks[block][start..end]
    }

    pub(crate) fn add(&mut self, log: &NewLog, tag: NameId, file: usize) {
        if self.blocks.last().is_none_or(|block| block.capacity() - block.len() < log.message.len()) {
            self.blocks.push(String::with_capacity(BLOCK_BYTES.max(log.message.len())));
        }
        let block = self.blocks.len() - 1;
        let text = &mut self.blocks[block];
        let message = [block, text.len(), text.len() + log.message.len()].map(|place| place as u32);
        text.push_str(log.message);
        let NewLog { time_ns, level, pid, tid, track, .. } = *log;
        self.lines.push(LogLine { time_ns, level, tag, file: file as u32, pid, tid, track, message });
    }

    /// The list doubles as it grows, and sorting takes a second copy.
    pub(crate) fn bytes_to_finish(&self) -> u64 {
        2 * size_of_val(&self.lines[..]) as u64
    }

    pub(crate) async fn sort(&mut self, pace: &Pace) {
        sort::in_steps(&mut self.lines, |a, b| a.time_ns.cmp(&b.time_ns), pace).await;
        self.lines.shrink_to_fit();
    }
}
