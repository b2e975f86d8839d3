//! A heap's types put into groups: by package, by class loader, or by the row that counts them.

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use tsify::Tsify;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Heap, ObjectId, Role, Tally, TypeId};

/// A group with its name and totals, in tables that double.
const BYTES_PER_TYPE: u64 = 256;

/// Stands for the id of the loader of the runtime's own classes, which is no object.
const BOOT_LOADER: &str = "boot";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Tsify)]
#[serde(rename_all = "kebab-case", rename = "TypeGrouping")]
pub enum GroupBy {
    #[default]
    Type,
    Package,
    Loader,
}

#[derive(Clone, Debug, Default)]
pub struct TypeGroup {
    pub name: String,
    /// What [`Breakdown::members`] takes: the name, or a loader's id.
    pub key: String,
    /// Whether any of its types that has objects is the program's own.
    pub own: bool,
    /// The number of rows that its objects are counted in.
    pub types: u64,
    pub tally: Tally,
    pub native_bytes: u64,
    pub retained_bytes: Option<u64>,
}

pub struct Breakdown {
    groups: Vec<TypeGroup>,
    /// By [`TypeId`].
    group_by_type: Vec<u32>,
}

impl Heap {
    /// Those without objects too.
    pub fn own_type_names(&self) -> impl Iterator<Item = &str> {
        self.types.iter().filter(|of| of.habit.own).map(|of| self.name(of.name))
    }
}

impl Breakdown {
    pub fn new(heap: &Heap, by: GroupBy) -> Result<Self> {
        memory::need(BYTES_PER_TYPE * heap.types.len() as u64)?;
        let named = |name: &str| (name.to_owned(), name.to_owned());
        let row_name = |of: TypeId| heap.name(heap.types[of.index()].row);
        Ok(match by {
            GroupBy::Type => Self::by_key(heap, row_name, named),
            GroupBy::Package => {
                let told: HashMap<_, _> = heap.info.packages.iter().map(|(of, name)| (*of, name.as_str())).collect();
                let package = |of: TypeId| {
                    let unnamed = if heap.types[of.index()].habit.own { "(no package)" } else { "(built in)" };
                    told.get(&of).copied().or_else(|| package_in_name(row_name(of))).unwrap_or(unnamed)
                };
                Self::by_key(heap, package, named)
            }
            GroupBy::Loader => {
                let loaders: HashMap<_, _> = heap.info.loaders.iter().copied().collect();
                let describe = |loader: Option<ObjectId>| match loader {
                    Some(loader) => {
                        (format!("{} {}", heap.type_name(loader), heap.id_text(loader)), heap.id_text(loader))
                    }
                    None => ("(boot loader)".to_owned(), BOOT_LOADER.to_owned()),
                };
                Self::by_key(heap, |of| loaders.get(&of).copied(), describe)
            }
        })
    }

    fn by_key<K: Copy + Eq + Hash>(
        heap: &Heap,
        key_of: impl Fn(TypeId) -> K,
        describe: impl Fn(K) -> (String, String),
    ) -> Self {
        let (mut groups, mut places) = (Vec::new(), HashMap::new());
        let place_of = |of| {
            *places.entry(key_of(TypeId(of))).or_insert_with_key(|&key| {
                let (name, key) = describe(key);
                groups.push(TypeGroup { name, key, ..TypeGroup::default() });
                groups.len() as u32 - 1
            })
        };
        let group_by_type = (0..heap.types.len() as u32).map(place_of).collect();
        Self { groups, group_by_type }
    }

    /// By [`TypeId`], whether it is in the group with this key.
    pub fn members(&self, key: &str) -> impl Iterator<Item = bool> {
        let wanted = self.groups.iter().position(|group| group.key == key);
        self.group_by_type.iter().map(move |&group| Some(group as usize) == wanted)
    }

    /// The groups that have objects, of the `wanted` types, for which `counts` holds. Without `counts`, objects that
    /// found no room are counted too.
    pub async fn totals(
        self,
        heap: &Heap,
        wanted: &[bool],
        counts: Option<&dyn Fn(ObjectId) -> bool>,
        pace: &Pace,
    ) -> Vec<TypeGroup> {
        let Self { mut groups, group_by_type } = self;
        let type_of = |object| {
            let of = heap.type_id(object).index();
            (wanted[of] && heap.is_listed(object) && counts.is_none_or(|counts| counts(object))).then_some(of)
        };
        let mut tallies = vec![Tally::default(); wanted.len()];
        for (of, &unstored) in heap.unstored.iter().enumerate().filter(|&(of, _)| wanted[of] && counts.is_none()) {
            tallies[of] = unstored;
        }
        in_chunks(heap.node_count(), &pace.part(0.0, 0.4), &mut |range| {
            for (object, of) in
                range.map(|at| ObjectId(at as u32)).filter_map(|object| Some((object, type_of(object)?)))
            {
                tallies[of].add(Tally { count: 1, bytes: heap.shallow_bytes(object) });
                groups[group_by_type[of] as usize].native_bytes += heap.native_bytes(object);
            }
        })
        .await;
        for (tally, of) in tallies.iter_mut().zip((0..).map(TypeId)) {
            *tally = Tally { count: heap.scaled(of, tally.count), bytes: heap.scaled(of, tally.bytes) };
        }
        let mut rows = HashSet::new();
        for ((of, tally), place) in
            heap.types.iter().zip(tallies).zip(&group_by_type).filter(|((_, tally), _)| tally.count > 0)
        {
            let group = &mut groups[*place as usize];
            group.tally.add(tally);
            group.types += u64::from(rows.insert((place, of.row)));
            group.own |= of.habit.own && of.habit.role != Role::Class;
        }
        if let Some(dominators) = heap.dominators() {
            let group_of = |object| type_of(object).map(|of| group_by_type[of] as usize);
            let retained = dominators.retained_by_class(groups.len(), group_of, &pace.part(0.4, 1.0)).await;
            groups.iter_mut().zip(retained).for_each(|(group, bytes)| group.retained_bytes = Some(bytes));
        }
        groups.retain(|group| group.tally.count > 0);
        groups
    }
}

/// `a.b` of `a.b.C$D[]` and of `a.b.C<d.E>`. Names that are not dotted words, such as a page's address, have none.
fn package_in_name(name: &str) -> Option<&str> {
    let stem = name.split(['<', '[']).next()?;
    let is_dotted = stem.chars().all(|char| char.is_alphanumeric() || "._$+`-".contains(char));
    stem.rsplit_once('.').filter(|_| is_dotted).map(|(package, _)| package).filter(|package| !package.is_empty())
}
