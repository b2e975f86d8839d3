//! Why one object is alive.

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use super::Subject;
use super::holders::holder_name;
use super::rows::{AllocationRow, ChainRoot, ObjectRow};
use crate::base::disclosure::withholding_if;
use crate::base::steps::in_chunks;
use crate::base::text::{Needle, byte_size, grouped};
use crate::heap::{Chain, Heap, Holder, Holders, Line, Link, ObjectId, Paths, Reach, RootKind, Rules};
use crate::query::prelude::*;

/// Of more steps than this, the middle is left out. Nobody reads them, and three million take gigabytes as JSON.
const MAX_STEPS: usize = 100_000;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ChainQuery {
    pub heap: Option<usize>,
    pub object: Option<String>,
    /// Stands for its largest instance, a live one if there is any.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// The chain through this row of `holders`, in place of a search.
    pub holder: Option<usize>,
    /// By their `field`, or their bare name.
    #[serde(alias = "ignoreField")]
    pub ignore_fields: Vec<String>,
    #[serde(alias = "ignoreObject")]
    pub ignore_objects: Vec<String>,
    #[serde(alias = "ignoreRoot")]
    pub ignore_roots: Vec<RootKind>,
    pub follow_weak: Option<bool>,
    /// Which of the `steps` to give; by default all.
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    /// False leaves out the program's data, such as map keys, for an answer that is to be passed on.
    pub with_values: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ChainAnswer {
    pub object: ObjectRow,
    pub root: Option<ChainRoot>,
    pub steps: Vec<ChainStep>,
    pub step_count: usize,
    /// The steps, folded.
    pub lines: Vec<ChainLine>,
    pub shortest: bool,
    /// `Leaks.LIST`, if the first line is a static field. It then says more than the root does.
    pub static_field: Option<String>,
    /// What the program would have to let go of.
    pub blame: Option<String>,
    pub reason: Option<Reason>,
    /// Why there is no chain, as a sentence or two.
    pub explanation: Option<String>,
    pub allocation: Option<AllocationRow>,
    /// The folded chain, or the explanation, for a terminal or a bug report.
    pub text: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
#[serde(rename_all = "kebab-case", rename = "NoChainReason")]
pub enum Reason {
    Weak,
    Unreachable,
    NotRecorded,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ChainStep {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub via: Option<String>,
    pub retained_bytes: Option<u64>,
    pub link: u32,
    pub field: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weakness: Option<&'static str>,
    /// Objects that the recording, or the limit on steps, left out before this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skipped: Option<u64>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ChainLine {
    /// `sessions["abc"]`, `Leaks.LIST[3]`, `next`; empty where the file names nothing.
    pub via: String,
    /// More than 1 for a run.
    pub repeats: usize,
    /// The type of the collection that was folded into the line.
    pub collection: Option<String>,
    /// That of its last step.
    pub object: ObjectRow,
    /// To unfold it, ask for the steps at this `offset` and `limit`.
    pub first_step: usize,
    pub step_count: usize,
    /// The reference to its object.
    pub link: u32,
    pub field: Option<String>,
    pub weakness: Option<&'static str>,
    pub skipped: u64,
    /// Set if the platform is known to keep objects too long by one of its steps: how.
    pub known_leak: Option<&'static str>,
    /// Whether `blame` is one of its steps.
    pub blamed: bool,
}

/// The outcome of a search for one object.
pub struct Found {
    pub object: ObjectId,
    pub links: Option<Vec<Link>>,
    reach: Option<Reach>,
    shortest: bool,
    ignored_something: bool,
    /// The step to blame, where that is known beforehand.
    holder_step: Option<usize>,
}

impl Found {
    pub fn new(heap: &Heap, paths: Option<&Paths>, object: ObjectId) -> Self {
        Self {
            object,
            links: paths.and_then(|paths| paths.chain(heap, object)),
            reach: paths.map(|paths| paths.reach(object)),
            shortest: paths.is_none_or(|paths| paths.shortest),
            ignored_something: false,
            holder_step: None,
        }
    }

    pub fn without_chain(heap: &Heap, object: ObjectId) -> Self {
        Self { reach: heap.reach(object), ..Self::new(heap, None, object) }
    }

    pub fn through(heap: &Heap, holders: &Holders, holder: Holder) -> Self {
        let (links, step) = holders.chain(heap, holder);
        let plain = Self::without_chain(heap, heap.link_target(links[links.len() - 1]));
        Self { links: Some(links), holder_step: Some(step), shortest: holders.has_shortest_chains(), ..plain }
    }

    pub fn why_no_chain(&self, heap: &Heap) -> (Reason, String) {
        let had_chain = self.ignored_something && heap.reach(self.object) == Some(Reach::Strong);
        let (reason, text) = match (self.reach, heap.info.incomplete.as_deref().or(heap.unrecorded(self.object))) {
            (None, _) => (Reason::NotRecorded, "References were left out to stay within the memory limit."),
            (_, Some(why)) => {
                return (Reason::NotRecorded, format!("No chain was recorded. {}.", why.trim_end_matches('.')));
            }
            _ if heap.info.sampled && had_chain => {
                (Reason::NotRecorded, "The recording has one chain for each sample.")
            }
            _ if heap.info.sampled => (
                Reason::NotRecorded,
                "The recording has no chain for this sample: the search for roots was off, gave up, or met only weak \
                 references. It may still be a leak.",
            ),
            (Some(Reach::Weak), _) if had_chain => (
                Reason::Weak,
                "Only weak, soft or phantom references are left: without what is ignored, it could be collected.",
            ),
            _ if had_chain => {
                (Reason::Unreachable, "Nothing else holds it: without what is ignored, it would be collected.")
            }
            (Some(Reach::Weak), _) => {
                (Reason::Weak, "Only weak, soft or phantom references reach it, so the collector may free it.")
            }
            _ => (Reason::Unreachable, "No root reaches it: it is garbage that had not been collected yet."),
        };
        (reason, text.to_owned())
    }
}

impl Query for ChainQuery {
    type Answer = ChainAnswer;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<ChainAnswer> {
        withholding_if(self.with_values == Some(false), self.find(trace, pace)).await
    }
}

impl ChainQuery {
    async fn find(self, trace: &OpenTrace, pace: &Pace) -> Result<ChainAnswer> {
        let subject = Subject::new(trace, self.heap)?;
        let object = subject.target(self.object.as_deref(), self.type_name.as_deref(), pace).await?;
        let found = match self.holder {
            Some(row) => {
                let holders = subject.holders(object, pace).await?;
                let holder =
                    holders.listed.get(row).ok_or_else(|| Error::not_found(format!("it has no holder {row}")))?;
                Rc::new(Found::through(subject.heap, &holders, *holder))
            }
            None => self.search(subject, object, pace).await?,
        };
        let paging = Paging::new(self.offset, self.limit.or(Some(usize::MAX)));
        Ok(subject.chain_answer(&found, paging))
    }

    async fn search(&self, subject: Subject<'_>, object: ObjectId, pace: &Pace) -> Result<Rc<Found>> {
        let (heap, rules) = (subject.heap, self.rules(subject)?);
        let key = (subject.index, object, self.rules(subject)?);
        let search = async {
            let is_plain = rules == Rules::default();
            if !heap.has_edges() || is_plain && heap.paths().is_some() {
                return Ok(Found::new(heap, heap.paths(), object));
            }
            let found = Found::new(heap, Some(&heap.search(&rules, &[object], pace).await?), object);
            Ok(Found { ignored_something: !is_plain, ..found })
        };
        subject.trace.cache.get(key, search).await
    }

    fn rules(&self, subject: Subject) -> Result<Rules> {
        let mut rules = Rules {
            follow_weak: self.follow_weak == Some(true),
            ignored_objects: self.ignore_objects.iter().map(|id| subject.object(id)).collect::<Result<_>>()?,
            ignored_roots: self.ignore_roots.clone(),
            ..Rules::default()
        };
        for name in &self.ignore_fields {
            let mut fields = subject.heap.fields_named(name).peekable();
            fields.peek().ok_or_else(|| Error::not_found(format!("heap {} has no field {name}", subject.index)))?;
            rules.ignored_fields.extend(fields);
        }
        Ok(rules)
    }
}

/// Names a few types that the user may have meant.
fn no_such_type(subject: Subject, name: &str) -> Error {
    let (heap, needle) = (subject.heap, Needle::new(name));
    let names = heap.census().types().map(|totals| heap.name(totals.name));
    let alike: Vec<&str> = names.filter(|name| needle.is_in(name)).take(5).collect();
    let hint = if alike.is_empty() { String::new() } else { format!("; it has {}", alike.join(", ")) };
    Error::not_found(format!("heap {} has no object of type {name}{hint}", subject.index))
}

impl Subject<'_> {
    /// The object with this id, or the largest of this type. Garbage answers for a type only if all of it is garbage.
    pub async fn target(self, id: Option<&str>, type_name: Option<&str>, pace: &Pace) -> Result<ObjectId> {
        let name = match (id, type_name) {
            (Some(id), _) => return self.object(id),
            (None, Some(name)) => name,
            (None, None) => return Err(Error::usage("a chain needs an object or a type")),
        };
        if let Some(object) = self.heap.firmest_of(name) {
            return Ok(object);
        }
        let (heap, totals) = (self.heap, self.heap.type_totals(name));
        // Class objects are counted under another name, and a sampled heap does not count the steps of its chains.
        let is_meant = |object, name| heap.is_of_type(object, name) && (totals.is_none() || heap.is_listed(object));
        let (wanted, mut largest) = (heap.find_name(name), None);
        in_chunks(wanted.map_or(0, |_| heap.node_count()), pace, &mut |range| {
            let objects = range.map(|object| ObjectId(object as u32));
            let alike = objects.filter(|&object| wanted.is_some_and(|name| is_meant(object, name)));
            largest = alike
                .chain(largest)
                .max_by_key(|&object| (heap.firmness(object), heap.weight(object), Reverse(object)));
        })
        .await;
        largest.ok_or_else(|| totals.map_or_else(|| no_such_type(self, name), |_| self.left_out("object of this type")))
    }

    pub fn chain_answer(self, found: &Found, paging: Paging) -> ChainAnswer {
        let (heap, links) = (self.heap, found.links.as_deref().unwrap_or_default());
        let chain = found.links.as_deref().map(|links| Chain { heap, links });
        let root = links.first().and_then(|&link| heap.link_hold(link)).map(|hold| self.root_row(hold.root, hold.via));
        let (reason, explanation) = chain.is_none().then(|| found.why_no_chain(heap)).unzip();
        let (blamed_step, blame) = match found.holder_step {
            Some(step) => (Some(step), None),
            None => chain.map(Chain::blame).map(|blame| (blame.step, blame.text)).unzip(),
        };
        let mut answer = ChainAnswer {
            object: self.object_row(found.object),
            steps: chain.map_or(Vec::new(), |chain| step_rows(chain, paging.range(links.len()))),
            step_count: links.len(),
            lines: chain.map_or(Vec::new(), |chain| {
                chain.lines().into_iter().map(|line| self.line_row(chain, line, blamed_step)).collect()
            }),
            shortest: found.shortest,
            static_field: chain.and_then(Chain::static_field),
            blame,
            root,
            reason,
            explanation,
            allocation: self.allocation_row(found.object),
            text: Vec::new(),
        };
        answer.blame = found.holder_step.map(|step| holder_name(&answer, step)).or(answer.blame);
        answer.text = as_text(&answer);
        answer
    }

    fn line_row(self, chain: Chain, line: Line, blamed_step: Option<usize>) -> ChainLine {
        let (heap, last) = (self.heap, *line.steps.end());
        let steps: Range<usize> = *line.steps.start()..last + 1;
        ChainLine {
            blamed: blamed_step.is_some_and(|step| steps.contains(&step)),
            via: line.via,
            repeats: line.repeats,
            collection: line.collection.map(|step| heap.type_name(chain.object(step)).to_owned()),
            object: self.object_row(chain.object(last)),
            first_step: steps.start,
            step_count: steps.len(),
            link: chain.links[last].0,
            field: field_path(heap, chain.links[line.named]),
            weakness: steps.clone().find_map(|step| heap.link_kind(chain.links[step]).weakness()),
            known_leak: steps.clone().find_map(|step| heap.known_leak(chain.links[step])),
            skipped: steps.filter_map(|step| chain.skipped(step)).sum(),
        }
    }
}

pub fn field_path(heap: &Heap, link: Link) -> Option<String> {
    heap.link_via(link).field().map(|field| heap.field_path(field))
}

fn step_rows(chain: Chain, wanted: Range<usize>) -> Vec<ChainStep> {
    let left_out = wanted.len().saturating_sub(MAX_STEPS);
    let gap = wanted.start + wanted.len().min(MAX_STEPS / 2);
    let mut rows: Vec<_> =
        (wanted.start..gap).chain(gap + left_out..wanted.end).map(|step| step_row(chain, step)).collect();
    if left_out > 0 {
        let unrecorded: u64 = (gap..=gap + left_out).filter_map(|step| chain.skipped(step)).sum();
        rows[MAX_STEPS / 2].skipped = Some(left_out as u64 + unrecorded);
    }
    rows
}

fn step_row(chain: Chain, step: usize) -> ChainStep {
    let (heap, link, object) = (chain.heap, chain.links[step], chain.object(step));
    ChainStep {
        id: heap.id_text(object),
        type_name: heap.type_name(object).to_owned(),
        via: heap.via_text(heap.link_via(link)),
        retained_bytes: heap.retained_bytes(object),
        link: link.0,
        field: field_path(heap, link),
        weakness: heap.link_kind(link).weakness(),
        skipped: chain.skipped(step),
    }
}

fn as_text(answer: &ChainAnswer) -> Vec<String> {
    let Some(root) = &answer.root else {
        let ObjectRow { type_name, id, .. } = &answer.object;
        return vec![format!("{type_name} {id}"), answer.explanation.clone().unwrap_or_default()];
    };
    let mut text = vec![match (&answer.static_field, root.frame) {
        (Some(_), _) => "static field".to_owned(),
        (None, Some(frame)) => format!("{}, in {}", root.label, root.frames[frame as usize]),
        (None, None) => root.label.clone(),
    }];
    for line in &answer.lines {
        let ObjectRow { type_name, id, retained_bytes, flag, .. } = &line.object;
        let notes = [
            line.collection.as_ref().map(|collection| format!("in {collection}")),
            line.weakness.map(|weakness| format!("{weakness} reference")),
            (line.skipped > 0).then(|| format!("{} steps not recorded", grouped(line.skipped))),
            retained_bytes.map(|bytes| format!("retains {}", byte_size(bytes))),
            flag.clone(),
            line.known_leak.map(|how| format!("known framework leak: {how}")),
        ];
        let notes: String = notes.into_iter().flatten().map(|note| format!(", {note}")).collect();
        let run = if line.repeats > 1 { format!(" × {}", grouped(line.repeats as u64)) } else { String::new() };
        let via = format!("{}{run}", line.via);
        text.push(format!("  {}{}→ {type_name} {id}{notes}", via.trim_start(), if via.is_empty() { "" } else { " " }));
    }
    text.extend((!answer.shortest).then(|| "(found within the memory limit: a shorter chain may exist)".to_owned()));
    text
}
