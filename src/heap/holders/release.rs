//! Which references a program can let go of: its own fields and properties, statics, the items of collections,
//! listeners, and the variables at the top of a module.

use fixedbitset::FixedBitSet;
use hashbrown::HashSet;

use crate::base::names::NameId;
use crate::base::steps::{CHUNK, Pace};
use crate::heap::model::habits::is_inner;
use crate::heap::{Heap, Link, ObjectId, Role, RootKind, Via};

pub(super) struct Release<'a> {
    heap: &'a Heap,
    own_types: HashSet<NameId>,
    /// Captured variables that are treated like those of a module.
    pub shared_variables: HashSet<Link>,
    /// Found when first needed.
    permanent: Option<FixedBitSet>,
}

impl<'a> Release<'a> {
    pub fn new(heap: &'a Heap) -> Self {
        let own_types = heap.types.iter().filter(|of| of.habit.own).map(|of| of.name).collect();
        Self { heap, own_types, shared_variables: HashSet::new(), permanent: None }
    }

    /// `link` is an edge.
    pub fn is_possible(&self, link: Link) -> bool {
        self.is_possible_from(self.heap.source(link.0), link)
    }

    fn is_possible_from(&self, source: ObjectId, link: Link) -> bool {
        let (heap, via) = (self.heap, self.heap.link_via(link));
        let (holder, held) = (heap.habit(source), heap.habit(heap.link_target(link)));
        let is_item = !is_inner(holder.role, via, held.role);
        match (holder.role, via) {
            (Role::Code, _) | (_, Via::Internal(_) | Via::Pair(_)) => false,
            (_, Via::Variable(_)) => {
                self.shared_variables.contains(&link)
                    || self.is_variable_of_scope(link) && !self.has_outer_scope(source)
            }
            (Role::Class, _) => true,
            (Role::Collection | Role::Entry { .. } | Role::Array, _) | (_, Via::Element(_)) => is_item,
            // Native code holds a function only because it was registered, as a listener or a callback.
            (Role::Internal | Role::Plain, Via::None) if held.role == Role::Closure => true,
            (Role::Internal, _) => false,
            // Nobody declares the properties of a script's objects, and anybody may set them.
            (_, Via::Field(field)) => match heap.fields[field.0 as usize].0 {
                NameId::EMPTY => true,
                owner => holder.role != Role::Closure && self.own_types.contains(&owner),
            },
            _ => holder.own && holder.role != Role::Closure,
        }
    }

    /// Whether a global scope, a permanent class or a running thread leads to it by references that nobody can clear, as
    /// a page does to its document. Tracing further up from there would only list all else that refers to the page.
    pub async fn is_permanent(&mut self, object: ObjectId, pace: &Pace) -> bool {
        if self.permanent.is_none() {
            self.permanent = Some(self.find_permanent(pace).await);
        }
        self.permanent.as_ref().is_some_and(|permanent| permanent.contains(object.index()))
    }

    async fn find_permanent(&self, pace: &Pace) -> FixedBitSet {
        let heap = self.heap;
        let mut found = FixedBitSet::with_capacity(heap.node_count());
        let is_lasting = |kind| matches!(kind, RootKind::Global | RootKind::Class | RootKind::Thread);
        let lasting = heap.holds().iter().filter(|hold| is_lasting(heap.root(hold.root).kind));
        let mut waiting: Vec<_> = lasting.map(|hold| hold.object).filter(|object| !found.put(object.index())).collect();
        let mut visited = 0;
        while let Some(object) = waiting.pop() {
            for edge in heap.edges_of(object) {
                let (target, via) = (heap.edge(edge).target(), heap.via(edge));
                let is_new = !found.contains(target.index()) && heap.edge(edge).kind().retains();
                // The program's own objects and functions come and go, whatever refers to them.
                let is_passing = heap.habit(target).own || matches!(via, Via::Variable(_) | Via::Pair(_));
                if is_new && !is_passing && !self.is_possible_from(object, Link(edge)) {
                    found.insert(target.index());
                    waiting.push(target);
                }
            }
            visited += 1;
            if visited % CHUNK == 0 {
                pace.pause(0.0).await;
            }
        }
        found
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
