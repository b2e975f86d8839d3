//! The options that choose some of a scope's slices, and say what they are called.

use std::cell::RefCell;
use std::rc::Rc;

use super::search::Pattern;
use crate::base::names::NameId;
use crate::query::prelude::*;
use crate::timeline::Slice;
use crate::timeline::analysis::{FoldedNames, GroupKey, SearchField, SliceSet, fold_numbers, is_in_group};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Tsify)]
#[serde(default)]
pub struct Narrowing {
    /// Names count with `#` for their numbers: `doFrame 191058` as `doFrame #`.
    pub fold: Option<bool>,
    /// Only the slices that this search finds.
    pub search: Option<Pattern>,
    /// Only the slices of one group.
    #[serde(rename = "where")]
    pub only: Option<GroupValue>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct GroupValue {
    /// `args.PATH`, `track`, `process`, `category` or `file`.
    pub key: String,
    /// Null for the slices that have none.
    pub value: Option<String>,
}

/// What a slice's name must be, after folding.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Named {
    pub part: Option<String>,
    pub whole: Option<String>,
}

pub struct Picked<'a> {
    pub set: SliceSet<'a>,
    pub test: Box<dyn Fn(&Slice) -> bool + 'a>,
}

pub fn group_key(trace: &OpenTrace, text: &str) -> Result<GroupKey> {
    Ok(match (text, text.strip_prefix("args.")) {
        (_, Some(path)) if !path.is_empty() => GroupKey::Argument(path.to_owned()),
        ("name", _) => GroupKey::Name,
        ("track", _) => GroupKey::Track,
        ("process", _) => GroupKey::Process,
        ("category", _) => GroupKey::Category,
        ("file", _) => GroupKey::File(file_titles(trace)),
        _ => {
            let choices = "args.PATH, track, process, category, file or name";
            return Err(Error::usage(format!("slices are grouped by {choices}, not by \"{text}\"")));
        }
    })
}

/// Files of one name, from different folders, stay apart.
fn file_titles(trace: &OpenTrace) -> Vec<String> {
    let is_shared = |name: &str| trace.files.iter().filter(|file| file.name == name).nth(1).is_some();
    let title = |(index, name): (usize, &str)| match is_shared(name) {
        true => format!("{name} (file {index})"),
        false => name.to_owned(),
    };
    trace.files.iter().map(|file| file.name.as_str()).enumerate().map(title).collect()
}

/// The names that slices count under: their own, or those folded.
#[derive(Clone, Default)]
pub struct Naming(Option<Rc<FoldedNames>>);

impl Naming {
    pub async fn new(trace: &OpenTrace, fold: bool, pace: &Pace) -> Result<Self> {
        let pace = pace.part(0.0, 0.0);
        Ok(Self(if fold {
            Some(trace.cache.get((), FoldedNames::new(&trace.timeline.names, &pace)).await?)
        } else {
            None
        }))
    }

    pub fn of(&self, set: &SliceSet, slice: &Slice) -> NameId {
        self.0.as_ref().map_or(set.name_of(slice), |folded| folded.of(set.name_of(slice)))
    }

    /// `None` where the names are the timeline's own.
    pub fn folded(&self, name: NameId) -> Option<&str> {
        self.0.as_ref().map(|folded| folded.names.get(name))
    }
}

impl Narrowing {
    pub fn folds(&self) -> bool {
        self.fold == Some(true)
    }

    pub fn is_none(&self) -> bool {
        !self.folds() && self.search.is_none() && self.only.is_none()
    }

    /// Refuses a whole name that nothing has.
    pub fn known(&self, trace: &OpenTrace, name: &str) -> Result<Named> {
        if !self.folds() && trace.timeline.names.find(name).is_none() {
            return Err(Error::not_found(format!("no slice is named \"{name}\"")));
        }
        Ok(Named { part: None, whole: Some(name.to_owned()) })
    }

    pub async fn pick<'a>(
        &self,
        trace: &'a OpenTrace,
        set: SliceSet<'a>,
        named: &Named,
        pace: &Pace,
    ) -> Result<Picked<'a>> {
        let (timeline, pace) = (&trace.timeline, pace.part(0.0, 0.0));
        let is_named = |name: &str, _| {
            let name = if self.folds() { fold_numbers(name) } else { name.into() };
            named.part.as_ref().is_none_or(|part| name.contains(part))
                && named.whole.as_ref().is_none_or(|whole| name == *whole)
        };
        let find = async { Ok(timeline.find(&[SearchField::Name], &is_named, &pace).await) };
        let names = trace.cache.get((named.clone(), self.folds()), find).await?;
        let hits = match &self.search {
            Some(pattern) => Some(pattern.matches(trace, &pace).await?),
            None => None,
        };
        let (key, group) = match &self.only {
            Some(GroupValue { key, value }) => (group_key(trace, key)?, value.clone()),
            None => (GroupKey::Name, None),
        };
        let set =
            set.on_tracks(&|track| !key.is_of_tracks() || is_in_group(key.of_track(timeline, track), group.as_deref()));
        let (is_settled, args) = (key == GroupKey::Name || key.is_of_tracks(), RefCell::new(timeline.args.reader()));
        let test = move |slice: &Slice| {
            let is_in =
                || is_in_group(key.of_slice(timeline, slice, &mut args.borrow_mut()).as_deref(), group.as_deref());
            names.includes(slice) && hits.as_ref().is_none_or(|hits| hits.includes(slice)) && (is_settled || is_in())
        };
        Ok(Picked { set, test: Box::new(test) })
    }
}
