//! One occurrence against its peers: the causes, the two call trees, and what to blame.

use super::answer::{Branch, Cause, Evidence, Place};
use super::keys::Key;
use super::occurrence::Occurrence;
use super::peers::Baseline;
use super::weigh::{Node, Scale, Sum, TOP, Weights};
use super::{waiting, words};
use crate::base::sort;
use crate::profile::analysis::is_platform_code;
use crate::query::prelude::*;

const MAX_BRANCHES: usize = 120;

/// A branch that takes less than one part in this many, and did so in the peers, is left out.
const SHOWN_PART: i64 = 200;

/// With less excess than one part in this many of its length, it is like its peers, and all its time is explained.
const SLOWER_PART: i64 = 10;

/// One name is blamed if it has one part in this many of what is to be explained, and another is named beside it if
/// that has one part in so many.
const BLAMED_PART: i64 = 3;
const NAMED_PART: i64 = 6;

pub struct Comparison<'a> {
    pub scale: &'a Scale<'a>,
    pub occurrence: &'a Occurrence<'a>,
    pub weights: &'a Weights,
    pub baseline: &'a Baseline,
}

/// Something that took a part of the time to be explained.
#[derive(Clone)]
pub struct Share {
    pub key: Key,
    pub node: Node,
    pub ns: i64,
    pub name: String,
}

#[derive(Default)]
pub struct Blame {
    /// Largest first; none if the time is spread over many names.
    pub shares: Vec<Share>,
    /// Where the first share is a branch with all below it, its largest children.
    pub within: Vec<Share>,
    /// The program's own function or slice above the first share, where that alone would say little.
    pub caller: Option<String>,
}

