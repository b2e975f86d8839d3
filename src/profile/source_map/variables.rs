//! The source names of the variables that functions have captured.
//!
//! A map names places, not variables, and does not hold the built text. With the built script at hand, a variable is
//! looked up in it. Without, the variables that the source's functions capture are lined up with those that the engine
//! lists, which works because V8 lists them in the order of their declarations. Where the counts differ, none is named.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};

use super::Position;
use super::map::{Built, MINIFIED_LETTERS};
use super::matching::Match;
use super::outline::{Outline, Variable};
use crate::base::memory;

/// A variable as the engine has it.
#[derive(Clone, Debug)]
pub struct Slot {
    pub name: String,
    /// The source name of the function or class that it holds, if that goes by the variable's name.
    pub holds: Option<String>,
}

/// The variables of one scope.
#[derive(Clone, Debug, Default)]
pub struct Slots {
    pub slots: Vec<Slot>,
    /// They are all there, in the order in which V8 laid them out.
    pub is_ordered: bool,
}

/// A variable of a source that lives on in the built script, with its place there.
type Captured<'a> = (Position, &'a str);

/// A source, a place in it, and the place in the built script that this went to.
type Place = (u32, Position, Position);

pub struct Variables<'a> {
    found: &'a Match<'a>,
    /// In rising order.
    places: OnceCell<Vec<Place>>,
    /// Those at the top of all sources, which a bundler puts into one scope.
    bundled: OnceCell<Vec<Captured<'a>>>,
}

impl<'a> Variables<'a> {
    pub fn new(found: &'a Match<'a>) -> Self {
        Self { found, places: OnceCell::new(), bundled: OnceCell::new() }
    }

    /// For the scopes that a function holds, innermost first: the source name of each slot, where it is known.
    pub fn names(&self, function: Built, scopes: &[&Slots]) -> Vec<Vec<Option<String>>> {
        let looked_up = self.found.script.and_then(|script| self.look_up(script.outline()?, function, scopes));
        let mut names = looked_up.or_else(|| self.line_up(function, scopes)).unwrap_or_default();
        names.resize(scopes.len(), Vec::new());
        let completed = |(names, scope): (Vec<Option<&str>>, &&Slots)| {
            let name = |(index, slot): (usize, &Slot)| {
                names.get(index).copied().flatten().map(str::to_owned).or(slot.holds.clone())
            };
            scope.slots.iter().enumerate().map(name).collect()
        };
        names.into_iter().zip(scopes).map(completed).collect()
    }

    fn look_up(&self, outline: &'a Outline, function: Built, scopes: &[&Slots]) -> Option<Vec<Vec<Option<&'a str>>>> {
        let (map, mut outward) = (self.found.map, outline.outward(outline.function_at(function.position)?.outer));
        let mut names = Vec::new();
        for Slots { slots, .. } in scopes {
            // Short names repeat from scope to scope, but only those that inner functions use are in a slot.
            let captured = |scope: usize| {
                let variables = outline.scopes[scope].variables.iter();
                let variables = variables.filter(|variable| is_captured(outline, scope, variable, |_| true, |_| true));
                variables.map(|variable| (&*variable.name, variable)).collect::<HashMap<_, _>>()
            };
            let mut candidates = outward.by_ref().map(captured).filter(|variables| !variables.is_empty());
            let variables = if slots.is_empty() { HashMap::new() } else { candidates.next().unwrap_or_default() };
            if 2 * slots.iter().filter(|slot| variables.contains_key(&*slot.name)).count() < slots.len() {
                break;
            }
            let name = |slot: &Slot| {
                let variable = variables.get(&*slot.name)?;
                let mut places = [variable.declared].into_iter().chain(variable.uses.iter().map(|used| used.0));
                places.find_map(|place| map.name_at(place))
            };
            names.push(slots.iter().map(name).collect());
        }
        Some(names)
    }

    fn line_up(&self, function: Built, scopes: &[&Slots]) -> Option<Vec<Vec<Option<&'a str>>>> {
        let original = self.found.original(function)?;
        let (source, outline) = (original.source_index, original.source.outline()?);
        let outward = outline.outward(original.function?.outer).filter(|&scope| scope > 0);
        let mut inner =
            outward.map(|scope| self.captured(source, scope, &HashSet::new())).filter(|list| !list.is_empty());
        let mut names = Vec::new();
        for scope in scopes {
            if scope.slots.is_empty() {
                names.push(Vec::new());
            } else if let Some(captured) = inner.next() {
                names.push(paired(scope, &captured));
                // After a scope that differs, nothing says which comes next.
                if captured.len() != scope.slots.len() {
                    break;
                }
            } else {
                let alone = paired(scope, &self.captured(source, 0, &HashSet::new()));
                let is_done = !scope.is_ordered || alone.iter().all(Option::is_some);
                names.push(if is_done { alone } else { paired(scope, self.bundled()) });
                break;
            }
        }
        Some(names)
    }

