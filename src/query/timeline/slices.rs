//! Lists of single slices.

use std::rc::Rc;

use crate::query::prelude::*;

use super::narrowing::{Named, Narrowing, Picked};
use super::scope::TimeScope;
use crate::query::canvas::arguments::flatten;
use crate::timeline::Slice;
use crate::timeline::analysis::{Listed, Listing, Ranks, SliceOrder, SliceSet, TextTest};

const ROWS_PER_PAUSE: usize = 64;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct SlicesQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    narrowing: Narrowing,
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
    /// Rows hold their arguments.
    args: Option<bool>,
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
    /// If they were asked for, the paths of its arguments and their values as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[tsify(type = "Record<string, string>")]
    args: Option<Pairs>,
}

/// Leaves as an object.
#[derive(Clone, Debug)]
struct Pairs(Vec<(String, String)>);

impl Serialize for Pairs {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(path, value)| (path, value)))
    }
}

/// What rows tell of their arguments.
#[derive(Default)]
pub struct ArgsWanted {
    pub all: bool,
    /// Where this is found.
    pub sought: Option<TextTest>,
}

impl Query for SlicesQuery {
    type Answer = Rows<SliceRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let chosen = self.scope.chosen(trace, pace).await?;
        let counted = self.counted == Some(true);
        let scope = if counted { chosen.summed(trace) } else { chosen.listed(trace) };
        let named = Named { part: self.name, whole: self.exact_name };
        let Picked { set, test: is_picked } = self.narrowing.pick(trace, scope, &named, pace).await?;

        let lengths = self.min_ns.map_or(0, |ns| ns.0)..=self.max_ns.map_or(i64::MAX, |ns| ns.0);
        let test = |slice: &Slice| lengths.contains(&slice.duration_ns()) && is_picked(slice);
        let listing = Listing { scope: &set, test: &test, order: self.order.unwrap_or_default() };
        let key = (self.scope, self.narrowing, counted, named, self.min_ns, self.max_ns);
        let ranks = ranks(trace, &listing, key, &pace.part(0.0, 0.8)).await?;
        let wanted = ArgsWanted { all: self.args == Some(true), sought: None };
        Ok(page(&listing, &ranks, Paging::new(self.offset, self.limit), wanted, &pace.part(0.8, 1.0)).await)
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

pub async fn page(
    listing: &Listing<'_>,
    ranks: &Ranks,
    paging: Paging,
    wanted: ArgsWanted,
    pace: &Pace,
) -> Rows<SliceRow> {
    let first = paging.offset as u64;
    let (mut rows, mut args) = (Vec::new(), listing.scope.timeline.args.reader());
    for listed in listing.page(ranks, first..first.saturating_add(paging.limit as u64), pace).await {
        let find = |test: &TextTest| args.texts(listed.slice.args).iter().find_map(|json| test.excerpt(json));
        let found = row(listing.scope, listed, wanted.sought.as_ref().and_then(find));
        let all = wanted.all.then(|| Pairs(flatten(&args.texts(listed.slice.args)).rows));
        rows.extend(found.map(|row| SliceRow { args: all, ..row }));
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
        args: None,
    })
}
