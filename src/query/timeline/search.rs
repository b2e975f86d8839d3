//! Slices and instants whose name, category or arguments hold some text.

use std::rc::Rc;

use super::scope::TimeScope;
use super::slices::{self, ArgsWanted, SliceRow};
use crate::base::limits::MAX_HIGHLIGHT_BYTES;
use crate::query::prelude::*;
use crate::timeline::analysis::{Highlights, Listing, Matches, SearchField, SliceOrder, TextTest};
use crate::timeline::{Slice, SliceRef};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum PatternField {
    #[default]
    Any,
    Name,
    Category,
    Args,
}

/// What to look for. Case is ignored.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct Pattern {
    pub text: String,
    pub regex: Option<bool>,
    #[serde(default, alias = "in")]
    pub field: Option<PatternField>,
}

impl Pattern {
    pub(in crate::query) fn test(&self) -> Result<TextTest> {
        let wrong = |error| Error::usage(format!("the regular expression is wrong: {error}"));
        match self.regex {
            Some(true) => TextTest::regex(&self.text).map_err(wrong),
            _ => Ok(TextTest::plain(&self.text)),
        }
    }

    pub(super) async fn matches(&self, trace: &OpenTrace, pace: &Pace) -> Result<Rc<Matches>> {
        let find = async {
            let test = self.test()?;
            let fields: &[_] = match self.field.unwrap_or_default() {
                PatternField::Any => &[SearchField::Name, SearchField::Category, SearchField::Args],
                PatternField::Name => &[SearchField::Name],
                PatternField::Category => &[SearchField::Category],
                PatternField::Args => &[SearchField::Args],
            };
            Ok(trace.timeline.find(fields, &|text, field| test.passes(text, field), pace).await)
        };
        trace.cache.get(self.clone(), find).await
    }
}

/// The hits in the whole trace, ready to be drawn. Quick from the second call on. `None` if they are too many, or if
/// the pattern is wrong, as one that is half typed often is: `search` says so, and the timeline is still drawn.
pub async fn highlights(trace: &OpenTrace, pattern: &Pattern, pace: &Pace) -> Result<Rc<Option<Highlights>>> {
    let copy = async {
        let Ok(matches) = pattern.matches(trace, &pace.part(0.0, 0.3)).await else { return Ok(None) };
        let (pace, everything) = (pace.part(0.3, 1.0), TimeScope::default());
        let scope = everything.chosen(trace, &pace).await?.searched(trace);
        Ok(scope.highlights(&matches, MAX_HIGHLIGHT_BYTES, &pace).await)
    };
    trace.cache.get(pattern.clone(), copy).await
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    pattern: Pattern,
    /// Rows hold their arguments.
    args: Option<bool>,
    order: Option<SliceOrder>,
    /// In place of `offset`, for hits by start: begins at the first that starts at or after this time.
    at_ns: Option<Ns>,
    /// Likewise: begins at this slice, or if it is no hit at the first after it.
    at_slice: Option<SliceRef>,
    offset: Option<usize>,
    limit: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct SearchHits {
    total: u64,
    /// The first row's place among all hits.
    offset: usize,
    rows: Vec<SliceRow>,
}

impl Query for SearchQuery {
    type Answer = SearchHits;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<SearchHits> {
        let scope = self.scope.chosen(trace, pace).await?.searched(trace);
        let matches = self.pattern.matches(trace, &pace.part(0.0, 0.3)).await?;
        let test = |slice: &Slice| matches.includes(slice);
        let listing = Listing { scope: &scope, test: &test, order: self.order.unwrap_or_default() };
        let key = (self.scope.clone(), self.pattern.clone());
        let ranks = slices::ranks(trace, &listing, key, &pace.part(0.3, 0.9)).await?;
        let pace = pace.part(0.9, 1.0);
        let offset = match (self.at_slice, self.at_ns) {
            (None, None) => self.offset.unwrap_or(0),
            _ if listing.order != SliceOrder::Start => {
                return Err(Error::usage("atNs and atSlice need the order by start"));
            }
            (Some(at), _) => listing.rank_of(&ranks, at.listed(&trace.timeline)?, &pace).await as usize,
            (None, Some(at)) => listing.rank_at(&ranks, at.0, &pace).await as usize,
        };
        let reads_args = matches!(self.pattern.field, None | Some(PatternField::Any | PatternField::Args));
        let (paging, sought) =
            (Paging::new(Some(offset), self.limit), reads_args.then(|| self.pattern.test()).transpose()?);
        let wanted = ArgsWanted { all: self.args == Some(true), sought };
        let Rows { total, rows } = slices::page(&listing, &ranks, paging, wanted, &pace).await;
        Ok(SearchHits { total, offset, rows })
    }
}
