//! Sorting and filtering of the lists that are short enough to be made whole.

use std::cmp::Ordering;

use crate::error::{Error, Result};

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
pub fn sorted<'a, T>(rows: &'a [T], columns: &[Column<T>], sort: Option<&str>, ascending: bool) -> Result<Vec<&'a T>> {
    let first = column_index(&columns.iter().map(|column| column.0).collect::<Vec<_>>(), sort)?;
    let cell = |row: usize, column: usize| columns[column].1(&rows[row]);
    Ok(order(rows.len(), columns.len(), &cell, first, ascending).into_iter().map(|row| &rows[row]).collect())
}

pub fn column_index(names: &[&str], sort: Option<&str>) -> Result<usize> {
    let Some(sort) = sort else { return Ok(0) };
    let unknown = || Error::usage(format!("cannot sort by \"{sort}\": choose from {}", names.join(", ")));
    names.iter().position(|&name| name == sort).ok_or_else(unknown)
}

/// The place of each name in their alphabetical order.
pub fn alphabetical_ranks(names: &[&str]) -> Vec<u64> {
    let mut ranks = vec![0; names.len()];
    let in_order = order(names.len(), 1, &|row, _| Cell::Text(names[row]), 0, true);
    in_order.into_iter().zip(0..).for_each(|(row, rank)| ranks[row] = rank);
    ranks
}

#[inline(never)]
fn order<'a>(
    rows: usize,
    columns: usize,
    cell: &dyn Fn(usize, usize) -> Cell<'a>,
    first: usize,
    ascending: bool,
) -> Vec<usize> {
    let mut order: Vec<usize> = (0..rows).collect();
    order.sort_unstable_by(|&a, &b| {
        let by_first = cell(a, first).cmp(&cell(b, first));
        let ties = (0..columns).map(|column| match (cell(a, column), cell(b, column)) {
            (Cell::Text(a), Cell::Text(b)) => a.cmp(b),
            (a, b) => b.cmp(&a),
        });
        let mut all = [if ascending { by_first } else { by_first.reverse() }].into_iter().chain(ties);
        all.find(|&ordering| ordering != Ordering::Equal).unwrap_or(a.cmp(&b))
    });
    order
}

/// A substring to look for, in any case.
pub struct Needle(String);

impl Needle {
    /// `None` is found in every text.
    pub fn new(text: Option<&str>) -> Self {
        Self(text.unwrap_or_default().to_lowercase())
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.0.is_empty() || text.to_lowercase().contains(&self.0)
    }
}
