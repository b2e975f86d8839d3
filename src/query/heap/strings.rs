//! Strings that are in the heap more than once.

use super::Subject;
use super::objects::Selection;
use crate::base::text::grouped;
use crate::heap::DuplicateList;
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};

const SHOWN_CHARS: usize = 200;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct DuplicateStringsQuery {
    pub heap: Option<usize>,
    #[serde(flatten)]
    pub table: Table,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct DuplicateStrings {
    pub total: u64,
    pub rows: Vec<DuplicateStringRow>,
    /// Of all rows.
    pub wasted_bytes: u64,
    /// How many strings could not be compared, if any, as a sentence.
    pub note: Option<String>,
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

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<DuplicateStrings> {
        let subject = Subject::new(trace, self.heap)?;
        let heap = subject.heap;
        let find = async { heap.duplicate_strings(&pace.part(0.0, 0.95)).await };
        let DuplicateList { all, uncompared } = &*trace.cache.get(subject.index, find).await?;

        let fields = [
            Field::Number("wastedBytes", &|at| all[at].wasted_bytes as i64),
            Field::Number("count", &|at| all[at].count as i64),
        ];
        let row = |at: usize| DuplicateStringRow {
            text: heap.text(all[at].first, SHOWN_CHARS).unwrap_or_default(),
            count: all[at].count,
            wasted_bytes: all[at].wasted_bytes,
            select: Selection::CopiesOf(heap.id_text(all[at].first)),
        };
        let ranking = rows_where(all.len(), |_| true)?;
        let Rows { total, rows } = self.table.page(&ranking, &fields, &[], row, &pace.part(0.95, 1.0)).await?;
        let note = (*uncompared > 0).then(|| {
            let strings = if *uncompared == 1 { "string was" } else { "strings were" };
            format!("{} long {strings} not compared: only the start is known.", grouped(*uncompared))
        });
        Ok(DuplicateStrings { total, rows, note, wasted_bytes: all.iter().map(|copies| copies.wasted_bytes).sum() })
    }
}
