//! What DevTools works out by following edges, before it computes dominators.

use std::collections::VecDeque;

use fixedbitset::FixedBitSet;

use super::graph::{ATTACHED, DETACHED, EdgeType, Graph, Kind};
use crate::base::steps::{Pace, in_chunks};

const EDGES_PER_PAUSE: usize = 1 << 17;

/// Marks all that marked nodes reach.
///
/// Nodes take their turn in file order, which reads the columns front to back; those that are marked after their
/// turn wait in a queue, where each one's cache misses overlap with those of the next.
struct Flood {
    marks: FixedBitSet,
    next: usize,
    late: VecDeque<u32>,
}

impl Flood {
    async fn run(
        graph: &Graph,
        marks: FixedBitSet,
        admits: impl Fn(EdgeType, usize) -> bool,
        pace: &Pace,
    ) -> FixedBitSet {
        let mut flood =
            Self { next: if marks.is_clear() { graph.node_count() } else { 0 }, marks, late: VecDeque::new() };
        while flood.advance(graph, &admits) {
            pace.pause(flood.next as f64 / graph.node_count() as f64).await;
        }
        flood.marks
    }

    /// Answers whether there is more to do after a pause.
    #[inline(never)]
    fn advance(&mut self, graph: &Graph, admits: &impl Fn(EdgeType, usize) -> bool) -> bool {
        let (mut marks, mut next, mut work) = (std::mem::take(&mut self.marks), self.next, 0);
        let (count, edges) = (graph.node_count(), &graph.edges[..]);
        while work < EDGES_PER_PAUSE {
            let node = if next < count {
                next += 1;
                next - 1
            } else {
                let Some(node) = self.late.pop_front() else { break };
                node as usize
            };
            let range = if marks.contains(node) { graph.edge_range(node) } else { 0..0 };
            work += 1 + range.len();
            for (of_type, target) in edges[range].iter().map(|&edge| EdgeType::unpack(edge)) {
                if !marks.contains(target) && of_type.is_strong() && admits(of_type, target) {
                    marks.insert(target);
                    if target < next {
                        self.late.push_back(target as u32);
                    }
                }
            }
        }
        (self.marks, self.next) = (marks, next);
        work >= EDGES_PER_PAUSE
    }
}

/// The native nodes that belong to a DOM tree outside any document. The file marks only some of them.
pub(super) async fn detached(graph: &Graph, pace: &Pace) -> FixedBitSet {
    let [mut marked, mut attached, mut detached] = [(); 3].map(|()| FixedBitSet::with_capacity(graph.node_count()));
    in_chunks(graph.detachedness.len(), &pace.part(0.0, 0.2), &mut |marks| {
        for (node, state) in graph.detachedness[marks].iter().map(|&(node, state)| (node as usize, state)) {
            if graph.kinds[node] == Kind::Native {
                marked.insert(node);
                attached.set(node, state == ATTACHED);
                detached.set(node, state == DETACHED);
            }
        }
    })
    .await;
    if detached.is_clear() {
        return detached;
    }
    let is_open = |of_type, node: usize| {
        of_type != EdgeType::Hidden && graph.kinds[node] == Kind::Native && !marked.contains(node)
    };
    let attached = Flood::run(graph, attached, is_open, &pace.part(0.2, 0.8)).await;
    let admits = |of_type, node| is_open(of_type, node) && !attached.contains(node);
    Flood::run(graph, detached, admits, &pace.part(0.8, 1.0)).await
}

/// What the program's global objects reach. References into it from the engine or a debugger retain nothing.
pub(super) async fn page_owned(graph: &Graph, pace: &Pace) -> FixedBitSet {
    let mut marks = FixedBitSet::with_capacity(graph.node_count());
    for (of_type, node, _) in graph.strong_edges(graph.root as usize) {
        if of_type == EdgeType::Shortcut || (graph.kinds[node] == Kind::Synthetic && graph.is_user_root(node)) {
            marks.insert(node);
        }
    }
    Flood::run(graph, marks, |_, _| true, pace).await
}

const NO_OWNER: u32 = u32::MAX;
const SEVERAL_OWNERS: u32 = u32::MAX - 1;

/// Counts a backing store or other part of the engine in the size of the one object that it serves.
pub(super) async fn move_sizes_to_owners(graph: &mut Graph, pace: &Pace) {
    let (count, root) = (graph.node_count(), graph.root as usize);
    if !graph.strong_edges(root).any(|(_, node, _)| graph.is_user_root(node)) {
        return;
    }
    let mut parts = FixedBitSet::with_capacity(count);
    in_chunks(count, &pace.part(0.0, 0.1), &mut |nodes| {
        for node in nodes {
            let kind = graph.kinds[node];
            if matches!(kind, Kind::Hidden | Kind::Array)
                || kind == Kind::Native && graph.is_named(node, "system / ExternalStringData")
            {
                parts.insert(node);
            }
        }
    })
    .await;

    let (mut owners, mut changed) = (vec![NO_OWNER; count], Vec::new());
    in_chunks(count, &pace.part(0.1, 0.9), &mut |nodes| {
        for node in nodes.filter(|&node| !parts.contains(node)) {
            let mut next = Some((node, node as u32));
            // A part changes its owner at most twice.
            while let Some((holder, owner)) = next {
                for &edge in &graph.edges[graph.edge_range(holder)] {
                    let (of_type, part) = EdgeType::unpack(edge);
                    if parts.contains(part)
                        && of_type.is_strong()
                        && owners[part] != owner
                        && owners[part] != SEVERAL_OWNERS
                    {
                        owners[part] = if owners[part] == NO_OWNER { owner } else { SEVERAL_OWNERS };
                        changed.push(part);
                    }
                }
                next = changed.pop().map(|part| (part, owners[part]));
            }
        }
    })
    .await;

    in_chunks(count, &pace.part(0.9, 1.0), &mut |nodes| {
        for (part, owner) in nodes.map(|node| (node, owners[node] as usize)) {
            if owner < count && owner != root && graph.kinds[owner] != Kind::Synthetic {
                graph.sizes.set(owner, graph.sizes.get(owner).saturating_add(graph.sizes.get(part)));
                graph.sizes.set(part, 0);
            }
        }
    })
    .await;
}
