//! One page of a table with a row for each name.

use std::cmp::Ordering;

use serde::Deserialize;
use tsify::Tsify;

use crate::base::error::Result;
use crate::base::names::{NameId, Names};
use crate::base::text::Needle;
use crate::query::{Paging, Rows, column_index};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default)]
pub struct NameTable {
    /// Part of the name.
    pub name: Option<String>,
    /// Part of the name, in any case.
    pub filter: Option<String>,
    /// A field of the rows.
    pub sort: Option<String>,
    /// Unless told, names ascend and numbers descend.
    pub ascending: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

/// A field that rows can be sorted by, and how to read it.
pub type Column<T> = (&'static str, fn(&T) -> i64);

/// A row's sort key, its name and its index.
type Key = (i64, NameId, usize);

impl NameTable {
    /// The first column is the one sorted by unless told.
    pub fn page<T, R>(
        &self,
        names: &Names,
        items: &[(NameId, T)],
        columns: &[Column<T>],
        row: impl Fn(String, &T) -> R,
    ) -> Result<Rows<R>> {
        let fields: Vec<_> = ["name"].into_iter().chain(columns.iter().map(|column| column.0)).collect();
        let field = column_index(&fields, self.sort.as_deref().or(Some(columns[0].0)))?;
        let column = field.checked_sub(1).map(|index| &columns[index]);
        let key =
            |(index, (name, item)): (usize, &(NameId, T))| (column.map_or(0, |column| column.1(item)), *name, index);
        let page = self.sorted_page(names, items.iter().enumerate().map(key).collect(), column.is_none());
        let rows = page.rows.iter().map(|&(_, name, index)| row(names.get(name).to_owned(), &items[index].1));
        Ok(Rows { total: page.total, rows: rows.collect() })
    }

    /// Sorts only the page, so that a million names take linear time.
    fn sorted_page(&self, names: &Names, mut keys: Vec<Key>, by_name: bool) -> Rows<Key> {
        if let Some(part) = &self.name {
            keys.retain(|key| names.get(key.1).contains(part));
        }
        if let Some(needle) = self.filter.as_deref().map(Needle::new) {
            keys.retain(|key| needle.is_in(names.get(key.1)));
        }
        let ascending = self.ascending.unwrap_or(by_name);
        let directed = |order: Ordering| if ascending { order } else { order.reverse() };
        let compare: &dyn Fn(&Key, &Key) -> Ordering = &|a, b| {
            let alphabetical = || names.get(a.1).cmp(names.get(b.1));
            if by_name { directed(alphabetical()) } else { directed(a.0.cmp(&b.0)).then_with(alphabetical) }
        };
        let page = Paging::new(self.offset, self.limit).range(keys.len());
        for (among, border) in [(keys.len(), page.end), (page.end, page.start)] {
            if border < among {
                keys[..among].select_nth_unstable_by(border, compare);
            }
        }
        crate::base::sort::by(&mut keys[page.clone()], compare);
        Rows { total: keys.len() as u64, rows: keys[page].to_vec() }
    }
}
