//! Totals by type: of one heap, between two, and across all.

use serde_json::Value;

use super::Subject;
use super::objects::types_within;
use crate::base::text::Needle;
use crate::base::{memory, steps};
use crate::heap::{Breakdown, EarlyType, EarlyTypes, GroupBy, Heap, Held, Tally, TypeGroup, TypeTotals};
use crate::query::prelude::*;
use crate::query::table::{Field, Table, rows_where};
use crate::query::{Encoding, job};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct TypesQuery {
    pub heap: Option<usize>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// A part of the name, in any case.
    pub name: Option<String>,
    /// Only the program's own types.
    pub own: Option<bool>,
    /// A row for each package or class loader. `type`, `name` and `own` then choose among those rows.
    pub by: Option<GroupBy>,
    pub package: Option<String>,
    /// The id of a class loader, or `boot`.
    pub loader: Option<String>,
    /// Counts only the objects that are held in this way.
    pub held: Option<Held>,
    #[serde(flatten)]
    pub table: Table,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TypeRow {
    pub name: String,
    pub count: u64,
    pub shallow_bytes: u64,
    pub retained_bytes: Option<u64>,
    pub native_bytes: u64,
    pub own: bool,
    /// For a group, what `package` or `loader` takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// For a group, the number of its types that have objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub types: Option<u64>,
}

/// A row of the census or of a breakdown.
struct Totals<'a> {
    name: &'a str,
    own: bool,
    tally: Tally,
    native_bytes: u64,
    retained_bytes: Option<u64>,
    group: Option<&'a TypeGroup>,
}

impl Query for TypesQuery {
    type Answer = Rows<TypeRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let (subject, by) = (Subject::new(trace, self.heap)?, self.by.unwrap_or_default());
        let heap = subject.heap;
        if by == GroupBy::Type && self.package.is_none() && self.loader.is_none() && self.held.is_none() {
            let types: Vec<&TypeTotals> = heap.census().types().collect();
            let totals = |at: usize| {
                let TypeTotals { name, own, tally, native_bytes, retained_bytes, .. } = *types[at];
                Totals { name: heap.name(name), own, tally, native_bytes, retained_bytes, group: None }
            };
            return self.page(Some(heap), types.len(), &totals, pace).await;
        }
        let key = (subject.index, by, self.package.clone(), self.loader.clone(), self.held);
        let groups = trace.cache.get(key, self.groups(subject, by, &pace.part(0.0, 0.9))).await?;
        let totals = |at: usize| {
            let TypeGroup { ref name, own, tally, native_bytes, retained_bytes, .. } = groups[at];
            Totals { name, own, tally, native_bytes, retained_bytes, group: (by != GroupBy::Type).then(|| &groups[at]) }
        };
        self.page(Some(heap), groups.len(), &totals, &pace.part(0.9, 1.0)).await
    }
}

/// Answers `types` for a heap that is still loading. Only the names, the order and the page can be chosen.
pub fn preview_types<E: Encoding>(early: &EarlyTypes, options: &Value) -> Result<E> {
    let query: TypesQuery = job::decode(options)?;
    let totals = |at: usize| {
        let EarlyType { ref name, own, tally, native_bytes } = early.types[at];
        Totals { name, own, tally, native_bytes, retained_bytes: None, group: None }
    };
    job::encode(&steps::run(async |pace| query.page(None, early.types.len(), &totals, pace).await)?)
}

impl TypesQuery {
    async fn groups(&self, subject: Subject<'_>, by: GroupBy, pace: &Pace) -> Result<Vec<TypeGroup>> {
        let heap = subject.heap;
        if (by == GroupBy::Loader || self.loader.is_some()) && heap.info.loaders.is_empty() {
            return Err(Error::not_found(format!("heap {} does not say which loader a type has", subject.index)));
        }
        let wanted = types_within(heap, self.package.as_deref(), self.loader.as_deref())?;
        if self.held.is_none() {
            return Ok(Breakdown::new(heap, by)?.totals(heap, &wanted, None, pace).await);
        }
        let holding = subject.holding(&pace.part(0.0, 0.5)).await?;
        let counts = |object| holding.of(heap, object) == self.held;
        Ok(Breakdown::new(heap, by)?.totals(heap, &wanted, Some(&counts), &pace.part(0.5, 1.0)).await)
    }

