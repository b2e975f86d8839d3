//! Lists of single slices.

use std::rc::Rc;

use crate::query::prelude::*;

use super::scope::TimeScope;
use crate::timeline::Slice;
use crate::timeline::analysis::{Listed, Listing, Ranks, SearchField, SliceOrder, SliceSet, TextTest};

const ROWS_PER_PAUSE: usize = 64;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SlicesQuery {
    #[serde(flatten)]
    scope: TimeScope,
    /// Part of the name.
    name: Option<String>,
    exact_name: Option<String>,
    /// Bounds on the whole length, both included.
    #[serde(alias = "min")]
    min_ns: Option<Ns>,
    #[serde(alias = "max")]
    max_ns: Option<Ns>,
    /// Exactly the slices that `stats` counts, which are of one kind.
    counted: Option<bool>,
    order: Option<SliceOrder>,
    offset: Option<usize>,
    limit: Option<usize>,
}

/// Times are whole: a range does not clip them.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct SliceRow {
    track: String,
    process: String,
    file: usize,
    name: String,
    category: String,
    start_ns: Ns,
    end_ns: Ns,
    duration_ns: Ns,
    self_ns: Ns,
    depth: u32,
    unfinished: bool,
    instant: bool,
    track_id: u32,
    lane: u32,
    ordinal: u32,
    /// The row of its track on which it is drawn.
    row: u32,
    /// For a hit in the arguments, the text around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    excerpt: Option<String>,
}

impl Query for SlicesQuery {
    type Answer = Rows<SliceRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let chosen = self.scope.chosen(trace, pace).await?;
        let counted = self.counted == Some(true);
        let scope = if counted { chosen.summed(trace) } else { chosen.listed(trace) };
        let (part, whole) = (self.name.as_deref(), self.exact_name.as_deref());
        let is_wanted =
            |name: &str, _| part.is_none_or(|part| name.contains(part)) && whole.is_none_or(|whole| name == whole);
        let find = async { Ok(trace.timeline.find(&[SearchField::Name], &is_wanted, pace).await) };
        let named = trace.cache.get((self.name.clone(), self.exact_name.clone()), find).await?;

        let lengths = self.min_ns.map_or(0, |ns| ns.0)..=self.max_ns.map_or(i64::MAX, |ns| ns.0);
        let test = |slice: &Slice| named.includes(slice) && lengths.contains(&slice.duration_ns());
        let listing = Listing { scope: &scope, test: &test, order: self.order.unwrap_or_default() };
        let key = (self.scope.clone(), counted, self.name.clone(), self.exact_name.clone(), self.min_ns, self.max_ns);
        let ranks = ranks(trace, &listing, key, &pace.part(0.0, 0.8)).await?;
        Ok(page(&listing, &ranks, Paging::new(self.offset, self.limit), None, &pace.part(0.8, 1.0)).await)
    }
}

/// `key` names the listing's scope and test.
pub async fn ranks(
    trace: &OpenTrace,
    listing: &Listing<'_>,
    key: impl PartialEq + 'static,
    pace: &Pace,
) -> Result<Rc<Ranks>> {
    trace.cache.get((key, listing.order), async { Ok(listing.ranks(pace).await) }).await
}

/// With `sought`, rows say where it is found in their arguments.
pub async fn page(
    listing: &Listing<'_>,
    ranks: &Ranks,
    paging: Paging,
    sought: Option<TextTest>,
    pace: &Pace,
) -> Rows<SliceRow> {
    let first = paging.offset as u64;
    let (mut rows, mut args) = (Vec::new(), listing.scope.timeline.args.reader());
    for listed in listing.page(ranks, first..first.saturating_add(paging.limit as u64), pace).await {
        let find = |test: &TextTest| args.texts(listed.slice.args).iter().find_map(|json| test.excerpt(json));
        rows.extend(row(listing.scope, listed, sought.as_ref().and_then(find)));
        if rows.len().is_multiple_of(ROWS_PER_PAUSE) {
            pace.pause(1.0).await;
        }
    }
    Rows { total: ranks.total(), rows }
}

pub fn row(scope: &SliceSet, Listed { lane, slice }: Listed, excerpt: Option<String>) -> Option<SliceRow> {
    let timeline = scope.timeline;
    let (track, label) = (timeline.track(lane.track)?, timeline.labels.get(slice.label));
    let text = |name| timeline.names.get(name).to_owned();
    Some(SliceRow {
        track: text(track.name),
        process: text(timeline.group(track.group).name),
        file: timeline.group(track.group).file,
        name: text(label.name),
        category: text(label.category),
        start_ns: Ns(slice.start_ns),
        end_ns: Ns(slice.end_ns),
        duration_ns: Ns(slice.duration_ns()),
        self_ns: Ns(slice.self_ns),
        depth: slice.depth,
        unfinished: slice.unfinished,
        instant: track.holds_instants(lane.lane as usize),
        track_id: lane.track.0,
        lane: lane.lane,
        ordinal: slice.ordinal,
        row: scope.lane(lane).first_row() + slice.depth,
        excerpt,
    })
}
