//! Rows written cell by cell into the columns that were asked for.

use super::schema::{Column, ColumnType};
use crate::base::names::{NameId, Names};
use crate::query::prelude::*;
use crate::query::values;

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BatchColumn {
    name: &'static str,
    #[serde(rename = "type")]
    of_type: ColumnType,
    /// Little-endian, as wide as the type says. Empty for text.
    values: Uint8Array,
    /// A bit for each row, set unless it is null.
    validity: Uint8Array,
    null_count: usize,
    /// Where each text begins in `texts`, and where the last ends.
    offsets: Uint32Array,
    /// UTF-8.
    texts: Uint8Array,
}

struct Cells {
    column: BatchColumn,
    labels: Names,
}

impl Cells {
    fn mark(&mut self, row: usize, is_valid: bool) {
        if row.is_multiple_of(8) {
            self.column.validity.0.push(0);
        }
        self.column.validity.0[row / 8] |= u8::from(is_valid) << (row % 8);
        self.column.null_count += usize::from(!is_valid);
    }

    #[inline(never)]
    fn push_fixed<const WIDTH: usize>(&mut self, row: usize, bytes: Option<[u8; WIDTH]>) {
        self.mark(row, bytes.is_some());
        self.column.values.0.extend_from_slice(&bytes.unwrap_or([0; WIDTH]));
    }

    #[inline(never)]
    fn push_text(&mut self, row: usize, text: Option<&str>) {
        self.mark(row, text.is_some());
        let (column, text) = (&mut self.column, text.unwrap_or_default());
        if column.of_type == ColumnType::Label {
            let NameId(index) = self.labels.intern(text);
            column.values.0.extend_from_slice(&index.to_le_bytes());
            let is_known = index as usize + 1 < column.offsets.0.len();
            if is_known {
                return;
            }
        }
        column.texts.0.extend_from_slice(text.as_bytes());
        column.offsets.0.push(column.texts.0.len() as u32);
    }
}

pub struct Writer {
    /// `None` for a column that is not wanted.
    columns: Vec<Option<Cells>>,
    /// The column of the next cell.
    at: usize,
    rows: usize,
}

impl Writer {
    pub fn new(columns: &[Column], is_wanted: &dyn Fn(&str) -> bool) -> Self {
        let cells = |&Column { name, of_type, .. }: &Column| {
            // The first label is the empty one.
            let offsets = values::Column(vec![0; if of_type == ColumnType::Label { 2 } else { 1 }]);
            let (values, validity, texts) = Default::default();
            let column = BatchColumn { name, of_type, values, validity, null_count: 0, offsets, texts };
            is_wanted(name).then(|| Cells { column, labels: Names::default() })
        };
        Self { columns: columns.iter().map(cells).collect(), at: 0, rows: 0 }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn text_bytes(&self) -> usize {
        self.columns.iter().flatten().map(|cells| cells.column.texts.0.len()).sum()
    }

    pub fn finish(self) -> Vec<BatchColumn> {
        self.columns.into_iter().flatten().map(|cells| cells.column).collect()
    }

    /// Whether the next cell is kept, and so worth working out.
    pub fn is_wanted(&self) -> bool {
        self.columns[self.at].is_some()
    }

    /// Moves on by a cell, and gives its column if that is wanted. Most are not, so that much is inlined.
    #[inline(always)]
    fn next(&mut self) -> Option<&mut Cells> {
        self.at += 1;
        self.columns[self.at - 1].as_mut()
    }

    #[inline(always)]
    fn fixed<const WIDTH: usize>(&mut self, of_type: ColumnType, bytes: Option<[u8; WIDTH]>) -> &mut Self {
        let row = self.rows;
        if let Some(cells) = self.next() {
            debug_assert_eq!(cells.column.of_type, of_type, "{}", cells.column.name);
            cells.push_fixed(row, bytes);
        }
        self
    }

    pub fn integer(&mut self, value: impl Into<Option<i64>>) -> &mut Self {
        self.fixed(ColumnType::Integer, value.into().map(i64::to_le_bytes))
    }

    pub fn slice_id(&mut self, value: impl Into<Option<u32>>) -> &mut Self {
        self.fixed(ColumnType::SliceId, value.into().map(u32::to_le_bytes))
    }

    pub fn number(&mut self, value: impl Into<Option<f64>>) -> &mut Self {
        self.fixed(ColumnType::Number, value.into().map(f64::to_le_bytes))
    }

    pub fn boolean(&mut self, value: impl Into<Option<bool>>) -> &mut Self {
        self.fixed(ColumnType::Boolean, value.into().map(|value| [u8::from(value)]))
    }

    /// For a column of text or of labels.
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.optional_text(Some(text))
    }

    pub fn text_unless_empty(&mut self, text: &str) -> &mut Self {
        self.optional_text(Some(text).filter(|text| !text.is_empty()))
    }

    #[inline]
    pub fn optional_text(&mut self, text: Option<&str>) -> &mut Self {
        let row = self.rows;
        if let Some(cells) = self.next() {
            cells.push_text(row, text);
        }
        self
    }

    /// `make` runs only if the column is wanted.
    pub fn made_text(&mut self, make: &dyn Fn() -> Option<String>) -> &mut Self {
        let text = if self.is_wanted() { make() } else { None };
        self.optional_text(text.as_deref())
    }

    /// The columns `text` and `number`, for a value as JSON or a program would write it, strings aside. A number has no
    /// text unless a float would lose some of its digits.
    pub fn literal(&mut self, literal: &str) -> &mut Self {
        const EXACT_BELOW: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        match (literal, literal.parse::<f64>()) {
            ("null", _) => self.optional_text(None).number(None),
            ("true" | "false", _) => self.text(literal).number(f64::from(literal == "true")),
            (_, Ok(number)) => self.optional_text((number.abs() >= EXACT_BELOW).then_some(literal)).number(number),
            _ => self.text(literal).number(None),
        }
    }

    /// Ends a row with the column that all tables have.
    pub fn file(&mut self, name: &str) {
        self.text(name);
        debug_assert_eq!(self.at, self.columns.len());
        (self.at, self.rows) = (0, self.rows + 1);
    }
}
