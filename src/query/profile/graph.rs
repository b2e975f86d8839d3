//! What flame graphs of samples and of slices have in common.

use std::rc::Rc;

use super::view::shown_name;
use crate::base::names::NameId;
use crate::base::text::grouped;
use crate::profile::analysis::{Direction, FlameBox, FocusStep, Naming, OTHER_NAMES, SliceTree, Weighted};
use crate::query::prelude::*;
use crate::query::timeline::Pattern;
use crate::timeline::analysis::SearchField;

/// What the keys of a tree, or of a table's rows, stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    SliceNames,
    Functions,
}

impl Keys {
    pub fn name(self, trace: &OpenTrace, key: u32) -> &str {
        match self {
            Self::SliceNames if key == OTHER_NAMES => "(other names)",
            Self::SliceNames => trace.timeline.names.get(NameId(key)),
            Self::Functions => shown_name(trace, key),
        }
    }

    pub fn source(self, trace: &OpenTrace, key: u32) -> Option<String> {
        self.function(key).and_then(|key| trace.profile.source_of(key.into()))
    }

    /// The key, if questions about samples take it.
    pub fn function(self, key: u32) -> Option<u32> {
        (self == Self::Functions).then_some(key)
    }
}

pub enum Graph {
    Slices(Rc<SliceTree>),
    Samples(Rc<Weighted>),
}

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default)]
pub struct FlameLook {
    pub bottom_up: Option<bool>,
    /// The `step` of each box from the first row down to the one that is to fill the width.
    focus: Option<Vec<FocusStep>>,
    /// Marks the boxes whose name it finds.
    search: Option<Pattern>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct BoxPlace {
    /// Empty for the box of everything.
    pub name: String,
    source: Option<String>,
    /// That of its function; null for slices, and for a box of several.
    key: Option<u32>,
    step: FocusStep,
    /// How many narrow names it stands for, or 0. It is 1 for `(other names)`, which are not counted.
    pub merged: u32,
    parent: u32,
    depth: u32,
    /// Its samples or slices; bottom up, those of the first row's name that came this way.
    count: u32,
    has_unfinished: bool,
    found: bool,
}

impl Graph {
    pub fn weighted(&self) -> &Weighted {
        match self {
            Self::Slices(tree) => &tree.weighted,
            Self::Samples(weighted) => weighted,
        }
    }

    pub fn keys(&self) -> Keys {
        if let Self::Slices(_) = self { Keys::SliceNames } else { Keys::Functions }
    }

    /// The box for everything, the path to the focused box, then the rest row by row; and the focused one's index.
    pub async fn flame(&self, trace: &OpenTrace, look: &FlameLook, pace: &Pace) -> (Vec<(BoxPlace, FlameBox)>, usize) {
        let (keys, test) = (self.keys(), look.search.as_ref().and_then(|pattern| pattern.test().ok()));
        let direction = if look.bottom_up == Some(true) { Direction::BottomUp } else { Direction::TopDown };
        let naming = Naming {
            name_of: &|key| keys.name(trace, key),
            is_sought: &|key| test.as_ref().is_some_and(|test| test.passes(keys.name(trace, key), SearchField::Name)),
        };
        let focus = look.focus.as_deref().unwrap_or_default();
        let (boxes, focused) = self.weighted().flame(direction, focus, naming, pace).await;
        let place = |shown: &FlameBox| {
            let (name, step, merged) = match (shown.key, shown.ranks) {
                (_, Some([first, end])) => {
                    let count = end - first;
                    (format!("{} names", grouped(count.into())), FocusStep::Merged([first, end]), count)
                }
                (Some(key), _) if keys == Keys::Functions => (keys.name(trace, key).into(), FocusStep::Key(key), 0),
                (key, _) => {
                    let name = key.map_or("", |key| keys.name(trace, key));
                    (name.into(), FocusStep::Name(name.into()), u32::from(key == Some(OTHER_NAMES)))
                }
            };
            // A sample is in every box of its stack, but a slice only in its own.
            let is_own = keys == Keys::SliceNames && direction == Direction::TopDown;
            let counted = if is_own { shown.own } else { shown.total };
            BoxPlace {
                name,
                source: shown.key.and_then(|key| keys.source(trace, key)),
                key: shown.key.and_then(|key| keys.function(key)),
                step,
                merged,
                parent: shown.parent,
                depth: shown.depth,
                count: counted.count,
                has_unfinished: counted.unfinished,
                found: shown.found,
            }
        };
        (boxes.into_iter().map(|shown| (place(&shown), shown)).collect(), focused)
    }
}
