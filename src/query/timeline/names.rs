//! Tables with a row for each name of a slice.

use crate::base::text::Needle;
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default)]
pub struct NameFilter {
    /// Part of the name.
    pub name: Option<String>,
    /// Part of the name, in any case.
    pub filter: Option<String>,
    pub exact_name: Option<String>,
}

impl NameFilter {
    pub fn test(&self) -> impl Fn(&str) -> bool {
        let needle = Needle::new(self.filter.as_deref().unwrap_or_default());
        move |name| {
            let is_exact = self.exact_name.as_ref().is_none_or(|whole| name == whole);
            is_exact && self.name.as_ref().is_none_or(|part| name.contains(part)) && needle.is_in(name)
        }
    }

    /// Names break ties, and ascend unless told; then the other `texts` do.
    pub async fn page<'a, R>(
        &self,
        mut table: Table,
        (count, name): (usize, &'a dyn Fn(usize) -> &'a str),
        numbers: &[Field<'a>],
        texts: &[Field<'a>],
        row: impl Fn(usize) -> R,
        pace: &Pace,
    ) -> Result<Rows<R>> {
        let is_wanted = self.test();
        let is_filtered = self.name.is_some() || self.filter.is_some() || self.exact_name.is_some();
        let ranking = rows_where(count, |row| !is_filtered || is_wanted(name(row)))?;
        let texts = [&[Field::Text("name", name)], texts].concat();
        table.ascending.get_or_insert(texts.iter().any(|text| Some(text.name()) == table.sort.as_deref()));
        table.page(&ranking, &[numbers, &texts].concat(), &texts, row, pace).await
    }
}
