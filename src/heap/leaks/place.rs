//! A place on a chain, in words.

use super::blame::{Lead, NEAR};
use super::names::Style;
use super::shapes::{is_of_thread, method};
use crate::heap::{Chain, Role, RootKind, Via};

const MAX_NAME_CHARS: usize = 48;

/// `.name`, or `["a key"]`.
fn property(name: &str) -> String {
    let name = name.char_indices().nth(MAX_NAME_CHARS).map_or(name, |(end, _)| &name[..end]);
    let is_word =
        name.starts_with(['<', '#']) || name.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
    if is_word { format!(".{name}") } else { format!("[{name:?}]") }
}

impl Chain<'_> {
    /// The lead with the properties of object literals that follow it, and the step at which those end.
    pub(super) fn expression(self, lead: Lead, style: Style) -> (String, usize) {
        let (heap, mut text, mut step) = (self.heap, lead.name.qualified(self.heap, style), lead.step);
        let named: Vec<_> = self.named_steps().take_while(|&(step, _)| step > lead.step).collect();
        for &(next, name) in named.iter().rev().filter(|_| lead.name.object == self.object(lead.step)).take(NEAR) {
            if next != step + 1 || !name.is_property(heap) {
                break;
            }
            (text, step) = (text + &property(name.name(heap)), next);
        }
        (text, step)
    }

    /// The program's name, and the library's field after it.
    pub(super) fn named_place(self, lead: Lead, style: Style) -> (String, Option<String>) {
        let (text, step) = self.expression(lead, style);
        (text, self.library_field(step, style).or_else(|| self.unnamed_event(step + 1, style)))
    }

    /// For a chain on which the program has no name. As the subject of a sentence, it comes with its verb.
    pub(super) fn foreign_place(self, style: Style) -> (String, String) {
        let field = self.library_field(0, style).or_else(|| self.unnamed_event(0, style));
        let (heap, hold) = (self.heap, self.heap.link_hold(self.links[0]));
        let holder = self.upward().skip(1).map(|step| self.object(step));
        let mut holder =
            holder.filter(|&object| heap.habit(object).role == Role::Plain && !heap.type_of(object).is_classless);
        // An element is known by its start tag.
        let holder = holder.next().map(|holder| {
            let tag = heap.text(holder, MAX_NAME_CHARS).filter(|text| text.starts_with('<'));
            tag.unwrap_or_else(|| style.type_name(heap, holder).to_owned())
        });
        let Some((hold, root)) = hold.map(|hold| (hold, heap.root(hold.root))) else { return Default::default() };
        let (place, subject) = match (field, method(heap, hold.root, hold.via), holder) {
            (Some(field), ..) => (field.clone(), field),
            (_, Some(method), _) => (format!("a local variable of {method}"), format!("A local variable of {method}")),
            _ if root.kind == RootKind::Thread => {
                let name = root.label.trim_start_matches("thread ");
                return (format!("threads such as {name}"), format!("Threads such as {name} hold"));
            }
            (.., Some(holder)) if root.kind == RootKind::Global || is_of_thread(root.kind) => (holder.clone(), holder),
            (.., Some(holder)) => {
                let place = format!("{holder} ({})", root.label);
                (place.clone(), if root.kind == RootKind::Static { place } else { holder })
            }
            _ => (root.label.clone(), format!("The root “{}”", root.label)),
        };
        (place, subject + " holds")
    }

    /// The last name after step `after`, led by those above it as long as it is the property of an object literal. One
    /// that is followed by a stretch of the runtime's unnamed objects says nothing of where they lead.
    fn library_field(self, after: usize, style: Style) -> Option<String> {
        let (heap, mut properties) = (self.heap, String::new());
        let mut named = self.named_steps().take_while(|&(step, _)| step > after).take(NEAR).peekable();
        let is_unnamed =
            |&step: &usize| self.via(step) == Via::None && !self.is_inner(step) && self.role(step) == Role::Plain;
        if (named.peek()?.0 + 1..self.links.len() - 1).any(|step| is_unnamed(&step)) {
            return None;
        }
        loop {
            let (step, name) = named.next()?;
            match named.peek().filter(|_| name.is_property(heap)) {
                None => return Some(name.qualified(heap, style) + &properties),
                Some(above) if above.0 + 1 == step => properties = property(name.name(heap)) + &properties,
                Some(_) => properties.clear(),
            }
        }
    }

    /// Where a file names no fields, the last delegate from step `first` on and its holder.
    fn unnamed_event(self, first: usize, style: Style) -> Option<String> {
        let steps = || self.upward().take_while(|&step| step >= first.max(1));
        let delegate = steps().find(|&step| self.role(step) == Role::Closure)?;
        let step = steps().find(|&step| step <= delegate && self.role(step - 1) == Role::Plain)?;
        let [event, holder] = [delegate, step - 1].map(|step| style.type_name(self.heap, self.object(step)));
        let is_unnamed =
            (step..self.links.len()).all(|step| matches!(self.via(step), Via::None | Via::Offset(_) | Via::Element(_)));
        (is_unnamed && self.heap.text(self.object(delegate), 1).is_none()).then(|| format!("{event} in {holder}"))
    }
}
