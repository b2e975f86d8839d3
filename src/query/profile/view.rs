//! The options that all questions about samples share, and the weighted tree that they lead to.

use std::rc::Rc;

use hashbrown::HashMap;
use serde::Serializer;

use super::Sides;
use super::steps::{ProfileStep, reshaped};
use crate::base::names::NameId;
use crate::profile::analysis::{Quantity, Reshaped, SampleSet, Weight, Weighted};
use crate::profile::{Key, Measure, MeasureId, Paths, ROOT, Series};
use crate::query::prelude::*;
use crate::query::timeline::TimeScope;
use crate::timeline::{TimeRange, TrackId};

/// A weight in its measure's unit. It can be negative, or a fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Tsify)]
pub struct Amount(pub f64);

impl Serialize for Amount {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        match self.0.fract() == 0.0 && self.0.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64 {
            true => serializer.serialize_i64(self.0 as i64),
            false => serializer.serialize_f64(self.0),
        }
    }
}

/// One side of a comparison.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default, deny_unknown_fields)]
pub struct ProfileSide {
    pub file: Option<usize>,
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
}

impl ProfileSide {
    pub fn has_range(&self) -> bool {
        self.from_ns.or(self.to_ns).is_some()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", default)]
pub struct ProfileView {
    /// By default the first file's own default.
    pub measure: Option<String>,
    /// By default all files, or in a comparison of files all but the base.
    pub file: Option<usize>,
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    /// Only samples of these threads.
    pub tracks: Option<Vec<u32>>,
    /// Keys and values. For each key a sample must have one of the values; an empty one stands for none.
    pub labels: Option<Vec<(String, String)>>,
    pub steps: Option<Vec<ProfileStep>>,
    /// Puts each sample's value of this label above its stack.
    pub group_by: Option<String>,
    /// What to compare with.
    pub base: Option<ProfileSide>,
    /// Scales the base to the same sum, for runs of different lengths.
    pub shares: Option<bool>,
}

impl ProfileView {
    pub fn measure<'a>(&self, trace: &'a OpenTrace) -> Result<(MeasureId, &'a Measure)> {
        let measures = trace.profile.measures();
        let first = measures.first().ok_or_else(|| Error::not_found("these files hold no samples of stacks"))?;
        let name = self.measure.as_ref().unwrap_or(&first.name);
        let id = trace.profile.find_measure(name).ok_or_else(|| {
            let names: Vec<_> = measures.iter().map(|measure| measure.name.as_str()).collect();
            Error::not_found(format!("there is no measure \"{name}\": choose from {}", names.join(", ")))
        })?;
        Ok((id, &measures[id.0 as usize]))
    }

    pub fn sides(&self, trace: &OpenTrace) -> Result<Sides> {
        let (mut own, shares) =
            (ProfileSide { file: self.file, from_ns: self.from_ns, to_ns: self.to_ns }, self.shares == Some(true));
        let Some(base) = &self.base else { return Ok(Sides { own: self.set(trace, &own, None)?, base: None, shares }) };
        let mut base = ProfileSide { file: base.file.or(self.file), ..base.clone() };
        let base_file = base.file.filter(|_| !base.has_range());
        if let Some(base_file) = base_file.filter(|&file| own.has_range() && own.file != Some(file)) {
            let others = Vec::from_iter(self.files(trace)?.into_iter().filter(|&file| file != base_file));
            let file = self.file.or(others.first().copied().filter(|_| others.len() == 1));
            let file = file.ok_or_else(|| Error::usage("a range compares two files: choose both"))?;
            let scope = TimeScope { from_ns: own.from_ns, to_ns: own.to_ns, ..TimeScope::default() };
            let side = |TimeScope { file, from_ns, to_ns, .. }| ProfileSide { file, from_ns, to_ns };
            [base, own] = scope.in_each([base_file, file], trace).map(side);
        }
        let left_out_file = base_file.filter(|_| own.file.is_none());
        Ok(Sides { own: self.set(trace, &own, left_out_file)?, base: Some(self.set(trace, &base, None)?), shares })
    }

    /// Those that have the measure.
    pub fn files(&self, trace: &OpenTrace) -> Result<Vec<usize>> {
        let quantity = Quantity::Measure(self.measure(trace)?.0);
        let series = trace.profile.series().iter().filter(|series| series.has(quantity));
        let mut files: Vec<_> = series.map(Series::file).collect();
        files.dedup();
        Ok(files)
    }

    fn set(&self, trace: &OpenTrace, side: &ProfileSide, left_out_file: Option<usize>) -> Result<SampleSet> {
        let ((id, measure), profile) = (self.measure(trace)?, &trace.profile);
        let (quantity, all) = (Quantity::Measure(id), profile.series());
        let range =
            TimeRange { from: side.from_ns.map_or(i64::MIN, |ns| ns.0), to: side.to_ns.map_or(i64::MAX, |ns| ns.0) };
        let in_file = |series: &Series| {
            side.file.is_none_or(|file| file == series.file()) && Some(series.file()) != left_out_file
        };
        let mut series: Vec<_> =
            (0..all.len()).filter(|&index| all[index].has(quantity) && in_file(&all[index])).collect();
        if range.from > range.to {
            return Err(Error::usage(format!(
                "the range ends at {} ns, before its start at {} ns",
                range.to, range.from
            )));
        } else if series.is_empty() && side.file.or(left_out_file).is_some() {
            let which = side.file.map_or("no other file has".to_owned(), |file| format!("file {file} does not have"));
            return Err(Error::not_found(format!("{which} the measure \"{}\"", measure.name)));
        } else if range != TimeRange::ALL
            && series.iter().any(|&index| !all[index].has_times() && !all[index].is_empty())
        {
            return Err(Error::usage(format!(
                "samples of \"{}\" have no times, so a range cannot narrow them",
                measure.name
            )));
        }
        if let Some(tracks) = &self.tracks {
            let thread = |track: TrackId| trace.timeline.track(track).and_then(|track| track.beside).unwrap_or(track);
            let threads: hashbrown::HashSet<_> = tracks.iter().map(|&track| thread(TrackId(track))).collect();
            series.retain(|&index| all[index].track.is_some_and(|track| threads.contains(&thread(track))));
        }
        let mut tags: Vec<(NameId, Vec<NameId>)> = Vec::new();
        for (key, value) in self.labels.iter().flatten() {
            let key = label_key(trace, key)?;
            let at = tags.iter().position(|tag| tag.0 == key).unwrap_or(tags.len());
            tags.resize(tags.len().max(at + 1), (key, Vec::new()));
            tags[at].1.extend(profile.names.find(value));
        }
        Ok(SampleSet { quantity, series, range, tags })
    }

    pub async fn shape(&self, trace: &OpenTrace, pace: &Pace) -> Result<Rc<Reshaped>> {
        reshaped(trace, self.steps.as_deref().unwrap_or_default(), pace).await
    }

    pub async fn weighted(&self, trace: &OpenTrace, pace: &Pace) -> Result<Rc<Weighted>> {
        let weigh = async {
            let shape = self.shape(trace, &pace.part(0.0, 0.5)).await?;
            if let Some(key) = &self.group_by {
                return self.grouped(trace, &shape, label_key(trace, key)?, &pace.part(0.5, 1.0)).await;
            }
            self.sides(trace)?.weigh(trace, &shape, &pace.part(0.5, 1.0)).await
        };
        trace.cache.get(self.clone(), weigh).await
    }

    async fn grouped(&self, trace: &OpenTrace, shape: &Reshaped, key: NameId, pace: &Pace) -> Result<Weighted> {
        let (mut paths, mut path_by_node, mut by_path) = (Paths::default(), HashMap::new(), Vec::new());
        let mut add = |series: &Series, _, tags, node, weight| {
            let value = trace.profile.tag(series, tags, key);
            let new: Vec<_> =
                shape.tree.upwards(node).take_while(|&node| !path_by_node.contains_key(&(value, node))).collect();
            let known = new.last().map_or(node, |&outermost| shape.tree.parent(outermost));
            let mut path = path_by_node
                .get(&(value, known))
                .copied()
                .unwrap_or_else(|| paths.child(ROOT, Key::Name(value).into()));
            for &node in new.iter().rev() {
                path = paths.child(path, shape.tree.key(node));
                path_by_node.insert((value, node), path);
            }
            by_path.resize(paths.count(), Weight::default());
            by_path[path as usize] += weight;
        };
        self.sides(trace)?.scan(trace, shape, &pace.part(0.0, 0.8), &mut add).await;
        let (tree, node_by_path) = paths.into_tree();
        let mut own = Weighted::empty_weights(&tree)?;
        by_path.into_iter().zip(node_by_path).for_each(|(weight, node)| own[node as usize] = weight);
        Ok(Weighted::new(tree.into(), own, &pace.part(0.8, 1.0)).await)
    }
}

pub fn label_key(trace: &OpenTrace, key: &str) -> Result<NameId> {
    trace.profile.names.find(key).ok_or_else(|| Error::not_found(format!("no sample has the label \"{key}\"")))
}

/// What is shown for a key.
pub fn shown_name(trace: &OpenTrace, key: u32) -> &str {
    Some(trace.profile.name_of(key.into())).filter(|name| !name.is_empty()).unwrap_or("(none)")
}
