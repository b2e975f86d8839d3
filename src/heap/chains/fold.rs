//! A chain in the program's own terms: led by its static field, without the machinery of collections, runs counted.

use std::ops::RangeInclusive;

use crate::base::text::grouped;
use crate::heap::model::habits::is_inner;
use crate::heap::{Heap, Link, ObjectId, Role, Via};

pub(in crate::heap) const MAX_KEY_CHARS: usize = 48;

/// Collections nested deeper than this within one line are not named.
const MAX_SUBSCRIPTS: usize = 8;

/// Of a long chain without a pattern, the middle becomes one line.
const MAX_LINES_AT_EACH_END: usize = 40;

/// The longest cycle of steps that is recognised as a run.
pub(in crate::heap) const MAX_PERIOD: usize = 4;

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

/// The steps of a line before runs are folded. Those after `items_after` go through collections to an item.
#[derive(Clone, Copy)]
struct Piece {
    start: usize,
    named: usize,
    items_after: usize,
    end: usize,
}

impl Heap {
    /// The field, or `[index]`.
    pub fn via_text(&self, via: Via) -> Option<String> {
        match via {
            Via::Field(field) | Via::Internal(field) | Via::Variable(field) => Some(self.field(field).1.to_owned()),
            Via::Element(index) => Some(format!("[{index}]")),
            Via::Pair(_) => Some("<weak table value>".to_owned()),
            Via::None | Via::Offset(_) | Via::Frame(_) => None,
        }
    }

    /// As [`Heap::via_text`], with a word for what has no name.
    pub fn via_phrase(&self, via: Via) -> String {
        match via {
            Via::Variable(field) => format!("captured {}", self.field(field).1),
            Via::Offset(bytes) => format!("<field +{bytes}>"),
            _ => self.via_text(via).unwrap_or_default(),
        }
    }

