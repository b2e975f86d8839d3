//! Where on the timeline the objects of a heap were made.

use hashbrown::{HashMap, HashSet};

use super::Subject;
use crate::base::steps::in_chunks;
use crate::heap::{Allocation, ObjectId, by_weight};
use crate::query::prelude::*;
use crate::timeline::{TrackId, TrackKind};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct AllocationsQuery {
    /// By default the last that knows when its objects were made.
    pub heap: Option<usize>,
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    /// The range is cut into so many buckets, and each track gets at most one row for each.
    pub pixels: Option<u32>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Allocations {
    pub heap: usize,
    /// In order of time.
    pub rows: Vec<AllocationBucket>,
}

/// The objects of one bucket, named by the heaviest.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct AllocationBucket {
    pub time_ns: Ns,
    pub track: Option<u32>,
    pub count: u64,
    pub object: String,
    #[serde(rename = "type")]
    pub type_name: String,
}

impl<'a> Subject<'a> {
    /// The objects that were made in a range of the trace's time, its ends included.
    pub fn made_between(
        self,
        from: Option<Ns>,
        to: Option<Ns>,
    ) -> impl Iterator<Item = (ObjectId, Ns, &'a Allocation)> {
        self.heap.allocations().iter().filter_map(move |(object, allocation)| {
            let time = self.time(allocation.time_ns)?;
            (from.is_none_or(|from| from <= time) && to.is_none_or(|to| time <= to))
                .then_some((*object, time, allocation))
        })
    }

    /// Whether an object was made on one of the threads that these tracks are, or lie beside. Tracks of no thread,
    /// such as counters, narrow nothing.
    pub fn made_on(self, tracks: Option<&[u32]>) -> impl Fn(&Allocation) -> bool + use<> {
        let thread_of = |&id: &u32| {
            let track = self.trace.timeline.track(TrackId(id))?;
            let is_of_thread = matches!(track.kind, TrackKind::Thread | TrackKind::Samples);
            is_of_thread.then(|| [id, track.beside.map_or(id, |thread| thread.0)])
        };
        let threads: HashSet<u32> = tracks.unwrap_or_default().iter().filter_map(thread_of).flatten().collect();
        move |allocation| threads.is_empty() || allocation.track.is_some_and(|track| threads.contains(&track))
    }
}

impl Query for AllocationsQuery {
    type Answer = Allocations;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Allocations> {
        let subject = Subject::choose(trace, self.heap, true)?;
        let (from, to) = (self.from_ns.unwrap_or(Ns(0)), self.to_ns.unwrap_or(Ns(trace.timeline.duration_ns())));
        let bucket_ns =
            (to.0.saturating_sub(from.0).max(0) / i64::from(self.pixels.unwrap_or(1000).max(1))).saturating_add(1);
        let (heap, mut made) = (subject.heap, subject.made_between(Some(from), Some(to)));
        let (mut by_bucket, mut marks) = (HashMap::new(), Vec::new());
        in_chunks(heap.allocations().len(), pace, &mut |range| {
            for (object, time, &Allocation { track, .. }) in made.by_ref().take(range.len()) {
                // Buckets count from zero, so that marks keep their place while the view pans.
                let index = *by_bucket.entry((track, time.0.div_euclid(bucket_ns))).or_insert_with(|| {
                    marks.push((object, time, track, 0));
                    marks.len() - 1
                });
                let mark = &mut marks[index];
                mark.3 += 1;
                if heap.weight(object) > heap.weight(mark.0) {
                    (mark.0, mark.1) = (object, time);
                }
            }
        })
        .await;
        let in_order = by_weight(&marks, |mark| !mark.1.0).into_iter();
        let rows = in_order.map(|(object, time_ns, track, count)| AllocationBucket {
            time_ns,
            track,
            count,
            object: heap.id_text(object),
            type_name: heap.type_name(object).to_owned(),
        });
        Ok(Allocations { heap: subject.index, rows: rows.collect() })
    }
}
