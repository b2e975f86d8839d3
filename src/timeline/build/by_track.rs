//! Something for each track of a builder, whose late tracks are numbered apart.

use std::ops::{Index, IndexMut};

use crate::timeline::TrackId;

#[derive(Debug)]
pub(crate) struct ByTrack<T> {
    pub early: Vec<T>,
    pub late: Vec<T>,
}

impl<T> Default for ByTrack<T> {
    fn default() -> Self {
        Self { early: Vec::new(), late: Vec::new() }
    }
}

impl<T> ByTrack<T> {
    pub fn push(&mut self, item: T, is_late: bool) -> TrackId {
        let (list, first) = if is_late { (&mut self.late, TrackId::LATE) } else { (&mut self.early, 0) };
        list.push(item);
        TrackId(first + list.len() as u32 - 1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TrackId, &T)> {
        (0..).map(TrackId).zip(&self.early).chain((TrackId::LATE..).map(TrackId).zip(&self.late))
    }

    pub fn count(&self) -> usize {
        self.early.len() + self.late.len()
    }
}

impl<T> Index<TrackId> for ByTrack<T> {
    type Output = T;

    fn index(&self, id: TrackId) -> &T {
        self.early.get(id.index()).unwrap_or_else(|| &self.late[id.settled(0).index()])
    }
}

impl<T> IndexMut<TrackId> for ByTrack<T> {
    #[inline(always)]
    fn index_mut(&mut self, id: TrackId) -> &mut T {
        self.early.get_mut(id.index()).unwrap_or_else(|| &mut self.late[id.settled(0).index()])
    }
}
