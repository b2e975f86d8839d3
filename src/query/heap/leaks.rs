//! The verdict and its rows: of one heap, by growth through several, or among the objects made in a range of time.

mod words;

use super::Subject;
use super::chain::{ChainAnswer, ChainStep, Found};
use super::objects::Selection;
use super::rows::{ChainRoot, ObjectRow};
use crate::base::disclosure::withholding_if;
use crate::heap::{Findings, Heap, Leak, LeakKind, LeakMembers, Population, Rules, Tally, Verdict, find_leaks};
use crate::query::Paging;
use crate::query::prelude::*;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LeaksQuery {
    pub heap: Option<usize>,
    /// Every heap from this one to `heap` is weighed. The same as `heap` gives the suspects of that heap alone.
    pub base: Option<usize>,
    /// With a range, the objects made in it that are alive in `heap`; `base` then plays no part.
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    /// With a range: made on these tracks' threads.
    pub tracks: Option<Vec<u32>>,
    /// Trivial rows too.
    pub all: Option<bool>,
    /// Only the rows with this key, trivial or not.
    pub key: Option<String>,
    /// Leaves `steps` empty.
    pub brief: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    /// False leaves out the program's data, such as map keys, for an answer that is to be passed on.
    pub with_values: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Leaks {
    pub verdict: Verdict,
    /// The verdict as a sentence.
    pub headline: String,
    pub total: u64,
    pub rows: Vec<LeakRow>,
    pub heap: usize,
    /// The first heap that was compared with, if any.
    pub base: Option<usize>,
    /// Those that were weighed, oldest first.
    pub heaps: Vec<usize>,
    pub live_bytes: u64,
    /// The trivial rows that are left out.
    pub folded: FoldedLeaks,
    /// What limits this answer, as a sentence.
    pub note: Option<String>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct FoldedLeaks {
    pub rows: usize,
    /// What they gained; in one heap, what they hold.
    pub bytes: u64,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LeakRow {
    pub kind: LeakKind,
    /// The same for this place whichever heaps are asked about.
    pub key: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub count: u64,
    /// What the `count` objects retain. Null without retained sizes, and for a range of time.
    pub retained_bytes: Option<u64>,
    /// Of all that piles up here: the objects, what they hold, and the entries and keys that hold them.
    pub bytes: u64,
    /// `bytes` as a part of the live heap, from 0 to 1.
    pub share: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count_delta: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_delta: Option<i64>,
    pub history: Vec<LeakInHeap>,
    pub sentence: String,
    /// What the program would have to let go of.
    pub blame: Option<String>,
    /// Why these objects should be dead.
    pub flag: Option<String>,
    /// Set if the platform is known to keep objects in this way.
    pub known_leak: Option<&'static str>,
    pub own: bool,
    /// The object whose chain this is: where the heaps tell, one that was made during the growth.
    pub example: ObjectRow,
    pub root: Option<ChainRoot>,
    pub steps: Vec<ChainStep>,
    /// The folded chain, a line each.
    pub text: Vec<String>,
    /// For a range of time, `objects` needs that range too.
    pub select: Selection,
}

impl LeakRow {
    /// Whether it makes the verdict `leak`.
    pub fn is_leak(&self) -> bool {
        self.kind.is_leak()
    }
}

#[derive(Debug, Serialize, Tsify)]
pub struct LeakInHeap {
    pub heap: usize,
    pub count: u64,
    pub bytes: u64,
}

impl Query for LeaksQuery {
    type Answer = Leaks;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Leaks> {
        withholding_if(self.with_values == Some(false), self.find(trace, pace)).await
    }
}

impl LeaksQuery {
    async fn find(self, trace: &OpenTrace, pace: &Pace) -> Result<Leaks> {
        let has_range = self.from_ns.is_some() || self.to_ns.is_some();
        let subject = Subject::choose(trace, self.heap, has_range)?;
        let heap = subject.heap;
        if has_range && heap.allocations().is_empty() {
            return Err(Error::not_found(format!("heap {} does not say when its objects were made", subject.index)));
        }
        // Each dump of samples repeats or replaces those before it, so their growth is shown only on request.
        let compares = !has_range && (self.base.is_some() || !heap.info.sampled);
        let (earlier, has_left_out) = if compares { subject.earlier(self.base)? } else { (Vec::new(), false) };
        let heaps: Vec<_> = earlier.iter().chain([&subject]).map(|weighed| weighed.index).collect();
        let find = async {
            let made = subject.made_between(self.from_ns, self.to_ns).take_while(|_| has_range);
            let is_wanted = subject.made_on(self.tracks.as_deref());
            let (made, earlier): (Vec<_>, Vec<_>) = (
                made.filter(|made| is_wanted(made.2)).map(|made| made.0).collect(),
                earlier.iter().map(|other| other.heap).collect(),
            );
            let population = match earlier.is_empty() {
                _ if has_range => Population::Objects(&made),
                true => Population::Whole,
                false => Population::Since(&earlier),
            };
            find_leaks(heap, population, &pace.part(0.0, 0.8)).await
        };
        let findings = trace.cache.get((heaps.clone(), self.from_ns, self.to_ns, self.tracks.clone()), find).await?;

        let is_shown = |leak: &&Leak| match &self.key {
            Some(wanted) => key(heap, leak) == *wanted,
            None => leak.kind != LeakKind::Trivial || self.all == Some(true),
        };
        let (shown, folded): (Vec<_>, Vec<_>) = findings.leaks.iter().partition(is_shown);
        let folded = folded.into_iter().filter(|leak| leak.kind == LeakKind::Trivial);
        let page = &shown[Paging::new(self.offset, self.limit).range(shown.len())];
        let mut searched = None;
        if heap.has_edges() && heap.paths().is_none() && !page.is_empty() {
            let examples: Vec<_> = page.iter().map(|leak| leak.example).collect();
            searched = Some(heap.search(&Rules::default(), &examples, &pace.part(0.8, 1.0)).await?);
        }
        let steps = Paging { offset: 0, limit: if self.brief == Some(true) { 0 } else { usize::MAX } };
        let mut rows = Vec::new();
        for leak in page {
            let chain =
                subject.chain_answer(&Found::new(heap, heap.paths().or(searched.as_ref()), leak.example), steps);
            let mut row = leak_row(heap, leak, chain, &heaps, findings.live_bytes);
            row.sentence = words::sentence(&row, leak, heap.info.sampled, has_range);
            rows.push(row);
            pace.pause(1.0).await;
        }
        let gain = |leak: &Leak| growth(leak).map_or(leak.now().bytes, |(_, bytes)| bytes.max(0) as u64);
        Ok(Leaks {
            verdict: findings.verdict,
            headline: words::headline(&findings, heaps.len(), has_range),
            total: shown.len() as u64,
            rows,
            heap: subject.index,
            base: earlier.first().map(|base| base.index),
            live_bytes: findings.live_bytes,
            folded: FoldedLeaks { rows: folded.clone().count(), bytes: folded.map(gain).sum() },
            note: note(subject, &findings, has_left_out).map(str::to_owned).or(heap.info.incomplete.clone()),
            heaps,
        })
    }
}

impl Subject<'_> {
    /// The heaps from `base` up to this one that can be compared with it, and whether the memory limit ruled out any.
    fn earlier(self, base: Option<usize>) -> Result<(Vec<Self>, bool)> {
        let base = base.map(|base| self.base(Some(base))).transpose()?;
        if let Some(base) = base.filter(|base| base.index > self.index) {
            return Ok((vec![base], false));
        }
        let between = Self::all(self.trace).take(self.index).skip(base.map_or(0, |base| base.index));
        let alike = between.filter(|other| other.heap.is_in_series_with(self.heap));
        let (mut earlier, left_out): (Vec<_>, Vec<_>) = alike.partition(|other| other.heap.is_counted_like(self.heap));
        // That nothing grew on the way out is no sign of levelling off, so the last two intervals count as one.
        if self.heap.info.is_at_exit && earlier.len() > 1 {
            earlier.pop();
        }
        Ok((earlier, !left_out.is_empty()))
    }
}

fn note(subject: Subject, findings: &Findings, has_left_out: bool) -> Option<&'static str> {
    let has_chains = |other: Subject| other.heap.info.sampled && !other.heap.holds().is_empty();
    if subject.heap.info.sampled && !has_chains(subject) && Subject::all(subject.trace).any(has_chains) {
        Some("These samples were dumped without their chains; another heap of this recording has them.")
    } else if subject.heap.info.sampled {
        Some("These are samples, not a whole heap: counts and sizes are lower bounds, and there are no retained sizes.")
    } else if has_left_out {
        Some("At the memory limit some heaps were read in less detail than others, and they are not compared.")
    } else if findings.is_by_type {
        Some("At the memory limit, each row is a whole type with the chain of its largest object.")
    } else {
        subject.heap.dominators().is_none().then_some("At the memory limit there are no retained sizes.")
    }
}

fn key(heap: &Heap, leak: &Leak) -> String {
    match &leak.blame {
        Some(blame) if blame.is_own => blame.key.clone(),
        blame => format!("{} {}", blame.as_ref().map_or("", |blame| &blame.key), heap.type_name(leak.example)),
    }
}

/// Of the count and the bytes, if there is more than one heap.
fn growth(leak: &Leak) -> Option<(i64, i64)> {
    let [first, .., now] = leak.history[..] else { return None };
    Some((now.count as i64 - first.count as i64, now.bytes as i64 - first.bytes as i64))
}

fn leak_row(heap: &Heap, leak: &Leak, chain: ChainAnswer, heaps: &[usize], live_bytes: u64) -> LeakRow {
    let select = match leak.members.clone() {
        LeakMembers::Groups(groups) => Selection::Groups(groups),
        LeakMembers::Machinery(groups) => Selection::Around(groups),
        LeakMembers::Flagged(groups) => Selection::Flagged(groups),
        LeakMembers::Type => Selection::Type(heap.shown_name(heap.row_of(leak.example)).to_owned()),
    };
    let (Tally { count, bytes }, (count_delta, bytes_delta)) = (leak.now(), growth(leak).unzip());
    let history = heaps[heaps.len() - leak.history.len()..].iter().zip(&leak.history);
    LeakRow {
        kind: leak.kind,
        key: key(heap, leak),
        type_name: if let Selection::Type(name) = &select { name.clone() } else { chain.object.type_name.clone() },
        count,
        retained_bytes: leak.retained_bytes,
        bytes,
        share: (bytes as f64 / (live_bytes + if leak.kind == LeakKind::Soft { bytes } else { 0 }).max(1) as f64)
            .min(1.0),
        count_delta,
        bytes_delta,
        history: history.map(|(&heap, &Tally { count, bytes })| LeakInHeap { heap, count, bytes }).collect(),
        sentence: String::new(),
        blame: leak.blame.as_ref().map(|blame| blame.text.clone()).or(chain.blame),
        flag: chain.object.flag.clone().filter(|_| matches!(select, Selection::Flagged(_))),
        known_leak: leak.known_leak,
        own: chain.object.own,
        example: chain.object,
        root: chain.root,
        steps: chain.steps,
        text: chain.text,
        select,
    }
}
