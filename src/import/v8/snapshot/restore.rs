//! Says what each class and function is called and where it is defined, by the source maps if there are any.

use hashbrown::HashMap;

use super::contents::{Contents, Defined, link};
use super::graph::Place;
use super::roles::is_generator;
use super::variables::{self, Matches};
use crate::heap::{Definition, Heap, ObjectId, Restoration, Role, TypeId};
use crate::profile::source_map::origin::{Origin, file_name, package};
use crate::profile::source_map::{Built, Opened, Position, Script};

const BUILT_IN: &str = "built-in";

impl Contents {
    pub(super) fn restoration(&self, heap: &Heap) -> Restoration {
        let mut restoration = self.source_maps.opened().map(|maps| self.apply_maps(heap, &maps)).unwrap_or_default();
        let names: Vec<&str> = heap.type_names().collect();
        let define = |&(of, place): &(TypeId, Option<u32>)| {
            let built_name = names[of.index()].to_owned();
            let Some(Defined { name, path, position, own }) = place.map(|place| self.defined(place)) else {
                let places = [BUILT_IN; 3].map(str::to_owned);
                return Definition { of, name: built_name, own: false, package: String::new(), places };
            };
            let name = name.filter(|name| !name.is_empty()).unwrap_or(built_name);
            Definition { of, name, own, package: package(&path), places: places(&path, position) }
        };
        restoration.definitions = self.definitions.iter().map(define).collect();
        restoration
    }

    /// The name that the engine has for the function at each place.
    fn built_names(&self, heap: &Heap) -> Vec<String> {
        let mut names = vec![None; self.places.len()];
        for &(function, place) in &self.functions {
            names[place as usize].get_or_insert_with(|| self.name(ObjectId(function)).unwrap_or_default());
        }
        let types: Vec<&str> = heap.type_names().collect();
        for (of, place) in self.definitions.iter().filter_map(|&(of, place)| Some((of, place?))) {
            names[place as usize].get_or_insert_with(|| types[of.index()].to_owned());
        }
        names.into_iter().map(Option::unwrap_or_default).collect()
    }

    fn apply_maps(&self, heap: &Heap, maps: &Opened) -> Restoration {
        let names = self.built_names(heap);
        let built = |place: usize| {
            let Place { line, column, .. } = self.places[place];
            Built { name: &names[place], position: Position { line, column } }
        };
        let mut by_script = std::collections::BTreeMap::<u32, Vec<Built>>::new();
        (0..names.len()).for_each(|place| by_script.entry(self.places[place].script).or_default().push(built(place)));
        let (ids, scripts): (Vec<_>, Vec<_>) = by_script
            .into_iter()
            .map(|(id, functions)| (id, Script { path: self.scripts.name(id), functions }))
            .unzip();
        let matches: Matches =
            ids.into_iter().zip(maps.match_scripts(&scripts)).filter_map(|(id, found)| Some((id, found?))).collect();
        if matches.is_empty() {
            return Restoration::default();
        }
        let mapped = (0..names.len()).filter_map(|place| {
            let script = self.places[place].script;
            let original = matches.get(&script)?.original(built(place))?;
            let (source, is_library) = (original.source, Origin::of(self.scripts.name(script)) != Origin::Program);
            let own = source.is_own() && !is_library;
            let (name, path) = (Some(original.name), source.path.clone());
            Some((place as u32, Defined { name, path, position: original.position, own }))
        });
        self.mapped.get_or_init(|| mapped.collect());
        let variables = variables::restored(self, heap, &matches, &|place| built(place as usize));
        Restoration { reassigned: self.reassigned(heap, &matches), variables, ..Restoration::default() }
    }

    /// In a bundle, a function is the program's own by its source, and a scope if one of its functions is.
    fn reassigned(&self, heap: &Heap, matches: &Matches) -> Vec<ObjectId> {
        let (mapped, mut owners) = (self.mapped.get(), HashMap::<ObjectId, bool>::new());
        for &(function, place) in &self.functions {
            if matches.contains_key(&self.places[place as usize].script) {
                // What the map leaves out is the bundler's.
                let own = mapped.and_then(|mapped| mapped.get(&place)).is_some_and(|defined| defined.own);
                owners.insert(ObjectId(function), own);
                for scope in self.scopes_of(heap, ObjectId(function)) {
                    *owners.entry(scope).or_default() |= own;
                }
            }
        }
        // Bound functions and suspended calls go with their function.
        let followers = heap.nodes().filter(|&object| heap.habit(object).role == Role::Closure).filter_map(|object| {
            let is_call = is_generator(self.strings.bytes(self.nodes.name(object)));
            let function = link(heap, object, if is_call { "function" } else { "bound_function" })?;
            Some((object, *owners.get(&function)?))
        });
        let all = followers.chain(owners.iter().map(|(&object, &own)| (object, own)));
        let mut changed: Vec<_> = all.filter(|&(object, own)| heap.habit(object).own != own).map(|it| it.0).collect();
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}

/// As [`Definition::places`] has them.
fn places(path: &str, position: Position) -> [String; 3] {
    let file = match Origin::of(path) {
        Origin::Library(package) => format!("{package}/{}", file_name(path)),
        Origin::Runtime if !path.contains("://") => path.to_owned(),
        _ if path.is_empty() => "unnamed script".to_owned(),
        _ => file_name(path).to_owned(),
    };
    let (line, column) = (u64::from(position.line) + 1, u64::from(position.column) + 1);
    let path = if path.is_empty() { &file } else { path };
    [format!("{file}:{line}"), format!("{file}:{line}:{column}"), format!("{path}:{line}:{column}")]
}
