//! A chain in the program's own terms: led by its static field, without the machinery of collections, runs counted.

use std::ops::RangeInclusive;

use super::groups::MAX_PERIOD;
use super::habits::{is_dictionary, is_inner};
use super::{Heap, Label, Link, ObjectId, Role};
use crate::text::grouped;

const MAX_KEY_CHARS: usize = 48;

/// Reading a key may touch the file, so a chain through thousands of maps names only its first keys.
const MAX_KEYS: usize = 100;

/// Of a long chain without a pattern, the middle becomes one line.
const MAX_LINES_AT_EACH_END: usize = 40;

/// The fewest repeats that are folded into a run.
const MIN_REPEATS: usize = 3;

/// One or more steps of a chain, which lead to the object of the last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub steps: RangeInclusive<usize>,
    /// `sessions["abc"]`, `Leaks.LIST[3]`, `next`; empty where the file names nothing.
    pub via: String,
    /// The step whose field names the line.
    pub named: usize,
    /// The step of the collection that was folded into the line.
    pub collection: Option<usize>,
    pub repeats: usize,
}

impl Heap {
    /// The field, or `[index]`.
    pub fn label_text(&self, label: Label) -> Option<String> {
        match label {
            Label::Field(field) | Label::Internal(field) | Label::Variable(field) => {
                Some(self.field(field).1.to_owned())
            }
            Label::Element(index) => Some(format!("[{index}]")),
            Label::Pair(_) => Some("<weak table value>".to_owned()),
            Label::None | Label::Offset(_) | Label::Frame(_) => None,
        }
    }

    /// As [`Heap::label_text`], with a word for what has no name.
    pub fn label_phrase(&self, label: Label) -> String {
        match label {
            Label::Variable(field) => format!("captured {}", self.field(field).1),
            Label::Offset(bytes) => format!("+{bytes}"),
            _ => self.label_text(label).unwrap_or_default(),
        }
    }
}

/// The links from a root down to an object.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub heap: &'a Heap,
    pub links: &'a [Link],
}

