//! Puts each async operation on the track of its name, on lanes that nothing else uses meanwhile, so that unrelated
//! operations never seem to nest.
//!
//! A file may give every operation a name of its own, so nothing here allocates for a track but the track itself.

use hashbrown::HashMap;

use super::nest::Nester;
use super::runs::Span;
use crate::base::names::{NameId, Names};
use crate::base::sort;
use crate::base::steps::{Pace, in_chunks};
use crate::timeline::{Layout, Slots, Track, TrackGroupId, TrackInfo, TrackKind};

/// The slot of a track's instants. Those of its slices follow.
const INSTANTS: u32 = 0;

#[derive(Clone, Copy, Debug)]
struct Operation {
    track: u32,
    slot: u32,
    /// Where its spans begin and end. They are sorted, so the outermost comes first.
    spans: [u32; 2],
}

#[derive(Debug, Default)]
pub(crate) struct Operations {
    tracks: Vec<(TrackGroupId, NameId)>,
    /// By name, the first track that has it. Most names have no other, and need no hashing.
    first_by_name: Vec<u32>,
    namesakes: HashMap<(TrackGroupId, NameId), u32>,
    all: Vec<Operation>,
    spans: Vec<Span>,
}

impl Operation {
    fn of<'a>(&self, spans: &'a [Span]) -> &'a [Span] {
        &spans[self.spans[0] as usize..self.spans[1] as usize]
    }
}

impl Operations {
    /// The track of this name in this group.
    pub fn track(&mut self, group: TrackGroupId, name: NameId) -> u32 {
        if self.first_by_name.len() <= name.index() {
            self.first_by_name.resize(name.index() + 1, u32::MAX);
        }
        let (next, first) = (self.tracks.len() as u32, &mut self.first_by_name[name.index()]);
        *first = next.min(*first);
        let track = match self.tracks.get(*first as usize) {
            Some(known) if known.0 != group => *self.namesakes.entry((group, name)).or_insert(next),
            _ => *first,
        };
        self.tracks.extend((track == next).then_some((group, name)));
        track
    }

    pub fn add(&mut self, track: u32, sorted: &[Span]) {
        self.push(track, INSTANTS + 1, sorted);
    }

    pub fn add_instant(&mut self, track: u32, instant: Span) {
        self.push(track, INSTANTS, &[instant]);
    }

    fn push(&mut self, track: u32, slot: u32, spans: &[Span]) {
        let first = self.spans.len() as u32;
        self.spans.extend_from_slice(spans);
        self.all.push(Operation { track, slot, spans: [first, self.spans.len() as u32] });
    }

    /// Adds the tracks, in the order of their names.
    pub async fn lay_out(mut self, names: &Names, layout: Layout, origin_ns: i64, into: &mut Vec<Track>, pace: &Pace) {
        let by_name = sort::order_by_text(self.tracks.len(), &|track| names.get(self.tracks[track].1));
        pace.pause(0.2).await;
        self.sort_by_start(&by_name);
        let (Self { tracks, mut all, spans, .. }, mut slots) = (self, Slots::default());
        in_chunks(all.len(), &pace.part(0.3, 0.4), &mut |part| {
            for index in part {
                if index > 0 && all[index - 1].track != all[index].track {
                    slots.clear();
                }
                if all[index].slot != INSTANTS {
                    let spans = all[index].of(&spans);
                    let end_ns = spans.iter().fold(i64::MIN, |end, span| end.max(span.end_ns));
                    all[index].slot += slots.take(spans[0].start_ns, end_ns) as u32;
                }
            }
        })
        .await;
        drop(slots);
        sort::copying_by_numbers(&mut all, |operation| (operation.track.into(), operation.slot.into()));
        into.reserve_exact(tracks.len());
        // A lane's writer takes several times the memory of a short lane, so slots are filled one after another.
        let (mut nester, mut instants, mut lanes) = (Nester::new(layout.page_edges), Vec::new(), Vec::new());
        in_chunks(all.len(), &pace.part(0.5, 1.0), &mut |part| {
            for index in part {
                let (operation, next) = (&all[index], all.get(index + 1).filter(|next| next.track == all[index].track));
                if index == 0 || all[index - 1].track != operation.track {
                    let of_track = all[index..].iter().take_while(|other| other.track == operation.track);
                    lanes.reserve_exact(of_track.last().map_or(0, |last| last.slot as usize));
                }
                nester.add_all(operation.of(&spans));
                if next.is_none_or(|next| next.slot != operation.slot) {
                    nester.finish_into(if operation.slot == INSTANTS { &mut instants } else { &mut lanes });
                }
                if next.is_none() {
                    let (group, name) = tracks[by_name[operation.track as usize] as usize];
                    let info = TrackInfo::new(group, name, TrackKind::Async);
                    into.push(Track::new(info, std::mem::take(&mut instants), std::mem::take(&mut lanes), origin_ns));
                }
            }
        })
        .await;
    }

    /// Numbers the tracks as `by_name` lists them.
    #[inline(never)]
    fn sort_by_start(&mut self, by_name: &[u32]) {
        let mut ranks = vec![0; by_name.len()];
        (0..).zip(by_name).for_each(|(rank, &track)| ranks[track as usize] = rank);
        self.all.iter_mut().for_each(|operation| operation.track = ranks[operation.track as usize]);
        sort::copying_by_numbers(&mut self.all, |operation| {
            (operation.track.into(), operation.of(&self.spans)[0].start_ns)
        });
    }
}
