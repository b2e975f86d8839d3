//! Which references a program can let go of: its own fields and properties, statics, the items of collections, and
//! the variables at the top of a module.

use hashbrown::HashSet;

use crate::base::names::NameId;
use crate::heap::model::habits::is_inner;
use crate::heap::{Heap, Link, ObjectId, Role, Via};

/// A scope that more functions share is a module's in all but name: its variable is cleared, not each of them.
pub(super) const MAX_SHARING_CLOSURES: usize = 8;

pub(super) struct Release<'a> {
    heap: &'a Heap,
    own_types: HashSet<NameId>,
}

impl<'a> Release<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        Self { heap, own_types: heap.types.iter().filter(|of| of.habit.own).map(|of| of.name).collect() }
    }

    /// `link` is an edge.
    pub fn is_possible(&self, link: Link) -> bool {
        let (heap, via, source) = (self.heap, self.heap.link_via(link), self.heap.source(link.0));
        let (holder, held) = (heap.habit(source), heap.habit(heap.link_target(link)));
        let is_item = !is_inner(holder.role, via, held.role);
        match (holder.role, via) {
            (Role::Code, _) | (_, Via::Internal(_) | Via::Pair(_)) => false,
            (_, Via::Variable(_)) => self.is_variable_of_scope(link) && !self.has_outer_scope(source),
            (Role::Class, _) => true,
            (Role::Collection | Role::Entry { .. } | Role::Array, _) | (_, Via::Element(_)) => is_item,
            (Role::Internal, _) => false,
            // Nobody declares the properties of a script's objects, and anybody may set them.
            (_, Via::Field(field)) => match heap.fields[field.0 as usize].0 {
                NameId::EMPTY => true,
                owner => holder.role != Role::Closure && self.own_types.contains(&owner),
            },
            _ => holder.own && holder.role != Role::Closure,
        }
    }

    /// Whether the link is a property or element as the program wrote it, which the engine may show a second time.
    pub fn is_named_by_program(&self, link: Link) -> bool {
        matches!(self.heap.link_via(link), Via::Field(_) | Via::Element(_))
            && !self.starts_in_store(link)
            && self.is_possible(link)
    }

    pub fn starts_in_store(&self, link: Link) -> bool {
        matches!(self.heap.habit(self.heap.source(link.0)).role, Role::Internal | Role::Entry { .. })
    }

    pub fn is_variable_of_scope(&self, link: Link) -> bool {
        matches!(self.heap.link_via(link), Via::Variable(_))
            && self.heap.habit(self.heap.source(link.0)).role == Role::Internal
    }

    fn has_outer_scope(&self, scope: ObjectId) -> bool {
        let heap = self.heap;
        let is_scope = |object| {
            heap.habit(object).role == Role::Internal
                && heap.edges_of(object).any(|edge| matches!(heap.via(edge), Via::Variable(_)))
        };
        heap.edges_of(scope)
            .any(|edge| matches!(heap.via(edge), Via::Internal(_)) && is_scope(heap.edge(edge).target()))
    }
}
