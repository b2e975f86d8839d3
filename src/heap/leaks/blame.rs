//! The step of a chain that the program would have to let go of.

use crate::heap::chains::fold::MAX_KEY_CHARS;
use crate::heap::model::habits::is_dictionary;
use crate::heap::{Chain, Role, Via};

pub struct Blame {
    pub step: usize,
    /// `Cache.items`, `the variable page of onTick`, or a root's label.
    pub text: String,
}

impl Chain<'_> {
    /// The lowest field of the program's own; failing that the lowest of any kind, and then the root.
    pub fn blame(self) -> Blame {
        let heap = self.heap;
        let root = heap.link_hold(self.links[0]).map_or("", |hold| &heap.root(hold.root).label);
        let steps = self.static_step().unwrap_or(1)..self.links.len();
        let is_own = |step: usize| match self.role(step - 1) {
            Role::Class => self.is_field(step),
            Role::Plain => heap.habit(self.object(step - 1)).own,
            Role::Collection => heap.habit(self.object(step - 1)).own && !self.is_inner(step),
            _ => false,
        };
        // A closure's holder that retains less than the object is only one of many ways to a shared variable.
        let kept = heap.kept_bytes(self.object(steps.end - 1));
        let is_variable = |step: usize| matches!(self.via(step), Via::Variable(_));
        let is_bystander = |step: usize| {
            heap.retained_bytes(self.object(step - 1)).is_some_and(|bytes| bytes < kept)
                && (step..steps.end).any(is_variable)
        };
        let own_step = steps.clone().rfind(|&step| is_own(step)).filter(|&step| !is_bystander(step));
        if let Some(blame) = self.unnamed_event(own_step.unwrap_or(steps.start)) {
            return blame;
        }
        if let Some(lowest) = own_step {
            // A dead object in the field of a list's item, as of a listener, is there because the item was never removed.
            let is_flagged = heap.flag(self.object(steps.end - 1)).is_some();
            let above = (steps.start..lowest).rfind(|&step| is_own(step)).filter(|_| is_flagged);
            let step = above.filter(|&step| self.role(step) == Role::Collection).unwrap_or(lowest);
            let text = match self.via(step) {
                Via::Field(_) if !is_dictionary(heap, self.object(step - 1)) => self.qualified_field(step),
                _ => format!(
                    "{} ({})",
                    heap.type_name(self.object(step - 1)),
                    self.static_field().as_deref().unwrap_or(root)
                ),
            };
            return Blame { step, text };
        }
        match steps.clone().rfind(|&step| self.is_field(step) || is_variable(step)) {
            Some(step) => Blame { step, text: self.name_in_runtime_object(step) },
            None => Blame { step: 0, text: root.to_owned() },
        }
    }

    /// Where a file names no fields, the last delegate from `first` on and its holder say more than anything above them.
    fn unnamed_event(self, first: usize) -> Option<Blame> {
        let delegate = (first..self.links.len()).rfind(|&step| self.role(step) == Role::Closure)?;
        let step = (first..=delegate).rfind(|&step| self.role(step - 1) == Role::Plain)?;
        let [event, holder] = [delegate, step - 1].map(|step| self.heap.type_name(self.object(step)));
        let is_unnamed = (step..self.links.len()).all(|step| self.via(step).field().is_none());
        is_unnamed.then(|| Blame { step, text: format!("{event} in {holder}") })
    }

    /// Whether the step is a field that somebody named, rather than a collection's machinery or a key.
    fn is_field(self, step: usize) -> bool {
        let in_machinery = self.is_inner(step - 1) || self.role(step - 1) == Role::Collection;
        matches!(self.via(step), Via::Field(_))
            && !in_machinery
            && !self.is_inner(step)
            && !is_dictionary(self.heap, self.object(step - 1))
    }

    fn name_in_runtime_object(self, step: usize) -> String {
        let heap = self.heap;
        let name = |step: usize| heap.via_text(self.via(step)).unwrap_or_default();
        if let Via::Variable(_) = self.via(step) {
            let closure =
                (0..step).rfind(|&step| !self.is_inner(step)).filter(|&step| self.role(step) == Role::Closure);
            let closure = closure.and_then(|step| heap.text(self.object(step), MAX_KEY_CHARS));
            let of = closure.filter(|name| !name.is_empty()).map(|name| format!(" of {name}")).unwrap_or_default();
            return format!("the variable {}{of}", name(step));
        }
        // An object without a class is best known by the name that holds it.
        let is_declared = self.via(step).field().is_some_and(|field| !heap.field(field).0.is_empty());
        match self.via(step - 1) {
            Via::Field(_) | Via::Variable(_) if !is_declared => format!("{}.{}", name(step - 1), name(step)),
            _ => self.qualified_field(step),
        }
    }
}
