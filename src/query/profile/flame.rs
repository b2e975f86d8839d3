//! Flame graphs of samples.

use super::view::shown_name;
use super::{Amount, ProfileView};
use crate::profile::Unit;
use crate::profile::analysis::{Direction, FlameBox};
use crate::query::prelude::*;
use crate::query::timeline::Pattern;
use crate::timeline::analysis::SearchField;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ProfileFlameQuery {
    #[serde(flatten)]
    view: ProfileView,
    bottom_up: Option<bool>,
    /// The keys from the first row down to the box that is to fill the width.
    zoom: Option<Vec<u32>>,
    /// Marks the boxes whose name it finds.
    search: Option<Pattern>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ProfileFlame {
    measure: String,
    unit: Unit,
    /// The box for everything, the path to the zoomed box, then what is wide enough to see, row by row.
    boxes: Vec<ProfileBox>,
    /// The index of the zoomed box.
    zoomed: usize,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ProfileBox {
    /// Null for the box of everything, and for one that merges narrow ones.
    key: Option<u32>,
    /// How many it merges.
    merged: u32,
    name: String,
    source: Option<String>,
    parent: u32,
    depth: u32,
    /// From the zoomed box's left edge. A width adds up magnitudes, in a comparison of both sides.
    offset: f64,
    width: f64,
    total: Amount,
    #[serde(rename = "self")]
    own: Amount,
    /// The total of the base of a comparison.
    base: Option<Amount>,
    samples: u64,
    found: bool,
}

impl Query for ProfileFlameQuery {
    type Answer = ProfileFlame;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<ProfileFlame> {
        let test = self.search.as_ref().and_then(|pattern| pattern.test().ok());
        let weighted = self.view.weighted(trace, &pace.part(0.0, 0.8)).await?;
        let direction = if self.bottom_up == Some(true) { Direction::BottomUp } else { Direction::TopDown };
        let (boxes, zoomed) = weighted.flame(direction, &self.zoom.unwrap_or_default(), &pace.part(0.8, 1.0)).await;
        let row = |FlameBox { key, merged, parent, depth, offset, width, total, own }| {
            let name = key.map_or("", |key| shown_name(trace, key));
            ProfileBox {
                key,
                merged,
                name: name.to_owned(),
                source: key.and_then(|key| trace.profile.source_of(key.into())),
                parent,
                depth,
                offset,
                width,
                total: Amount(total.value),
                own: Amount(own.value),
                base: self.view.base.as_ref().map(|_| Amount(total.base)),
                samples: total.count,
                found: key.is_some() && test.as_ref().is_some_and(|test| test.passes(name, SearchField::Name)),
            }
        };
        let (_, measure) = self.view.measure(trace)?;
        Ok(ProfileFlame {
            measure: measure.name.clone(),
            unit: measure.unit,
            boxes: boxes.into_iter().map(row).collect(),
            zoomed,
        })
    }
}
