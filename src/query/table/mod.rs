//! Sorting and paging, for every table.

mod ranking;

use std::cmp::Ordering;

pub use ranking::Ranking;

use crate::base::memory;
use crate::query::prelude::*;

/// Making a row may read the file.
const ROWS_PER_PAUSE: usize = 64;

#[derive(Clone, Debug, Default, Deserialize, Tsify)]
#[serde(default)]
pub struct Table {
    /// A field of the rows; its unit may be left out, as in `self` for `selfNs`.
    pub sort: Option<String>,
    pub ascending: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

/// How to read one field of the row of a number.
#[derive(Clone, Copy)]
pub enum Field<'a> {
    Number(&'static str, &'a dyn Fn(usize) -> i64),
    Text(&'static str, &'a dyn Fn(usize) -> &'a str),
}

impl Field<'_> {
    pub fn name(self) -> &'static str {
        let (Self::Number(name, _) | Self::Text(name, _)) = self;
        name
    }

    #[inline]
    fn compare(self, a: u32, b: u32, ascending: bool) -> Ordering {
        let (a, b) = if ascending { (a as usize, b as usize) } else { (b as usize, a as usize) };
        match self {
            Self::Number(_, number) => number(a).cmp(&number(b)),
            Self::Text(_, text) => text(a).cmp(text(b)),
        }
    }
}

/// The numbers of the rows that are wanted.
pub fn rows_where(count: usize, is_wanted: impl Fn(usize) -> bool) -> Result<Ranking> {
    memory::need(count as u64 * size_of::<u32>() as u64)?;
    let mut rows = Vec::with_capacity(count);
    rows.extend((0..count as u32).filter(|&row| is_wanted(row as usize)));
    Ok(Ranking::new(rows))
}

impl Table {
    /// Belongs in the key of a cached [`Ranking`].
    pub fn order(&self) -> (Option<String>, Option<bool>) {
        (self.sort.clone(), self.ascending)
    }

    /// Sorts by one of the `fields`, largest first and by the first unless told. Then the `ties` decide, numbers falling
    /// and texts rising, and last the rows' own order.
    pub async fn page<R>(
        &self,
        ranking: &Ranking,
        fields: &[Field<'_>],
        ties: &[Field<'_>],
        row: impl Fn(usize) -> R,
        pace: &Pace,
    ) -> Result<Rows<R>> {
        let page = self.numbers(ranking, fields, ties, pace).await?;
        memory::need(page.len() as u64 * size_of::<R>() as u64)?;
        let mut rows = Vec::with_capacity(page.len());
        for numbers in page.chunks(ROWS_PER_PAUSE) {
            rows.extend(numbers.iter().map(|&number| row(number as usize)));
            pace.pause(1.0).await;
        }
        Ok(Rows { total: ranking.count() as u64, rows })
    }

    async fn numbers(
        &self,
        ranking: &Ranking,
        fields: &[Field<'_>],
        ties: &[Field<'_>],
        pace: &Pace,
    ) -> Result<Vec<u32>> {
        let (first, ascending) = (self.field(fields)?, self.ascending == Some(true));
        let compare = |a, b| {
            let ties = ties.iter().map(|tie| tie.compare(a, b, matches!(tie, Field::Text(..))));
            first.compare(a, b, ascending).then_with(|| { ties }.find(|order| order.is_ne()).unwrap_or(a.cmp(&b)))
        };
        Ok(ranking.page(Paging::new(self.offset, self.limit).range(ranking.count()), &compare, pace).await)
    }

    fn field<'a>(&self, fields: &[Field<'a>]) -> Result<Field<'a>> {
        let Some(sort) = &self.sort else { return Ok(fields[0]) };
        let is_meant = |field: &&Field| matches!(field.name().strip_prefix(sort), Some("" | "Ns" | "Bytes"));
        fields.iter().find(is_meant).copied().ok_or_else(|| {
            let names: Vec<_> = fields.iter().map(|field| field.name()).collect();
            Error::usage(format!("cannot sort by \"{sort}\": choose from {}", names.join(", ")))
        })
    }
}
