//! Flame graphs of time.

use super::scope::TimeScope;
use crate::base::limits::MAX_CALL_PATHS;
use crate::profile::analysis::{FlameBox, SliceTree};
use crate::query::prelude::*;
use crate::query::profile::{BoxPlace, FlameLook, Graph, Sides};

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, deny_unknown_fields)]
pub struct FlameQuery {
    #[serde(flatten)]
    scope: TimeScope,
    #[serde(flatten)]
    pub look: FlameLook,
    /// What to compare with, such as the `before` of `diffTime`.
    pub base: Option<TimeScope>,
    /// Scales the base to the same time, for runs of different lengths.
    shares: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Flame {
    /// The box for everything, the path to the focused box, then the rest, row by row.
    boxes: Vec<FlameRow>,
    /// The index of the focused box.
    focused: usize,
    /// Whether there were too many distinct paths, so that the smallest names count as `(other names)`.
    truncated: bool,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FlameRow {
    #[serde(flatten)]
    place: BoxPlace,
    /// From the focused box's left edge. In a comparison, a width is the time of both sides.
    offset_ns: Ns,
    width_ns: Ns,
    total_ns: Ns,
    self_ns: Ns,
    /// The total of the base of a comparison.
    base_ns: Option<Ns>,
}

impl FlameQuery {
    pub async fn graph(&self, trace: &OpenTrace, pace: &Pace) -> Result<Graph> {
        let (own, shares) = (self.scope.chosen(trace, pace).await?, self.shares == Some(true));
        let kind = Some(own.summed_kind());
        let base = match &self.base {
            Some(base) => Some(TimeScope { kind: base.kind.or(kind), ..base.clone() }.chosen(trace, pace).await?),
            None => None,
        };
        match (own.sampled(trace), base.as_ref().map(|base| base.sampled(trace))) {
            (None, _) | (_, Some(None)) => {
                let sides: Vec<_> = [&own].into_iter().chain(&base).map(|side| side.summed(trace)).collect();
                let key = (self.scope.clone(), self.base.clone(), shares);
                trace.cache.get(key, SliceTree::new(&sides, shares, MAX_CALL_PATHS, pace)).await.map(Graph::Slices)
            }
            (Some(own), base) => {
                Sides { own, base: base.flatten(), shares }.weighted(trace, pace).await.map(Graph::Samples)
            }
        }
    }
}

impl Query for FlameQuery {
    type Answer = Flame;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Flame> {
        let graph = self.graph(trace, &pace.part(0.0, 0.9)).await?;
        let (boxes, focused) = graph.flame(trace, &self.look, &pace.part(0.9, 1.0)).await;
        let ns = |amount: f64| Ns(amount.round() as i64);
        let row = |(place, FlameBox { offset, width, total, own, .. })| FlameRow {
            place,
            offset_ns: ns(offset),
            width_ns: ns(width),
            total_ns: ns(total.value),
            self_ns: ns(own.value),
            base_ns: self.base.as_ref().map(|_| ns(total.base)),
        };
        let truncated = matches!(&graph, Graph::Slices(tree) if tree.truncated);
        Ok(Flame { boxes: boxes.into_iter().map(row).collect(), focused, truncated })
    }
}
