//! One heap: its objects, edges and roots, in columns.

use std::ops::Range;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;
use serde::Serialize;
use tsify::Tsify;

use super::column::sparse_value;
use super::habits::Type;
use super::masks::{Masks, is_sparse_index};
use super::narrow::Narrow;
use super::packed::Packed;
use super::vias::Vias;
use crate::base::disclosure::is_withholding;
use crate::base::names::{NameId, Names};
use crate::heap::index::Index;
use crate::heap::{
    Edge, FieldId, FieldValue, Habit, HeapInfo, Hold, IdStyle, ObjectId, Renames, Role, Root, RootId, TypeId, Values,
    Via,
};

/// No estimate is higher, so that sums of them cannot overflow.
const MAX_SCALED: u64 = 1 << 33;

/// When, where and by which code an object was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    /// On the file's clock.
    pub time_ns: i64,
    /// The timeline track of the thread.
    pub track: Option<u32>,
    /// A stack of the timeline.
    pub stack: Option<u32>,
}

/// A number of objects and their shallow size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename = "ObjectTally")]
pub struct Tally {
    pub count: u64,
    pub bytes: u64,
}

#[derive(Default)]
pub struct Heap {
    pub info: HeapInfo,
    pub(in crate::heap) names: Names,
    pub(in crate::heap) types: Vec<Type>,
    /// Declaring type and name.
    pub(in crate::heap) fields: Vec<(NameId, NameId)>,

    pub(in crate::heap) ids: Packed,
    pub(in crate::heap) type_ids: Narrow,
    pub(in crate::heap) sizes: Packed,
    /// By type, the objects for which there was no room.
    pub(in crate::heap) unstored: Vec<Tally>,
    /// By type, how many objects each stands for; empty if all were recorded.
    pub(in crate::heap) scales: Vec<f32>,

    /// One more than there are objects; empty if there was no room for edges.
    pub(in crate::heap) first_edge: Packed,
    pub(in crate::heap) edges: Vec<u32>,
    pub(in crate::heap) vias: Vias,
    /// There was room for the edges only without their vias.
    pub(in crate::heap) lacks_vias: bool,
    pub(in crate::heap) dangling: u64,
    pub(in crate::heap) roots: Vec<Root>,
    pub(in crate::heap) holds: Vec<Hold>,

    pub(in crate::heap) samples: FixedBitSet,
    pub(in crate::heap) skips: HashMap<(ObjectId, ObjectId), u64>,
    pub(in crate::heap) native_sizes: HashMap<ObjectId, u64>,
    /// The keys of `native_sizes`. Most real heaps have a few, and every pass asks for each object.
    pub(in crate::heap) has_native_size: FixedBitSet,
    pub(in crate::heap) flags: HashMap<ObjectId, NameId>,
    pub(in crate::heap) notes: HashMap<ObjectId, NameId>,
    /// The first object of each run that lies in one space.
    pub(in crate::heap) spaces: Vec<(ObjectId, NameId)>,
    /// By object.
    pub(in crate::heap) allocations: Vec<(ObjectId, Allocation)>,
    pub(in crate::heap) values: Option<Rc<dyn Values>>,
    pub(in crate::heap) masks: Masks,
    pub(in crate::heap) renames: Option<Rc<Renames>>,
    pub(in crate::heap) index: Index,
}

impl Heap {
    /// Grouping nodes included.
    #[inline]
    pub fn node_count(&self) -> usize {
        self.type_ids.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = ObjectId> + use<> {
        (0..self.node_count() as u32).map(ObjectId)
    }

    /// The id that the file gives it.
    #[inline]
    pub fn id(&self, object: ObjectId) -> u64 {
        self.ids.get(object.index())
    }

    pub fn id_text(&self, object: ObjectId) -> String {
        match self.info.id_style {
            IdStyle::Address => format!("{:#x}", self.id(object)),
            IdStyle::Number => format!("@{}", self.id(object)),
        }
    }

    /// Takes `0x1f`, `@31` and `31`.
    pub fn find(&self, id_text: &str) -> Option<ObjectId> {
        let text = id_text.trim().trim_start_matches('@').to_ascii_lowercase();
        let id = text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| u64::from_str_radix(digits, 16));
        self.ids.position(id.ok()?).map(|object| ObjectId(object as u32))
    }

    pub fn name(&self, name: NameId) -> &str {
        self.names.get(name)
    }

    /// As [`Heap::name`], but a stand-in if the name holds data that is being withheld.
    pub fn shown_name(&self, name: NameId) -> &str {
        let mask = if is_withholding() { self.masks.of(name, &self.names) } else { None };
        mask.unwrap_or_else(|| self.name(name))
    }

    pub(in crate::heap) fn shows_values(&self) -> bool {
        !self.info.lacks_values && !is_withholding()
    }

    fn shown_values(&self) -> Option<&Rc<dyn Values>> {
        self.values.as_ref().filter(|_| self.shows_values())
    }

    pub fn find_name(&self, text: &str) -> Option<NameId> {
        self.names.find(text)
    }

