//! Strings that are in the heap more than once.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

use super::Subject;
use super::objects::Selection;
use crate::base::error::Result;
use crate::base::steps::Pace;
use crate::heap::{Duplicates, Ranking};
use crate::query::{Paging, Query, column_index};
use crate::trace::Trace;

const SHOWN_CHARS: usize = 200;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default)]
pub struct DuplicateStringsQuery {
    pub heap: Option<usize>,
    pub sort: Option<String>,
    pub ascending: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DuplicateStrings {
    pub total: u64,
    pub rows: Vec<DuplicateStringRow>,
    /// Of all rows.
    pub wasted_bytes: u64,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DuplicateStringRow {
    pub text: String,
    pub count: u64,
    /// What all copies but one retain.
    pub wasted_bytes: u64,
    pub select: Selection,
}

impl Query for DuplicateStringsQuery {
    type Answer = DuplicateStrings;

    async fn answer(self, trace: &Trace, pace: &Pace) -> Result<DuplicateStrings> {
        let subject = Subject::new(trace, self.heap)?;
        let (heap, ascending) = (subject.heap, self.ascending == Some(true));
        let by_count = column_index(&["wastedBytes", "count"], self.sort.as_deref())? == 1;
        let find = async { Ok(heap.duplicate_strings(&pace.part(0.0, 0.95)).await) };
        let all = trace.memo.get_sized(subject.index.to_string(), |_| 1 << 24, find).await?;

        let list = async { Ok(Ranking::new((0..all.len() as u32).collect())) };
        let key = format!("duplicates {} {by_count} {ascending}", subject.index);
        let ranking = trace.memo.get_sized(key, |_| 1 << 24, list).await?;
        let key = |place: u32| {
            let value = if by_count { all[place as usize].count } else { all[place as usize].wasted_bytes };
            if ascending { !value } else { value }
        };
        let page =
            ranking.page(Paging::new(self.offset, self.limit).range(all.len()), &key, &pace.part(0.95, 1.0)).await;
        let rows = page.into_iter().map(|place| all[place as usize]).map(|copies| DuplicateStringRow {
            text: heap.text(copies.first, SHOWN_CHARS).unwrap_or_default(),
            count: copies.count,
            wasted_bytes: copies.wasted_bytes,
            select: Selection::CopiesOf(heap.id_text(copies.first)),
        });
        let wasted_bytes = all.iter().map(|copies| copies.wasted_bytes).sum();
        Ok(DuplicateStrings { total: all.len() as u64, rows: rows.collect(), wasted_bytes })
    }
}
