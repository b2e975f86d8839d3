//! From piles to rows: each is blamed, merged with those of the same blame, and weighed.

use fixedbitset::FixedBitSet;

use super::aliases::Aliases;
use super::ambiguity::{Ambiguity, is_shared};
use super::blame::Clues;
use super::ledger::Ledger;
use super::matching::Grouped;
use super::merge::merged;
use super::names::Reference;
use super::piles::{Finder, Pile};
use super::row::{Leak, LeakMembers, MAX_PILES, Population};
use super::shapes::is_of_thread;
use super::soft::soft_caches;
use super::weigh::{CROWD, Evidence, LeakKind};
use crate::base::steps::{Pace, in_chunks};
use crate::heap::{Above, Chain, Link, ObjectId, Tally};

pub(super) struct Judge<'a> {
    pub last: Grouped<'a>,
    pub ledger: Ledger,
    pub population: Population<'a>,
    pub live_bytes: i64,
}

/// The chain of one item of a pile, and the links from there to the program's first function or object in it.
struct Witness {
    links: Vec<Link>,
    below: Vec<Link>,
}

impl Judge<'_> {
    /// The number of intervals between the heaps.
    fn intervals(&self) -> i64 {
        if let Population::Since(earlier) = self.population { earlier.len() as i64 } else { 0 }
    }

    fn has_chosen_objects(&self) -> bool {
        matches!(self.population, Population::Objects(_))
    }

    pub async fn rows(&self, pace: &Pace) -> Vec<(Leak, Evidence)> {
        let Grouped { heap, groups } = self.last;
        let by_growth = !matches!(self.population, Population::Whole);
        let finder =
            Finder { last: self.last, ledger: &self.ledger, by_growth, with_flags: !self.has_chosen_objects() };
        let (piles, mut witnesses, mut wanted) = (finder.piles(MAX_PILES), Vec::new(), Vec::new());
        for pile in &piles {
            pace.pause(0.1).await;
            let witness = self.witness(pile);
            if let Some(Witness { links, below }) =
                witness.as_ref().filter(|_| self.kind(self.evidence(pile, true)) != LeakKind::Trivial)
            {
                wanted.extend(Chain { heap, links }.wanted_aliases(below));
            }
            witnesses.push(witness);
        }
        let aliases = Aliases::find(self.last, wanted, &pace.part(0.1, 0.6)).await;
        let mut rows = Vec::new();
        for (pile, witness) in piles.iter().zip(&witnesses) {
            rows.extend(self.row(pile, witness.as_ref(), &aliases));
            pace.pause(0.6).await;
        }
        let mut rows = merged(self.last, &rows);
        self.add_retained(&mut rows, &pace.part(0.6, 0.9)).await;
        self.settle_kinds(&mut rows);

        let soft = if self.has_chosen_objects() {
            Vec::new()
        } else {
            soft_caches(self.last, self.live_bytes as u64, &pace.part(0.9, 1.0)).await
        };
        for (group, mut leak) in soft {
            let links =
                heap.paths().and_then(|paths| paths.chain(heap, groups.list[groups.items_above(group)].example));
            leak.blame = links.map(|links| Chain { heap, links: &links }.blame());
            let evidence = Evidence { bytes: leak.now().bytes as i64, ..Evidence::default() };
            rows.retain(|(other, _)| other.members != leak.members || other.kind.is_leak());
            rows.push((leak, evidence));
        }
        rows
    }

    fn settle_kinds(&self, rows: &mut [(Leak, Evidence)]) {
        let piles_up = rows.iter().any(|&(_, evidence)| evidence.count.is_some() && self.kind(evidence).is_leak());
        for (leak, evidence) in rows {
            let swells = evidence.count.is_none() && evidence.trend == Some(LeakKind::Leak);
            let retained_bytes = leak.retained_bytes.filter(|_| matches!(leak.members, LeakMembers::Groups(_)));
            if piles_up && swells && retained_bytes.is_some_and(|bytes| is_shared(bytes, leak.now().bytes)) {
                evidence.ambiguity = Some(Ambiguity::Shared);
            }
            leak.kind = self.kind(*evidence);
            leak.ambiguity = evidence.ambiguity.filter(|_| leak.kind != LeakKind::Finished);
        }
    }

    fn witness(&self, pile: &Pile) -> Option<Witness> {
        let Grouped { heap, groups } = self.last;
        let is_under_subject = |&group: &usize| groups.upward(group).any(|above| above == pile.subject);
        let is_own_subject = groups.list[pile.subject].habit.own;
        let listener =
            pile.bundled_listener.or(pile.listener.filter(|group| !is_own_subject || !is_under_subject(group)));
        let end = self.ledger.example(self.last, listener.unwrap_or(pile.subject));
        let end = pile.flagged.first().copied().filter(|_| listener.is_none()).unwrap_or(end);
        let top_of = |object| groups.member_of(object).filter(|group| pile.tops.contains(group));
        let (item, mut below) = heap.links_below(end, &|object| top_of(object).is_some());
        let head = top_of(item).map(|top| &groups.list[top]).filter(|top| top.is_run).map(|top| top.example);
        let mut links = heap.paths()?.chain(heap, head.unwrap_or(item))?;
        if let Some(step) = (Chain { heap, links: &links })
            .item_above()
            .filter(|_| heap.flag(item).is_some() && pile.flagged.len() < CROWD as usize)
        {
            below.splice(..0, links.split_off(step + 1));
        }
        Some(Witness { links, below })
    }

    fn evidence(&self, pile: &Pile, is_own: bool) -> Evidence {
        let Grouped { heap, groups } = self.last;
        let bytes = match pile.gained_count {
            Some(count) if heap.info.sampled => {
                if pile.survivors > 0 {
                    pile.survivors as i64
                } else {
                    count
                }
            }
            _ if pile.flagged.is_empty() || heap.info.reuses_flagged && self.intervals() > 0 => pile.gained_bytes,
            _ if (pile.flagged.len() as u64) < groups.list[pile.subject].count => {
                heap.kept_together(&pile.flagged) as i64
            }
            _ => pile.bytes[pile.bytes.len() - 1].max(heap.kept_together(&pile.flagged) as i64),
        };
        Evidence {
            trend: pile.trend,
            ambiguity: pile.ambiguity.filter(|&why| why != Ambiguity::Temporary || !is_own),
            is_flagged: !pile.flagged.is_empty(),
            bytes,
            count: pile.gained_count,
            survivors: pile.survivors,
            is_own,
        }
    }

    fn kind(&self, evidence: Evidence) -> LeakKind {
        let (info, is_flagged) = (&self.last.heap.info, evidence.is_flagged);
        let is_open = evidence.ambiguity.is_some() && evidence.trend == Some(LeakKind::Leak);
        let trend = if is_open { Some(LeakKind::Grew) } else { evidence.trend };
        let kind = trend.filter(|_| self.intervals() > 0).unwrap_or(LeakKind::Suspect);
        if !info.reuses_flagged && evidence.is_finished(self.live_bytes) {
            LeakKind::Finished
        } else if self.has_chosen_objects() || info.sampled || is_flagged && !info.reuses_flagged {
            kind
        } else if evidence.is_trivial(self.intervals(), self.live_bytes)
            || self.intervals() > 0 && evidence.trend.is_none()
        {
            LeakKind::Trivial
        } else {
            kind
        }
    }

    fn row(&self, pile: &Pile, witness: Option<&Witness>, aliases: &Aliases) -> Option<(Leak, Evidence)> {
        let Grouped { heap, groups } = self.last;
        let (subject, paths) = (&groups.list[pile.subject], heap.paths()?);
        let reference = |group: usize| {
            let link = paths.link(groups.list[group].example)?;
            Some(Reference::of(heap, heap.link_source(link)?, link.0)).filter(|name| name.is_own(heap))
        };
        let inner = pile
            .inner
            .and_then(|inner| groups.upward(inner).take_while(|&group| group != pile.subject).find_map(reference));
        let blame = witness.map(|Witness { links, below }| {
            Chain { heap, links }.blame_with(Clues { groups: Some(groups), aliases: Some(aliases), below, inner })
        });
        let evidence = self.evidence(
            pile,
            subject.habit.own || !pile.flagged.is_empty() || blame.as_ref().is_some_and(|blame| blame.is_own),
        );

        let tallies = self.ledger.series(pile.subject).zip(&pile.bytes).skip(usize::from(self.intervals() == 0));
        let mut history: Vec<_> =
            tallies.map(|(entry, &bytes)| Tally { count: entry.count as u64, bytes: bytes as u64 }).collect();
        let (now, subjects) = (history.last_mut()?, vec![pile.subject]);
        let members = match pile.flagged.len() as u64 {
            0 if now.count == 0 => LeakMembers::Machinery(subjects),
            0 => LeakMembers::Groups(subjects),
            count => {
                now.bytes = if count < now.count { heap.kept_together(&pile.flagged) } else { now.bytes };
                now.count = count;
                LeakMembers::Flagged(subjects)
            }
        };
        now.count = now.count.max(1);
        let root = &groups.list[groups.upward(pile.subject).last()?];
        let is_threads = matches!(root.above, Above::Root(root) if is_of_thread(heap.root(root).kind));
        let holders = groups.upward(pile.subject).filter(|&group| group != pile.subject || subject.parent().is_none());
        let threads =
            holders.map(|group| groups.list[group].holders).chain([subject.holders]).min().filter(|_| is_threads);
        let links = witness.iter().flat_map(|witness| witness.links.iter().chain(&witness.below));
        let leak = Leak {
            kind: self.kind(evidence),
            ambiguity: None,
            members,
            example: pile.flagged.first().copied().unwrap_or(self.ledger.example(self.last, pile.subject)),
            history,
            retained_bytes: None,
            blame,
            known_leak: links.filter(|_| !heap.info.known_leaks.is_empty()).find_map(|&link| heap.known_leak(link)),
            threads: threads.unwrap_or(0).into(),
        };
        Some((leak, evidence))
    }

    async fn add_retained(&self, rows: &mut [(Leak, Evidence)], pace: &Pace) {
        let Grouped { heap, groups } = self.last;
        let Some(dominators) = heap.dominators().filter(|_| !self.has_chosen_objects()) else { return };
        let mut row_of = vec![None; groups.list.len()];
        for (row, (leak, _)) in rows.iter().enumerate() {
            if let LeakMembers::Groups(members) | LeakMembers::Flagged(members) = &leak.members {
                let is_flagged = matches!(leak.members, LeakMembers::Flagged(_));
                members.iter().for_each(|&group| row_of[group] = Some((row as u16, is_flagged)));
            }
        }
        let row = |object| {
            let (row, is_flagged) = row_of[groups.member_of(object)?]?;
            (!is_flagged || heap.flag(object).is_some()).then_some(usize::from(row))
        };
        // The tree's order jumps about the heap. A bit for each object stays in the cache, where its group does not.
        let mut in_rows = FixedBitSet::with_capacity(heap.node_count());
        in_chunks(heap.node_count(), &pace.part(0.0, 0.3), &mut |range| {
            for object in range {
                if groups.member_of(ObjectId(object as u32)).is_some_and(|group| row_of[group].is_some()) {
                    in_rows.insert(object);
                }
            }
        })
        .await;
        let class_of = |object: ObjectId| if in_rows.contains(object.index()) { row(object) } else { None };
        let retained = dominators.retained_by_class(rows.len(), class_of, &pace.part(0.3, 1.0)).await;
        rows.iter_mut().zip(retained).for_each(|((leak, _), bytes)| leak.retained_bytes = Some(bytes));
    }
}
