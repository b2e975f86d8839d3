//! Why a slice was slow, and what stands out in a recording.

pub mod answer;
mod choice;
mod comparison;
mod explain;
mod findings;
pub(super) mod frames;
mod keys;
mod occurrence;
mod peers;
mod place;
mod spread;
mod threads;
mod waiting;
mod waits;
mod weigh;
mod words;

use answer::{Findings, Why};
use comparison::Comparison;
pub(super) use explain::frame_number;
use findings::FindingsQuery;
use frames::Studied;
use keys::Keys;
use occurrence::{Occurrence, Part};
use peers::{Baseline, Peer};
use threads::Threads;
use weigh::Scale;

use crate::query::prelude::*;
use crate::timeline::{SliceRef, TimeRange, TrackId};

/// What reading the peers may cost, in slices passed over: a few dozen milliseconds.
const PEERS_BUDGET: u64 = 4_000_000;

commands! { WhyCommands:
    "why": WhyQuery => Why,
    "findings": FindingsQuery => Findings,
}

/// With neither `slice` nor `name`, it is about the worst frame of the program under study or, where that has
/// no frames, about the first finding.
#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WhyQuery {
    slice: Option<SliceRef>,
    /// The longest slice of exactly this name.
    name: Option<String>,
    /// The slice and its peers are on this thread.
    tid: Option<i64>,
    /// In place of a slice, all that the thread on this track did from `fromNs` to `toNs`.
    track_id: Option<u32>,
    from_ns: Option<Ns>,
    to_ns: Option<Ns>,
    file: Option<usize>,
    /// Of causes, and of waits.
    limit: Option<usize>,
}

impl Query for WhyQuery {
    type Answer = Why;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Why> {
        let (whole, mut peers) = self.choose(trace, &pace.part(0.0, 0.6)).await?;
        peers.retain(|peer| Some(peer.slice) != whole.root);
        let pace = &pace.part(0.6, 1.0);
        let (keys, threads) = (Keys::of(trace, pace).await?, Threads::of(trace, pace).await?);
        let (mut scale, occurrence) = (Scale::new(trace, &keys, &threads)?, &Occurrence::new(trace, whole));
        let weights = &scale.weigh(occurrence, pace).await?;
        let baseline = &Baseline::new(&mut scale, &peers, PEERS_BUDGET, pace).await?;
        let comparison = Comparison { scale: &scale, occurrence, weights, baseline };
        let mut why = comparison.explain(Paging::new(None, self.limit).limit, pace).await;
        let is_unasked = self.slice.is_none() && self.name.is_none() && self.track_id.is_none();
        let id = place::track(&trace.timeline, occurrence.whole.track).group;
        if is_unasked && Studied::of(trace, Some(trace.timeline.group(id).file)).is_some_and(|it| it.process != id) {
            words::name_process(&mut why.sentence, &trace.timeline, id);
        }
        Ok(why)
    }
}

impl WhyQuery {
    /// What is asked about, and all that is like it.
    async fn choose(&self, trace: &OpenTrace, pace: &Pace) -> Result<(Part, Vec<Peer>)> {
        check_file(trace, self.file)?;
        let has_range = self.from_ns.or(self.to_ns).is_some();
        let slice = match (self.slice, &self.name, self.track_id) {
            _ if self.tid.is_some() && self.name.is_none() => return Err(Error::usage("a tid needs a name")),
            _ if has_range && self.track_id.is_none() => return Err(Error::usage("a range needs a track")),
            (Some(slice), None, None) => slice.listed(&trace.timeline)?,
            (None, Some(name), None) => {
                let (slice, alike) = choice::named(trace, name, self.tid, self.file, pace).await?;
                return Ok((slice.into(), alike));
            }
            (None, None, Some(track)) => return Ok((self.range_of(trace, TrackId(track))?, Vec::new())),
            (None, None, None) => match choice::worst_frame(trace, self.file, pace).await? {
                Some(frame) => frame,
                None => {
                    let findings = findings::of(trace, self.file, pace).await?;
                    let none = "there are no frames and nothing stands out: give the name of a slice";
                    let first = findings.rows.iter().find_map(|finding| finding.place.slice);
                    first.ok_or_else(|| Error::not_found(none))?.listed(&trace.timeline)?
                }
            },
            _ => return Err(Error::usage("give only one of a slice, a name and a track")),
        };
        Ok((slice.into(), choice::like(trace, slice, pace).await?))
    }

    fn range_of(&self, trace: &OpenTrace, track: TrackId) -> Result<Part> {
        trace.timeline.track(track).ok_or_else(|| Error::not_found(format!("this trace has no track {}", track.0)))?;
        let end_ns = trace.timeline.duration_ns();
        let from = self.from_ns.map_or(0, |ns| ns.0.clamp(0, end_ns));
        let to = self.to_ns.map_or(end_ns, |ns| ns.0.clamp(from, end_ns));
        Ok(Part::all_of(track, TimeRange { from, to }))
    }
}

fn check_file(trace: &OpenTrace, file: Option<usize>) -> Result<()> {
    match file.filter(|&file| file >= trace.files.len()) {
        Some(file) => Err(Error::not_found(format!("there is no file {file}: the last is {}", trace.files.len() - 1))),
        None => Ok(()),
    }
}