    async fn page<'a>(
        &self,
        heap: Option<&Heap>,
        count: usize,
        of: &'a dyn Fn(usize) -> Totals<'a>,
        pace: &Pace,
    ) -> Result<Rows<TypeRow>> {
        let needle = Needle::new(self.name.as_deref().unwrap_or_default());
        let namesakes = heap.filter(|_| self.type_name.is_some()).map(Heap::namesakes).unwrap_or_default();
        let wanted = rows_where(count, |at| {
            let Totals { name, own, .. } = of(at);
            let is_named = self
                .type_name
                .as_ref()
                .is_none_or(|wanted| wanted == name || namesakes.get(name) == Some(&wanted.as_str()))
                && needle.is_in(name);
            is_named && (own || self.own != Some(true))
        })?;
        let fields = [
            Field::Number("retainedBytes", &|at| of(at).retained_bytes.unwrap_or(of(at).tally.bytes) as i64),
            Field::Number("shallowBytes", &|at| of(at).tally.bytes as i64),
            Field::Number("count", &|at| of(at).tally.count as i64),
            Field::Number("nativeBytes", &|at| of(at).native_bytes as i64),
            Field::Text("name", &|at| of(at).name),
            Field::Number("types", &|at| of(at).group.map_or(1, |group| group.types as i64)),
        ];
        let row = |at: usize| {
            let Totals { name, own, tally, native_bytes, retained_bytes, group } = of(at);
            let (name, count, shallow_bytes) = (name.to_owned(), tally.count, tally.bytes);
            let (key, types) = group.map(|group| (group.key.clone(), group.types)).unzip();
            TypeRow { name, count, shallow_bytes, retained_bytes, native_bytes, own, key, types }
        };
        self.table.page(&wanted, &fields, &fields, row, pace).await
    }
}

/// A row with its name, in a list that doubles.
const CHANGE_BYTES: u64 = 2 * size_of::<TypeChange>() as u64;

/// The types whose count or size changed.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct DiffHeapsQuery {
    pub heap: Option<usize>,
    pub base: Option<usize>,
    /// A part of the name, in any case.
    pub name: Option<String>,
    #[serde(flatten)]
    pub table: Table,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct TypeChange {
    pub name: String,
    pub count_delta: i64,
    /// Of the shallow size.
    pub bytes_delta: i64,
    pub retained_delta: Option<i64>,
    pub count: u64,
    pub shallow_bytes: u64,
    pub own: bool,
}

impl Query for DiffHeapsQuery {
    type Answer = Rows<TypeChange>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let subject = Subject::new(trace, self.heap)?;
        let base = subject.base(self.base)?;
        if base.index == subject.index && self.base.is_none() {
            return Err(Error::usage("there is no earlier heap to compare with: open two dumps together"));
        }
        let (heap, base, needle) = (subject.heap, base.heap, Needle::new(self.name.as_deref().unwrap_or_default()));
        memory::need((heap.census().types().count() + base.census().types().count()) as u64 * CHANGE_BYTES)?;
        let has_retained = heap.dominators().is_some() && base.dominators().is_some();
        let gone = base.census().types().map(|totals| base.name(totals.name));
        let gone = gone.filter(|name| heap.type_totals(name).is_none());
        let names = heap.census().types().map(|totals| heap.name(totals.name)).chain(gone);
        let change = |name: &str| {
            let [now, before] = [heap, base].map(|heap| heap.type_totals(name).copied().unwrap_or_default());
            let delta = |of: fn(&TypeTotals) -> u64| of(&now) as i64 - of(&before) as i64;
            TypeChange {
                name: name.to_owned(),
                count_delta: delta(|totals| totals.tally.count),
                bytes_delta: delta(|totals| totals.tally.bytes),
                retained_delta: has_retained.then(|| delta(|totals| totals.retained_bytes.unwrap_or(0))),
                count: now.tally.count,
                shallow_bytes: now.tally.bytes,
                own: now.own || before.own,
            }
        };
        let changes = names.filter(|name| needle.is_in(name)).map(change);
        let rows: Vec<_> = changes.filter(|row| row.count_delta != 0 || row.bytes_delta != 0).collect();
        let fields = [
            Field::Number("bytesDelta", &|at| rows[at].bytes_delta),
            Field::Number("countDelta", &|at| rows[at].count_delta),
            Field::Number("retainedDelta", &|at| rows[at].retained_delta.unwrap_or(0)),
            Field::Number("count", &|at| rows[at].count as i64),
            Field::Number("shallowBytes", &|at| rows[at].shallow_bytes as i64),
            Field::Text("name", &|at| &rows[at].name),
        ];
        self.table.page(&rows_where(rows.len(), |_| true)?, &fields, &fields, |at| rows[at].clone(), pace).await
    }
}

/// The count of a type's objects, or of all, in every heap.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct HeapHistoryQuery {
    pub heap: Option<usize>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
}

/// Heaps that cannot be compared with `heap` have no row.
#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HeapHistoryRow {
    pub heap: usize,
    pub time_ns: Option<Ns>,
    pub count: u64,
    /// Retained where that is known, otherwise shallow.
    pub bytes: u64,
}

impl Query for HeapHistoryQuery {
    type Answer = Rows<HeapHistoryRow>;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<Self::Answer> {
        let subject = Subject::new(trace, self.heap)?;
        let mut rows = Vec::new();
        for other in Subject::all(trace)
            .filter(|other| other.heap.is_in_series_with(subject.heap) && other.heap.is_counted_like(subject.heap))
        {
            let (count, bytes) = match &self.type_name {
                Some(name) => {
                    let totals = other.heap.type_totals(name).copied().unwrap_or_default();
                    (totals.tally.count, totals.retained_bytes.unwrap_or(totals.tally.bytes))
                }
                None => (other.heap.census().all.count, other.heap.census().all.bytes),
            };
            rows.push(HeapHistoryRow { heap: other.index, time_ns: other.taken_at(), count, bytes });
        }
        Ok(Rows { total: rows.len() as u64, rows })
    }
}
