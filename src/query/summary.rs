//! What a trace holds, and what was lost in reading it.

use super::heap::{self, HeapSummary};
use super::profile::ProfileSummary;
use super::why::frames::Studied;
use crate::base::text::grouped;
use crate::base::warnings::{Warning, WarningKind};
use crate::query::prelude::*;
use crate::timeline::Counts;
use crate::trace::{Alignment, FileInfo, Trace};

/// More files that were passed over are only counted in the warning.
const NAMED_FILES: usize = 5;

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
    /// The indexes of the recordings: those with times oldest first, and then those without, likewise.
    pub files_by_age: Vec<usize>,
    /// Files in a folder or an archive that are not recordings.
    pub passed_over: Vec<String>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TimelineSummary {
    pub duration_ns: Ns,
    #[serde(flatten)]
    pub counts: Counts,
    /// The indexes of the files that have tracks.
    pub files: Vec<usize>,
    /// The same, oldest first.
    pub files_by_age: Vec<usize>,
    /// Null with one such file.
    pub alignment: Option<Alignment>,
    /// Web pages, and their screenshots.
    pub pages: usize,
    pub screenshots: usize,
    pub logs: u64,
    pub thread_states: u64,
    /// What to open on, where the recording tells which process is the user's or has frames.
    pub subject: Option<SubjectRow>,
    /// False for a plain profile and for a recording of heaps, which have answers of their own.
    pub opens_on_findings: bool,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SubjectRow {
    pub name: String,
    pub group: u32,
    pub main_track: Option<u32>,
    pub frames_track: Option<u32>,
    /// Where the frames are those slices of that track which have this name.
    pub frames_name: Option<String>,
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
    /// The index of the input that it came from. The files of an archive share one.
    pub source: usize,
    pub format: &'static str,
    pub facts: Vec<(String, String)>,
    /// The time on the file's own clock at which the trace starts, in nanoseconds: text, since it can pass 2^53.
    pub origin: Option<String>,
    /// The same moment in nanoseconds since 1970, if the file tells.
    pub wall_clock: Option<String>,
    /// Its first and last event.
    pub start_ns: Option<Ns>,
    pub end_ns: Option<Ns>,
    /// Whether it is cut short, lost events, or was not read to its end.
    pub partial: bool,
    /// Where reading stopped at the memory budget.
    pub stopped_at_ns: Option<Ns>,
    /// The value of the load option `resumeAt` that reads on from there.
    pub resume_at: Option<String>,
}

impl Query for SummaryQuery {
    type Answer = Summary;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Summary> {
        let partial: Vec<_> = trace.losses().filter_map(|loss| loss.file).collect();
        Ok(Summary {
            timeline: (!trace.timeline.is_empty()).then(|| timeline_summary(trace)),
            profile: ProfileSummary::of(&trace.profile, pace).await,
            heaps: heap::summaries(trace),
            default_heap: heap::default_heap(trace.heaps.all(), false),
            default_heap_in_range: heap::default_heap(trace.heaps.all(), true),
            has_heap_data: !trace.heaps.is_empty(),
            logged_tables: trace.heaps.tables().len(),
            warnings: trace.warnings.iter().map(warning_row).chain(passed_over_row(trace)).collect(),
            files: trace
                .files
                .iter()
                .enumerate()
                .map(|(index, file)| file_row(file, partial.contains(&index)))
                .collect(),
            files_by_age: trace.files_by_age.clone(),
            passed_over: trace.passed_over.clone(),
        })
    }
}

fn timeline_summary(trace: &Trace) -> TimelineSummary {
    let Trace { timeline, profile, files_by_age, alignment, study, .. } = trace;
    let has_events = !(study.episodes.is_empty() && study.lock_waits.is_empty());
    // Samples of old objects come with any flight recording, and say little without their chains.
    let is_about_heaps = trace.heaps.all().iter().any(|heap| !heap.info.sampled || !heap.holds().is_empty());
    let (files, counts) = (timeline.files_with_tracks(), timeline.counts());
    TimelineSummary {
        duration_ns: Ns(timeline.duration_ns()),
        counts: Counts { cpu_samples: counts.cpu_samples + profile.cpu_samples(), ..counts },
        files_by_age: files_by_age.iter().copied().filter(|file| files.contains(file)).collect(),
        files,
        alignment: *alignment,
        pages: study.pages.pages.len(),
        screenshots: study.pages.screenshots.len(),
        logs: timeline.logs.all().len() as u64,
        thread_states: timeline.tracks().filter_map(|(_, track)| Some(track.states()?.count())).sum(),
        subject: Studied::of(trace, None).map(|studied| SubjectRow {
            name: timeline.names.get(timeline.group(studied.process).name).to_owned(),
            group: studied.process.0,
            main_track: studied.main_thread.map(|track| track.0),
            frames_name: studied.frame_name.map(|name| timeline.names.get(name).to_owned()),
            frames_track: studied.frames.map(|track| track.0),
        }),
        opens_on_findings: (counts.thread_slices > 0 || has_events) && !is_about_heaps,
    }
}

fn warning_row(warning: &Warning) -> WarningRow {
    let count = warning.count.min(u32::MAX.into());
    WarningRow { kind: warning.kind, count, message: warning.message(), file: warning.file }
}

/// Without the files that have a warning of their own.
fn passed_over_row(trace: &Trace) -> Option<WarningRow> {
    let told: Vec<_> = trace.warnings.iter().filter(|warning| warning.file.is_none()).map(Warning::message).collect();
    let is_told =
        |name: &str| told.iter().any(|told| told.strip_prefix("Left out: ").is_some_and(|it| it.starts_with(name)));
    let names: Vec<_> = trace.passed_over.iter().map(String::as_str).filter(|name| !is_told(name)).collect();
    let (named, others) = names.split_at(names.len().min(NAMED_FILES));
    let more = if others.is_empty() { String::new() } else { format!(" and {} more", grouped(others.len() as u64)) };
    let message = format!("Files in no format that Tideroot reads were passed over: {}{more}", named.join(", "));
    (!names.is_empty()).then_some(WarningRow {
        kind: WarningKind::Skipped,
        count: names.len() as u64,
        message,
        file: None,
    })
}

fn file_row(file: &FileInfo, partial: bool) -> FileRow {
    FileRow {
        name: file.name.clone(),
        source: file.source,
        format: file.format,
        facts: file.facts.clone(),
        origin: file.origin_ns.map(|ns| ns.to_string()),
        wall_clock: file.wall_clock_ns.zip(file.origin_ns).map(|(zero, ns)| zero.saturating_add(ns).to_string()),
        start_ns: file.extent.map(|extent| Ns(extent.from)),
        end_ns: file.extent.map(|extent| Ns(extent.to)),
        partial,
        stopped_at_ns: file.stopped_at_ns.and_then(|ns| file.trace_time(ns)).map(Ns),
        resume_at: file.stopped_at_ns.map(|ns| ns.to_string()),
    }
}
