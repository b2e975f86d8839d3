//! Flame graphs of samples.

use super::graph::{BoxPlace, FlameLook, Graph};
use super::{Amount, ProfileView};
use crate::profile::Unit;
use crate::profile::analysis::FlameBox;
use crate::query::prelude::*;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct ProfileFlameQuery {
    #[serde(flatten)]
    pub view: ProfileView,
    #[serde(flatten)]
    pub look: FlameLook,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ProfileFlame {
    measure: String,
    unit: Unit,
    /// The box for everything, the path to the focused box, then the rest, row by row.
    boxes: Vec<ProfileBox>,
    /// The index of the focused box.
    focused: usize,
}

#[derive(Debug, Serialize, Tsify)]
pub struct ProfileBox {
    #[serde(flatten)]
    place: BoxPlace,
    /// From the focused box's left edge. A width adds up magnitudes, in a comparison of both sides.
    offset: f64,
    width: f64,
    total: Amount,
    #[serde(rename = "self")]
    own: Amount,
    /// The total of the base of a comparison.
    base: Option<Amount>,
}

impl Query for ProfileFlameQuery {
    type Answer = ProfileFlame;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<ProfileFlame> {
        let graph = Graph::Samples(self.view.weighted(trace, &pace.part(0.0, 0.8)).await?);
        let (boxes, focused) = graph.flame(trace, &self.look, &pace.part(0.8, 1.0)).await;
        let row = |(place, FlameBox { offset, width, total, own, .. })| {
            let base = self.view.base.as_ref().map(|_| Amount(total.base));
            ProfileBox { place, offset, width, total: Amount(total.value), own: Amount(own.value), base }
        };
        let ((_, measure), boxes) = (self.view.measure(trace)?, boxes.into_iter().map(row).collect());
        Ok(ProfileFlame { measure: measure.name.clone(), unit: measure.unit, boxes, focused })
    }
}
