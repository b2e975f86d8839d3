//! One process, with tiny pages, and what an importer would say of it.

use std::rc::Rc;

use serde_json::{Value, json};
use tideroot::base::steps;
use tideroot::study::{Episode, EpisodeKind, Study, Work};
use tideroot::timeline::{Layout, TimeRange, TimelineBuilder, TrackGroupId, TrackId, TrackKind};
use tideroot::trace::{FileInfo, Trace};

use crate::support::{ask, column};

pub const MS: i64 = 1_000_000;

pub struct Scene {
    pub timeline: TimelineBuilder,
    pub study: Study,
    pub process: TrackGroupId,
    /// Of all times that are given.
    unit_ns: i64,
}

impl Scene {
    pub fn new(unit_ns: i64) -> Self {
        let mut timeline = TimelineBuilder::with_layout(Layout { page_edges: 4, batch_slices: 8 });
        timeline.begin_file(None);
        timeline.extend_to(0);
        Self { process: timeline.add_group("app"), timeline, study: Study::default(), unit_ns }
    }

    pub fn time(&self, from: i64, to: i64) -> TimeRange {
        TimeRange { from: from * self.unit_ns, to: to * self.unit_ns }
    }

    pub fn track(&mut self, name: &str, kind: TrackKind) -> TrackId {
        self.timeline.add_track(self.process, name, kind)
    }

    pub fn thread(&mut self, name: &str, tid: i64) -> TrackId {
        let track = self.track(name, TrackKind::Thread);
        self.timeline.track_mut(track).tid = Some(tid);
        track
    }

    pub fn samples_beside(&mut self, thread: TrackId) -> TrackId {
        let track = self.track("samples", TrackKind::Samples);
        self.timeline.track_mut(track).beside = Some(thread);
        track
    }

    /// Names, starts and ends, parents first.
    pub fn add(&mut self, track: TrackId, slices: &[(&str, i64, i64)]) {
        for &(name, from, to) in slices {
            let (label, time) = (self.timeline.label(name, ""), self.time(from, to));
            self.timeline.add_slice(track, label, time.from, time.to, b"");
        }
    }

    /// A slice whose work is all that `thread` did meanwhile.
    pub fn episode(&mut self, track: TrackId, slice: (&str, i64, i64), kind: EpisodeKind, thread: TrackId) {
        self.add(track, &[slice]);
        let time = self.time(slice.1, slice.2);
        self.study.episodes.push(Episode { track, time, kind, work: vec![Work::Span { thread, time }] });
    }

    pub fn finish(mut self) -> Rc<Trace> {
        let files = vec![FileInfo { extent: self.timeline.extent(0), ..FileInfo::default() }];
        let mut trace = Trace { files, ..Trace::default() };
        trace.timeline = steps::run(async |pace| self.timeline.finish(&[0], &mut trace.warnings, pace).await);
        self.study.sort();
        trace.study = self.study;
        Rc::new(trace)
    }
}

pub fn why(trace: &Rc<Trace>, name: &str) -> Value {
    ask(trace, "why", json!({ "name": name }))
}

pub fn sentences(trace: &Rc<Trace>) -> Vec<Value> {
    column(&ask(trace, "findings", json!({})), "sentence")
}
