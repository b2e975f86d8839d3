//! A call tree with weights, and its sums by function.

use std::ops::AddAssign;
use std::rc::Rc;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{Pace, in_chunks, in_chunks_backward};
use crate::profile::{CallTree, ROOT};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weight {
    pub value: f64,
    /// In a comparison, the earlier value.
    pub base: f64,
    /// Of the samples or slices behind `value`.
    pub count: u32,
    /// Whether one of the slices never ends.
    pub unfinished: bool,
}

impl AddAssign for Weight {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.value += other.value;
        self.base += other.base;
        self.count = self.count.saturating_add(other.count);
        self.unfinished |= other.unfinished;
    }
}

impl Weight {
    /// The room that it takes in a graph: a loss shows as well as a gain, and what has vanished as well as what is new.
    #[inline]
    pub fn width(self) -> f64 {
        self.value.abs() + self.base.abs()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sums {
    /// Of the stacks that end there.
    pub own: Weight,
    /// Of the stacks that pass through there, each counted once however often it does.
    pub cumulative: Weight,
    /// Their value, counted each time that they do.
    pub with_recursion: f64,
}

#[derive(Debug)]
pub struct Weighted {
    pub tree: Rc<CallTree>,
    pub(super) own: Vec<Weight>,
    pub(super) totals: Vec<Weight>,
    /// The sum of the own weights' widths, at each node and below it.
    pub(super) widths: Vec<f64>,
}

impl Weighted {
    /// Weights of zero, one for each node, if they and their sums fit.
    pub fn empty_weights(tree: &CallTree) -> Result<Vec<Weight>> {
        memory::need(tree.count() as u64 * size_of::<(Weight, Weight, f64)>() as u64)?;
        Ok(vec![Weight::default(); tree.count()])
    }

    /// `own` has the weight of the stacks that end at each node.
    pub async fn new(tree: Rc<CallTree>, own: Vec<Weight>, pace: &Pace) -> Self {
        let (mut totals, mut widths) = (own.clone(), Vec::from_iter(own.iter().map(|weight| weight.width())));
        in_chunks_backward(tree.count(), pace, &mut |nodes| {
            for node in nodes.rev().filter(|&node| node != ROOT as usize) {
                let (parent, total) = (tree.parent(node as u32) as usize, totals[node]);
                totals[parent] += total;
                widths[parent] += widths[node];
            }
        })
        .await;
        Self { tree, own, totals, widths }
    }

    /// Of everything, samples without a stack included.
    pub fn sum(&self) -> Weight {
        self.totals[ROOT as usize]
    }

    /// The nodes at which stacks with some weight end.
    pub fn leaves(&self) -> impl Iterator<Item = (u32, Weight)> {
        self.leaves_from(ROOT)
    }

    pub fn leaves_from(&self, first: u32) -> impl Iterator<Item = (u32, Weight)> {
        let own = self.own.get(first as usize..).unwrap_or_default();
        (first..self.own.len() as u32).zip(own.iter().copied()).filter(|(_, weight)| weight.width() > 0.0)
    }

    /// By key.
    pub async fn functions(&self, pace: &Pace) -> Vec<(u32, Sums)> {
        self.sums_by(&|node| Some(self.tree.key(node)), pace).await
    }

    /// The nodes of a key, by the key above them.
    pub async fn callers(&self, key: u32, pace: &Pace) -> Vec<(u32, Sums)> {
        let (tree, parent) = (&self.tree, |node| Some(self.tree.parent(node)).filter(|&parent| parent != ROOT));
        self.sums_by(&|node| parent(node).filter(|_| tree.key(node) == key).map(|parent| tree.key(parent)), pace).await
    }

    /// The nodes right below those of a key, by their own.
    pub async fn callees(&self, key: u32, pace: &Pace) -> Vec<(u32, Sums)> {
        let (tree, parent) = (&self.tree, |node| Some(self.tree.parent(node)).filter(|&parent| parent != ROOT));
        self.sums_by(&|node| parent(node).filter(|&parent| tree.key(parent) == key).map(|_| tree.key(node)), pace).await
    }

    /// Only classes that have some weight get a row.
    async fn sums_by(&self, class_of: &dyn Fn(u32) -> Option<u32>, pace: &Pace) -> Vec<(u32, Sums)> {
        // With each row's place, the end of the last node that it counted: nodes before that lie below it.
        let (mut rows, mut known) = (Vec::new(), HashMap::<u32, (u32, u32)>::new());
        in_chunks(self.tree.count(), pace, &mut |nodes| {
            for node in nodes.filter(|&node| node != ROOT as usize && self.widths[node] > 0.0) {
                let Some(class) = class_of(node as u32) else { continue };
                let (place, counted_until) = known.entry(class).or_insert_with(|| {
                    rows.push((class, Sums::default()));
                    (rows.len() as u32 - 1, 0)
                });
                let sums = &mut rows[*place as usize].1;
                sums.own += self.own[node];
                sums.with_recursion += self.totals[node].value;
                if node as u32 >= *counted_until {
                    sums.cumulative += self.totals[node];
                    *counted_until = self.tree.end(node as u32);
                }
            }
        })
        .await;
        rows
    }
}
