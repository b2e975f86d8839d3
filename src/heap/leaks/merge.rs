//! One leak, one row: piles that one change would mend are added up.

use hashbrown::HashMap;

use super::matching::Grouped;
use super::row::{Leak, LeakMembers};
use super::weigh::{Evidence, LeakKind, trend};
use crate::heap::{ChainGroups, Tally, by_weight};

/// Rows that blame the same field or listener become the heaviest of them, unless they hold different things and grew in
/// different ways. What only got bigger follows what got more numerous, as a cache's table follows its entries.
pub(super) fn merged(Grouped { heap, groups }: Grouped, rows: &[(Leak, Evidence)]) -> Vec<(Leak, Evidence)> {
    let rows = by_weight(rows, |(_, evidence)| evidence.weight());
    let (mut merged, mut places) = (Vec::<(Leak, Evidence)>::new(), HashMap::<String, Vec<usize>>::new());
    let start = |leak: &Leak| leak.blame.as_ref().and_then(|blame| blame.start);
    for (leak, evidence) in by_weight(&rows, |(_, evidence)| evidence.count.is_some().into()) {
        let is_alike = |other: &Leak| heap.row_of(other.example) == heap.row_of(leak.example);
        let takes = |&place: &usize| {
            let (other, total) = &merged[place];
            let is_table = evidence.count.is_none() && total.count.is_some() && !evidence.is_flagged;
            // Without a name of the program's, a place such as a table of handles may hold unrelated things.
            let is_named = leak.blame.as_ref().is_some_and(|blame| blame.is_own) && start(&leak) == start(other);
            is_alike(other)
                || is_named && (total.trend == evidence.trend && total.is_flagged >= evidence.is_flagged || is_table)
        };
        // All that keeps growing under one name has one cause.
        let lead = leak
            .blame
            .as_ref()
            .and_then(|blame| blame.lead.as_ref())
            .filter(|_| evidence.trend == Some(LeakKind::Leak));
        let names = leak
            .blame
            .iter()
            .flat_map(|blame| [Some(&blame.key), blame.listener.as_ref(), blame.handle.as_ref(), lead]);
        let place = names.clone().flat_map(|name| places.get(name?)).flatten().copied().find(takes);
        names.flatten().for_each(|name| places.entry(name.clone()).or_default().push(place.unwrap_or(merged.len())));
        match place {
            Some(place) => add(groups, is_alike(&merged[place].0), &mut merged[place], &leak, evidence),
            None => merged.push((leak, evidence)),
        }
    }
    merged
}

fn add(groups: &ChainGroups, is_alike: bool, (into, total): &mut (Leak, Evidence), leak: &Leak, evidence: Evidence) {
    // What the members hold is not counted with them, even if it has their type.
    let is_within = |inner: usize, outer: usize| groups.upward(inner).any(|above| above == outer);
    let is_counted = match (&mut into.members, &leak.members) {
        (LeakMembers::Groups(all), LeakMembers::Groups(more))
        | (LeakMembers::Flagged(all), LeakMembers::Flagged(more))
            if is_alike && !all.iter().any(|&group| is_within(more[0], group) || is_within(group, more[0])) =>
        {
            all.extend(more);
            true
        }
        _ => false,
    };
    for (sum, &more) in into.history.iter_mut().zip(&leak.history) {
        sum.add(Tally { count: if is_counted { more.count } else { 0 }, ..more });
    }
    // A list that is entered from several ends is split anew in each heap, and only its whole grows evenly.
    if let Some((count, more)) = total.count.zip(evidence.count).filter(|_| is_counted) {
        (total.count, total.survivors) = (Some(count + more), total.survivors + evidence.survivors);
        if total.trend != evidence.trend {
            total.trend = trend(into.history.iter().map(|tally| tally.count as i64));
        }
    }
    // A fair part that surely leaks settles the matter, unless it is only the table of the others.
    let is_sure = evidence.trend == Some(LeakKind::Leak) && evidence.ambiguity.is_none();
    if is_sure && 4 * evidence.bytes >= total.bytes && evidence.count.is_some() >= total.count.is_some() {
        total.ambiguity.take().inspect(|_| total.trend = evidence.trend);
    }
    total.bytes += evidence.bytes;
}
