//! The place that the program would have to let go of: its own nearest name, and then the library's field.

use super::aliases::Aliases;
use super::names::{Reference, Style};
use super::shapes::{is_of_thread, method, weak_key};
use crate::heap::{Chain, ChainGroups, Heap, Link, ObjectId, Role, RootKind, Via};

/// A name with more objects than this between it and a pile says less than a function in the pile does.
const NEAR: usize = 4;

/// Only so many steps are looked at between an item and what it holds.
const MAX_STEPS: usize = 512;

/// A blame is one place, not a chain.
const MAX_CHARS: usize = 160;
const MAX_NAME_CHARS: usize = 48;

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// In the chain that was blamed.
    pub step: usize,
    /// `Cache.items`; `requestDuration, then Histogram.hashMap`; a root's label.
    pub text: String,
    /// The same as the subject of a sentence: `Histogram requestDuration`.
    pub phrase: String,
    /// The program's function through which the objects are held, as it reads in a sentence.
    pub listener: Option<String>,
    /// Equal for piles that one change would mend.
    pub key: String,
    /// The program's name for its handle on each item, where it has none for the pile.
    pub handle: Option<String>,
    /// Whether it names something of the program's.
    pub is_own: bool,
}

/// What is known of a pile beyond the chain of one item.
#[derive(Clone, Copy, Default)]
pub(super) struct Clues<'a> {
    pub groups: Option<&'a ChainGroups>,
    pub aliases: Option<&'a Aliases>,
    /// The links from the item down to the program's first function or object in it.
    pub below: &'a [Link],
    /// A field further down that holds most of the pile.
    pub inner: Option<Reference>,
}

/// The program's name for an object on the chain, or for one that leads there.
#[derive(Clone, Copy)]
struct Lead {
    name: Reference,
    step: usize,
    /// The objects between the named one and the item.
    distance: usize,
}