    fn bundled(&self) -> &[Captured<'a>] {
        self.bundled.get_or_init(|| {
            let sources = &self.found.map.sources;
            let outlines = sources.iter().filter_map(|source| source.outline());
            let imported = outlines.flat_map(|outline| &outline.imports).map(String::as_str).collect();
            let mut all: Vec<_> =
                (0..sources.len() as u32).flat_map(|source| self.captured(source, 0, &imported)).collect();
            all.sort_unstable();
            all
        })
    }

    /// The variables of a scope that have slots, in the order of those. `imported` are the names that other files use.
    fn captured(&self, source: u32, scope: usize, imported: &HashSet<&str>) -> Vec<Captured<'a>> {
        let map = self.found.map;
        let Some(outline) = map.sources[source as usize].outline() else { return Vec::new() };
        let places = self.places.get_or_init(|| {
            let room = memory::need((map.segments.len() * size_of::<Place>()) as u64).map_or(0, |()| usize::MAX);
            let mut places: Vec<_> =
                map.segments.iter().take(room).map(|it| (it.source, it.original, it.built)).collect();
            places.sort_unstable();
            places
        });
        let first_from = |place: Position| {
            places.get(places.partition_point(|it| (it.0, it.1) < (source, place))).filter(|it| it.0 == source)
        };
        let built = |place: Position| first_from(place).filter(|it| it.1 == place).map(|it| it.2);
        // A function that was inlined has left no trace of its head.
        let is_kept = |function: usize| {
            let head = &outline.functions[function].head;
            first_from(head.start).is_some_and(|it| head.contains(&it.1))
        };
        let kept = outline.scopes[scope].variables.iter().filter(|variable| {
            imported.contains(&*variable.name)
                || is_captured(outline, scope, variable, |it| built(it).is_some(), is_kept)
        });
        let mut kept: Vec<_> = kept.filter_map(|variable| Some((built(variable.declared)?, variable))).collect();
        kept.sort_by_key(|&(place, variable)| (!variable.is_plain_parameter, place));
        let parameters = kept.partition_point(|(_, variable)| variable.is_plain_parameter);
        kept[..parameters].reverse();
        kept.into_iter().map(|(place, variable)| (place, &*variable.name)).collect()
    }
}

/// Whether a function within its scope uses it.
fn is_captured(
    outline: &Outline,
    scope: usize,
    variable: &Variable,
    is_kept_use: impl Fn(Position) -> bool,
    is_kept_function: impl Fn(usize) -> bool,
) -> bool {
    variable.uses.iter().any(|&(place, inner)| {
        let mut between = outline.outward(inner).take_while(|&inner| inner != scope);
        is_kept_use(place) && between.any(|inner| outline.scopes[inner].function.is_some_and(&is_kept_function))
    })
}

/// Slots whose names are known split both lists into stretches, and those of equal length are paired.
fn paired<'a>(scope: &Slots, captured: &[Captured<'a>]) -> Vec<Option<&'a str>> {
    let (slots, mut names) = (&scope.slots, vec![None; scope.slots.len()]);
    let anchor = |(index, slot): (usize, &Slot)| {
        let name = slot.holds.as_deref().or(Some(&*slot.name).filter(|name| name.len() > MINIFIED_LETTERS))?;
        let mut alike = (0..captured.len()).filter(|&other| captured[other].1 == name);
        alike.next().filter(|_| alike.next().is_none()).map(|other| (index, other))
    };
    let mut anchors: Vec<_> = slots.iter().enumerate().filter(|_| scope.is_ordered).filter_map(anchor).collect();
    if !scope.is_ordered || !anchors.is_sorted_by(|one, next| one.1 < next.1) {
        return names;
    }
    anchors.iter().for_each(|&(index, other)| names[index] = Some(captured[other].1));
    anchors.push((slots.len(), captured.len()));
    let (mut first, mut first_other) = (0, 0);
    for (end, end_other) in anchors {
        let is_open = |slot: &Slot| slot.holds.is_none() && slot.name.len() <= MINIFIED_LETTERS;
        if end - first == end_other - first_other && slots[first..end].iter().all(is_open) {
            (first..end).zip(first_other..).for_each(|(index, other)| names[index] = Some(captured[other].1));
        }
        (first, first_other) = (end + 1, end_other + 1);
    }
    names
}
