//! Flame graphs.

use super::Pattern;
use super::scope::TimeScope;
use crate::base::limits::MAX_CALL_PATHS;
use crate::query::prelude::*;
use crate::timeline::analysis::Direction;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct FlameQuery {
    #[serde(flatten)]
    scope: TimeScope,
    bottom_up: Option<bool>,
    /// The names from the first row down to the box that is to fill the width.
    focus: Option<Vec<String>>,
    /// Marks the boxes whose name it finds.
    search: Option<Pattern>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Flame {
    /// The box for everything, the path to the focused box, then what is wide enough to see, row by row.
    boxes: Vec<FlameRow>,
    /// The index of the focused box.
    focused: usize,
    /// Whether there were too many distinct paths. The time of those left out counts as their caller's own.
    truncated: bool,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct FlameRow {
    name: String,
    parent: u32,
    depth: u32,
    /// From the focused box's left edge.
    offset_ns: Ns,
    total_ns: Ns,
    self_ns: Ns,
    count: u64,
    has_unfinished: bool,
    found: bool,
}

impl Query for FlameQuery {
    type Answer = Flame;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Flame> {
        let test = self.search.as_ref().and_then(|pattern| pattern.test().ok());
        let chosen = self.scope.chosen(trace, pace).await?;
        let build = async { Ok(chosen.summed(trace).call_tree(MAX_CALL_PATHS, &pace.part(0.0, 0.9)).await) };
        let tree = trace.cache.get(self.scope.clone(), build).await?;
        let names = &trace.timeline.names;
        let focus: Vec<_> = self.focus.iter().flatten().map_while(|name| names.find(name)).collect();
        let direction = if self.bottom_up == Some(true) { Direction::BottomUp } else { Direction::TopDown };
        let (boxes, focused) = tree.flame(direction, &focus, &pace.part(0.9, 1.0)).await;
        let boxes = boxes.into_iter().map(|shown| FlameRow {
            name: names.get(shown.name).to_owned(),
            parent: shown.parent,
            depth: shown.depth,
            offset_ns: Ns(shown.offset_ns),
            total_ns: Ns(shown.total_ns),
            self_ns: Ns(shown.self_ns),
            count: shown.count,
            has_unfinished: shown.has_unfinished,
            found: test.as_ref().is_some_and(|test| test.passes(names.get(shown.name))),
        });
        Ok(Flame { boxes: boxes.collect(), focused, truncated: tree.truncated })
    }
}