impl Chain<'_> {
    pub fn blame(self) -> Blame {
        // A dead object in the field of a list's item, as of a listener, is there because the item was never removed.
        let last = self.links.len() - 1;
        let flagged_item = self.heap.flag(self.object(last)).and_then(|_| self.item_above());
        Chain { links: &self.links[..=flagged_item.unwrap_or(last)], ..self }.blame_with(Clues::default())
    }

    /// The nearest step that is an item of a collection, if the last object is there for its sake.
    pub(super) fn item_above(self) -> Option<usize> {
        let (heap, last) = (self.heap, self.links.len() - 1);
        let mut steps = self.upward().filter(|&step| step > 0 && !self.is_inner(step)).take(NEAR);
        let item = steps.find(|&step| self.is_inner(step - 1) || matches!(self.via(step), Via::Element(_)))?;
        let is_cause =
            heap.kept_bytes(self.object(item)) >= heap.kept_bytes(self.object(last)) || heap.dominators().is_none();
        is_cause.then_some(item)
    }

    /// The steps from the last up to the static field or the root.
    fn upward(self) -> impl Iterator<Item = usize> + Clone {
        let is_static =
            |&step: &usize| step > 0 && self.role(step - 1) == Role::Class && matches!(self.via(step), Via::Field(_));
        ((0..self.links.len()).rfind(is_static).unwrap_or(0)..self.links.len()).rev()
    }

    /// `None` for a root's entry.
    fn reference(self, step: usize) -> Option<Reference> {
        let holder = self.object(step.checked_sub(1)?);
        Some(Reference { holder, via: self.via(step), object: self.object(step) })
    }

    /// The steps whose names can tell where the last object is: neither its own key nor a link from one of its kind.
    fn named_steps(self) -> impl Iterator<Item = (usize, Reference)> + Clone {
        let (heap, last) = (self.heap, self.links.len() - 1);
        let is_link = move |name: &Reference| {
            let is_alike = |object| heap.type_id(object) == heap.type_id(self.object(last));
            is_alike(name.holder)
                && is_alike(name.object)
                && name.object == self.object(last)
                && !heap.type_of(name.object).is_classless
        };
        let references = self.upward().filter_map(move |step| Some((step, self.reference(step)?)));
        references
            .filter(move |(step, name)| name.is_named(heap) && !(*step == last && name.is_key(heap)) && !is_link(name))
    }

    /// The objects for which a name off the chain would be nearer than any on it, nearest first, with their steps.
    fn unnamed_holders(self) -> impl Iterator<Item = (usize, ObjectId)> {
        let named = self.named_steps().find(|(_, name)| name.is_own(self.heap)).map_or(0, |(step, _)| step);
        let steps =
            self.upward().skip(1).take_while(move |&step| step > named).filter(move |&step| !self.is_inner(step));
        steps.take(NEAR).map(move |step| (step, self.object(step)))
    }

    /// The library's objects from the item down, for which the program may keep a handle.
    fn handles<'a>(self, below: &'a [Link]) -> impl Iterator<Item = ObjectId> {
        let (heap, item) = (self.heap, self.object(self.links.len() - 1));
        let objects = [item].into_iter().chain(below.iter().map(move |&link| heap.link_target(link)));
        let foreign = objects.take_while(move |&object| !heap.habit(object).own);
        foreign.filter(move |&object| heap.habit(object).role == Role::Plain).take(if below.is_empty() {
            0
        } else {
            NEAR
        })
    }

    /// The objects whose [`Aliases`] would help.
    pub(super) fn wanted_aliases(self, below: &[Link]) -> Vec<ObjectId> {
        let handles = self.handles(below).filter(|_| self.lead(None).is_none_or(|lead| lead.distance > NEAR));
        self.unnamed_holders().map(|(_, object)| object).chain(handles).collect()
    }

    fn lead(self, aliases: Option<&Aliases>) -> Option<Lead> {
        let distance = |step: usize| (step + 1..self.links.len() - 1).filter(|&step| !self.is_inner(step)).count();
        let on_chain = self.named_steps().find(|(_, name)| name.is_own(self.heap));
        let on_chain = on_chain.map(|(step, name)| Lead { name, step, distance: distance(step) });
        let off_chain = self.unnamed_holders().filter_map(|(step, object)| {
            let (name, between) = aliases?.nearest(object)?;
            Some(Lead { name, step, distance: distance(step) + between }).filter(|lead| lead.distance <= NEAR)
        });
        on_chain
            .into_iter()
            .chain(off_chain)
            .min_by_key(|lead| (lead.distance, lead.name.object != self.object(lead.step)))
    }

    /// The chain of the key for whose sake a weak table holds an object at or below the lead, down to the key's item.
    fn chain_of_weak_key(self, clues: Clues, from: usize) -> Option<Vec<Link>> {
        let (heap, paths) = (self.heap, self.heap.paths()?);
        let links = clues.below.iter().rev().chain(self.links[from..].iter().rev().take(MAX_STEPS));
        let (holder, key) =
            links.filter_map(|&link| Some((link, heap.link_source(link)?))).find_map(|(link, holder)| {
                let key = match heap.link_via(link) {
                    Via::Pair(_) => heap.dominator(heap.link_target(link)).filter(|&key| key != holder),
                    _ => weak_key(heap, holder)
                        .filter(|_| heap.habit(heap.link_target(link)).role != heap.habit(holder).role),
                };
                Some((holder, key?))
            })?;
        let mut links = paths.chain(heap, key)?;
        // A value that holds its own key is the table's fault.
        if links.iter().any(|&link| heap.type_id(heap.link_target(link)) == heap.type_id(holder)) {
            return None;
        }
        if let Some((groups, group)) = clues.groups.and_then(|groups| Some((groups, groups.member_of(key)?))) {
            let is_item = |&link: &Link| groups.member_of(heap.link_target(link)) == Some(groups.items_above(group));
            // A key in a field stands for that field, however many objects have one.
            let is_in_field = self.heap.link_via(links[links.len() - 1])
                == groups.list[groups.around(self.object(self.links.len() - 1))?].via;
            links
                .truncate(links.iter().position(is_item).filter(|_| !is_in_field).map_or(links.len(), |step| step + 1));
        }
        Some(links)
    }

    /// The chain ends at an item of the pile.
    pub(super) fn blame_with(self, clues: Clues) -> Blame {
        let lead = self.lead(clues.aliases);
        if let Some(links) = self.chain_of_weak_key(clues, lead.map_or(0, |lead| lead.step + 1)) {
            let of_key = Chain { links: &links, ..self };
            let blame = of_key.put_in_words(of_key.lead(None), Clues::default());
            if blame.is_own || lead.is_none() {
                return Blame { step: self.links.len() - 1, ..blame };
            }
        }
        self.put_in_words(lead, clues)
    }

    fn put_in_words(self, lead: Option<Lead>, clues: Clues) -> Blame {
        let heap = self.heap;
        let end = heap.link_target(*clues.below.last().unwrap_or(&self.links[self.links.len() - 1]));
        let is_function = heap.habit(end).role == Role::Closure;
        let mut lead = lead;
        lead.take_if(|lead| lead.distance > NEAR && heap.habit(end).own && is_function);
        let own_end =
            Some(end).filter(|&end| heap.habit(end).own && clues.groups.is_some() && (is_function || lead.is_none()));
        let handle =
            self.handles(clues.below).find_map(|object| clues.aliases?.nearest(object).filter(|found| found.1 <= 1));
        let handle = handle.filter(|_| lead.is_none_or(|lead| lead.distance > NEAR)).map(|(name, _)| name);

        let text = |style: Style| {
            let mut text = self.place(lead, style);
            text.extend(clues.inner.map(|inner| format!(", then {}", inner.qualified(heap, style))));
            let mut text = match (own_end, lead) {
                (Some(end), Some(_)) => format!("{text}, through {}", style.function(heap, end)),
                (Some(end), None) if is_function => format!("{} in {text}", style.function(heap, end)),
                (Some(end), None) => format!("{} in {text}", style.type_name(heap, end)),
                (None, _) => text,
            };
            text.extend(handle.map(|handle| format!(", kept as {}", handle.qualified(heap, style))));
            text
        };
        let fitting = Some(text(Style::Full)).filter(|text| text.len() <= MAX_CHARS);
        let place = self.place(lead, Style::Short);
        let listener = own_end.filter(|_| is_function).map(|end| Style::Short.function(heap, end));
        Blame {
            step: lead.map(|lead| lead.step).or(self.named_steps().next().map(|(step, _)| step)).unwrap_or(0),
            text: fitting.unwrap_or_else(|| text(Style::Short).chars().take(MAX_CHARS).collect()),
            phrase: match lead {
                Some(Lead { name, .. }) => {
                    let place =
                        place.split_once(", then ").map_or(place.clone(), |(own, rest)| format!("{own} ({rest})"));
                    format!("{} {place}", Style::Short.type_name(heap, name.object))
                }
                None => place,
            },
            key: match lead {
                Some(lead) if lead.distance <= NEAR / 2 => self.expression(lead, Style::Full).0,
                _ => {
                    own_end.map(|end| Style::Full.function(heap, end)).unwrap_or_default()
                        + &self.place(lead, Style::Full)
                }
            },
            listener,
            handle: handle.map(|handle| handle.qualified(heap, Style::Full)),
            is_own: lead.is_some_and(|lead| lead.distance <= NEAR) || own_end.is_some(),
        }
    }

    /// The lead with the properties of object literals that follow it, and the step at which those end.
    fn expression(self, lead: Lead, style: Style) -> (String, usize) {
        let (heap, mut text, mut step) = (self.heap, lead.name.qualified(self.heap, style), lead.step);
        let named: Vec<_> = self.named_steps().take_while(|&(step, _)| step > lead.step).collect();
        for &(next, name) in named.iter().rev().filter(|_| lead.name.object == self.object(lead.step)).take(NEAR) {
            if next != step + 1 || !name.is_property(heap) {
                break;
            }
            (text, step) = (format!("{text}.{}", clipped(name.name(heap))), next);
        }
        (text, step)
    }

    fn place(self, lead: Option<Lead>, style: Style) -> String {
        let heap = self.heap;
        let Some(lead) = lead else { return self.library_field(0, style).unwrap_or_else(|| self.unnamed_place(style)) };
        let (mut text, step) = self.expression(lead, style);
        if let Some(rest) = self.library_field(step, style).or_else(|| self.unnamed_event(step + 1, style)) {
            return format!("{text}, then {rest}");
        }
        // A field of a class that many use, or of a library that is bundled with the program, is known by its variable.
        let is_path = |from: usize| {
            (from + 1..lead.step).all(|step| self.reference(step).is_some_and(|name| name.is_named(heap)))
        };
        let above =
            self.named_steps().filter(|&(step, _)| step < lead.step && step + NEAR > lead.step && is_path(step));
        let variable = above.map(|(_, name)| name).find(|name| name.is_standalone(heap) && name.is_own(heap));
        let variable =
            variable.filter(|_| !lead.name.is_standalone(heap) && lead.name.holder == self.object(lead.step - 1));
        text.extend(variable.map(|variable| format!(" of {}", variable.qualified(heap, style))));
        text
    }

    /// The last name after step `after`, led by those above it as long as it is the property of an object literal.
    fn library_field(self, after: usize, style: Style) -> Option<String> {
        let (heap, mut properties) = (self.heap, String::new());
        let mut named = self.named_steps().take_while(|&(step, _)| step > after).take(NEAR).peekable();
        loop {
            let (step, name) = named.next()?;
            if !name.is_property(heap) || named.peek().is_none_or(|above| above.0 + 1 != step) {
                return Some(format!("{}{properties}", name.qualified(heap, style)));
            }
            properties = format!(".{}{properties}", clipped(name.name(heap)));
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

    /// For a chain without names: the nearest holder that can be told from others, and the root.
    fn unnamed_place(self, style: Style) -> String {
        let heap = self.heap;
        let root = heap.link_hold(self.links[0]).map_or(String::new(), |hold| match heap.root(hold.root) {
            root if !is_of_thread(root.kind) => root.label.clone(),
            root => match method(heap, hold.root, hold.via) {
                Some(method) => format!("a local variable of {method}"),
                None if root.kind == RootKind::Thread => {
                    format!("threads such as {}", root.label.trim_start_matches("thread "))
                }
                None => root.label.clone(),
            },
        });
        let is_telling =
            |&object: &ObjectId| heap.habit(object).role == Role::Plain && !heap.type_of(object).is_classless;
        let holder = self.upward().skip(1).map(|step| self.object(step)).find(is_telling);
        let holder = holder.map(|holder| match heap.type_name(holder).starts_with('<') {
            true => heap.text(holder, MAX_NAME_CHARS).unwrap_or_else(|| heap.type_name(holder).to_owned()),
            false => style.type_name(heap, holder).to_owned(),
        });
        self.unnamed_event(0, style).or(holder.map(|holder| format!("{holder} ({root})"))).unwrap_or(root)
    }
}

fn clipped(name: &str) -> &str {
    name.char_indices().nth(MAX_NAME_CHARS).map_or(name, |(end, _)| &name[..end])
}

impl Heap {
    /// The last links of an object's chain: from its first object that `is_item` takes, or as many as are looked at.
    pub(super) fn links_below(&self, object: ObjectId, is_item: &dyn Fn(ObjectId) -> bool) -> (ObjectId, Vec<Link>) {
        let (mut links, mut at) = (Vec::new(), object);
        while let Some(link) =
            self.paths().and_then(|paths| paths.link(at)).filter(|_| !is_item(at) && links.len() < MAX_STEPS)
        {
            let Some(holder) = self.link_source(link) else { break };
            links.push(link);
            at = holder;
        }
        links.reverse();
        if is_item(at) { (at, links) } else { (object, Vec::new()) }
    }
}
