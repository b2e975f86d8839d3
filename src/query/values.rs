//! Values that many questions and answers share.

use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tsify::Tsify;

/// Nanoseconds. Exact up to 104 days, the most that a JavaScript number holds; rounded beyond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Tsify)]
pub struct Ns(pub i64);

impl Serialize for Ns {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.unsigned_abs() < 1 << f64::MANTISSA_DIGITS {
            true => serializer.serialize_i64(self.0),
            false => serializer.serialize_f64(self.0 as f64),
        }
    }
}

impl<'de> Deserialize<'de> for Ns {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        f64::deserialize(deserializer).map(|ns| Self(ns.round() as i64))
    }
}

/// Numbers that reach JavaScript as one typed array. Fields use the aliases, which TypeScript knows.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(Serialize))]
pub struct Column<T>(pub Vec<T>);

pub type Uint8Array = Column<u8>;
pub type Uint32Array = Column<u32>;
pub type Float32Array = Column<f32>;
pub type Float64Array = Column<f64>;

/// One page of a list.
#[derive(Debug, Serialize, Tsify)]
pub struct Rows<T> {
    pub total: u64,
    pub rows: Vec<T>,
}

/// The `offset` and `limit` options of a list.
#[derive(Clone, Copy, Debug)]
pub struct Paging {
    pub offset: usize,
    pub limit: usize,
}

impl Paging {
    pub fn new(offset: Option<usize>, limit: Option<usize>) -> Self {
        Self { offset: offset.unwrap_or(0), limit: limit.unwrap_or(50) }
    }

    /// The indexes that the page takes from a list of `total` items.
    pub fn range(self, total: usize) -> Range<usize> {
        self.offset.min(total)..self.offset.saturating_add(self.limit).min(total)
    }

    pub fn rows<T, R>(self, items: &[T], row: impl FnMut(&T) -> R) -> Rows<R> {
        Rows { total: items.len() as u64, rows: items[self.range(items.len())].iter().map(row).collect() }
    }
}