    #[inline]
    pub fn type_id(&self, object: ObjectId) -> TypeId {
        TypeId(self.type_ids.get(object.index()))
    }

    #[inline]
    pub(in crate::heap) fn type_of(&self, object: ObjectId) -> &Type {
        &self.types[self.type_id(object).index()]
    }

    pub fn type_name(&self, object: ObjectId) -> &str {
        self.shown_name(self.type_of(object).name)
    }

    /// The name under which it is counted.
    #[inline]
    pub fn row_of(&self, object: ObjectId) -> NameId {
        self.type_of(object).row
    }

    /// Whether `name` is that of its type or of its row.
    #[inline]
    pub fn is_of_type(&self, object: ObjectId, name: NameId) -> bool {
        self.row_of(object) == name || self.type_of(object).name == name
    }

    #[inline]
    pub fn habit(&self, object: ObjectId) -> Habit {
        self.type_of(object).habit
    }

    /// False for grouping nodes, and for the objects that a sampled heap knows only as steps of a chain.
    #[inline(always)]
    pub fn is_counted(&self, object: ObjectId) -> bool {
        self.habit(object).role != Role::Grouping && (!self.info.sampled || self.samples.contains(object.index()))
    }

    /// Whether it is in the rows of types and objects.
    #[inline(always)]
    pub fn is_listed(&self, object: ObjectId) -> bool {
        self.is_counted(object) && !(self.info.hides_empty_objects && self.shallow_bytes(object) == 0)
    }

    #[inline]
    pub fn shallow_bytes(&self, object: ObjectId) -> u64 {
        self.sizes.get(object.index())
    }

    /// Memory outside the heap that lives as long as it does.
    #[inline(always)]
    pub fn native_bytes(&self, object: ObjectId) -> u64 {
        if self.has_native_size.contains(object.index()) {
            sparse_value(&self.native_sizes, object).unwrap_or(0)
        } else {
            0
        }
    }

    /// With the objects that it stands for.
    #[inline(always)]
    pub fn own_bytes(&self, object: ObjectId) -> u64 {
        let bytes = self.shallow_bytes(object) + self.native_bytes(object);
        if self.scales.is_empty() { bytes } else { self.scaled(self.type_id(object), bytes) }
    }

    /// A count or size of recorded objects of a type, as one of all its objects.
    pub fn scaled(&self, of: TypeId, amount: u64) -> u64 {
        let scale = |&scale: &f32| (amount as f64 * f64::from(scale)).round() as u64;
        self.scales.get(of.index()).map_or(amount, |by| scale(by).min(amount.max(MAX_SCALED)))
    }

    pub fn has_edges(&self) -> bool {
        !self.first_edge.is_empty()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// References and roots whose target is not in the file.
    pub fn dangling(&self) -> u64 {
        self.dangling
    }

    /// In the order in which they were added.
    #[inline(always)]
    pub fn edges_of(&self, object: ObjectId) -> Range<u32> {
        let (start, end) = self.first_edge.pair(object.index());
        start as u32..end as u32
    }

    #[inline]
    pub fn edge(&self, edge: u32) -> Edge {
        Edge(self.edges[edge as usize])
    }

    #[inline]
    pub fn via(&self, edge: u32) -> Via {
        Via::unpack(self.vias.get(edge as usize))
    }

    /// As [`Heap::via`]. An index that may be a key, such as the id of a user, gives way to the edge's place if withheld.
    pub(in crate::heap) fn shown_via(&self, edge: u32) -> Via {
        match self.via(edge) {
            Via::Element(index) if is_withholding() => {
                let (holder, edges) = (self.source(edge), self.edges_of(self.source(edge)));
                let is_key = match self.habit(holder).role {
                    Role::Plain => true,
                    Role::Collection => is_sparse_index(index, edges.len()),
                    _ => false,
                };
                Via::Element(if is_key { edge - edges.start } else { index })
            }
            via => via,
        }
    }

    pub fn source(&self, edge: u32) -> ObjectId {
        ObjectId(self.first_edge.count_up_to(edge.into()) as u32 - 1)
    }

    /// The declaring type, which may be empty, and the name.
    pub fn field(&self, field: FieldId) -> (&str, &str) {
        let (owner, name) = self.fields.get(field.0 as usize).copied().unwrap_or_default();
        (self.name(owner), self.shown_name(name))
    }

    /// `a.B.name`, or the bare name of a field that no type declares.
    pub fn field_path(&self, field: FieldId) -> String {
        match self.field(field) {
            ("", name) => name.to_owned(),
            (owner, name) => format!("{owner}.{name}"),
        }
    }

    /// The fields that `text` names, by their path or their bare name.
    pub fn fields_named(&self, text: &str) -> impl Iterator<Item = usize> {
        (0..self.fields.len()).filter(move |&field| {
            let (owner, name) = self.field(FieldId(field as u32));
            text.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.strip_suffix('.') == Some(owner))
        })
    }

