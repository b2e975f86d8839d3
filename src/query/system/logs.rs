//! The lines of the log, by time.

use crate::base::memory;
use crate::base::steps::in_chunks;
use crate::base::text::Needle;
use crate::query::prelude::*;
use crate::timeline::{LogLevel, LogLine, TimeRange, Timeline, TrackId};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct LogsQuery {
    from_ns: Option<Ns>,
    to_ns: Option<Ns>,
    /// The least that is listed.
    level: Option<LogLevel>,
    /// Part of the tag, in any case.
    tag: Option<String>,
    /// Part of the message or of the tag, in any case.
    text: Option<String>,
    pid: Option<i64>,
    tid: Option<i64>,
    file: Option<u32>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LogRow {
    /// Its place among all lines of the trace.
    index: u32,
    time_ns: Ns,
    level: LogLevel,
    tag: String,
    pid: Option<i64>,
    tid: Option<i64>,
    message: String,
    file: u32,
    /// The thread that wrote it, or another track that shows it.
    track: Option<String>,
    track_id: Option<TrackId>,
}

impl Query for LogsQuery {
    type Answer = Rows<LogRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let (from, to) = (self.from_ns.map_or(i64::MIN, |ns| ns.0), self.to_ns.map_or(i64::MAX, |ns| ns.0));
        if from > to {
            return Err(Error::usage(format!("the range ends at {to} ns, before its start at {from} ns")));
        }
        let timeline = &trace.timeline;
        // The range is no part of the key, so following the view costs two searches.
        let key = (self.level, self.tag.clone(), self.text.clone(), self.pid, self.tid, self.file);
        let passing = trace.cache.get(key, self.passing(timeline, pace)).await?;
        let within = timeline.logs.within(TimeRange { from, to });
        let count_before = |place: usize| passing.partition_point(|&index| (index as usize) < place);
        let listed = &passing[count_before(within.start)..count_before(within.end)];
        let page = &listed[Paging::new(self.offset, self.limit).range(listed.len())];
        let bytes = |&index: &u32| size_of::<LogRow>() + timeline.logs.message(line(timeline, index)).len();
        memory::need(page.iter().map(|index| bytes(index) as u64).sum())?;
        let mut rows = Vec::with_capacity(page.len());
        in_chunks(page.len(), pace, &mut |some| rows.extend(page[some].iter().map(|&index| row(timeline, index))))
            .await;
        Ok(Rows { total: listed.len() as u64, rows })
    }
}

impl LogsQuery {
    async fn passing(&self, timeline: &Timeline, pace: &Pace) -> Result<Vec<u32>> {
        let (lines, [tag, text]) =
            (timeline.logs.all(), [&self.tag, &self.text].map(|part| Needle::new(part.as_deref().unwrap_or_default())));
        let passes = |line: &LogLine| {
            let own_tag = timeline.names.get(line.tag);
            Some(line.level) >= self.level
                && (self.pid.is_none() || line.pid == self.pid)
                && (self.tid.is_none() || line.tid == self.tid)
                && self.file.is_none_or(|file| file == line.file)
                && tag.is_in(own_tag)
                && (text.is_in(timeline.logs.message(line)) || text.is_in(own_tag))
        };
        memory::need((lines.len() * size_of::<u32>()) as u64)?;
        let mut passing = Vec::with_capacity(lines.len());
        in_chunks(lines.len(), pace, &mut |some| {
            passing.extend(some.filter(|&index| passes(&lines[index])).map(|index| index as u32));
        })
        .await;
        passing.shrink_to_fit();
        Ok(passing)
    }
}

fn line(timeline: &Timeline, index: u32) -> &LogLine {
    &timeline.logs.all()[index as usize]
}

fn row(timeline: &Timeline, index: u32) -> LogRow {
    let line = line(timeline, index);
    LogRow {
        index,
        time_ns: Ns(line.time_ns),
        level: line.level,
        tag: timeline.names.get(line.tag).to_owned(),
        pid: line.pid,
        tid: line.tid,
        message: timeline.logs.message(line).to_owned(),
        file: line.file,
        track: line.track.and_then(|id| timeline.track(id)).map(|track| timeline.names.get(track.name).to_owned()),
        track_id: line.track,
    }
}