    /// The static field by which its chain ends, if it does. That is how a program knows a `ThreadLocal`.
    fn static_holding(&self, object: ObjectId) -> Option<String> {
        let link = self.paths()?.link(object)?;
        let Via::Field(field) = self.link_via(link) else { return None };
        (self.habit(self.link_source(link)?).role == Role::Class).then(|| self.field_path(field))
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

    pub(in crate::heap) fn via(self, step: usize) -> Via {
        self.heap.link_via(self.links[step])
    }

    pub(in crate::heap) fn role(self, step: usize) -> Role {
        self.heap.habit(self.object(step)).role
    }

    pub(in crate::heap) fn is_inner(self, step: usize) -> bool {
        step > 0 && is_inner(self.role(step - 1), self.via(step), self.role(step))
    }

    /// The last step that is a static field. How its class was reached is rarely the program's doing.
    pub(in crate::heap) fn static_step(self) -> Option<usize> {
        (1..self.links.len())
            .rfind(|&step| self.role(step - 1) == Role::Class && matches!(self.via(step), Via::Field(_)))
    }

    /// `Leaks.LIST`, if the chain leads with a static field.
    pub fn static_field(self) -> Option<String> {
        self.static_step().map(|step| self.qualified_field(step))
    }

    pub(in crate::heap) fn qualified_field(self, step: usize) -> String {
        let holder = self.heap.type_name(self.object(step - 1));
        format!("{}.{}", holder.strip_prefix("class ").unwrap_or(holder), self.heap.via_phrase(self.via(step)))
    }

    /// Where the stretch of machinery that begins at `start` ends, and whether it leads to an item of a collection.
    fn hop(self, start: usize) -> (usize, bool) {
        let last = self.links.len() - 1;
        let end = (start..last).find(|&step| !self.is_inner(step)).unwrap_or(last);
        let is_item = self.role(start - 1) == Role::Collection
            && !self.is_inner(end)
            && (end > start || matches!(self.via(end), Via::Element(_)));
        (end, is_item)
    }

    fn pieces(self) -> Vec<Piece> {
        let first = self.static_step().unwrap_or(0);
        let mut pieces = vec![Piece { start: 0, named: first, items_after: first, end: first }];
        let mut start = first + 1;
        while start < self.links.len() {
            let (end, is_item) = self.hop(start);
            match pieces.last_mut().filter(|_| is_item) {
                Some(piece) => piece.end = end,
                None => {
                    // Of a way through machinery, the variable or field at its end says most, else the link into it.
                    let is_telling = matches!(self.via(end), Via::Variable(_) | Via::Field(_) | Via::Element(_));
                    pieces.push(Piece { start, named: if is_telling { end } else { start }, items_after: end, end });
                }
            }
            start = end + 1;
        }
        pieces
    }

    /// The runs among the pieces: where each starts, its period and its repeats. A lone piece is a run of one.
    fn runs(self, pieces: &[Piece]) -> Vec<(usize, usize, usize)> {
        let shape = |at: usize| {
            let Piece { named, items_after, end, .. } = pieces[at];
            let name =
                self.via(named).field().and_then(|field| self.heap.fields.get(field.0 as usize)).map(|field| field.1);
            (name, items_after < end, self.heap.type_of(self.object(end)).name)
        };
        let (mut runs, mut at) = (Vec::new(), 0);
        while at < pieces.len() {
            // The first piece carries the root's field and the last is the object asked about: neither joins a run.
            let alike = |period: usize| {
                (at + period..pieces.len() - 1).take_while(move |&next| shape(next) == shape(next - period))
            };
            let mut periods =
                (1..=MAX_PERIOD).filter(|_| at > 0).map(|period| (period, 1 + alike(period).count() / period));
            let (period, repeats) = periods.find(|run| run.1 >= MIN_REPEATS).unwrap_or((1, 1));
            runs.push((at, period, repeats));
            at += period * repeats;
        }
        runs
    }

    pub fn lines(self) -> Vec<Line> {
        let pieces = self.pieces();
        let line = |&(at, period, repeats): &(usize, usize, usize)| {
            if repeats == 1 {
                return self.line(pieces[at]);
            }
            let name = |piece: &Piece| match self.via(piece.named) {
                Via::Element(_) => "[…]".to_owned(),
                via => self.heap.via_phrase(via) + if piece.items_after < piece.end { "[…]" } else { "" },
            };
            let via = pieces[at..at + period].iter().map(name).collect::<Vec<_>>().join(" → ");
            let steps = pieces[at].start..=pieces[at + period * repeats - 1].end;
            Line { steps, via, named: pieces[at].named, collection: None, repeats }
        };
        let runs = self.runs(&pieces);
        if runs.len() <= 2 * MAX_LINES_AT_EACH_END + 1 {
            return runs.iter().map(line).collect();
        }
        let (top, bottom) = (&runs[..MAX_LINES_AT_EACH_END], &runs[runs.len() - MAX_LINES_AT_EACH_END..]);
        let (start, end) = (pieces[runs[top.len()].0].start, pieces[bottom[0].0].start - 1);
        let via = format!("{} more steps", grouped((end - start + 1) as u64));
        let middle = Line { steps: start..=end, via, named: end, collection: None, repeats: 1 };
        top.iter().map(line).chain([middle]).chain(bottom.iter().map(line)).collect()
    }

    fn line(self, Piece { start, named, items_after, end }: Piece) -> Line {
        let is_static = start == 0 && named > 0;
        let mut via = if is_static { self.qualified_field(named) } else { self.heap.via_phrase(self.via(named)) };
        let (mut holder, mut collection, mut subscripts) = (items_after, None, 0);
        while holder < end {
            let (item, _) = self.hop(holder + 1);
            match subscripts {
                ..MAX_SUBSCRIPTS => via += &self.subscript(holder + 1, item),
                MAX_SUBSCRIPTS => via += "…",
                _ => {}
            }
            (collection, holder, subscripts) = (Some(holder), item, subscripts + 1);
        }
        Line { steps: start..=end, via, named, collection, repeats: 1 }
    }

    /// `["abc"]` or `[3]` for the item at `end`, which a collection holds through the steps from `start`.
    fn subscript(self, start: usize, end: usize) -> String {
        let (heap, holder) = (self.heap, self.object(end - 1));
        let key = match self.role(end - 1) {
            Role::Entry { key } if !key.is_empty() => heap.follow(holder, key),
            _ => heap.values.as_ref().and_then(|values| values.key_of(heap, holder, self.links[end].0)),
        };
        let is_hashed = (start..end).any(|step| matches!(self.role(step), Role::Entry { .. }));
        match (key, self.via(end)) {
            (Some(key), _) if key == self.object(end) => "[a key]".to_owned(),
            (Some(key), _) => match heap.text(key, MAX_KEY_CHARS) {
                Some(text) if heap.habit(key).role == Role::Text => format!("[{text:?}]"),
                Some(text) => format!("[{text}]"),
                None => match heap.static_holding(key) {
                    Some(field) => format!("[{field}]"),
                    None if !heap.shows_values() => "[…]".to_owned(),
                    None => format!("[{} {}]", heap.type_name(key), heap.id_text(key)),
                },
            },
            (None, Via::Element(index)) if !is_hashed => format!("[{index}]"),
            (None, _) => "[…]".to_owned(),
        }
    }
}
