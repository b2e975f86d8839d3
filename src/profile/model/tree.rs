//! Paths of numbers that share their beginnings: stacks of frames, of functions, or of the names of slices.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

/// The empty path.
pub const ROOT: u32 = 0;

/// Interned paths. A path's id is greater than its parent's.
#[derive(Debug)]
pub struct Paths {
    /// Each path's parent and last key.
    steps: Vec<(u32, u32)>,
    interned: HashTable<u32>,
    hasher: DefaultHashBuilder,
}

impl Default for Paths {
    fn default() -> Self {
        Self { steps: vec![(ROOT, 0)], interned: HashTable::new(), hasher: DefaultHashBuilder::default() }
    }
}

impl Paths {
    /// What a path takes while its tables double, and then in a [`CallTree`].
    pub const PATH_BYTES: u64 = 48;

    /// The path that goes on from `parent` by `key`.
    #[inline]
    pub fn child(&mut self, parent: u32, key: u32) -> u32 {
        let Self { steps, interned, hasher } = self;
        let hash = |(parent, key): (u32, u32)| hasher.hash_one(u64::from(parent) << 32 | u64::from(key));
        if let Some(&path) = interned.find(hash((parent, key)), |&path| steps[path as usize] == (parent, key)) {
            return path;
        }
        let path = steps.len() as u32;
        steps.push((parent, key));
        interned.insert_unique(hash((parent, key)), path, |&path| hash(steps[path as usize]));
        path
    }

    /// The root is counted.
    pub fn count(&self) -> usize {
        self.steps.len()
    }

    /// A path's parent and last key.
    #[inline]
    pub fn step(&self, path: u32) -> (u32, u32) {
        self.steps[path as usize]
    }

    /// A path's keys, the last first.
    pub fn keys(&self, path: u32) -> impl Iterator<Item = u32> {
        let paths = std::iter::successors(Some(path), |&path| Some(self.step(path).0));
        paths.take_while(|&path| path != ROOT).map(|path| self.step(path).1)
    }

    /// Frees what only [`Self::child`] needs; paths added later are not merged with these.
    pub(crate) fn seal(&mut self) {
        self.interned = HashTable::new();
        self.steps.shrink_to_fit();
    }

    /// The tree, and the node of each path.
    pub fn into_tree(mut self) -> (CallTree, Vec<u32>) {
        self.seal();
        let (steps, count) = (self.steps, |count: usize| vec![0; count]);
        let mut sizes = vec![1; steps.len()];
        (1..steps.len()).rev().for_each(|path| sizes[steps[path].0 as usize] += sizes[path]);
        let mut tree = CallTree { keys: count(steps.len()), parents: count(steps.len()), ends: count(steps.len()) };
        let mut node_by_path = count(steps.len());
        // A node's end moves on as its children take their places.
        tree.ends[0] = 1;
        for (path, &(parent, key)) in steps.iter().enumerate().skip(1) {
            let parent = node_by_path[parent as usize];
            let node = tree.ends[parent as usize];
            tree.ends[parent as usize] += sizes[path];
            (tree.keys[node as usize], tree.parents[node as usize], tree.ends[node as usize]) = (key, parent, node + 1);
            node_by_path[path] = node;
        }
        (tree, node_by_path)
    }
}

/// Nodes in the order of a walk: each is followed by all that lies below it.
#[derive(Debug)]
pub struct CallTree {
    keys: Vec<u32>,
    parents: Vec<u32>,
    ends: Vec<u32>,
}

impl Default for CallTree {
    fn default() -> Self {
        Paths::default().into_tree().0
    }
}

impl CallTree {
    /// The root is counted.
    pub fn count(&self) -> usize {
        self.keys.len()
    }

    #[inline]
    pub fn key(&self, node: u32) -> u32 {
        self.keys[node as usize]
    }

    #[inline]
    pub fn parent(&self, node: u32) -> u32 {
        self.parents[node as usize]
    }

    /// The first node that is neither this one nor below it.
    #[inline]
    pub fn end(&self, node: u32) -> u32 {
        self.ends[node as usize]
    }

    pub fn children(&self, node: u32) -> impl Iterator<Item = u32> {
        let within = move |child: u32| (child < self.end(node)).then_some(child);
        std::iter::successors(within(node + 1), move |&child| within(self.end(child)))
    }

    /// A node and those above it, without the root.
    pub fn upwards(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(Some(node), |&node| Some(self.parent(node))).take_while(|&node| node != ROOT)
    }
}
