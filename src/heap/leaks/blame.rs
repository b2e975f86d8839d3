//! The place that the program would have to let go of: its own nearest name, and then the library's field.

use super::aliases::Aliases;
use super::names::{Reference, Style};
use super::shapes::weak_key;
use crate::heap::{Chain, ChainGroups, Heap, Link, ObjectId, Role, RootKind, Via};

/// A name with more objects than this between it and a pile says less than a function in the pile does.
pub(super) const NEAR: usize = 4;

/// Only so many steps are looked at between an item and what it holds.
const MAX_STEPS: usize = 512;

/// A blame is one place, not a chain.
const MAX_CHARS: usize = 160;

#[derive(Clone, Debug, Default)]
pub struct Blame {
    /// In the chain that was blamed.
    pub step: usize,
    /// `Cache.items`; `requestDuration, then Histogram.hashMap`; a root's label.
    pub text: String,
    /// The same as the start of a sentence: `Map inFlight holds`.
    pub phrase: String,
    /// The program's function through which the objects are held, as it reads in a sentence.
    pub listener: Option<String>,
    /// Equal for piles that one change would mend.
    pub key: String,
    /// The program's name for its handle on each item, where it has none for the pile.
    pub handle: Option<String>,
    /// The program's nearest name, if it is near.
    pub lead: Option<String>,
    /// The root's object, where only the root's label names the place. Different roots can have one label.
    pub start: Option<ObjectId>,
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
pub(super) struct Lead {
    pub name: Reference,
    pub step: usize,
    /// The objects between the named one and the item.
    distance: usize,
}

impl Chain<'_> {
    pub fn blame(self) -> Blame {
        // A dead object in the field of a list's item, as of a listener, is there because the item was never removed.
        let last = self.links.len() - 1;
        let flagged_item = || self.heap.flag(self.object(last)).and_then(|_| self.item_above());
        let end = self.listener_above().or_else(flagged_item).unwrap_or(last);
        Chain { links: &self.links[..=end], ..self }.blame_with(Clues::default())
    }

