//! What a table is.

use std::ops::Range;

use super::{Source, Writer};
use crate::query::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum ColumnType {
    /// 64 bits, signed.
    Integer,
    /// 32 bits, unsigned. No other column has this type, so it is known for a slice's id in any result.
    SliceId,
    /// A 64-bit float.
    Number,
    /// A byte.
    Boolean,
    /// Text that repeats: 32-bit indexes into the batch's texts.
    Label,
    /// One text for each row.
    Text,
}

/// Names every value that a column can hold, in any order, some perhaps twice.
type ListLabels = fn(&Source, &mut dyn FnMut(&str));

pub struct Column {
    pub name: &'static str,
    pub of_type: ColumnType,
    pub about: &'static str,
    pub labels: Option<ListLabels>,
}

pub const fn column(name: &'static str, of_type: ColumnType, about: &'static str) -> Column {
    Column { name, of_type, about, labels: None }
}

pub const fn enumeration(name: &'static str, labels: ListLabels, about: &'static str) -> Column {
    Column { labels: Some(labels), ..column(name, ColumnType::Label, about) }
}

/// The last column of every table.
pub const FILE: Column =
    enumeration("file", |source, add| source.file_names().iter().for_each(|name| add(name)), "The recording's name");

pub struct Table {
    pub name: &'static str,
    pub about: &'static str,
    pub columns: &'static [Column],
    /// The number of items in each part.
    pub parts: fn(&Source) -> Vec<usize>,
    /// About a millisecond of work.
    pub items_per_step: usize,
    /// Writes the rows of some items of a part, a cell for each column in order.
    pub write: fn(&Source, usize, Range<usize>, &mut Writer),
}

/// For items that make a row or a few, of what is at hand.
pub const PLAIN_ITEMS_PER_STEP: usize = 2048;

impl Table {
    pub fn column(&self, name: &str) -> Result<&Column> {
        let column = self.columns.iter().find(|column| column.name == name);
        column.ok_or_else(|| Error::not_found(format!("the table {} has no column \"{name}\"", self.name)))
    }
}

/// What answers call a value of an enumeration.
pub fn word(value: &impl Serialize) -> Option<String> {
    serde_json::to_value(value).ok()?.as_str().map(str::to_owned)
}
