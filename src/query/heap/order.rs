//! Sorting of the lists that are made whole.

use std::cmp::Ordering;

use crate::base::error::Result;
use crate::base::sort;
use crate::base::steps::Pace;
use crate::query::column_index;

/// A row's value in one column.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Cell<'a> {
    Number(i64),
    Text(&'a str),
}

impl From<u64> for Cell<'_> {
    fn from(number: u64) -> Self {
        Self::Number(number as i64)
    }
}

/// A column's name, and how to get a row's value in it.
pub type Column<T> = (&'static str, for<'a> fn(&'a T) -> Cell<'a>);

/// Sorts by the column named `sort`, by default the first, largest first. Later columns break ties.
pub async fn sorted<'a, T>(
    rows: &'a [T],
    columns: &[Column<T>],
    sort: Option<&str>,
    ascending: bool,
    pace: &Pace,
) -> Result<Vec<&'a T>> {
    let first = columns[column_index(&columns.iter().map(|column| column.0).collect::<Vec<_>>(), sort)?].1;
    let compare = |a: &&T, b: &&T| {
        let by_first = if ascending { first(a).cmp(&first(b)) } else { first(b).cmp(&first(a)) };
        let ties = columns.iter().map(|(_, cell)| match (cell(a), cell(b)) {
            (Cell::Text(a), Cell::Text(b)) => a.cmp(b),
            (a, b) => b.cmp(&a),
        });
        [by_first].into_iter().chain(ties).find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    };
    let mut rows: Vec<&T> = rows.iter().collect();
    sort::in_steps(&mut rows, compare, pace).await;
    Ok(rows)
}

/// The place of each name in their alphabetical order.
pub async fn alphabetical_ranks(names: &[&str], pace: &Pace) -> Vec<u64> {
    let (mut in_order, mut ranks) = (Vec::from_iter(0..names.len()), vec![0; names.len()]);
    sort::in_steps(&mut in_order, |&a, &b| names[a].cmp(names[b]), pace).await;
    in_order.into_iter().zip(0..).for_each(|(row, rank)| ranks[row] = rank);
    ranks
}
