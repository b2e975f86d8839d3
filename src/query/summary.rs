//! What a trace holds, and what was lost in reading it.

use super::heap::{self, HeapSummary};
use super::profile::ProfileSummary;
use crate::base::warnings::{Warning, WarningKind};
use crate::query::prelude::*;
use crate::timeline::Counts;
use crate::trace::FileInfo;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct SummaryQuery {}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub timeline: Option<TimelineSummary>,
    pub profile: Option<ProfileSummary>,
    pub heaps: Vec<HeapSummary>,
    /// The heap that questions are about unless they name one, and the same for those about a range of time.
    pub default_heap: Option<usize>,
    pub default_heap_in_range: Option<usize>,
    /// Whether there is anything for the heap views: a heap, or reference tables from a log.
    pub has_heap_data: bool,
    /// Reference tables that came from logs.
    pub logged_tables: usize,
    pub warnings: Vec<WarningRow>,
    pub files: Vec<FileRow>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TimelineSummary {
    pub duration_ns: Ns,
    #[serde(flatten)]
    pub counts: Counts,
    /// The indexes of the files that have tracks.
    pub files: Vec<usize>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct WarningRow {
    pub kind: WarningKind,
    pub count: u64,
    pub message: String,
    pub file: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FileRow {
    pub name: String,
    pub format: &'static str,
    pub facts: Vec<(String, String)>,
    /// The time on the file's own clock at which the trace starts, in nanoseconds: text, since it can pass 2^53.
    pub origin: Option<String>,
    /// Where reading stopped at the memory budget.
    pub stopped_at_ns: Option<Ns>,
    /// The value of the load option `resumeAt` that reads on from there.
    pub resume_at: Option<String>,
}

impl Query for SummaryQuery {
    type Answer = Summary;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Summary> {
        Ok(Summary {
            timeline: (!trace.timeline.is_empty()).then(|| timeline_summary(trace)),
            profile: ProfileSummary::of(&trace.profile, pace).await,
            heaps: heap::summaries(trace),
            default_heap: heap::default_heap(trace.heaps.all(), false),
            default_heap_in_range: heap::default_heap(trace.heaps.all(), true),
            has_heap_data: !trace.heaps.is_empty(),
            logged_tables: trace.heaps.tables().len(),
            warnings: trace.warnings.iter().map(warning_row).collect(),
            files: trace.files.iter().map(file_row).collect(),
        })
    }
}

fn timeline_summary(trace: &OpenTrace) -> TimelineSummary {
    let (timeline, counts) = (&trace.timeline, trace.timeline.counts());
    TimelineSummary {
        duration_ns: Ns(timeline.duration_ns()),
        counts: Counts { cpu_samples: counts.cpu_samples + trace.profile.cpu_samples(), ..counts },
        files: timeline.files_with_tracks(),
    }
}

fn warning_row(warning: &Warning) -> WarningRow {
    let count = warning.count.min(u32::MAX.into());
    WarningRow { kind: warning.kind, count, message: warning.message(), file: warning.file }
}

fn file_row(file: &FileInfo) -> FileRow {
    FileRow {
        name: file.name.clone(),
        format: file.format,
        facts: file.facts.clone(),
        origin: file.origin_ns.map(|ns| ns.to_string()),
        stopped_at_ns: file.stopped_at_ns.and_then(|ns| file.trace_time(ns)).map(Ns),
        resume_at: file.stopped_at_ns.map(|ns| ns.to_string()),
    }
}
