//! Totals and percentiles for each name and each value of something else: an argument, a track, a category.

use std::borrow::Cow;

use hashbrown::HashMap;

use super::durations::{bin_of, percentile_ns};
use super::recursion::Recursion;
use super::{DurationBucket, SliceSet, Total};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::limits::MAX_NAME_BYTES;
use crate::base::names::{NameId, Names};
use crate::base::steps::Pace;
use crate::base::{memory, sort, text};
use crate::timeline::{ArgsReader, Slice, Timeline, TrackId};

/// A row takes some 200 bytes while it is made. So many come only of a value that is new in nearly every slice.
const MAX_GROUPS: usize = 1 << 20;

/// What divides the slices of one name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroupKey {
    /// Nothing does.
    Name,
    Track,
    Process,
    /// With a title for each file.
    File(Vec<String>),
    Category,
    /// With its path.
    Argument(String),
}

impl GroupKey {
    /// Whether all slices of a track have the same value.
    pub fn is_of_tracks(&self) -> bool {
        matches!(self, Self::Track | Self::Process | Self::File(_))
    }

    pub fn of_track<'a>(&'a self, timeline: &'a Timeline, track: TrackId) -> Option<&'a str> {
        let track = timeline.track(track)?;
        match self {
            Self::Track => Some(timeline.names.get(track.name)),
            Self::Process => Some(timeline.names.get(timeline.group(track.group).name)),
            Self::File(titles) => titles.get(timeline.group(track.group).file).map(String::as_str),
            _ => None,
        }
    }

    pub fn of_slice<'a>(&self, timeline: &'a Timeline, slice: &Slice, args: &mut ArgsReader) -> Option<Cow<'a, str>> {
        match self {
            Self::Category => {
                let category = timeline.labels.get(slice.label).category;
                (category != NameId::EMPTY).then(|| timeline.names.get(category).into())
            }
            Self::Argument(path) => args.value_at(slice.args, path).map(Cow::Owned),
            _ => None,
        }
    }
}

/// Whether a value is that of a row, which holds only the start of a very long one.
pub fn is_in_group(value: Option<&str>, group: Option<&str>) -> bool {
    let is_cut = |(value, group): (&str, &str)| {
        let kept = group.strip_suffix('…').filter(|_| value.len() > MAX_NAME_BYTES);
        kept.is_some_and(|kept| kept.len() > MAX_NAME_BYTES / 2 && value.starts_with(kept))
    };
    value == group || value.zip(group).is_some_and(is_cut)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Group {
    pub name: NameId,
    /// One of [`Groups::values`]; `None` for the slices that have none.
    pub value: Option<NameId>,
    pub total: Total,
    /// Those that were asked for, of the lengths within the range, as [`super::Durations`] gives them.
    pub percentiles_ns: [i64; 3],
}

#[derive(Debug, Default)]
pub struct Groups {
    /// In the order in which they first occur.
    pub rows: Vec<Group>,
    pub values: Names,
}

/// [`Groups`] in the making.
#[derive(Default)]
struct Gathering {
    groups: Groups,
    row_by_key: HashMap<(NameId, Option<NameId>), u32>,
    /// By row and bin. Only bins that occur take memory, so neither many rows nor many slices take much.
    bins: HashMap<(u32, u32), DurationBucket>,
}

impl Gathering {
    fn row(&mut self, name: NameId, value: Option<NameId>) -> u32 {
        let rows = &mut self.groups.rows;
        *self.row_by_key.entry((name, value)).or_insert_with(|| {
            rows.push(Group { name, value, total: Total::default(), percentiles_ns: [0; 3] });
            rows.len() as u32 - 1
        })
    }

    fn need_room(&self) -> Result<()> {
        if self.groups.rows.len() > MAX_GROUPS {
            let most = text::grouped(MAX_GROUPS as u64);
            let message = format!("there are more than {most} groups: fold the numbers in names, or narrow the slices");
            return Err(Error::new(ErrorKind::Limit, message));
        }
        // To double their table, or to be sorted.
        memory::need(3 * self.bins.len() as u64 * size_of::<((u32, u32), DurationBucket)>() as u64)
    }

    async fn finish(mut self, percents: [u64; 3], pace: &Pace) -> Groups {
        let mut bins = Vec::from_iter(self.bins);
        sort::in_steps(&mut bins, |a, b| a.0.cmp(&b.0), pace).await;
        for (group, bins) in self.groups.rows.iter_mut().zip(bins.chunk_by(|a, b| a.0.0 == b.0.0)) {
            let at = |percent| percentile_ns(&mut bins.iter().map(|bin| &bin.1), group.total.count, percent);
            group.percentiles_ns = percents.map(|percent| at(percent).unwrap_or(0));
        }
        self.groups
    }
}

impl SliceSet<'_> {
    /// `name_of` sees each slice once, parents first, and gives the name that it counts under, if it counts.
    pub async fn groups(
        &self,
        name_of: &mut dyn FnMut(&Slice) -> Option<NameId>,
        key: &GroupKey,
        percents: [u64; 3],
        pace: &Pace,
    ) -> Result<Groups> {
        let (mut found, mut recursion, mut room) = (Gathering::default(), Recursion::new(0), Ok(()));
        let mut args = self.timeline.args.reader();
        self.scan(&pace.part(0.0, 0.9), &mut |lane, task| {
            if room.is_err() {
                return;
            }
            let of_track = key.of_track(self.timeline, lane.track).map(|value| found.groups.values.intern(value));
            task.for_each(|slice, _| {
                let duration_ns = self.range.clip(slice);
                if let Some(parent) = recursion.parent_of(slice) {
                    let self_ns = &mut found.groups.rows[parent.index()].total.self_ns;
                    *self_ns = self_ns.saturating_sub(duration_ns);
                }
                let Some(name) = name_of(slice) else {
                    recursion.enter(slice, None);
                    return;
                };
                let own = key.of_slice(self.timeline, slice, &mut args);
                let value = own.map(|value| found.groups.values.intern(&value)).or(of_track);
                let row = found.row(name, value);
                recursion.make_room(found.groups.rows.len());
                let total = Total::of(slice, duration_ns, recursion.enter(slice, Some(NameId(row))));
                found.groups.rows[row as usize].total.add(Total { self_ns: duration_ns, ..total });
                let bin = found.bins.entry((row, bin_of(duration_ns) as u32)).or_insert(DurationBucket::EMPTY);
                bin.add(duration_ns, slice.unfinished);
            });
            room = found.need_room();
        })
        .await;
        room?;
        Ok(found.finish(percents, &pace.part(0.9, 1.0)).await)
    }
}
