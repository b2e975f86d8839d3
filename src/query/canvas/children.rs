//! Where the time inside one slice went: its children, added up by name.

use hashbrown::HashMap;

use super::{Found, PAGES_PER_PAUSE};
use crate::base::names::NameId;
use crate::query::prelude::*;
use crate::timeline::{Slice, SliceRef, TimeRange};

const MAX_NAMES: usize = 20;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ChildrenQuery {
    slice: SliceRef,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Children {
    /// How many names there are.
    total: u64,
    /// The names with the most time, most first.
    rows: Vec<ChildRow>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ChildRow {
    name: String,
    color: Option<u32>,
    count: u64,
    unfinished: u64,
    total_ns: Ns,
    longest: SliceRef,
}

struct Tally {
    count: u64,
    unfinished: u64,
    total_ns: i64,
    longest: Slice,
}

impl Query for ChildrenQuery {
    type Answer = Children;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Children> {
        let timeline = &trace.timeline;
        let Found { lane, slice: parent, .. } = self.slice.find(timeline)?;
        let range = TimeRange { from: parent.start_ns, to: parent.end_ns };
        let (mut tallies, mut index_by_name) = (Vec::new(), HashMap::<NameId, u32>::new());
        let task = lane.task(range);
        let parts = task.page_count().div_ceil(PAGES_PER_PAUSE);
        for (done, part) in task.split(PAGES_PER_PAUSE).enumerate() {
            part.for_each(|slice, ancestors| {
                if ancestors.last().is_some_and(|above| above.ordinal == parent.ordinal) {
                    let index = *index_by_name.entry(timeline.labels.get(slice.label).name).or_insert_with(|| {
                        tallies.push(Tally { count: 0, unfinished: 0, total_ns: 0, longest: *slice });
                        tallies.len() as u32 - 1
                    });
                    let tally = &mut tallies[index as usize];
                    tally.count += 1;
                    tally.unfinished += u64::from(slice.unfinished);
                    tally.total_ns += range.clip(slice);
                    if range.clip(slice) > range.clip(&tally.longest) {
                        tally.longest = *slice;
                    }
                }
            });
            pace.pause(done as f64 / parts as f64).await;
        }

        let mut most: Vec<&Tally> = Vec::new();
        for tally in &tallies {
            most.insert(most.partition_point(|other| other.total_ns >= tally.total_ns), tally);
            most.truncate(MAX_NAMES);
        }
        let row = |tally: &Tally| ChildRow {
            name: timeline.name_of(tally.longest.label).to_owned(),
            color: timeline.labels.get(tally.longest.label).color,
            count: tally.count,
            unfinished: tally.unfinished,
            total_ns: Ns(tally.total_ns),
            longest: self.slice.beside(&tally.longest),
        };
        Ok(Children { total: tallies.len() as u64, rows: most.into_iter().map(row).collect() })
    }
}