impl Comparison<'_> {
    /// `None` unless it is slower than its peers.
    pub fn excess_ns(&self) -> Option<i64> {
        let duration_ns = self.occurrence.duration_ns();
        Some(duration_ns - self.baseline.typical_ns()?).filter(|&ns| ns > 0 && ns >= duration_ns / SLOWER_PART)
    }

    /// Its excess or, without one, all of it.
    pub fn explained_ns(&self) -> i64 {
        self.excess_ns().unwrap_or(self.occurrence.duration_ns())
    }

    /// One slice of a series keeps its number.
    fn name(&self, key: Key, sum: &Sum) -> String {
        let Scale { trace, keys, .. } = *self.scale;
        let only =
            sum.largest.filter(|_| sum.count == 1 && keys.is_series(key)).and_then(|id| trace.timeline.slice(id));
        only.map_or_else(|| keys.name(trace, key).into_owned(), |slice| trace.timeline.name_of(slice.label).to_owned())
    }

    fn place_and_color(&self, key: Key, sum: &Sum) -> (Option<Place>, Option<u32>) {
        let Scale { trace, keys, threads, .. } = *self.scale;
        if keys.evidence(key) == Evidence::Pause {
            let pauses = self.occurrence.parts().iter().flat_map(|part| threads.pauses_in(trace, part));
            let own = pauses.filter(|pause| keys.of_pause(pause.name) == key);
            let longest = own.max_by_key(|pause| pause.time.to - pause.time.from);
            return (longest.map(|pause| Place::of_pause(trace, pause)), None);
        }
        let slice = sum.largest.and_then(|id| trace.timeline.slice(id));
        let color = slice.and_then(|slice| trace.timeline.labels.get(slice.label).color);
        (sum.largest.and_then(|id| Place::of_ref(&trace.timeline, id)), color)
    }

    pub fn causes(&self, limit: usize) -> Vec<Cause> {
        let Scale { trace, keys, .. } = *self.scale;
        let mut rows: Vec<_> = self.weights.by_key.iter().collect();
        sort::by_numbers(&mut rows, |(key, sum)| (self.baseline.of_key(*key).ns - sum.ns, -sum.ns));
        let cause = |&(key, ref sum): &(Key, Sum)| {
            let (usual, (place, color)) = (self.baseline.of_key(key), self.place_and_color(key, sum));
            Cause {
                name: self.name(key, sum),
                color,
                source: keys.source(trace, key).map(str::to_owned),
                from: keys.evidence(key),
                self_ns: Ns(sum.ns),
                typical_self_ns: Ns(usual.ns),
                excess_ns: Ns(sum.ns - usual.ns),
                count: sum.count.into(),
                typical_count: usual.count,
                place,
            }
        };
        rows.into_iter().take(limit).map(cause).collect()
    }

    /// By node; those of the peers alone are empty.
    fn totals(&self) -> Vec<Sum> {
        let mut totals = vec![Sum::default(); self.scale.node_count()];
        self.weights.by_node.iter().for_each(|&(node, sum)| totals[node as usize] = sum);
        totals
    }

    pub fn tree(&self) -> Vec<Branch> {
        let (&Scale { trace, keys, .. }, totals) = (self.scale, self.totals());
        let both = |node: Node| (totals[node as usize].ns, self.baseline.of_node(node).ns);
        let size = |node: Node| both(node).0.max(both(node).1);
        // No node is larger than its parent, or older, so the largest come with all their ancestors.
        let least_ns = (size(TOP) / SHOWN_PART).max(1);
        let mut shown: Vec<_> = (1..totals.len() as Node).filter(|&node| size(node) >= least_ns).collect();
        sort::by_numbers(&mut shown, |&node| (-size(node), node.into()));
        shown.truncate(MAX_BRANCHES);
        sort::by_numbers(&mut shown, |&node| (both(node).0 - both(node).1, size(node)));

        let children = |parent, depth| {
            shown.iter().filter(move |&&node| self.scale.parent(node) == parent).map(move |&node| (node, depth))
        };
        let (mut branches, mut pending) = (Vec::new(), Vec::from_iter(children(TOP, 0)));
        while let Some((node, depth)) = pending.pop() {
            let (key, sum, usual) = (self.scale.key(node), &totals[node as usize], self.baseline.of_node(node));
            let (place, color) = self.place_and_color(key, sum);
            branches.push(Branch {
                depth,
                name: self.name(key, sum),
                color,
                source: keys.source(trace, key).map(str::to_owned),
                from: keys.evidence(key),
                total_ns: Ns(sum.ns),
                typical_total_ns: Ns(usual.ns),
                count: sum.count.into(),
                typical_count: usual.count,
                place,
            });
            pending.extend(children(node, depth + 1));
        }
        branches
    }

    /// As it reads in a sentence.
    fn spoken(&self, key: Key, sum: &Sum) -> String {
        let (name, source) = (self.name(key, sum), self.scale.keys.source(self.scale.trace, key));
        let Some(file) = source.map(words::file_name).filter(|file| file.find(':') > Some(0)) else {
            return words::short(&name);
        };
        // The column tells apart functions without a name, and those of minified code.
        let line =
            &file[..file.match_indices(':').nth(1).filter(|_| name.len() > 2).map_or(file.len(), |colon| colon.0)];
        match name.strip_suffix(line) {
            Some(name) => format!("{name}{file}"),
            None => format!("{} ({line})", words::short(&name)),
        }
    }

    /// A name if one took a good part; else the innermost branch that took most; else the two largest names.
    pub fn blame(&self) -> Blame {
        let (whole_ns, is_slower) = (self.explained_ns(), self.excess_ns().is_some());
        let of_key = |&(key, sum): &(Key, Sum)| sum.ns - if is_slower { self.baseline.of_key(key).ns } else { 0 };
        let of_node = |&(node, sum): &(Node, Sum)| sum.ns - if is_slower { self.baseline.of_node(node).ns } else { 0 };
        let nodes = &self.weights.by_node[1..];
        let share =
            |key, node, sum: &Sum, ns: i64| Share { key, node, ns: ns.min(whole_ns), name: self.spoken(key, sum) };
        let branch = |row: &(Node, Sum)| share(self.scale.key(row.0), row.0, &row.1, of_node(row));
        let named = |row: &(Key, Sum)| {
            let node = nodes.iter().filter(|(node, _)| self.scale.key(*node) == row.0).max_by_key(|row| of_node(row));
            share(row.0, node.map_or(TOP, |node| node.0), &row.1, of_key(row))
        };
        let two_largest = |mut rows: Vec<&'_ (u32, Sum)>, size: &dyn Fn(&(u32, Sum)) -> i64| {
            rows.retain(|row| size(row) > 0 && size(row) >= whole_ns / NAMED_PART);
            sort::by_numbers(&mut rows, |row| (-size(row), 0));
            rows.into_iter().take(2).copied().collect::<Vec<_>>()
        };

        let names = two_largest(self.weights.by_key.iter().collect(), &of_key);
        let mut blame = Blame { shares: names.iter().map(named).collect(), ..Blame::default() };
        if blame.shares.first().is_none_or(|first| first.ns < whole_ns / BLAMED_PART) {
            // Two nodes that each hold most of it are on one path, unless the excess of others is negative.
            let major = nodes.iter().filter(|row| of_node(row) > whole_ns / 2 && !self.is_itself(row.0));
            if let Some(row) = major.max_by_key(|row| self.scale.upwards(row.0).count()) {
                let children = nodes.iter().filter(|child| self.scale.parent(child.0) == row.0);
                blame.within = two_largest(children.collect(), &of_node).iter().map(branch).collect();
                blame.shares = vec![branch(row)];
            }
        }
        // Parts that ran side by side can add up to more than the whole.
        if blame.shares.iter().map(|share| share.ns).sum::<i64>() > whole_ns + whole_ns / SLOWER_PART {
            blame.shares.truncate(1);
        }
        blame.caller = blame.shares.first().and_then(|first| self.caller(first));
        blame
    }

    /// The function that has most of what was sampled, however little that is.
    pub fn most_sampled(&self) -> Option<String> {
        let sampled = self.weights.by_key.iter().filter(|(key, _)| self.scale.keys.evidence(*key) == Evidence::Samples);
        let (key, sum) = sampled.clone().max_by_key(|(_, sum)| sum.ns)?;
        (sum.ns > sampled.map(|(_, sum)| sum.ns).sum::<i64>() / 2).then(|| self.spoken(*key, sum))
    }

    /// Whether a node stands for the very slice that is explained.
    pub fn is_itself(&self, node: Node) -> bool {
        let own = self.occurrence.whole.root.filter(|_| self.occurrence.work.is_empty());
        own.is_some()
            && self.scale.parent(node) == TOP
            && self.scale.keys.evidence(self.scale.key(node)) != Evidence::Gap
    }

    fn caller(&self, share: &Share) -> Option<String> {
        let Scale { trace, keys, .. } = *self.scale;
        let is_sampled = |key| keys.evidence(key) == Evidence::Samples;
        let says_little = |key| {
            let (name, source) = (keys.name(trace, key), keys.source(trace, key));
            // A JavaScript engine's own functions have no source; nor have Java's, but those have a package.
            let is_built_in = source.is_none() && !name.contains(['.', ':']);
            waiting::is_wait(&name) || is_sampled(key) && (is_built_in || is_platform_code(&name, source.unwrap_or("")))
        };
        let mut above = self.scale.upwards(share.node).skip(1).filter(|&node| !self.is_itself(node)).peekable();
        let is_called_by_code = above.peek().is_some_and(|&node| is_sampled(self.scale.key(node)));
        if !(says_little(share.key) || is_called_by_code && keys.evidence(share.key) == Evidence::Slices) {
            return None;
        }
        let node = above.find(|&node| !says_little(self.scale.key(node)))?;
        let (_, sum) = self.weights.by_node.iter().find(|row| row.0 == node)?;
        Some(self.spoken(self.scale.key(node), sum))
    }
}
