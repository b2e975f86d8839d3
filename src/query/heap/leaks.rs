//! Leak suspects: of one heap, by growth between two, or among the objects made in a range of time.

use super::Subject;
use super::chain::{ChainAnswer, ChainStep, Found};
use super::objects::Selection;
use super::rows::{ChainRoot, ObjectRow};
use crate::base::text::{byte_size, grouped};
use crate::heap::{Leak, LeakMembers, Population, Rules, find_leaks};
use crate::query::prelude::*;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LeaksQuery {
    pub heap: Option<usize>,
    /// The same as `heap` gives the suspects of that heap alone.
    pub base: Option<usize>,
    /// With a range, the objects made in it that are alive in `heap`; `base` then plays no part.
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    /// Leaves `steps` empty.
    pub brief: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Leaks {
    pub total: u64,
    pub rows: Vec<LeakRow>,
    pub heap: usize,
    /// The heap that was compared with, if any.
    pub base: Option<usize>,
    /// What limits this answer, as a sentence.
    pub note: Option<String>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct LeakRow {
    #[serde(rename = "type")]
    pub type_name: String,
    pub count: u64,
    /// Null without retained sizes, and for a range of time.
    pub retained_bytes: Option<u64>,
    /// `retainedBytes`, or else the size of the objects, or samples, whose chain runs through these.
    pub bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count_delta: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes_delta: Option<i64>,
    pub sentence: String,
    /// What the program would have to let go of.
    pub blame: Option<String>,
    /// Why these objects should be dead.
    pub flag: Option<String>,
    pub own: bool,
    /// The object whose chain this is.
    pub example: ObjectRow,
    pub root: Option<ChainRoot>,
    pub steps: Vec<ChainStep>,
    /// The folded chain, a line each.
    pub text: Vec<String>,
    /// For `heapHistory`.
    pub group: Option<usize>,
    /// For a range of time, `objects` needs that range too.
    pub select: Selection,
}

impl Query for LeaksQuery {
    type Answer = Leaks;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<Leaks> {
        let has_range = self.from_ns.is_some() || self.to_ns.is_some();
        let subject = Subject::choose(trace, self.heap, has_range)?;
        let heap = subject.heap;
        // Each dump of samples repeats or replaces those before it, so their growth is shown only on request.
        let compares = !has_range && (self.base.is_some() || !heap.info.sampled);
        let base = compares.then(|| subject.base(self.base)).transpose()?.filter(|base| base.index != subject.index);
        if has_range && heap.allocations().is_empty() {
            return Err(Error::not_found(format!("heap {} does not say when its objects were made", subject.index)));
        }
        let find = async {
            let made: Vec<_> =
                subject.made_between(self.from_ns, self.to_ns).filter(|_| has_range).map(|made| made.0).collect();
            let population = if has_range {
                Population::Objects(&made)
            } else {
                base.map_or(Population::Whole, |base| Population::Since(base.heap))
            };
            Ok(find_leaks(heap, population, &pace.part(0.0, 0.8)).await)
        };
        let key = (subject.index, base.map(|base| base.index), self.from_ns, self.to_ns);
        let leaks = trace.cache.get(key, find).await?;

        let page = &leaks[Paging::new(self.offset, self.limit).range(leaks.len())];
        let mut searched = None;
        if heap.has_edges() && heap.paths().is_none() && !page.is_empty() {
            let examples: Vec<_> = page.iter().map(|leak| leak.example).collect();
            searched = Some(heap.search(&Rules::default(), &examples, &pace.part(0.8, 1.0)).await?);
        }
        let steps = Paging { offset: 0, limit: if self.brief == Some(true) { 0 } else { usize::MAX } };
        let mut rows = Vec::new();
        for leak in page {
            let found = Found::new(heap, heap.paths().or(searched.as_ref()), leak.example);
            rows.push(leak_row(subject, leak, subject.chain_answer(&found, steps), has_range));
            pace.pause(1.0).await;
        }
        let note = note(subject, base).map(str::to_owned).or(heap.info.incomplete.clone());
        Ok(Leaks { total: leaks.len() as u64, rows, heap: subject.index, base: base.map(|base| base.index), note })
    }
}

fn note(subject: Subject, base: Option<Subject>) -> Option<&'static str> {
    let mut heaps = [subject].into_iter().chain(base).map(|subject| subject.heap);
    let has_chains = |other: Subject| other.heap.info.sampled && !other.heap.holds().is_empty();
    if subject.heap.info.sampled && !has_chains(subject) && Subject::all(subject.trace).any(has_chains) {
        Some("These samples were dumped without their chains; another heap of this recording has them.")
    } else if subject.heap.info.sampled {
        Some("These are samples, not a whole heap: counts and sizes are lower bounds, and there are no retained sizes.")
    } else if heaps.clone().any(|heap| heap.paths().is_none()) {
        Some("At the memory limit, each row is a whole type with the chain of its largest object.")
    } else {
        let note =
            "At the memory limit there are no retained sizes: a row counts the bytes whose chain runs through it.";
        heaps.any(|heap| heap.dominators().is_none()).then_some(note)
    }
}

fn leak_row(subject: Subject, leak: &Leak, chain: ChainAnswer, has_range: bool) -> LeakRow {
    let (select, group) = match leak.members {
        LeakMembers::Group(group) => (Selection::Groups(vec![group]), Some(group)),
        LeakMembers::Machinery(group) => (Selection::Around(vec![group]), Some(group)),
        LeakMembers::Flagged(group) => (Selection::Flagged(vec![group]), Some(group)),
        LeakMembers::Type => (Selection::Type(subject.heap.name(subject.heap.row_of(leak.example)).to_owned()), None),
    };
    let mut row = LeakRow {
        type_name: if let Selection::Type(name) = &select { name.clone() } else { chain.object.type_name.clone() },
        count: leak.count,
        retained_bytes: leak.is_retained.then_some(leak.bytes),
        bytes: leak.bytes,
        count_delta: leak.growth.map(|growth| growth.count),
        bytes_delta: leak.growth.map(|growth| growth.bytes),
        sentence: String::new(),
        blame: chain.blame,
        flag: chain.object.flag.clone(),
        own: chain.object.own,
        example: chain.object,
        root: chain.root,
        steps: chain.steps,
        text: chain.text,
        group,
        select,
    };
    row.sentence = sentence(&row, subject.heap.info.sampled, has_range);
    row
}

fn sentence(row: &LeakRow, sampled: bool, has_range: bool) -> String {
    let what = row.flag.as_ref().map_or(row.type_name.clone(), |flag| format!("{} ({flag})", row.type_name));
    let (count, size, is_one) = (grouped(row.count), byte_size(row.bytes), row.count == 1);
    let held = match (&row.blame, row.group) {
        (Some(blame), Some(_)) => format!("held by {blame}"),
        (Some(blame), None) => format!("the largest held by {blame}"),
        (None, _) => "with no chain to show".to_owned(),
    };
    let Some((more, more_bytes)) = row.count_delta.zip(row.bytes_delta) else {
        let verb = match (row.retained_bytes, is_one) {
            (Some(_), true) => "retains",
            (Some(_), false) => "retain",
            (None, true) => "accounts for",
            (None, false) => "account for",
        };
        let (made, unit) =
            (if has_range { " made in this range" } else { "" }, if sampled { " of samples" } else { "" });
        return format!("{count} {what}{made} {verb} {size}{unit}, {held}.");
    };
    let change = format!("{}{}", if more_bytes < 0 { '−' } else { '+' }, byte_size(more_bytes.unsigned_abs()));
    match (more > 0, &row.blame, row.group) {
        (true, Some(blame), Some(_)) => {
            format!("{} more {what} under {blame}: {change}, now {count}.", grouped(more as u64))
        }
        (true, ..) => format!("{} more {what}, {held}: {change}, now {count}.", grouped(more as u64)),
        (false, ..) => format!("{count} {what} {held} grew: {change}, now {size}."),
    }
}