impl Chain<'_> {
    pub fn object(self, step: usize) -> ObjectId {
        self.heap.link_target(self.links[step])
    }

    /// The number of objects that the recording left out before this step.
    pub fn skipped(self, step: usize) -> Option<u64> {
        self.heap.skipped(self.object(step.checked_sub(1)?), self.object(step))
    }

    fn label(self, step: usize) -> Label {
        self.heap.link_label(self.links[step])
    }

    fn role(self, step: usize) -> Role {
        self.heap.habit(self.object(step)).role
    }

    fn is_inner(self, step: usize) -> bool {
        step > 0 && is_inner(self.role(step - 1), self.label(step), self.role(step))
    }

    /// The last step that is a static field. How its class was reached is rarely the program's doing.
    fn static_step(self) -> Option<usize> {
        (1..self.links.len())
            .rfind(|&step| self.role(step - 1) == Role::Class && matches!(self.label(step), Label::Field(_)))
    }

    /// `Leaks.LIST`, if the chain leads with a static field.
    pub fn static_field(self) -> Option<String> {
        self.static_step().map(|step| self.qualified_field(step))
    }

    fn qualified_field(self, step: usize) -> String {
        let holder = self.heap.type_name(self.object(step - 1));
        format!("{}.{}", holder.strip_prefix("class ").unwrap_or(holder), self.heap.label_phrase(self.label(step)))
    }

    pub fn lines(self) -> Vec<Line> {
        let (first, last) = (self.static_step().unwrap_or(0), self.links.len() - 1);
        let via = self.static_field().unwrap_or_else(|| self.heap.label_phrase(self.label(0)));
        let mut lines = vec![Line { steps: 0..=first, via, named: first, collection: None, repeats: 1 }];
        let mut start = first + 1;
        while start <= last {
            let end = (start..last).find(|&step| !self.is_inner(step)).unwrap_or(last);
            let is_item = self.role(start - 1) == Role::Collection
                && !self.is_inner(end)
                && (end > start || matches!(self.label(end), Label::Element(_)));
            let reads_key = lines.len() < MAX_KEYS;
            if let Some(line) = lines.last_mut().filter(|_| is_item) {
                line.via += &self.subscript(start, end, reads_key);
                (line.steps, line.collection) = (*line.steps.start()..=end, Some(start - 1));
            } else {
                // Of a way through machinery, the variable or field at its end says most, else the link into it.
                let named = if matches!(self.label(end), Label::Variable(_) | Label::Field(_) | Label::Element(_)) {
                    end
                } else {
                    start
                };
                lines.push(Line {
                    steps: start..=end,
                    via: self.heap.label_phrase(self.label(named)),
                    named,
                    collection: None,
                    repeats: 1,
                });
            }
            start = end + 1;
        }
        let mut lines = self.fold_runs(&lines);
        if lines.len() > 2 * MAX_LINES_AT_EACH_END + 1 {
            let middle = MAX_LINES_AT_EACH_END..lines.len() - MAX_LINES_AT_EACH_END;
            let steps = *lines[middle.start].steps.start()..=*lines[middle.end - 1].steps.end();
            let via = format!("{} more steps", grouped((steps.end() - steps.start() + 1) as u64));
            lines.splice(middle, [Line { named: *steps.end(), steps, via, collection: None, repeats: 1 }]);
        }
        lines
    }

    /// `["abc"]` or `[3]` for the item at `end`, which a collection holds through the steps from `start`.
    fn subscript(self, start: usize, end: usize, reads_key: bool) -> String {
        let (heap, holder) = (self.heap, self.object(end - 1));
        let key = match self.role(end - 1) {
            _ if !reads_key => None,
            Role::Entry { key } if !key.is_empty() => heap.follow(holder, key),
            _ => heap.values.as_ref().and_then(|values| values.key_of(heap, holder, self.links[end].0)),
        };
        let is_hashed = (start..end).any(|step| matches!(self.role(step), Role::Entry { .. }));
        match (key, self.label(end)) {
            (Some(key), _) if key == self.object(end) => "[a key]".to_owned(),
            (Some(key), _) => match heap.text(key, MAX_KEY_CHARS) {
                Some(text) if heap.habit(key).role == Role::Text => format!("[{text:?}]"),
                Some(text) => format!("[{text}]"),
                None => format!("[{} {}]", heap.type_name(key), heap.id_text(key)),
            },
            (None, Label::Element(index)) if !is_hashed => format!("[{index}]"),
            (None, _) => "[…]".to_owned(),
        }
    }

    fn fold_runs(self, lines: &[Line]) -> Vec<Line> {
        fn stem(line: &Line) -> &str {
            line.via.split('[').next().unwrap_or_default()
        }
        let shape = |index: usize| (stem(&lines[index]), self.heap.type_name(self.object(*lines[index].steps.end())));
        let (mut folded, mut at) = (Vec::new(), 0);
        while at < lines.len() {
            // The first line carries the root's field and the last is the object asked about: neither joins a run.
            let repeats = |period: usize| {
                1 + (at + period..lines.len() - 1).take_while(|&next| shape(next) == shape(next - period)).count()
                    / period
            };
            let run =
                (1..=MAX_PERIOD).map(|period| (period, repeats(period))).find(|run| at > 0 && run.1 >= MIN_REPEATS);
            let (period, repeats) = run.unwrap_or((1, 1));
            let mut line = lines[at].clone();
            if repeats > 1 {
                let name = |line: &Line| format!("{}{}", stem(line), if line.via.contains('[') { "[…]" } else { "" });
                line.via = lines[at..at + period].iter().map(name).collect::<Vec<_>>().join(" → ");
                line.steps = *line.steps.start()..=*lines[at + period * repeats - 1].steps.end();
                (line.repeats, line.collection) = (repeats, None);
            }
            folded.push(line);
            at += period * repeats;
        }
        folded
    }

    /// The field that the program would clear to let go of the object at `end`; `None` if only the root is to blame.
    pub fn blame(self, end: usize) -> Option<String> {
        let heap = self.heap;
        let first = self.static_step().filter(|&step| step <= end).unwrap_or(1);
        let is_own = |step: usize| {
            heap.habit(self.object(step)).own && matches!(self.role(step), Role::Plain | Role::Collection)
        };
        let is_field = |step: usize| {
            let is_machinery = self.is_inner(step - 1) || self.role(step - 1) == Role::Collection;
            let is_named = matches!(self.label(step), Label::Field(_) | Label::Variable(_));
            is_named && !is_machinery && !self.is_inner(step) && !is_dictionary(heap, self.object(step - 1))
        };
        let own_holder =
            (first..=end).rfind(|&step| is_own(step - 1) || self.role(step - 1) == Role::Class && is_field(step));
        if let Some(step) = own_holder {
            let is_named = matches!(self.label(step), Label::Field(_));
            return Some(if is_named {
                self.qualified_field(step)
            } else {
                format!("a {}", heap.type_name(self.object(step - 1)))
            });
        }
        let is_variable = |step: usize| matches!(self.label(step), Label::Variable(_));
        let step = (first..=end).rfind(|&step| is_field(step) || is_variable(step))?;
        let declared = self.label(step).field().is_some_and(|field| !heap.field(field).0.is_empty());
        let name = |step: usize| heap.label_text(self.label(step)).unwrap_or_default();
        Some(match self.label(step - 1) {
            _ if is_variable(step) => {
                let closure =
                    (0..step).rfind(|&step| !self.is_inner(step)).filter(|&step| self.role(step) == Role::Closure);
                match closure
                    .and_then(|step| heap.text(self.object(step), MAX_KEY_CHARS))
                    .filter(|name| !name.is_empty())
                {
                    Some(closure) => format!("the variable {} of {closure}", name(step)),
                    None => format!("the variable {}", name(step)),
                }
            }
            Label::Field(_) | Label::Variable(_) if !declared => format!("{}.{}", name(step - 1), name(step)),
            _ => self.qualified_field(step),
        })
    }
}
