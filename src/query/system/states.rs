//! How long each thread was in each state.

use crate::base::memory;
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};
use crate::query::timeline::TimeScope;
use crate::timeline::{StateTotals, ThreadState, Track, TrackId};

const THREADS_PER_PAUSE: usize = 1 << 10;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct StatesQuery {
    #[serde(flatten)]
    scope: TimeScope,
    tid: Option<i64>,
    #[serde(flatten)]
    table: Table,
}

/// A range clips the times. They leave out where the thread's state is unknown.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct StateRow {
    tid: Option<i64>,
    track: String,
    track_id: TrackId,
    pid: Option<i64>,
    process: String,
    file: usize,
    running_ns: Ns,
    runnable_ns: Ns,
    sleeping_ns: Ns,
    blocked_ns: Ns,
}

impl Query for StatesQuery {
    type Answer = Rows<StateRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let (timeline, chosen) = (&trace.timeline, self.scope.chosen(trace, pace).await?);
        let tracks = chosen.any_tracks();
        let mut threads = Vec::<(TrackId, &Track, StateTotals)>::new();
        memory::need((tracks.len() * size_of::<(TrackId, &Track, StateTotals)>()) as u64)?;
        threads.reserve_exact(tracks.len());
        for some in tracks.chunks(THREADS_PER_PAUSE) {
            threads.extend(some.iter().filter_map(|&id| {
                let track = timeline.track(id).filter(|track| self.tid.is_none() || track.tid == self.tid)?;
                Some((id, track, track.states()?.totals(chosen.range)))
            }));
            pace.pause(0.0).await;
        }
        let time = |state: ThreadState| {
            let threads = &threads;
            move |row: usize| threads[row].2[state]
        };
        let [running, runnable, sleeping, blocked] = ThreadState::ALL.map(time);
        let name = |row: usize| timeline.names.get(threads[row].1.name);
        let process = |row: usize| timeline.names.get(timeline.group(threads[row].1.group).name);
        let fields = [
            Field::Number("runningNs", &running),
            Field::Number("runnableNs", &runnable),
            Field::Number("sleepingNs", &sleeping),
            Field::Number("blockedNs", &blocked),
            Field::Number("tid", &|row| threads[row].1.tid.unwrap_or(0)),
            Field::Text("track", &name),
            Field::Text("process", &process),
        ];
        let row = |row: usize| {
            let (track_id, track, totals) = threads[row];
            let [running_ns, runnable_ns, sleeping_ns, blocked_ns] = totals.0.map(Ns);
            let group = timeline.group(track.group);
            StateRow {
                tid: track.tid,
                track: name(row).to_owned(),
                track_id,
                pid: group.pid,
                process: process(row).to_owned(),
                file: group.file,
                running_ns,
                runnable_ns,
                sleeping_ns,
                blocked_ns,
            }
        };
        let ranking = rows_where(threads.len(), |row| threads[row].2.sum() > 0)?;
        self.table.page(&ranking, &fields, &[], row, pace).await
    }
}
