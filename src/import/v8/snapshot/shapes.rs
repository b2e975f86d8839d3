//! Names plain objects by their properties, as DevTools does: `{id, name}` says more than `Object`.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use hashbrown::HashMap;

use super::engine::Engine;
use super::graph::{EdgeType, Graph, Kind};
use super::strings::Sought;
use crate::base::names::Names;
use crate::base::steps::{Pace, in_chunks};
use crate::heap::HIDDEN_KEY;

const NAME_CHARACTERS: usize = 120;

/// A name is used if at least two objects, and one in this many, have just those properties.
const RAREST: usize = 1000;

/// Objects whose lists of properties come after this many names of properties stay `Object`.
const MAX_LISTED_PROPERTIES: usize = 1 << 21;

#[derive(Default)]
pub(super) struct Shapes {
    /// Each with what is left of it without keys.
    pub names: Vec<(String, String)>,
    /// Nodes in rising order, each with an index into `names`.
    pub objects: Vec<(u32, u32)>,
}

/// A name, with the properties that it lists.
struct Candidate<'a> {
    name: String,
    properties: &'a [u32],
    count: usize,
}

pub(super) async fn name_plain_objects(graph: &Graph, engine: Engine, keys: &FixedBitSet, pace: &Pace) -> Shapes {
    let (mut index_by_list, mut counts) = (HashMap::<Vec<u32>, u32>::new(), Vec::new());
    let (mut objects, mut plain_count, mut listed, mut list) = (Vec::new(), 0usize, 0, Vec::new());
    let [object, prototype] = ["Object", "__proto__"].map(Sought::new);
    let is_plain = |node: usize| {
        object.is(&graph.strings, graph.names[node]) || engine == Engine::Hermes && graph.name_starts(node, "Object(")
    };
    in_chunks(graph.node_count(), &pace.part(0.0, 0.8), &mut |nodes| {
        for node in nodes.filter(|&node| graph.kinds[node] == Kind::Object && is_plain(node)) {
            plain_count += 1;
            let properties = graph.strong_edges(node).filter(|edge| edge.0 == EdgeType::Property).map(|edge| edge.2);
            list.clear();
            list.extend(properties.filter(|&name| !prototype.is(&graph.strings, name)));
            let index = match index_by_list.get(&list) {
                Some(&index) => index,
                None if list.is_empty() || listed + list.len() > MAX_LISTED_PROPERTIES => continue,
                None => {
                    listed += list.len() + 8;
                    counts.push(0);
                    *index_by_list.entry(list.clone()).or_insert(counts.len() as u32 - 1)
                }
            };
            counts[index as usize] += 1;
            objects.push((node as u32, index));
        }
    })
    .await;
    let mut lists = vec![&[][..]; counts.len()];
    index_by_list.iter().for_each(|(list, &index)| lists[index as usize] = list);

    let (mut seen, mut candidates) = (Names::default(), Vec::new());
    in_chunks(lists.len(), &pace.part(0.8, 0.9), &mut |indexes| {
        for index in indexes {
            let candidate = candidate(graph, lists[index]);
            let place = seen.intern(&candidate.name).index() - 1;
            candidates.extend((place == candidates.len()).then_some(candidate));
            candidates[place].count += counts[index];
        }
    })
    .await;
    candidates.retain(|candidate| candidate.count >= 2 && candidate.count >= plain_count.div_ceil(RAREST));

    let mut by_first_property = HashMap::<u32, Vec<u32>>::new();
    (0..)
        .zip(&candidates)
        .for_each(|(index, candidate)| by_first_property.entry(candidate.properties[0]).or_default().push(index));
    let mut chosen = Vec::new();
    in_chunks(lists.len(), &pace.part(0.9, 1.0), &mut |indexes| {
        for properties in &lists[indexes] {
            list.clear();
            list.extend_from_slice(properties);
            list.sort_unstable();
            let candidate = |index: u32| &candidates[index as usize];
            let possible = list.iter().filter_map(|property| by_first_property.get(property)).flatten().copied();
            let fitting = possible
                .filter(|&index| candidate(index).properties.iter().all(|name| list.binary_search(name).is_ok()));
            chosen.push(
                fitting
                    .max_by_key(|&index| (candidate(index).properties.len(), candidate(index).count, Reverse(index))),
            );
        }
    })
    .await;
    objects.retain_mut(|(_, index)| chosen[*index as usize].inspect(|name| *index = *name).is_some());
    let shown = |&name: &u32| if keys.contains(name as usize) { HIDDEN_KEY.into() } else { graph.strings.get(name) };
    let mask = |properties: &[u32]| format!("{{{}}}", properties.iter().map(shown).collect::<Vec<_>>().join(", "));
    Shapes { names: candidates.into_iter().map(|it| (it.name, mask(it.properties))).collect(), objects }
}

/// Lists as many of the first properties as fit, and at least one.
fn candidate<'a>(graph: &Graph, properties: &'a [u32]) -> Candidate<'a> {
    let (mut name, mut count) = (String::from("{"), 0);
    for &property in properties {
        let mut text = graph.strings.get(property);
        if text.contains([',', '\'', '"', '{', '}']) {
            text = serde_json::Value::from(&*text).to_string().into();
        }
        if count > 0 && name.chars().count() + text.chars().count() > NAME_CHARACTERS {
            break;
        }
        name.extend([if count > 0 { ", " } else { "" }, &text]);
        count += 1;
    }
    Candidate { name: name + "}", properties: &properties[..count], count: 0 }
}
