//! A page's interactions, long tasks, forced layouts, layout shifts, requests and user timings.

use crate::base::text::Needle;
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};
use crate::study::page::{ForcedLayouts, Interaction, LayoutShift, LongTask, Request, UserTiming};

/// Scores are sorted as whole numbers of this part.
const SCORE_STEP: f64 = 1e-9;

#[derive(Clone, Copy, Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum PageListName {
    Interactions,
    LongTasks,
    ForcedLayouts,
    LayoutShifts,
    Requests,
    UserTimings,
}

/// The worst come first, but requests and user timings by their start.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct PageListQuery {
    list: PageListName,
    /// An index into the `pages` of the question `page`.
    page: Option<usize>,
    /// Part of a row's name, source, URL or track, in any case.
    filter: Option<String>,
    #[serde(flatten)]
    table: Table,
}

#[derive(Debug, Serialize, Tsify)]
pub struct PageList {
    total: u64,
    rows: Vec<PageRow>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(untagged)]
pub enum PageRow {
    Interaction(Interaction),
    LongTask(LongTask),
    ForcedLayouts(ForcedLayouts),
    LayoutShift(LayoutShift),
    Request(Request),
    UserTiming(UserTiming),
}

impl PageListQuery {
    /// The filter looks at all fields that are text.
    async fn page(
        &self,
        count: usize,
        fields: &[Field<'_>],
        row: &dyn Fn(usize) -> PageRow,
        pace: &Pace,
    ) -> Result<PageList> {
        let needle = self.filter.as_deref().filter(|part| !part.is_empty()).map(Needle::new);
        let ranking = rows_where(count, |index| {
            let has =
                |needle: &Needle, field: &Field| matches!(field, Field::Text(_, text) if needle.is_in(text(index)));
            needle.as_ref().is_none_or(|needle| fields.iter().any(|field| has(needle, field)))
        })?;
        let mut table = self.table.clone();
        if table.sort.is_none() && matches!(fields[0], Field::Number("startNs", _)) {
            table.ascending.get_or_insert(true);
        }
        let Rows { total, rows } = table.page(&ranking, fields, &[], row, pace).await?;
        Ok(PageList { total, rows })
    }
}

impl Query for PageListQuery {
    type Answer = PageList;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<PageList> {
        let page = super::find_page(trace, self.page)?;
        macro_rules! list {
            ($rows:ident as $variant:ident: |$row:ident| $($kind:ident $name:literal $value:expr),+) => {{
                let rows = &page.$rows;
                let fields = [$(Field::$kind($name, &|index| { let $row = &rows[index]; $value })),+];
                self.page(rows.len(), &fields, &|index| PageRow::$variant(rows[index].clone()), pace).await
            }};
        }
        match self.list {
            PageListName::Interactions => list!(interactions as Interaction: |row|
                Number "durationNs" row.duration_ns, Number "startNs" row.start_ns, Text "name" &row.name,
                Number "inputDelayNs" row.input_delay_ns, Number "processingNs" row.processing_ns,
                Number "presentationNs" row.presentation_ns),
            PageListName::LongTasks => list!(long_tasks as LongTask: |row|
                Number "durationNs" row.duration_ns, Number "startNs" row.start_ns, Text "name" &row.name,
                Text "source" &row.source, Number "blockingNs" row.blocking_ns, Number "cpuNs" row.cpu_ns.unwrap_or(-1)),
            PageListName::ForcedLayouts => list!(forced_layouts as ForcedLayouts: |row|
                Number "totalNs" row.total_ns, Number "startNs" row.start_ns, Text "name" &row.name,
                Text "source" &row.source, Number "layouts" row.layouts, Number "styles" row.styles),
            PageListName::LayoutShifts => list!(layout_shifts as LayoutShift: |row|
                Number "score" (row.score / SCORE_STEP) as i64, Number "startNs" row.start_ns,
                Number "followsInput" row.follows_input.into(), Number "elements" row.elements),
            PageListName::Requests => list!(requests as Request: |row|
                Number "startNs" row.start_ns, Number "durationNs" row.duration_ns, Text "name" &row.name,
                Text "url" &row.url, Text "method" &row.method, Text "type" &row.r#type,
                Number "waitingNs" row.waiting_ns.unwrap_or(-1), Number "status" row.status.unwrap_or(-1),
                Number "bytes" row.bytes.unwrap_or(-1)),
            PageListName::UserTimings => list!(user_timings as UserTiming: |row|
                Number "startNs" row.start_ns, Number "durationNs" row.duration_ns, Text "name" &row.name,
                Text "track" &row.track),
        }
    }
}
