//! The samples that are looked at, and those that they are compared with.

use std::rc::Rc;

use crate::profile::analysis::{Reshaped, SampleSet, Weight, Weighted};
use crate::profile::{Series, StackId, TagsId};
use crate::query::prelude::*;

#[derive(Clone, Debug, PartialEq)]
pub struct Sides {
    pub own: SampleSet,
    pub base: Option<SampleSet>,
    /// Scales the base to the same sum.
    pub shares: bool,
}

impl Sides {
    /// Hands over each sample that the steps keep, with its node in their tree. Those of the base weigh in `base`.
    pub async fn scan(
        &self,
        trace: &OpenTrace,
        shape: &Reshaped,
        pace: &Pace,
        each: &mut dyn FnMut(&Series, StackId, TagsId, u32, Weight),
    ) {
        let (Self { own, base, shares }, profile) = (self, &trace.profile);
        let node_of = |stack| shape.node(profile.node_of(stack));
        let (mut sum, share) = (0.0, if base.is_some() { 0.5 } else { 1.0 });
        let add = |series: &Series, stack, tags, weight: Weight| {
            sum += weight.value;
            node_of(stack).inspect(|&node| each(series, stack, tags, node, weight));
        };
        profile.scan(own, &pace.part(0.0, share), add).await;
        let Some(base) = base else { return };
        // Shares are of all samples, so that a step does not change a function's share.
        let mut base_sum = 0.0;
        if *shares {
            profile.scan(base, &pace.part(share, share), |_, _, _, weight| base_sum += weight.value).await;
        }
        let factor = if base_sum == 0.0 { 1.0 } else { sum / base_sum };
        let add = |series: &Series, stack, tags, weight: Weight| {
            let weight = Weight { base: weight.value * factor, ..Weight::default() };
            node_of(stack).inspect(|&node| each(series, stack, tags, node, weight));
        };
        profile.scan(base, &pace.part(share, 1.0), add).await;
    }

    pub async fn weigh(&self, trace: &OpenTrace, shape: &Reshaped, pace: &Pace) -> Result<Weighted> {
        let mut own = Weighted::empty_weights(&shape.tree)?;
        self.scan(trace, shape, &pace.part(0.0, 0.6), &mut |_, _, _, node, weight| own[node as usize] += weight).await;
        Ok(Weighted::new(shape.tree.clone(), own, &pace.part(0.6, 1.0)).await)
    }

    /// The tree of functions as it is.
    pub async fn weighted(&self, trace: &OpenTrace, pace: &Pace) -> Result<Rc<Weighted>> {
        trace.cache.get(self.clone(), self.weigh(trace, &Reshaped::unchanged(trace.profile.tree.clone()), pace)).await
    }
}
