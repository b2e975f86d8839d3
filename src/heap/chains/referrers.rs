//! What refers to an object. No reverse index is kept: it would cost as much as the edges, and a scan is quick.

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::Pace;
use crate::heap::{Edge, Heap, Link, ObjectId, Reach, Role};

/// Edges compared between pauses.
const SCAN_EDGES: usize = 1 << 18;
const BLOCK_EDGES: usize = 64;

impl Heap {
    /// Its chain's link first; then roots, strong references from live objects, weak ones, and those from garbage.
    pub async fn referrers(&self, object: ObjectId, pace: &Pace) -> Result<Vec<Link>> {
        let on_chain = self.paths().and_then(|paths| paths.link(object));
        let holds = (0..self.holds.len()).filter(|&hold| self.holds[hold].object == object);
        let holds = holds.map(|hold| self.hold_link(hold)).filter(|&link| Some(link) != on_chain);
        let mut tiers = [on_chain.into_iter().chain(holds).collect(), Vec::new(), Vec::new()];
        let mut source = ObjectId(0);
        for (chunk, edges) in self.edges.chunks(SCAN_EDGES).enumerate() {
            let hits = |&edge: &u32| Edge(edge).target() == object;
            // Folded without an early exit, so that it compiles to vector instructions.
            let blocks = edges.chunks(BLOCK_EDGES).enumerate();
            for (block, edges) in blocks.filter(|(_, edges)| edges.iter().fold(false, |any, edge| any | hits(edge))) {
                let first = (chunk * SCAN_EDGES + block * BLOCK_EDGES) as u32;
                source = source.max(self.source(first));
                for (edge, _) in
                    (first..).zip(edges).filter(|&(edge, packed)| hits(packed) && on_chain != Some(Link(edge)))
                {
                    if !self.edges_of(source).contains(&edge) {
                        let next = ObjectId(source.0 + 1);
                        source = if self.edges_of(next).contains(&edge) { next } else { self.source(edge) };
                    }
                    if self.habit(source).role != Role::Grouping {
                        let is_live = self.reach(source) == Some(Reach::Strong);
                        let tier = if is_live { usize::from(self.edge(edge).kind().weakness().is_some()) } else { 2 };
                        tiers[tier].push(Link(edge));
                    }
                }
            }
            memory::need(tiers.iter().map(|tier| size_of_val(&tier[..]) as u64).sum())?;
            pace.pause((chunk * SCAN_EDGES) as f64 / self.edges.len() as f64).await;
        }
        let [mut links, weak, dead] = tiers;
        links.extend(weak.into_iter().chain(dead));
        Ok(links)
    }
}
