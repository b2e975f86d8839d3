//! Names that can be settled only once every file is read: those from source maps, and those of namesakes.

use hashbrown::{HashMap, HashSet};

use crate::heap::{FieldId, Habit, Heap, ObjectId, TypeId, Via};

/// A class, where several may have one name.
#[derive(Clone, Debug)]
pub struct Definition {
    pub of: TypeId,
    pub name: String,
    pub own: bool,
    /// What it is listed under, or empty.
    pub package: String,
    /// Ever longer ways to say where it is, such as `a.js:3` and `lib/a.js:3:14`. The last tells it from any other.
    pub places: [String; 3],
}

#[derive(Default)]
pub struct Restoration {
    pub definitions: Vec<Definition>,
    /// Functions and scopes that are the program's own though their type says not, or the reverse.
    pub reassigned: Vec<ObjectId>,
    /// Edges that are captured variables, with their names in the source.
    pub variables: Vec<(u32, String)>,
}

/// Classes of one name get a row each, named alike in all heaps.
pub(in crate::heap) fn restore_all(heaps: &mut [Heap]) {
    let restore = |heap: &Heap| heap.values.as_ref().map(|values| values.restore(heap)).unwrap_or_default();
    let restorations: Vec<Restoration> = heaps.iter().map(restore).collect();
    let mut namesakes = HashMap::<&str, Namesakes>::new();
    for (heap, restoration) in restorations.iter().enumerate() {
        for definition in &restoration.definitions {
            namesakes.entry(&definition.name).or_default().all.push((heap, definition));
        }
    }
    namesakes.values_mut().for_each(Namesakes::settle);
    for (heap, Restoration { definitions, reassigned, variables }) in heaps.iter_mut().zip(&restorations) {
        for definition in definitions {
            let [name, row] = namesakes[&*definition.name].names(definition).map(|name| heap.names.intern(&name));
            let of = &mut heap.types[definition.of.index()];
            (of.name, of.row, of.habit.own) = (name, row, definition.own);
        }
        let packages = definitions.iter().filter(|definition| !definition.package.is_empty());
        heap.info.packages.extend(packages.map(|definition| (definition.of, definition.package.clone())));
        heap.reassign(reassigned);
        heap.rename_variables(variables);
    }
}

#[derive(Default)]
struct Namesakes<'a> {
    /// With the index of the heap.
    all: Vec<(usize, &'a Definition)>,
    /// Into [`Definition::places`]. `None` if no heap has two of them: one class may have moved between two builds.
    detail: Option<usize>,
    /// The program has just one class of the name, which is the one that the name means.
    has_one_own: bool,
}

impl Namesakes<'_> {
    fn settle(&mut self) {
        if self.all.len() > 1 {
            let distinct = |only_own: bool, place: Option<usize>| {
                let chosen = self.all.iter().filter(|(_, definition)| definition.own || !only_own);
                chosen.map(|(heap, it)| (heap, place.map(|place| &it.places[place]))).collect::<HashSet<_>>().len()
            };
            let all = distinct(false, Some(2));
            self.detail =
                (0..3).find(|&place| distinct(false, Some(place)) == all).filter(|_| all > distinct(false, None));
            self.has_one_own = distinct(true, None) > 0 && distinct(true, Some(2)) == distinct(true, None);
        }
    }

    /// The name of its type, which finds its objects, and that of its row.
    fn names(&self, definition: &Definition) -> [String; 2] {
        let name = definition.name.clone();
        match self.detail.map(|detail| format!("{name} ({})", definition.places[detail])) {
            Some(placed) if !self.has_one_own => [name, placed],
            Some(placed) if !definition.own => [placed.clone(), placed],
            _ => [name.clone(), name],
        }
    }
}

impl Heap {
    /// For each row that is named by its place, such as `e (app.js:2)`, the class name that also finds it.
    pub fn namesakes(&self) -> HashMap<&str, &str> {
        let placed = self.types.iter().filter(|of| of.name != of.row).map(|of| (self.name(of.row), self.name(of.name)));
        placed.filter(|(row, name)| row.starts_with(name)).collect()
    }

    /// See [`Values::source`](crate::heap::Values::source).
    pub fn defined_at(&self, object: ObjectId) -> Option<(String, u32)> {
        self.values.as_ref()?.source(self, object)
    }

    fn reassign(&mut self, objects: &[ObjectId]) {
        let mut twins = HashMap::new();
        for object in objects {
            let of = self.type_id(*object);
            let twin = *twins.entry(of).or_insert_with(|| {
                let mut twin = self.types[of.index()];
                twin.habit = Habit { own: !twin.habit.own, ..twin.habit };
                self.types.push(twin);
                TypeId(self.types.len() as u32 - 1)
            });
            self.type_ids.set(object.index(), twin.0);
        }
    }

    fn rename_variables(&mut self, variables: &[(u32, String)]) {
        if variables.is_empty() {
            return;
        }
        let mut fields: HashMap<_, _> = self.fields.iter().copied().zip(0..).collect();
        for (edge, name) in variables {
            let field = (Default::default(), self.names.intern(name));
            let id = *fields.entry(field).or_insert_with(|| {
                self.fields.push(field);
                self.fields.len() as u32 - 1
            });
            self.vias.set(*edge as usize, Via::Variable(FieldId(id)).pack());
        }
    }
}
