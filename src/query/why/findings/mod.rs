//! What stands out in a recording, by the time that it lost.
//!
//! Slow frames, interactions, tasks and outliers are each explained as `why` does, and those with one cause make one
//! finding. Locks, pauses and the importer's remarks are ranked among them.

mod chance;
mod outliers;
mod slow;
mod stalls;

use std::rc::Rc;

use chance::SlowSort;

use super::answer::{Finding, FindingKind, Findings};
use super::frames::Studied;
use super::spread::LEAST_REPEATS;
use super::{place, words};
use crate::base::sort;
use crate::base::text::duration;
use crate::query::prelude::*;
use crate::timeline::{TimeRange, TrackGroupId, TrackId};

/// More would not be read.
const MAX_FINDINGS: usize = 7;

/// A finding that lost less than one part in this many of what the first did is left out, unless it is a frame.
const KEPT_PART: i64 = 50;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct FindingsQuery {
    file: Option<usize>,
}

impl Query for FindingsQuery {
    type Answer = Findings;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Findings> {
        super::check_file(trace, self.file)?;
        Ok(Findings::clone(&*of(trace, self.file, pace).await?))
    }
}

/// One file, as far as findings are made in it.
pub struct Field<'a> {
    pub trace: &'a OpenTrace,
    pub file: usize,
    pub studied: Option<Studied>,
    /// It records the whole system, so other processes than the studied one are of interest too.
    is_system_wide: bool,
    pub extent: TimeRange,
}

impl<'a> Field<'a> {
    fn new(trace: &'a OpenTrace, file: usize) -> Option<Self> {
        let timeline = &trace.timeline;
        let mut tracks = timeline.tracks().filter(|(_, track)| timeline.group(track.group).file == file);
        let is_system_wide = tracks.any(|(_, track)| track.states().is_some());
        Some(Self {
            trace,
            file,
            studied: Studied::of(trace, Some(file)),
            is_system_wide,
            extent: trace.files[file].extent?,
        })
    }

    /// Groups that are no process, such as an engine's pools of threads, belong to the program too.
    fn is_studied(&self, id: TrackGroupId) -> bool {
        self.studied.is_none_or(|studied| studied.process == id) || self.trace.timeline.group(id).pid.is_none()
    }

    /// Whether what happens on a track ranks after all that is about the program under study.
    fn is_aside(&self, id: TrackId) -> bool {
        let is_watched = self.studied.is_some_and(|studied| studied.frames == Some(id));
        !is_watched && !self.is_studied(place::track(&self.trace.timeline, id).group)
    }

    pub fn has_group(&self, id: TrackGroupId) -> bool {
        self.trace.timeline.group(id).file == self.file && (self.is_system_wide || self.is_studied(id))
    }

    pub fn has(&self, id: TrackId) -> bool {
        self.has_group(place::track(&self.trace.timeline, id).group)
    }
}

/// What can be said if nothing stands out.
#[derive(Default)]
pub struct Steady {
    /// There are frames, or some name is repeated often enough to have outliers.
    has_compared: bool,
    /// The slowest name that stands for quick and slow work.
    sorts: Option<(String, SlowSort)>,
}

impl Steady {
    fn reason(&self) -> String {
        match &self.sorts {
            Some((name, SlowSort { quick_ns, slow_ns, share, .. })) => format!(
                "{} is of two sorts from start to end. {} take about {}, and the rest {}",
                words::short(name),
                words::percent(share.0 as i64, share.1 as i64),
                duration(*slow_ns),
                duration(*quick_ns)
            ),
            None if self.has_compared => {
                "no frame or repeated slice took much longer than the others, and no lock or pause cost much".to_owned()
            }
            None => format!("no recorded slice occurs {LEAST_REPEATS} times, so there is nothing to compare"),
        }
    }
}

pub async fn of(trace: &OpenTrace, file: Option<usize>, pace: &Pace) -> Result<Rc<Findings>> {
    trace.cache.get(file, find(trace, file, pace)).await
}

async fn find(trace: &OpenTrace, only: Option<usize>, pace: &Pace) -> Result<Findings> {
    let timeline = &trace.timeline;
    let mut files = timeline.files_with_tracks();
    files.retain(|&file| only.is_none_or(|only| only == file));
    // With whether each is about another process than the one under study.
    let (mut all, mut steady) = (Vec::<(bool, Finding)>::new(), Steady::default());
    for (index, field) in files.iter().filter_map(|&file| Field::new(trace, file)).enumerate() {
        let pace = &pace.part(index as f64 / files.len() as f64, (index + 1) as f64 / files.len() as f64);
        let mut found = slow::find(&field, &mut steady, pace).await?;
        found.extend(stalls::locks(&field, pace).await);
        found.extend(stalls::pauses(&field, pace).await);
        found.extend(stalls::remarks(&field));
        for mut finding in found {
            let group = place::track(timeline, TrackId(finding.place.track_id)).group;
            let is_aside = field.is_aside(TrackId(finding.place.track_id));
            if field.is_system_wide {
                words::name_process(&mut finding.sentence, timeline, group);
            }
            if files.len() > 1 {
                finding.sentence = format!("{}: {}", trace.files[field.file].name, finding.sentence);
            }
            all.push((is_aside, finding));
        }
    }
    sort::by_numbers(&mut all, |(is_aside, finding)| ((*is_aside).into(), -finding.lost_ns.0));
    let mut rows: Vec<Finding> = Vec::new();
    for (_, finding) in all {
        let is_minor = finding.kind != FindingKind::Frame
            && rows.first().is_some_and(|first| finding.lost_ns.0 < first.lost_ns.0 / KEPT_PART);
        let is_told = finding.cause.is_some() && rows.iter().any(|earlier| earlier.cause == finding.cause);
        if rows.len() < MAX_FINDINGS && !is_minor && !is_told {
            rows.push(finding);
        }
    }
    let reason = if files.is_empty() { "there is no timeline".to_owned() } else { steady.reason() };
    let sentence = rows.is_empty().then(|| format!("Nothing stands out: {reason}."));
    Ok(Findings { total: rows.len() as u64, rows, sentence })
}
