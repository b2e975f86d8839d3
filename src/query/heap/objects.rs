//! Lists of objects: by type, by search, by time of allocation, or behind another answer's row.

use std::rc::Rc;

use fixedbitset::FixedBitSet;

use super::Subject;
use super::rows::ObjectRow;
use crate::base::memory;
use crate::base::steps::in_chunks;
use crate::base::text::Needle;
use crate::heap::{Breakdown, GroupBy, Heap, Held, IdStyle, ObjectId, RootId};
use crate::query::prelude::*;
use crate::query::table::{Field, Ranking, Table};

/// The objects behind a row of another answer about the same heap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", rename = "ObjectSelection")]
pub enum Selection {
    Ids(Vec<String>),
    Type(String),
    /// The members of groups, each of which is held in one way.
    Groups(Vec<usize>),
    /// Groups with the machinery of their collections and closures.
    Around(Vec<usize>),
    /// Those in or around the groups that ought to be dead.
    Flagged(Vec<usize>),
    /// What a root holds directly.
    Root(u32),
    /// By table, then row of the heap's reference summary.
    ReferenceRow([usize; 2]),
    /// The strings that equal this one.
    CopiesOf(String),
}

/// An object must meet every condition that is given.
#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ObjectsQuery {
    pub heap: Option<usize>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// An id, or a part of a type's name or of a string, in any case.
    pub search: Option<String>,
    /// Made in this range of time.
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    /// With a range: made on these tracks' threads.
    pub tracks: Option<Vec<u32>>,
    pub package: Option<String>,
    /// The id of a class loader, or `boot`.
    pub loader: Option<String>,
    pub held: Option<Held>,
    pub select: Option<Selection>,
    /// Held through this `node` of a chain tree.
    pub under: Option<usize>,
    #[serde(flatten)]
    pub table: Table,
}

impl Query for ObjectsQuery {
    type Answer = Rows<ObjectRow>;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Self::Answer> {
        let subject = self.subject(trace)?;
        let list = async {
            let (selected, pace) = (self.selected(subject, &pace.part(0.0, 0.6)).await?, pace.part(0.6, 0.7));
            Ok(Ranking::new(members(&selected, &pace).await?))
        };
        let ranking = trace.cache.get((self.key(subject), self.table.order()), list).await?;
        subject.object_page(&self.table, &ranking, &pace.part(0.7, 1.0)).await
    }
}

pub async fn members(set: &FixedBitSet, pace: &Pace) -> Result<Vec<u32>> {
    memory::need(set.count_ones(..) as u64 * size_of::<u32>() as u64)?;
    let (mut objects, mut ones) = (Vec::with_capacity(set.count_ones(..)), set.ones());
    in_chunks(set.count_ones(..), pace, &mut |range| {
        objects.extend(ones.by_ref().take(range.len()).map(|object| object as u32));
    })
    .await;
    Ok(objects)
}

impl ObjectsQuery {
    fn has_range(&self) -> bool {
        self.from_ns.is_some() || self.to_ns.is_some()
    }

    pub(super) fn subject<'a>(&self, trace: &'a OpenTrace) -> Result<Subject<'a>> {
        Subject::choose(trace, self.heap, self.has_range())
    }

    /// Tells one set of objects from another.
    pub(super) fn key(&self, subject: Subject) -> impl PartialEq + use<> {
        let Self { type_name, search, from_ns, to_ns, tracks, package, loader, held, select, under, .. } = self;
        let texts = [type_name, search, package, loader].map(Option::clone);
        (subject.index, texts, *from_ns, *to_ns, tracks.clone(), *held, select.clone(), *under)
    }

    pub(super) async fn selected(&self, subject: Subject<'_>, pace: &Pace) -> Result<Rc<FixedBitSet>> {
        let select = async {
            let mut set = FixedBitSet::with_capacity(subject.heap.node_count());
            set.insert_range(..);
            let mut sieve = Sieve { subject, set, pace: &pace.part(0.0, 0.5) };
            if self.has_range() {
                let is_wanted = subject.made_on(self.tracks.as_deref());
                let made = subject.made_between(self.from_ns, self.to_ns).filter(|(.., made)| is_wanted(made));
                sieve.keep_only(&mut made.map(|(object, ..)| object));
            }
            match (&self.select, self.type_name.is_some() || self.search.is_some()) {
                (Some(selection), _) => sieve.select(selection).await?,
                (None, true) => {}
                (None, false) => sieve.keep(&|object| subject.heap.is_listed(object)).await,
            }
            if let Some(name) = &self.type_name {
                sieve.keep_type(name).await;
            }
            if self.package.is_some() || self.loader.is_some() {
                let wanted = types_within(subject.heap, self.package.as_deref(), self.loader.as_deref())?;
                sieve.keep(&|object| wanted[subject.heap.type_id(object).index()]).await;
            }
            if self.held.is_some() {
                let holding = subject.holding(sieve.pace).await?;
                sieve.keep(&|object| holding.of(subject.heap, object) == self.held).await;
            }
            if let Some(node) = self.under {
                let groups = subject.groups(sieve.pace).await?;
                let is_under = super::tree::groups_under(groups, node);
                sieve.keep(&|object| groups.around(object).is_some_and(|group| is_under[group])).await;
            }
            if let Some(text) = &self.search {
                sieve.search(text, &pace.part(0.5, 1.0)).await;
            }
            Ok(sieve.set)
        };
        subject.trace.cache.get(self.key(subject), select).await
    }
}