    /// The step of a function in a list, if it has captured the last object and holds as much.
    fn listener_above(self) -> Option<usize> {
        let kept_bytes = |step| self.heap.retained_bytes(self.object(step));
        let holder = self.upward().skip(1).find(|&step| !self.is_inner(step))?;
        let is_listener = self.role(holder) == Role::Closure && matches!(self.via(holder), Via::Element(_));
        (is_listener && kept_bytes(holder) >= kept_bytes(self.links.len() - 1)).then_some(holder)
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
    pub(super) fn upward(self) -> impl Iterator<Item = usize> + Clone {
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
    pub(super) fn named_steps(self) -> impl Iterator<Item = (usize, Reference)> + Clone {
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
        let named = self.named_steps().find(|(_, name)| name.is_own(self.heap)).map(|(step, _)| step);
        // A stack has no names, so what it holds directly needs one too, be it the collection that is the pile.
        let is_local = named.is_none() && self.is_from(RootKind::Stack);
        let is_pile = is_local && self.role(self.links.len() - 1) == Role::Collection && self.links.len() == 1;
        let steps = self.upward().skip(usize::from(!is_pile));
        let steps = steps.take_while(move |&step| is_local || step > named.unwrap_or(0));
        let steps = steps.filter(move |&step| !self.is_inner(step));
        // Any script may have a variable for the global object, and it says nothing.
        let is_global = self.is_from(RootKind::Global);
        let steps = steps.filter(move |&step| {
            !(is_global && step == 1 && self.reference(1).is_some_and(|name| !name.is_named(self.heap)))
        });
        steps.take(NEAR).map(move |step| (step, self.object(step)))
    }

    /// The library's objects from the item down, for which the program may keep a handle.
    fn handles(self, below: &[Link]) -> impl Iterator<Item = ObjectId> {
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

    /// The chain of the key for whose sake a weak table holds the object of one of these links, down to the key's item.
    fn chain_of_weak_key(self, links: impl Iterator<Item = Link>, groups: Option<&ChainGroups>) -> Option<Vec<Link>> {
        let heap = self.heap;
        let key_of = |link: Link| {
            let (holder, value) = (heap.link_source(link)?, heap.link_target(link));
            let is_pair =
                |&key: &ObjectId| key != holder && heap.edges_of(key).any(|edge| heap.via(edge) == heap.link_via(link));
            match heap.link_via(link) {
                Via::Pair(_) => heap.dominator(value).filter(is_pair),
                _ => weak_key(heap, holder).filter(|_| heap.habit(value).role != heap.habit(holder).role),
            }
        };
        let (value, key) = links.take(MAX_STEPS).find_map(|link| Some((heap.link_target(link), key_of(link)?)))?;
        let mut links = heap.paths()?.chain(heap, key)?;
        // A value that holds its own key is the table's fault.
        if links.iter().any(|&link| heap.link_target(link) == value) {
            return None;
        }
        // A key in a field stands for that field, however many objects have one; another, for the item that it is part of.
        let item = groups.and_then(|groups| {
            let is_in_field = groups.list[groups.around(value)?].via == heap.link_via(*links.last()?);
            let items = groups.items_above(groups.member_of(key).filter(|_| !is_in_field)?);
            links.iter().position(|&link| groups.member_of(heap.link_target(link)) == Some(items))
        });
        links.truncate(item.map_or(links.len(), |step| step + 1));
        Some(links)
    }

    /// The variable or static field through which the program knows the holder of the lead. It tells one use of a class
    /// from another, and is the only name that is surely the program's where libraries are bundled with it.
    fn variable_above(self, lead: Lead, groups: Option<&ChainGroups>) -> Option<Reference> {
        let heap = self.heap;
        let is_single =
            |object| groups.and_then(|groups| Some(groups.list[groups.member_of(object)?].count)) == Some(1);
        if lead.name.is_standalone(heap)
            || lead.name.holder != self.object(lead.step.checked_sub(1)?)
            || !is_single(lead.name.holder)
        {
            return None;
        }
        let variable = |chain: Chain| {
            let near = chain.upward().filter(|&step| !chain.is_inner(step)).take(NEAR).last()?;
            let mut names = chain.named_steps().take_while(|&(step, _)| step >= near);
            names.find(|(_, name)| name.is_standalone(heap) && name.is_own(heap))
        };
        let above = Chain { links: &self.links[..lead.step], heap };
        let found = variable(above);
        let between = above.upward().take_while(|&step| found.is_none_or(|found| step > found.0)).take(2 * NEAR);
        let of_key = self.chain_of_weak_key(between.map(|step| self.links[step]), groups);
        of_key.and_then(|links| variable(Chain { links: &links, heap })).or(found).map(|(_, name)| name)
    }

    fn is_from(self, kind: RootKind) -> bool {
        self.heap.link_hold(self.links[0]).is_some_and(|hold| self.heap.root(hold.root).kind == kind)
    }

    /// Whether a global variable leads to the item through nothing but literals and collections, which no library has
    /// had a hand in.
    fn is_in_global(self) -> bool {
        let is_bare = |step| {
            self.is_inner(step)
                || self.role(step) == Role::Collection
                || self.heap.type_of(self.object(step)).is_classless
        };
        let is_public = |name: Reference| name.is_named(self.heap) && name.starts_with_letter(self.heap);
        self.is_from(RootKind::Global)
            && self.links.len() > 2
            && self.reference(1).is_some_and(is_public)
            && (1..self.links.len() - 1).all(is_bare)
    }

    /// The chain ends at an item of the pile.
    pub(super) fn blame_with(self, clues: Clues) -> Blame {
        let lead = self.lead(clues.aliases);
        let links = clues.below.iter().rev().chain(self.links[lead.map_or(0, |lead| lead.step + 1)..].iter().rev());
        if let Some(links) = self.chain_of_weak_key(links.copied(), clues.groups) {
            let of_key = Chain { links: &links, ..self };
            let blame = of_key.put_in_words(of_key.lead(None), Clues { groups: clues.groups, ..Clues::default() });
            if blame.is_own || lead.is_none() {
                return Blame { step: self.links.len() - 1, ..blame };
            }
        }
        self.put_in_words(lead, clues)
    }

    fn put_in_words(self, mut lead: Option<Lead>, clues: Clues) -> Blame {
        let heap = self.heap;
        let end = heap.link_target(*clues.below.last().unwrap_or(&self.links[self.links.len() - 1]));
        let end = Some(end).filter(|&end| heap.habit(end).own && clues.groups.is_some());
        let function = end.filter(|&end| heap.habit(end).role == Role::Closure);
        lead.take_if(|lead| lead.distance > NEAR && function.is_some());
        let near_lead = lead.filter(|lead| lead.distance <= NEAR);
        let mut handles = self.handles(clues.below).filter(|_| near_lead.is_none());
        let handle =
            handles.find_map(|object| clues.aliases?.nearest(object).filter(|found| found.1 <= 1)).map(|found| found.0);
        let (variable, inner) =
            (lead.and_then(|lead| self.variable_above(lead, clues.groups)), clues.inner.filter(|_| function.is_none()));

        let then = |rest: Option<String>| rest.map(|rest| format!(", then {rest}")).unwrap_or_default();
        let of =
            |style| variable.map(|variable| format!(" of {}", variable.qualified(heap, style))).unwrap_or_default();
        let text = |style: Style| {
            let (function, inner) =
                (function.map(|end| style.function(heap, end)), inner.map(|inner| inner.qualified(heap, style)));
            let mut text = match lead.map(|lead| self.named_place(lead, style)) {
                Some((own, rest)) => {
                    let of = if rest.is_none() { of(style) } else { String::new() };
                    let through = function.map(|function| format!(", through {function}")).unwrap_or_default();
                    own + &of + &then(rest) + &then(inner) + &through
                }
                None => {
                    let own = function.or(inner).or(end.map(|end| style.type_name(heap, end).to_owned()));
                    own.map(|own| own + " in ").unwrap_or_default() + &self.foreign_place(style).0
                }
            };
            text.extend(handle.map(|handle| format!(", kept as {}", handle.qualified(heap, style))));
            text
        };
        let phrase = |lead: Lead| {
            let (own, rest) = self.named_place(lead, Style::Short);
            let kind = lead.name.kind(heap).map(|kind| format!("{kind} ")).unwrap_or_default();
            format!("{kind}{own}{} holds", rest.map_or_else(|| of(Style::Short), |rest| format!(" ({rest})")))
        };
        let listener = function.map(|end| Style::Short.function(heap, end));
        Blame {
            step: lead.map(|lead| lead.step).or(self.named_steps().next().map(|(step, _)| step)).unwrap_or(0),
            text: Some(text(Style::Full))
                .filter(|text| text.len() <= MAX_CHARS)
                .unwrap_or_else(|| text(Style::Short).chars().take(MAX_CHARS).collect()),
            phrase: lead.map_or_else(|| self.foreign_place(Style::Short).1, phrase),
            key: match lead {
                Some(lead) if lead.distance <= NEAR / 2 => self.expression(lead, Style::Full).0,
                Some(lead) => self.expression(lead, Style::Full).0 + &then(self.named_place(lead, Style::Full).1),
                None => listener.clone().unwrap_or_default() + &self.foreign_place(Style::Full).0,
            },
            listener,
            handle: handle.map(|handle| handle.qualified(heap, Style::Full)),
            lead: near_lead.map(|lead| lead.name.qualified(heap, Style::Full)),
            start: (lead.is_none() && function.is_none()).then(|| self.object(0)),
            is_own: near_lead.is_some() || function.is_some() || end.is_some() && lead.is_none() || self.is_in_global(),
        }
    }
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
