//! Big timelines, built without a file.
#![allow(dead_code, reason = "each benchmark uses its own share")]

use std::rc::Rc;
use std::time::Instant;

use tideroot::base::memory::peak_bytes;
use tideroot::base::steps::run;
use tideroot::timeline::{LabelId, TimelineBuilder, TrackId, TrackKind};
use tideroot::trace::{FileInfo, Trace};

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((u128::from(self.0) * bound as u128) >> 64) as i64
    }
}

/// The first number on the command line.
pub fn count_argument(default: i64) -> i64 {
    std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(default)
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

/// The trace, and the most bytes that it held while it was built.
pub fn build(fill: impl FnOnce(&mut TimelineBuilder)) -> (Rc<Trace>, u64) {
    let mut trace = Trace::default();
    trace.files.push(FileInfo::default());
    let ((), held_bytes) = peak_bytes(|| {
        let mut timeline = TimelineBuilder::default();
        timeline.begin_file(None);
        fill(&mut timeline);
        trace.timeline = run(async |pace| timeline.finish(&[0], &mut trace.warnings, pace).await);
    });
    (Rc::new(trace), held_bytes)
}

pub fn add_threads(timeline: &mut TimelineBuilder, count: i64) -> Vec<TrackId> {
    let group = timeline.add_group("process");
    (0..count).map(|thread| timeline.add_track(group, &format!("thread {thread}"), TrackKind::Thread)).collect()
}

/// Calls up to 12 deep on 8 threads, with 200 names, each added when it ends as most recorders do.
pub fn add_calls(timeline: &mut TimelineBuilder, slices: i64) {
    let labels: Vec<LabelId> = (0..200).map(|name| timeline.label(&format!("call {name}"), "")).collect();
    let mut random = Random(1);
    for track in add_threads(timeline, 8) {
        let (mut open, mut now, mut entered) = (Vec::<(usize, i64)>::new(), 0, 0);
        while entered < slices / 8 || !open.is_empty() {
            let longest_wait = 1 << random.below(16);
            now += 1 + random.below(longest_wait);
            let leaves = entered == slices / 8 || random.below(12) < open.len() as i64;
            if let Some((name, start_ns)) = open.pop_if(|_| leaves) {
                timeline.add_closed_slice(track, labels[name], start_ns, now, b"");
            } else {
                let caller = open.last().map_or(0, |open| open.0);
                open.push(((caller * 7 + random.below(2) as usize) % labels.len(), now));
                entered += 1;
            }
        }
    }
}
