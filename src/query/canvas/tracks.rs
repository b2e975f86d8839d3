//! The tracks that hold something, top to bottom, as columns: there may be a million.

use super::Drawing;
use super::texts::Texts;
use crate::base::sort;
use crate::base::text::Needle;
use crate::query::prelude::*;
use crate::query::why::frames::Studied;
use crate::timeline::{Drawable, DrawnTrack, TrackId, TrackKind};

/// Importers gather heap sizes and collections under this name, and it is shown first.
const MEMORY_GROUP: &str = "Memory";

const TRACKS_PER_PAUSE: usize = 1 << 13;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct TracksQuery {
    /// Words that must each be in the name of a track or of its group, in any case.
    filter: Option<String>,
}

#[derive(Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TrackList {
    duration_ns: Ns,
    ids: Uint32Array,
    names: Texts,
    /// The kinds that occur.
    kind_names: Vec<TrackKind>,
    /// Indexes into `kindNames`.
    kinds: Uint8Array,
    rows: Uint32Array,
    /// 1 where the first row holds instants.
    instants: Uint8Array,
    /// 1 where the thread has states.
    states: Uint8Array,
    /// 1 where the filter matches.
    matches: Uint8Array,
    group_ids: Uint32Array,
    group_names: Texts,
    group_files: Uint32Array,
    /// Where each group's tracks end in the columns above.
    group_ends: Uint32Array,
}

impl TrackList {
    fn push_kind(&mut self, kind: TrackKind) {
        let index = self.kind_names.iter().position(|&known| known == kind).unwrap_or_else(|| {
            self.kind_names.push(kind);
            self.kind_names.len() - 1
        });
        self.kinds.0.push(index as u8);
    }
}

impl Query for TracksQuery {
    type Answer = TrackList;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<TrackList> {
        let studied = Studied::of(trace, None);
        Ok(self.list(&trace.timeline, &ordered(&trace.timeline, studied), pace).await)
    }
}

impl Drawing for TracksQuery {
    async fn draw(self, timeline: &dyn Drawable, pace: &Pace) -> Result<TrackList> {
        Ok(self.list(timeline, &ordered(timeline, None), pace).await)
    }
}

impl TracksQuery {
    async fn list(self, timeline: &dyn Drawable, order: &[TrackId], pace: &Pace) -> TrackList {
        let words: Vec<_> = self.filter.unwrap_or_default().split_whitespace().map(Needle::new).collect();
        let (names, _, groups) = timeline.tables();
        let mut list = TrackList { duration_ns: Ns(timeline.duration_ns()), ..TrackList::default() };
        for (index, &id) in order.iter().enumerate() {
            let Some(drawn) = timeline.drawn_track(id) else { continue };
            let track = drawn.info;
            let group = &groups[track.group.0 as usize];
            let (name, group_name) = (names.get(track.name), names.get(group.name));
            if list.group_ids.0.last() == Some(&track.group.0) {
                list.group_ends.0.pop();
            } else {
                list.group_ids.0.push(track.group.0);
                list.group_names.push(group_name);
                list.group_files.0.push(group.file as u32);
            }
            list.ids.0.push(id.0);
            list.group_ends.0.push(list.ids.0.len() as u32);
            list.names.push(name);
            list.push_kind(track.kind);
            list.rows.0.push(drawn.rows);
            list.instants.0.push(drawn.has_instants.into());
            list.states.0.push(drawn.has_states.into());
            list.matches.0.push(words.iter().all(|word| word.is_in(name) || word.is_in(group_name)).into());
            if (index + 1).is_multiple_of(TRACKS_PER_PAUSE) {
                pace.pause(index as f64 / order.len() as f64).await;
            }
        }
        list
    }
}

/// Memory comes first, and then the process under study, with its main thread above its other threads.
fn ordered(timeline: &dyn Drawable, studied: Option<Studied>) -> Vec<TrackId> {
    let (names, _, groups) = timeline.tables();
    let (memory, mut order) = (names.find(MEMORY_GROUP), timeline.display_order());
    sort::by_numbers(&mut order, |&id| {
        let Some(DrawnTrack { info, .. }) = timeline.drawn_track(id) else { return (2, 0) };
        match studied.filter(|studied| studied.process == info.group) {
            _ if Some(groups[info.group.0 as usize].name) == memory => (0, 0),
            Some(Studied { main_thread, .. }) => {
                let anchor = info.beside.unwrap_or(id);
                let kind = timeline.drawn_track(anchor).map_or(info.kind, |anchor| anchor.info.kind);
                (1, 2 * i64::from(kind.section()) + i64::from(Some(anchor) != main_thread))
            }
            None => (2, 0),
        }
    });
    order
}
