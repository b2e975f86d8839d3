//! One object: its values, what it refers to, and what refers to it.

use super::Subject;
use super::chain::field_path;
use super::rows::{AllocationRow, ChainRoot, ObjectRow};
use crate::heap::{Link, ObjectId};
use crate::query::prelude::*;

const MAX_TEXT_CHARS: usize = 10_000;
const MAX_DOMINATORS: usize = 1000;
const MAX_ELEMENTS_PER_PAGE: usize = 1 << 16;

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ObjectQuery {
    pub heap: Option<usize>,
    pub object: String,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ObjectDetails {
    pub object: ObjectRow,
    /// More of its text than the row has.
    pub text: Option<String>,
    pub text_is_cut: bool,
    /// Fields that hold no object; `referents` has the others.
    pub fields: Vec<FieldRow>,
    pub referents: usize,
    /// The number of rows that `elements` has.
    pub elements: u64,
    pub native_bytes: u64,
    /// The part of the heap that it is in, such as `zygote`.
    pub space: Option<String>,
    /// The object that retains it most closely.
    pub dominator: Option<ObjectRow>,
    /// The ids of its dominators from the top of the tree down; empty if there are more than a thousand.
    pub dominator_path: Vec<String>,
    pub allocation: Option<AllocationRow>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct FieldRow {
    /// The declaring type, or empty.
    pub owner: String,
    pub name: String,
    pub value: String,
}

impl Query for ObjectQuery {
    type Answer = ObjectDetails;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<ObjectDetails> {
        let subject = Subject::new(trace, self.heap)?;
        let (heap, object) = (subject.heap, subject.object(&self.object)?);
        let mut text = heap.text(object, MAX_TEXT_CHARS + 1);
        let too_long = text.as_mut().filter(|text| text.chars().count() > MAX_TEXT_CHARS);
        let text_is_cut = too_long.and_then(String::pop).is_some();
        let above = std::iter::successors(heap.dominator(object), |&above| heap.dominator(above));
        let above: Vec<ObjectId> = above.take(MAX_DOMINATORS + 1).collect();
        let path = if above.len() > MAX_DOMINATORS { &[] } else { &above[..] };
        let fields = heap.field_values(object).into_iter();
        Ok(ObjectDetails {
            object: subject.object_row(object),
            text,
            text_is_cut,
            fields: fields.map(|field| FieldRow { owner: field.owner, name: field.name, value: field.value }).collect(),
            referents: heap.edges_of(object).len(),
            elements: subject.plain_elements(object),
            native_bytes: heap.native_bytes(object),
            space: heap.space(object).map(str::to_owned),
            dominator: above.first().map(|&above| subject.object_row(above)),
            dominator_path: path.iter().rev().map(|&above| heap.id_text(above)).collect(),
            allocation: subject.allocation_row(object),
        })
    }
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ObjectListQuery {
    pub heap: Option<usize>,
    pub object: String,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

impl ObjectListQuery {
    fn resolve<'a>(&self, trace: &'a OpenTrace) -> Result<(Subject<'a>, ObjectId, Paging)> {
        let subject = Subject::new(trace, self.heap)?;
        Ok((subject, subject.object(&self.object)?, Paging::new(self.offset, self.limit)))
    }
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ReferenceRow {
    /// The field or `[index]`; empty where the file names nothing.
    pub via: String,
    /// The other end: an object, or among referrers perhaps a root.
    pub object: Option<ObjectRow>,
    pub root: Option<ChainRoot>,
    pub link: u32,
    pub field: Option<String>,
    pub weakness: Option<&'static str>,
    /// Whether it is the last step of its target's chain.
    pub on_chain: bool,
}

/// What an object refers to, in the file's order.
#[derive(Debug, Deserialize, Tsify)]
#[serde(transparent)]
pub struct ReferentsQuery(ObjectListQuery);

impl Query for ReferentsQuery {
    type Answer = Rows<ReferenceRow>;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<Self::Answer> {
        let (subject, object, paging) = self.0.resolve(trace)?;
        let edges = subject.heap.edges_of(object);
        let links = paging.range(edges.len()).map(|index| Link(edges.start + index as u32));
        let rows = links.map(|link| subject.reference_row(link, Some(subject.heap.link_target(link))));
        Ok(Rows { total: edges.len() as u64, rows: rows.collect() })
    }
}

/// What refers to an object, those that keep it alive first.
#[derive(Debug, Deserialize, Tsify)]
#[serde(transparent)]
pub struct ReferrersQuery(ObjectListQuery);

impl Query for ReferrersQuery {
    type Answer = Rows<ReferenceRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let (subject, object, paging) = self.0.resolve(trace)?;
        let scan = subject.heap.referrers(object, pace);
        let links = trace.cache.get((subject.index, object), scan).await?;
        Ok(paging.rows(&links, |&link| subject.reference_row(link, subject.heap.link_source(link))))
    }
}

/// The elements of an array of plain values.
#[derive(Debug, Deserialize, Tsify)]
#[serde(transparent)]
pub struct ElementsQuery(ObjectListQuery);

#[derive(Debug, Serialize, Tsify)]
pub struct ElementRow {
    pub index: usize,
    pub value: String,
}

impl Query for ElementsQuery {
    type Answer = Rows<ElementRow>;

    async fn answer(self, trace: &OpenTrace, _: &Pace) -> Result<Self::Answer> {
        let (subject, object, paging) = self.0.resolve(trace)?;
        let total = subject.plain_elements(object);
        let paging = Paging { limit: paging.limit.min(MAX_ELEMENTS_PER_PAGE), ..paging };
        let range = paging.range(total.try_into().unwrap_or(usize::MAX));
        let values = subject.heap.elements(object, range.start as u64..range.end as u64);
        Ok(Rows { total, rows: range.zip(values).map(|(index, value)| ElementRow { index, value }).collect() })
    }
}

impl Subject<'_> {
    fn plain_elements(self, object: ObjectId) -> u64 {
        self.heap
            .length(object)
            .filter(|&length| length > 0 && !self.heap.elements(object, 0..1).is_empty())
            .unwrap_or(0)
    }

    fn reference_row(self, link: Link, other_end: Option<ObjectId>) -> ReferenceRow {
        let heap = self.heap;
        ReferenceRow {
            via: heap.via_phrase(heap.link_via(link)),
            object: other_end.map(|object| self.object_row(object)),
            root: heap.link_hold(link).map(|hold| self.root_row(hold.root, hold.via)),
            link: link.0,
            field: field_path(heap, link),
            weakness: heap.link_kind(link).weakness(),
            on_chain: heap.paths().is_some_and(|paths| paths.link(heap.link_target(link)) == Some(link)),
        }
    }
}
