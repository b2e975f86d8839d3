//! Names that hold the program's data, as those of properties do where an object is used as a dictionary.

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use crate::base::names::{NameId, Names};

/// What stands for a key that is withheld.
pub const HIDDEN_KEY: &str = "<key>";

#[derive(Default)]
pub(in crate::heap) struct Masks {
    /// A dictionary can have millions.
    pub keys: FixedBitSet,
    /// Names that are only partly data, with what is left of them.
    pub others: HashMap<NameId, NameId>,
}

impl Masks {
    pub fn of<'a>(&self, name: NameId, names: &'a Names) -> Option<&'a str> {
        let other = || self.others.get(&name).map(|&mask| names.get(mask));
        self.keys.contains(name.index()).then_some(HIDDEN_KEY).or_else(other)
    }
}

/// An array whose indexes reach further than this many times its elements, and this far at least, is indexed by ids.
const SPARSENESS: usize = 16;
const SMALL_INDEX: usize = 1024;

pub fn is_sparse_index(index: u32, elements: usize) -> bool {
    index as usize > SMALL_INDEX.max(SPARSENESS.saturating_mul(elements))
}
