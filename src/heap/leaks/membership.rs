//! The group of each object, in two bytes while there are few groups.

use hashbrown::HashMap;

use crate::heap::ObjectId;
use crate::heap::model::column::sparse_value;
use crate::heap::model::narrow::Narrow;

/// Set on the group of an object that is only machinery of its members.
pub(super) const INNER: u32 = 1 << 31;

/// From this many groups on, an object may take two bytes more.
pub(super) const NARROW_GROUPS: usize = (1 << 15) - 1;

pub(super) enum Membership {
    /// Zero for no group. [`INNER`] is rotated into the lowest bit.
    Dense(Narrow),
    Sparse(HashMap<ObjectId, u32>),
}

impl Membership {
    #[inline(always)]
    pub fn get(&self, object: ObjectId) -> Option<u32> {
        match self {
            Self::Dense(groups) => groups.get(object.index()).checked_sub(1).map(|group| group.rotate_right(1)),
            Self::Sparse(groups) => sparse_value(groups, object),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, object: ObjectId, group: u32) {
        match self {
            Self::Dense(groups) => groups.set(object.index(), group.rotate_left(1) + 1),
            Self::Sparse(groups) => drop(groups.insert(object, group)),
        }
    }
}