/// By [`TypeId`](crate::heap::TypeId), whether it is in this package and of this loader.
pub fn types_within(heap: &Heap, package: Option<&str>, loader: Option<&str>) -> Result<Vec<bool>> {
    let mut wanted = vec![true; heap.type_names().count()];
    for (by, key) in [(GroupBy::Package, package), (GroupBy::Loader, loader)] {
        let Some(key) = key else { continue };
        wanted.iter_mut().zip(Breakdown::new(heap, by)?.members(key)).for_each(|(wanted, is_in)| *wanted &= is_in);
    }
    Ok(wanted)
}

/// Narrows a set of objects.
struct Sieve<'a> {
    subject: Subject<'a>,
    set: FixedBitSet,
    pace: &'a Pace,
}

impl Sieve<'_> {
    async fn keep(&mut self, is_kept: &dyn Fn(ObjectId) -> bool) {
        in_chunks(self.set.len(), self.pace, &mut |range| {
            for object in range {
                if self.set.contains(object) && !is_kept(ObjectId(object as u32)) {
                    self.set.remove(object);
                }
            }
        })
        .await;
    }

    fn keep_only(&mut self, objects: &mut dyn Iterator<Item = ObjectId>) {
        let mut kept = FixedBitSet::with_capacity(self.set.len());
        kept.extend(objects.map(ObjectId::index));
        self.set.intersect_with(&kept);
    }

    async fn keep_type(&mut self, name: &str) {
        let heap = self.subject.heap;
        match heap.find_name(name) {
            Some(name) => self.keep(&|object| heap.is_of_type(object, name) && heap.is_listed(object)).await,
            None => self.set.clear(),
        }
    }

    async fn select(&mut self, selection: &Selection) -> Result<()> {
        let (subject, heap) = (self.subject, self.subject.heap);
        let missing = || Error::not_found(format!("heap {} has no such selection", subject.index));
        match selection {
            Selection::Ids(ids) => {
                let objects: Result<Vec<_>> = ids.iter().map(|id| subject.object(id)).collect();
                self.keep_only(&mut objects?.into_iter());
            }
            Selection::Type(name) => self.keep_type(name).await,
            Selection::Groups(wanted) | Selection::Around(wanted) | Selection::Flagged(wanted) => {
                let groups = subject.groups(self.pace).await?;
                let wanted: FixedBitSet = wanted.iter().copied().filter(|&group| group < groups.list().len()).collect();
                let group_of = |object| match selection {
                    Selection::Groups(_) => groups.member_of(object),
                    Selection::Around(_) => groups.around(object),
                    _ => heap.flag(object).and_then(|_| groups.around(object)),
                };
                self.keep(&|object| group_of(object).is_some_and(|group| wanted.contains(group))).await;
            }
            &Selection::Root(root) => {
                let wanted = heap.roots().get(root as usize).ok_or_else(missing)?;
                let is_wanted = |root: RootId| heap.root(root).identity() == wanted.identity();
                self.keep_only(&mut heap.holds().iter().filter(|hold| is_wanted(hold.root)).map(|hold| hold.object));
            }
            &Selection::ReferenceRow([table, row]) => {
                let tables = super::references::tables_of(subject).await?;
                let row = tables.get(table).and_then(|table| table.rows.get(row)).ok_or_else(missing)?;
                self.keep_only(&mut row.objects.iter().copied());
            }
            Selection::CopiesOf(id) => {
                let copies = heap.copies_of(subject.object(id)?, self.pace).await.ok_or_else(missing)?;
                self.keep_only(&mut copies.into_iter());
            }
        }
        Ok(())
    }

    async fn search(&mut self, text: &str, pace: &Pace) {
        let (heap, needle) = (self.subject.heap, Needle::new(text));
        // Bare digits may be an id, but are as likely part of a string.
        if let Some(object) = heap.find(text).filter(|_| text.trim().parse::<u64>().is_err()) {
            return self.keep_only(&mut [object].into_iter());
        }
        let as_address = (heap.info.id_style == IdStyle::Address).then(|| heap.find(&format!("0x{}", text.trim())));
        let by_id = heap.find(text).into_iter().chain(as_address.flatten());
        let mut hits = FixedBitSet::with_capacity(self.set.len());
        hits.extend(by_id.map(ObjectId::index));
        heap.each_string(pace, &mut |object, text| hits.extend(needle.is_in(text).then_some(object.index()))).await;
        let types: Vec<bool> = heap.type_names().map(|name| needle.is_in(name)).collect();
        self.keep(&|object| {
            hits.contains(object.index()) || types[heap.type_id(object).index()] && heap.is_listed(object)
        })
        .await;
    }
}

impl Subject<'_> {
    pub async fn object_page(self, table: &Table, objects: &Ranking, pace: &Pace) -> Result<Rows<ObjectRow>> {
        let (heap, object) = (self.heap, |at: usize| ObjectId(at as u32));
        let fields = [
            Field::Number("retainedBytes", &|at| heap.weight(object(at)) as i64),
            Field::Number("shallowBytes", &|at| heap.shallow_bytes(object(at)) as i64),
            Field::Number("id", &|at| i64::MIN.wrapping_add_unsigned(heap.id(object(at)))),
            Field::Text("type", &|at| heap.type_name(object(at))),
            Field::Number("dominated", &|at| {
                heap.dominators().map_or(0, |tree| tree.dominated_count(object(at)) as i64)
            }),
            Field::Number("allocatedNs", &|at| heap.allocation(object(at)).map_or(i64::MIN, |made| made.time_ns)),
        ];
        table.page(objects, &fields, &[], |at| self.object_row(object(at)), pace).await
    }
}
