//! The kinds and names of a snapshot's nodes, in less room than a number for each.

use super::graph::{KINDS, Kind};
use crate::base::steps::{Pace, in_chunks};
use crate::heap::ObjectId;

const CODES: usize = 256;
const RUN_NODES: usize = 64;

/// One node in this many has a vote on the common names. A prime, so that no pattern of allocations keeps in step.
const VOTER_SPACING: usize = 61;

/// The kind and name of each node, in a byte for those that share both with many others, as instances of a class do.
#[derive(Default)]
pub(super) struct NodeNames {
    codes: Vec<u8>,
    /// By code. The first codes are bare kinds, whose nodes have their names in `rare`.
    common: Vec<(Kind, u32)>,
    rare: Vec<u32>,
    /// For each run of nodes, the length of `rare` before it.
    rare_before: Vec<u32>,
}

/// The code that they have if they are common.
#[inline(always)]
fn code_of(kind: Kind, name: u32) -> usize {
    let hash = (name ^ (kind as u32) << 24).wrapping_mul(0x9e37_79b1) >> 16;
    KINDS.len() + ((hash as usize * (CODES - KINDS.len())) >> 16)
}

impl NodeNames {
    pub async fn new(kinds: Vec<Kind>, mut names: Vec<u32>, pace: &Pace) -> Self {
        let mut common: Vec<_> = (0..CODES).map(|code| (KINDS[code % KINDS.len()].0, 0)).collect();
        // A pair that has most of the votes for its code ends up with it.
        let mut leads = [0u32; CODES];
        for voter in (0..kinds.len()).step_by(VOTER_SPACING).map(|node| (kinds[node], names[node])) {
            let code = code_of(voter.0, voter.1);
            if leads[code] == 0 {
                common[code] = voter;
            }
            leads[code] = if common[code] == voter { leads[code] + 1 } else { leads[code] - 1 };
        }
        let (mut codes, mut rare_count) = (vec![0; kinds.len()], 0);
        let mut rare_before = Vec::with_capacity(kinds.len().div_ceil(RUN_NODES));
        in_chunks(kinds.len(), pace, &mut |nodes| {
            for node in nodes {
                if node.is_multiple_of(RUN_NODES) {
                    rare_before.push(rare_count as u32);
                }
                let (kind, name) = (kinds[node], names[node]);
                let is_common = common[code_of(kind, name)] == (kind, name);
                codes[node] = if is_common { code_of(kind, name) as u8 } else { kind as u8 };
                names[rare_count] = name;
                rare_count += usize::from(!is_common);
            }
        })
        .await;
        names.truncate(rare_count);
        names.shrink_to_fit();
        Self { codes, common, rare: names, rare_before }
    }

    #[inline]
    pub fn kind(&self, node: ObjectId) -> Kind {
        self.codes.get(node.index()).map_or(Kind::Unknown, |&code| self.common[usize::from(code)].0)
    }

    /// The index of a string.
    pub fn name(&self, node: ObjectId) -> u32 {
        let (node, is_rare) = (node.index(), |code: u8| usize::from(code) < KINDS.len());
        match self.codes.get(node) {
            None => u32::MAX,
            Some(&code) if !is_rare(code) => self.common[usize::from(code)].1,
            Some(_) => {
                let earlier: u8 =
                    self.codes[node - node % RUN_NODES..node].iter().map(|&it| u8::from(is_rare(it))).sum();
                self.rare[self.rare_before[node / RUN_NODES] as usize + usize::from(earlier)]
            }
        }
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::steps::run;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_node_keeps_its_kind_and_name(
            nodes in prop::collection::vec((0..KINDS.len(), prop_oneof![0..2u32, any::<u32>()]), 0..3000),
        ) {
            let (kinds, names): (Vec<_>, Vec<_>) = nodes.iter().map(|&(kind, name)| (KINDS[kind].0, name)).unzip();
            let packed = run(async |pace| NodeNames::new(kinds.clone(), names.clone(), pace).await);
            for (node, expected) in (0..).map(ObjectId).zip(kinds.into_iter().zip(names)) {
                prop_assert_eq!((packed.kind(node), packed.name(node)), expected);
            }
        }
    }
}
