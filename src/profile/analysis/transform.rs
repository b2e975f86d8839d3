//! Reshaping a call tree: each node goes to a node of the new tree, or its stacks are dropped.

use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks};
use crate::profile::{CallTree, Paths, ROOT};

const DROPPED: u32 = u32::MAX;

/// How far up a call looks for an earlier one of itself. The cycles of real programs are shorter.
const LONGEST_CYCLE: usize = 256;

/// The tests and maps take keys, and are asked once for each.
#[derive(Clone, Copy)]
pub enum Transform<'a> {
    /// Keeps the stacks with a match, from their outermost match down.
    Focus(&'a dyn Fn(u32) -> bool),
    /// Keeps the stacks with a match, whole.
    Only(&'a dyn Fn(u32) -> bool),
    /// Drops the stacks with a match.
    Drop(&'a dyn Fn(u32) -> bool),
    /// Takes matches out of the stacks. Their own weight goes to their caller.
    Hide(&'a dyn Fn(u32) -> bool),
    /// The same, but a stack that has only matches keeps its innermost.
    HideButLast(&'a dyn Fn(u32) -> bool),
    /// A call of what is already on the stack goes back to there.
    FoldRecursion,
    /// Replaces each key, and merges a call with its caller where both get the same.
    Merge(&'a dyn Fn(u32) -> u32),
}

/// A tree, and the node in it of each node of the tree that it was made from.
#[derive(Debug)]
pub struct Reshaped {
    pub tree: Rc<CallTree>,
    /// `None` if nothing has changed.
    nodes: Option<Vec<u32>>,
}

impl Reshaped {
    pub fn unchanged(tree: Rc<CallTree>) -> Self {
        Self { tree, nodes: None }
    }

    /// `None` for a node whose stacks are dropped.
    #[inline]
    pub fn node(&self, original: u32) -> Option<u32> {
        self.nodes
            .as_ref()
            .map_or(Some(original), |nodes| Some(nodes[original as usize]).filter(|&node| node != DROPPED))
    }

    pub async fn then(&self, transform: Transform<'_>, pace: &Pace) -> Result<Self> {
        let tree = &*self.tree;
        memory::need(tree.count() as u64 * Paths::PATH_BYTES)?;
        let (mut paths, mut answers) = (Paths::default(), HashMap::new());
        // For each node: its path, and whether it is a match or below one.
        let mut places = Vec::with_capacity(tree.count());
        places.push((ROOT, false));
        in_chunks(tree.count() - 1, pace, &mut |nodes| {
            for node in nodes.map(|node| node as u32 + 1) {
                let (key, (above, is_below_match)) = (tree.key(node), places[tree.parent(node) as usize]);
                let mut ask = |question: &dyn Fn(u32) -> u32, key| *answers.entry(key).or_insert_with(|| question(key));
                let mut passes = |test: &dyn Fn(u32) -> bool| ask(&|key| test(key).into(), key) == 1;
                places.push(match transform {
                    Transform::Focus(test) if !is_below_match && !passes(test) => (ROOT, false),
                    Transform::Focus(_) => (paths.child(above, key), true),
                    Transform::Only(test) => (paths.child(above, key), is_below_match || passes(test)),
                    Transform::Drop(test) if is_below_match || passes(test) => (ROOT, true),
                    Transform::Hide(test) if passes(test) => (above, false),
                    Transform::Drop(_) | Transform::Hide(_) => (paths.child(above, key), false),
                    Transform::HideButLast(test) => {
                        let mut is_match = |key| ask(&|key| test(key).into(), key) == 1;
                        // A path ends in a match only while its stack has nothing else.
                        let above = if above == ROOT || is_match(paths.step(above).1) { ROOT } else { above };
                        (if above != ROOT && is_match(key) { above } else { paths.child(above, key) }, false)
                    }
                    Transform::FoldRecursion => (return_to(&mut paths, above, key, LONGEST_CYCLE), false),
                    Transform::Merge(map) => (return_to(&mut paths, above, ask(map, key), 1), false),
                });
            }
        })
        .await;
        let (new_tree, node_by_path) = paths.into_tree();
        let keeps_matches = matches!(transform, Transform::Focus(_) | Transform::Only(_));
        let moved = |node: u32| match places.get(node as usize) {
            Some(&(path, is_match)) if is_match == keeps_matches => node_by_path[path as usize],
            _ => DROPPED,
        };
        let nodes = match &self.nodes {
            Some(nodes) => nodes.iter().copied().map(moved).collect(),
            None => (0..tree.count() as u32).map(moved).collect(),
        };
        Ok(Self { tree: new_tree.into(), nodes: Some(nodes) })
    }
}

/// The part of `path` that ends in `key`, if that is among its last `reach` steps; or else `path` and then `key`.
fn return_to(paths: &mut Paths, path: u32, key: u32, reach: usize) -> u32 {
    let upwards = std::iter::successors(Some(path), |&path| Some(paths.step(path).0)).take_while(|&path| path != ROOT);
    let earlier = upwards.take(reach).find(|&path| paths.step(path).1 == key);
    earlier.unwrap_or_else(|| paths.child(path, key))
}
