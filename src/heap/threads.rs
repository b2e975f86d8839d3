//! What each thread alone keeps alive.

use fixedbitset::FixedBitSet;

use crate::base::error::Result;
use crate::base::memory;
use crate::base::steps::{CHUNK, Pace, in_chunks};
use crate::heap::model::column::NONE;
use crate::heap::{Heap, Hold, ObjectId, RootKind};

/// Reached from several threads, or from a root that is no thread's.
const SHARED: u32 = NONE - 1;

/// Its owner, and its place on the stack of the walk, which doubles.
const BYTES_PER_OBJECT: u64 = 12;

/// The roots' entries of each of [`HeapInfo::threads`](crate::heap::HeapInfo::threads).
pub fn holds_by_thread(heap: &Heap) -> Result<Vec<Vec<Hold>>> {
    let thread_by_root = thread_by_root(heap);
    let of_threads = heap.holds().iter().filter(|hold| thread_by_root[hold.root.0 as usize] != SHARED);
    memory::need(2 * (of_threads.clone().count() * size_of::<Hold>()) as u64)?;
    let mut holds = vec![Vec::new(); heap.info.threads.len()];
    of_threads.for_each(|&hold| holds[thread_by_root[hold.root.0 as usize] as usize].push(hold));
    Ok(holds)
}

fn thread_by_root(heap: &Heap) -> Vec<u32> {
    let mut threads = vec![SHARED; heap.roots().len()];
    for (thread, index) in heap.info.threads.iter().zip(0..) {
        thread.roots.iter().for_each(|root| threads[root.0 as usize] = index);
    }
    threads
}

/// The objects that would be freed if a thread ended: those that its locals and its own object lead to, and nothing else.
/// Unlike a retained size, this counts what two of its locals hold together.
pub struct ThreadShares {
    thread_by_object: Vec<u32>,
    /// By thread.
    pub bytes: Vec<u64>,
}

impl ThreadShares {
    /// `None` without the whole graph, or the memory for it.
    pub async fn new(heap: &Heap, pace: &Pace) -> Option<Self> {
        memory::need(BYTES_PER_OBJECT * heap.node_count() as u64).ok().filter(|()| heap.dominators().is_some())?;
        let thread_by_object = spread_owners(heap, &pace.part(0.0, 0.9)).await;
        let mut bytes = vec![0; heap.info.threads.len()];
        in_chunks(heap.node_count(), &pace.part(0.9, 1.0), &mut |range| {
            for object in range {
                if let Some(total) = bytes.get_mut(thread_by_object[object] as usize) {
                    *total += heap.own_bytes(ObjectId(object as u32));
                }
            }
        })
        .await;
        Some(Self { thread_by_object, bytes })
    }

    pub fn is_kept_only_by(&self, object: ObjectId, thread: usize) -> bool {
        self.thread_by_object[object.index()] as usize == thread
    }
}

/// An object goes from no owner to one and then to [`SHARED`], so its edges are followed at most twice.
async fn spread_owners(heap: &Heap, pace: &Pace) -> Vec<u32> {
    let thread_by_root = thread_by_root(heap);
    let seeds =
        heap.holds().iter().map(|hold| (hold.object, thread_by_root[hold.root.0 as usize], heap.root(hold.root)));
    let (mut owners, mut stack) = (vec![NONE; heap.node_count()], Vec::new());
    // A thread's own object is its own, though its group or pool refers to it as long as it runs.
    let mut is_thread = FixedBitSet::with_capacity(heap.node_count());
    for (object, owner, _) in seeds.clone().filter(|(.., root)| root.kind == RootKind::Thread) {
        owners[object.index()] = owner;
        is_thread.insert(object.index());
        stack.push(object);
    }
    let offer = |object: ObjectId, offered: u32, owners: &mut [u32], stack: &mut Vec<ObjectId>| {
        let owner = &mut owners[object.index()];
        if *owner != offered && *owner != SHARED && !is_thread.contains(object.index()) {
            *owner = if *owner == NONE { offered } else { SHARED };
            stack.push(object);
        }
    };
    // A lock that is held, or a finalizer yet to run, does not keep an object for long after its thread.
    let is_passing = |kind| matches!(kind, RootKind::Stack | RootKind::Finalizer);
    for (object, owner, _) in seeds.filter(|(_, owner, root)| *owner != SHARED || !is_passing(root.kind)) {
        offer(object, owner, &mut owners, &mut stack);
    }
    let (mut work, mut pause_at) = (0, CHUNK);
    while let Some(object) = stack.pop() {
        let edges = heap.edges_of(object);
        work += 1 + edges.len();
        for edge in edges.map(|edge| heap.edge(edge)).filter(|edge| edge.kind().retains()) {
            offer(edge.target(), owners[object.index()], &mut owners, &mut stack);
        }
        if work >= pause_at {
            pause_at = work + CHUNK;
            pace.pause((work as f64 / (heap.node_count() + heap.edge_count()) as f64).min(1.0)).await;
        }
    }
    owners
}
