//! Samples or slices as pprof, as folded stacks, or as the picture of their flame graph.

use hashbrown::HashMap;

use super::ProfileView;
use super::flame::ProfileFlameQuery;
use super::graph::{Graph, Keys};
use crate::base::names::NameId;
use crate::base::steps::in_chunks;
use crate::export::pprof::{FunctionInfo, Writer};
use crate::export::{folded, svg};
use crate::profile::analysis::Weight;
use crate::profile::{Key, Series, StackId, Unit};
use crate::query::Column;
use crate::query::prelude::*;
use crate::query::timeline::FlameQuery;

/// The measure of slices.
const TIME: (&str, Unit) = ("time", Unit::Nanoseconds);

#[derive(Clone, Copy, Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub enum ProfileFormat {
    Pprof,
    Folded,
    Svg,
}

/// Of `samples` or of `slices`. With neither, of all samples, or of the slices if there are none.
#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct ProfileExportQuery {
    format: ProfileFormat,
    #[tsify(optional)]
    samples: Option<ProfileFlameQuery>,
    #[tsify(optional)]
    slices: Option<FlameQuery>,
    /// The `next` of the piece before.
    #[tsify(optional)]
    cursor: Option<u32>,
}

/// The pieces' bytes, joined, are the file.
#[derive(Debug, Serialize, Tsify)]
pub struct ProfilePiece {
    bytes: Uint8Array,
    next: Option<u32>,
    /// The share that has been written.
    done: f64,
}

impl Query for ProfileExportQuery {
    type Answer = ProfilePiece;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<ProfilePiece> {
        let whole = |bytes| Ok(ProfilePiece { bytes: Column(bytes), next: None, done: 1.0 });
        let (weighing, writing) = (pace.part(0.0, 0.6), pace.part(0.6, 1.0));
        let (graph, look, compares, (measure, unit)) = match (self.samples, self.slices) {
            (Some(_), Some(_)) => return Err(Error::usage("an export is of samples or of slices, not of both")),
            (None, slices) if slices.is_some() || trace.profile.is_empty() => {
                let slices = slices.unwrap_or_default();
                (slices.graph(trace, &weighing).await?, slices.look, slices.base.is_some(), TIME)
            }
            (samples, _) => {
                let ProfileFlameQuery { view, look } = samples.unwrap_or_default();
                if let ProfileFormat::Pprof = self.format {
                    return whole(pprof_of_samples(trace, &view, pace).await?);
                }
                let (graph, (_, measure)) =
                    (Graph::Samples(view.weighted(trace, &weighing).await?), view.measure(trace)?);
                (graph, look, view.base.is_some(), (measure.name.as_str(), measure.unit))
            }
        };
        let (weighted, keys) = (graph.weighted(), graph.keys());
        match self.format {
            ProfileFormat::Folded => {
                let (text, next) =
                    folded::piece(weighted, &|key| keys.name(trace, key), compares, self.cursor.unwrap_or(0));
                let done = next.map_or(1.0, |next| f64::from(next) / weighted.tree.count() as f64);
                Ok(ProfilePiece { bytes: Column(text.into_bytes()), next, done })
            }
            ProfileFormat::Svg => {
                let (boxes, focused) = graph.flame(trace, &look, &writing).await;
                let boxes = &Vec::from_iter(boxes.iter().map(|(place, shown)| (place.name.as_str(), *shown)));
                let bottom_up = look.bottom_up == Some(true);
                whole(svg::Picture { measure, unit, compares, bottom_up, boxes, focused }.svg().into_bytes())
            }
            ProfileFormat::Pprof => {
                let (mut writer, tree, mut leaves) =
                    (Writer::new(&[(measure, unit)]), &weighted.tree, weighted.leaves());
                in_chunks(weighted.leaves().count(), &writing, &mut |chunk| {
                    for (node, weight) in leaves.by_ref().take(chunk.len()) {
                        writer.add(&mut tree.upwards(node).map(|node| (tree.key(node), 0)), &[change(weight)], &[]);
                    }
                })
                .await;
                whole(writer.finish(&|key| describe(trace, keys, key)))
            }
        }
    }
}

/// pprof holds a comparison as a difference.
fn change(weight: Weight) -> f64 {
    weight.value - weight.base
}

fn describe(trace: &OpenTrace, keys: Keys, key: u32) -> FunctionInfo<'_> {
    let (file, line) = match keys.function(key).map(Key::from) {
        Some(Key::Function(id)) => (trace.profile.function(id).file, trace.profile.function(id).definition.0),
        _ => (NameId::EMPTY, 0),
    };
    FunctionInfo { name: keys.name(trace, key), file: trace.profile.names.get(file), line }
}

/// With labels, with every measure that the view allows unless it names one, and with lines unless it has steps.
async fn pprof_of_samples(trace: &OpenTrace, view: &ProfileView, pace: &Pace) -> Result<Vec<u8>> {
    let (profile, (_, first)) = (&trace.profile, view.measure(trace)?);
    let view_of = |name: &String| ProfileView { measure: Some(name.clone()), ..view.clone() };
    let others = profile.measures().iter().filter(|other| view.measure.is_none() && *other != first);
    let others = others.filter(|other| view_of(&other.name).sides(trace).is_ok());
    let measures: Vec<_> = [first].into_iter().chain(others).collect();
    let (shape, has_lines) = (view.shape(trace, &pace.part(0.0, 0.2)).await?, view.steps.iter().all(Vec::is_empty));

    // A row for each stack and set of labels, with a weight for each measure.
    let (mut rows, mut row_by_key, mut weights) = (Vec::new(), HashMap::new(), Vec::new());
    let (mut label_sets, mut label_set_by_tags) = (Vec::new(), HashMap::new());
    for (column, measure) in measures.iter().enumerate() {
        let mut add = |series: &Series, stack: StackId, tags, node, weight| {
            let labels = *label_set_by_tags.entry((std::ptr::from_ref(series), tags)).or_insert_with(|| {
                let named = profile.tags(tags).chain(series.tags.iter().copied());
                label_sets
                    .push(Vec::from_iter(named.map(|(key, value)| (profile.names.get(key), profile.names.get(value)))));
                label_sets.len() as u32 - 1
            });
            let key = (if has_lines { stack.0 } else { node }, labels);
            let row = *row_by_key.entry(key).or_insert_with(|| {
                rows.push(key);
                weights.resize(rows.len() * measures.len(), 0.0);
                rows.len() - 1
            });
            weights[row * measures.len() + column] += change(weight);
        };
        view_of(&measure.name).sides(trace)?.scan(trace, &shape, &pace.part(0.2, 0.2), &mut add).await;
    }

    let mut writer = Writer::new(&Vec::from_iter(measures.iter().map(|measure| (measure.name.as_str(), measure.unit))));
    in_chunks(rows.len(), &pace.part(0.2, 1.0), &mut |chunk| {
        for row in chunk {
            let ((place, labels), weights) = (rows[row], &weights[row * measures.len()..][..measures.len()]);
            let calls: &mut dyn Iterator<Item = _> = match has_lines {
                true => &mut profile.calls(StackId(place)).map(|(id, line)| (Key::Function(id).into(), line)),
                false => &mut shape.tree.upwards(place).map(|node| (shape.tree.key(node), 0)),
            };
            writer.add(calls, weights, &label_sets[labels as usize]);
        }
    })
    .await;
    Ok(writer.finish(&|key| describe(trace, Keys::Functions, key)))
}
