//! Flame graphs.

use super::Pattern;
use super::scope::TimeScope;
use crate::base::limits::MAX_CALL_PATHS;
use crate::base::names::NameId;
use crate::base::text::grouped;
use crate::query::prelude::*;
use crate::timeline::analysis::{Direction, FlameBox, FlameStep, OTHER_NAMES, SearchField};

const OTHER_NAMES_TEXT: &str = "(other names)";

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct FlameQuery {
    #[serde(flatten)]
    scope: TimeScope,
    bottom_up: Option<bool>,
    /// The `step` of each box from the first row down to the box that is to fill the width.
    focus: Option<Vec<FocusStep>>,
    /// Marks the boxes whose name it finds.
    search: Option<Pattern>,
}

#[derive(Debug, Deserialize, Serialize, Tsify)]
#[serde(untagged)]
pub enum FocusStep {
    Name(String),
    /// The ranks of a merged box's names.
    Merged([u32; 2]),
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
    name: String,
    step: FocusStep,
    /// How many narrow names it stands for, or 0. It is 1 for `(other names)`, which are not counted.
    merged: u32,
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
        let build = async { chosen.summed(trace).call_tree(MAX_CALL_PATHS, &pace.part(0.0, 0.9)).await };
        let tree = trace.cache.get(self.scope.clone(), build).await?;
        let names = &trace.timeline.names;
        let follow = |step: &FocusStep| match step {
            FocusStep::Name(name) if tree.truncated && name == OTHER_NAMES_TEXT => Some(FlameStep::Name(OTHER_NAMES)),
            FocusStep::Name(name) => names.find(name).map(FlameStep::Name),
            &FocusStep::Merged([first, end]) => Some(FlameStep::Merged(first, end)),
        };
        let focus: Vec<_> = self.focus.iter().flatten().map_while(follow).collect();
        let direction = if self.bottom_up == Some(true) { Direction::BottomUp } else { Direction::TopDown };
        let is_sought = |name: NameId| {
            name != OTHER_NAMES && test.as_ref().is_some_and(|test| test.passes(names.get(name), SearchField::Name))
        };
        let (boxes, focused) = tree.flame(direction, &focus, &is_sought, &pace.part(0.9, 1.0)).await;
        let boxes = boxes.into_iter().map(|shown| row(trace, shown)).collect();
        Ok(Flame { boxes, focused, truncated: tree.truncated })
    }
}

fn row(trace: &OpenTrace, shown: FlameBox) -> FlameRow {
    let named = |name: &str, merged| (name.to_owned(), FocusStep::Name(name.to_owned()), merged);
    let (name, step, merged) = match shown.step {
        FlameStep::Name(OTHER_NAMES) => named(OTHER_NAMES_TEXT, 1),
        FlameStep::Name(name) => named(trace.timeline.names.get(name), 0),
        FlameStep::Merged(first, end) => {
            (format!("{} names", grouped((end - first).into())), FocusStep::Merged([first, end]), end - first)
        }
    };
    FlameRow {
        name,
        step,
        merged,
        parent: shown.parent,
        depth: shown.depth,
        offset_ns: Ns(shown.offset_ns),
        total_ns: Ns(shown.total_ns),
        self_ns: Ns(shown.self_ns),
        count: shown.count,
        has_unfinished: shown.has_unfinished,
        found: shown.found,
    }
}
