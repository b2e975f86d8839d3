//! Which references have a name that somebody wrote, and how such a name reads.

use super::shapes::{dictionary_values, is_undeclared, value_row};
use crate::heap::model::habits::is_inner;
use crate::heap::{Heap, ObjectId, Role, Via};

/// A reference from one object to another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reference {
    pub holder: ObjectId,
    pub via: Via,
    pub object: ObjectId,
}

impl Reference {
    pub fn of(heap: &Heap, holder: ObjectId, edge: u32) -> Self {
        Self { holder, via: heap.via(edge), object: heap.edge(edge).target() }
    }

    pub fn is_inner(self, heap: &Heap) -> bool {
        is_inner(heap.habit(self.holder).role, self.via, heap.habit(self.object).role)
    }

    /// A field or variable, as opposed to a collection's machinery or what a compiler made up to capture a value.
    pub fn is_named(self, heap: &Heap) -> bool {
        let holder = heap.habit(self.holder);
        match (self.via, holder.role) {
            (Via::Variable(field), Role::Internal | Role::Code) => heap.field(field).1 != "this",
            (Via::Field(_), Role::Plain | Role::Class) => true,
            (Via::Field(_), Role::Closure) => is_undeclared(heap, self.via),
            (Via::Field(_), Role::Collection | Role::Internal) => holder.own && !self.is_inner(heap),
            _ => false,
        }
    }

    pub fn is_key(self, heap: &Heap) -> bool {
        is_undeclared(heap, self.via) && dictionary_values(heap, self.holder) == Some(value_row(heap, self.object))
    }

    /// Whether the program's own source has the name.
    pub fn is_own(self, heap: &Heap) -> bool {
        heap.habit(self.holder).own && self.is_named(heap) && !self.is_key(heap)
    }

    /// Whether its name needs no holder to be found.
    pub fn is_standalone(self, heap: &Heap) -> bool {
        matches!(self.via, Via::Variable(_)) || heap.habit(self.holder).role == Role::Class
    }

    /// Whether it reads as a continuation of the name of its holder, which has no class to be known by.
    pub fn is_property(self, heap: &Heap) -> bool {
        matches!(self.via, Via::Field(_))
            && (heap.type_of(self.holder).is_classless || heap.habit(self.holder).role == Role::Closure)
    }

    /// The type of its object as a sentence leads with it. `ThreadLocal$SuppliedThreadLocal` is a `ThreadLocal`.
    pub fn kind(self, heap: &Heap) -> Option<&str> {
        let (full, name) = (heap.type_name(self.object), Style::Short.type_name(heap, self.object));
        let outer = full
            .rsplit_once('$')
            .map(|(outer, _)| short_type_name(outer))
            .filter(|outer| !outer.is_empty() && name.ends_with(outer));
        (!heap.type_of(self.object).is_classless && !name.starts_with('(')).then_some(outer.unwrap_or(name))
    }

    pub fn name(self, heap: &Heap) -> &str {
        self.via.field().map_or("", |field| heap.field(field).1)
    }

    /// The same whether or not the name is withheld.
    pub fn starts_with_letter(self, heap: &Heap) -> bool {
        let name = self.via.field().and_then(|field| heap.fields.get(field.0 as usize));
        name.is_some_and(|&(_, name)| heap.name(name).starts_with(char::is_alphabetic))
    }

    /// `a.b.Cache.items`, or a variable's bare name.
    pub fn qualified(self, heap: &Heap, style: Style) -> String {
        match self.via {
            Via::Variable(_) => self.name(heap).to_owned(),
            _ => format!("{}.{}", style.type_name(heap, self.holder), self.name(heap)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Full,
    /// As in a sentence: without packages and outer classes.
    Short,
}

impl Style {
    pub fn type_name(self, heap: &Heap, object: ObjectId) -> &str {
        // A global object has its address after its name.
        let name =
            heap.type_name(object).split(" / http").next().unwrap_or_default().trim_end_matches(" [JSGlobalObject]");
        match name.strip_prefix("class ").unwrap_or(name) {
            _ if heap.type_of(object).is_classless => "Object",
            name if self == Self::Short => short_type_name(name),
            name => name,
        }
    }

    /// `onTick (server.js:12)`, or `a lambda of App`.
    pub fn function(self, heap: &Heap, function: ObjectId) -> String {
        let name = self.type_name(heap, function);
        let lambda = || name.split_once("$$").map_or(name.to_owned(), |(host, _)| format!("a lambda of {host}"));
        heap.text(function, MAX_FUNCTION_CHARS).unwrap_or_else(lambda)
    }
}

const MAX_FUNCTION_CHARS: usize = 64;

/// `Order` for `shop.Case$Order`. A name that is no plain path, such as a generic type's, is only cut before its first part.
pub fn short_type_name(name: &str) -> &str {
    let path_end = name.find(|letter: char| !letter.is_alphanumeric() && !"._$".contains(letter)).unwrap_or(name.len());
    let path = &name[..name[..path_end].find("$$").unwrap_or(path_end)];
    let starts_name = |&at: &usize| name[at + 1..].starts_with(char::is_uppercase) && at > 0;
    &name[path.rmatch_indices(['.', '$']).map(|(at, _)| at).find(starts_name).map_or(0, |at| at + 1)..]
}