    /// The names of the types, by [`TypeId`].
    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        self.types.iter().map(|of| self.name(of.name))
    }

    /// The names of all classes and constructors, with or without instances, some of them more than once.
    pub fn declared_types(&self) -> impl Iterator<Item = String> {
        let declared = self.values.iter().flat_map(|values| values.declared_types(self));
        self.type_names().map(str::to_owned).chain(declared)
    }

    /// Whether strings can be read.
    pub fn has_texts(&self) -> bool {
        self.shown_values().is_some() && self.types.iter().any(|of| of.habit.role == Role::Text)
    }

    /// The object in the first field of this name.
    pub fn follow(&self, object: ObjectId, name: &str) -> Option<ObjectId> {
        let named = |&edge: &u32| self.via(edge).field().is_some_and(|field| self.field(field).1 == name);
        self.edges_of(object).find(named).map(|edge| self.edge(edge).target())
    }

    pub fn root(&self, root: RootId) -> &Root {
        &self.roots[root.0 as usize]
    }

    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    pub fn holds(&self) -> &[Hold] {
        &self.holds
    }

    /// The number of objects that the recording left out between the two.
    pub fn skipped(&self, holder: ObjectId, object: ObjectId) -> Option<u64> {
        self.skips.get(&(holder, object)).copied()
    }

    /// Why it should be dead.
    pub fn flag(&self, object: ObjectId) -> Option<&str> {
        self.flags.get(&object).map(|&reason| self.name(reason))
    }

    pub fn space(&self, object: ObjectId) -> Option<&str> {
        let run = self.spaces[..self.spaces.partition_point(|run| run.0 <= object)].last()?;
        Some(self.name(run.1)).filter(|name| !name.is_empty())
    }

    /// By object.
    pub fn allocations(&self) -> &[(ObjectId, Allocation)] {
        &self.allocations
    }

    pub fn allocation(&self, object: ObjectId) -> Option<Allocation> {
        self.allocations.binary_search_by_key(&object, |entry| entry.0).ok().map(|index| self.allocations[index].1)
    }

    /// In a sampled heap, the object itself or the closest sample that it leads to.
    pub fn nearest_sample(&self, object: ObjectId) -> Option<ObjectId> {
        let (mut queue, mut next, mut met) = (vec![object], 0, FixedBitSet::with_capacity(self.node_count()));
        while !self.samples.contains(queue.get(next)?.index()) {
            let targets = self.edges_of(queue[next]).map(|edge| self.edge(edge).target());
            queue.extend(targets.filter(|target| !met.put(target.index())));
            next += 1;
        }
        Some(queue[next])
    }

    /// See [`Values::text`].
    pub fn text(&self, object: ObjectId, max_chars: usize) -> Option<String> {
        let noted = self.notes.get(&object).map(|&note| self.name(note).to_owned());
        let values = self.values.as_ref().filter(|values| self.shows_values() || values.is_named_by_code(object));
        let mut text = noted.or_else(|| values?.text(self, object, max_chars))?;
        text.truncate(text.char_indices().nth(max_chars).map_or(text.len(), |(end, _)| end));
        Some(text)
    }

    /// Whether the recording kept only the start of this string.
    pub fn is_cut(&self, object: ObjectId) -> bool {
        self.values.as_ref().is_some_and(|values| values.is_cut(self, object))
    }

    pub fn length(&self, object: ObjectId) -> Option<u64> {
        self.values.as_ref()?.length(self, object)
    }

    pub fn elements(&self, object: ObjectId, range: Range<u64>) -> Vec<String> {
        self.shown_values().map(|values| values.elements(self, object, range)).unwrap_or_default()
    }

    pub fn field_values(&self, object: ObjectId) -> Vec<FieldValue> {
        let mut fields = self.shown_values().map(|values| values.fields(self, object)).unwrap_or_default();
        if let Some(renames) = &self.renames {
            for FieldValue { owner, name, .. } in &mut fields {
                *name = renames.field_name(owner, name).unwrap_or(name).to_owned();
                *owner = renames.type_name(owner).unwrap_or_else(|| owner.clone());
            }
        }
        fields
    }

    /// Answers whether any name changed.
    pub(in crate::heap) fn rename(&mut self, renames: &Rc<Renames>) -> bool {
        let revision = self.values.as_ref().map(|values| values.revise(self, renames)).unwrap_or_default();
        let names = &mut self.names;
        revision.habits.into_iter().for_each(|(of, habit)| self.types[of.index()].habit = habit);
        self.flags.extend(revision.flags.into_iter().map(|(object, reason)| (object, names.intern(reason))));
        let mut changed = false;
        let mut rename_type = |names: &mut Names, name: &mut NameId| {
            if let Some(original) = renames.type_name(names.get(*name)) {
                *name = names.intern(&original);
                changed = true;
            }
        };
        for Type { name, row, .. } in &mut self.types {
            rename_type(names, name);
            rename_type(names, row);
        }
        for (owner, name) in &mut self.fields {
            if let Some(original) = renames.field_name(names.get(*owner), names.get(*name)) {
                *name = names.intern(original);
            }
            rename_type(names, owner);
        }
        for frame in self.roots.iter_mut().flat_map(|root| &mut root.frames) {
            if let Some(original) = renames.frame(frame) {
                *frame = original;
            }
        }
        self.renames = Some(renames.clone());
        changed
    }
}
