//! Everything that holds one object, each with its chain.

use std::rc::Rc;

use super::Subject;
use super::chain::{ChainAnswer, Found};
use super::rows::ObjectRow;
use crate::base::disclosure::withholding_if;
use crate::base::text::grouped;
use crate::heap::{Holders, MAX_LISTED_HOLDERS, ObjectId};
use crate::query::prelude::*;

#[derive(Debug, Default, Deserialize, Tsify)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct HoldersQuery {
    pub heap: Option<usize>,
    pub object: Option<String>,
    /// Stands for its largest instance, a live one if there is any.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// Leaves each chain's `steps` empty.
    pub brief: Option<bool>,
    pub offset: Option<usize>,
    pub limit: Option<usize>,
    /// As for `chain`.
    pub with_values: Option<bool>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct HolderList {
    pub object: ObjectRow,
    /// What it takes to free the object, or why nothing holds it.
    pub sentence: String,
    /// What limits this answer.
    pub note: Option<String>,
    pub total: usize,
    pub rows: Vec<HolderRow>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct HolderRow {
    /// What to let go of: `App.list[3]`, `the variable page`, or a root.
    pub name: String,
    /// More than 1 where several go together, such as an entry's key and value.
    pub references: usize,
    /// It runs through no other holder, and blames this one.
    pub chain: ChainAnswer,
}

impl Query for HoldersQuery {
    type Answer = HolderList;

    async fn answer(self, trace: &OpenTrace, pace: &Pace) -> Result<HolderList> {
        withholding_if(self.with_values == Some(false), self.find(trace, pace)).await
    }
}

impl HoldersQuery {
    async fn find(self, trace: &OpenTrace, pace: &Pace) -> Result<HolderList> {
        let subject = Subject::new(trace, self.heap)?;
        let object = subject.target(self.object.as_deref(), self.type_name.as_deref(), &pace.part(0.0, 0.0)).await?;
        let holders = subject.holders(object, &pace.part(0.0, 0.9)).await?;
        let steps = Paging { offset: 0, limit: if self.brief == Some(true) { 0 } else { usize::MAX } };
        let mut rows = Vec::new();
        for holder in &holders.listed[Paging::new(self.offset, self.limit).range(holders.listed.len())] {
            let chain = subject.chain_answer(&Found::through(subject.heap, &holders, *holder), steps);
            rows.push(HolderRow {
                name: chain.blame.clone().unwrap_or_default(),
                references: holder.references,
                chain,
            });
            pace.pause(1.0).await;
        }
        let sentence = match holders.total {
            0 => Found::without_chain(subject.heap, object).why_no_chain(subject.heap).1,
            1 => "It has one holder. Nothing else holds it.".to_owned(),
            2 => "It has 2 holders, and is freed only once both let go.".to_owned(),
            total => format!("It has {} holders, and is freed only once all let go.", grouped(total as u64)),
        };
        let note = note(subject, &holders);
        Ok(HolderList { object: subject.object_row(object), sentence, note, total: holders.total, rows })
    }
}

impl Subject<'_> {
    pub async fn holders(self, object: ObjectId, pace: &Pace) -> Result<Rc<Holders>> {
        if self.heap.info.sampled {
            return Err(Error::not_found(format!("heap {} holds only samples, each with one chain", self.index)));
        }
        if !self.heap.has_edges() {
            return Err(self.left_out("chains"));
        }
        self.trace.cache.get((self.index, object), Holders::find(self.heap, object, pace)).await
    }
}

fn note(subject: Subject, holders: &Holders) -> Option<String> {
    let missing = subject.heap.info.incomplete.as_ref().filter(|_| holders.total > 0);
    let notes = [
        missing.map(|why| format!("{}, so there may be more.", why.trim_end_matches('.'))),
        (!holders.is_traced).then(|| {
            "At the memory limit, some of these were not traced up to a reference that the program can clear."
                .to_owned()
        }),
        (holders.total > MAX_LISTED_HOLDERS)
            .then(|| format!("Only the first {} are listed.", grouped(MAX_LISTED_HOLDERS as u64))),
    ];
    notes.into_iter().flatten().reduce(|all, next| format!("{all} {next}"))
}

/// The reference at `step` as the program would write it, with just enough before it to tell whose it is.
pub fn holder_name(chain: &ChainAnswer, step: usize) -> String {
    let place = chain.lines.partition_point(|line| line.first_step + line.step_count <= step);
    let (line, root) = (&chain.lines[place], chain.root.as_ref());
    let Some(above) = place.checked_sub(1).map(|place| &chain.lines[place]) else {
        let frame = root.and_then(|root| root.frames.get(root.frame? as usize));
        return match (&chain.static_field, root.map_or("", |root| &root.label), frame) {
            (Some(_), ..) => line.via.clone(),
            (None, label, Some(frame)) => format!("{label}, in {frame}"),
            (None, label, None) if label.ends_with(line.via.split('[').next().unwrap_or_default()) => {
                format!("{label}{}", line.via.find('[').map_or("", |subscript| &line.via[subscript..]))
            }
            (None, label, None) => format!("{label} {}", line.via),
        };
    };
    let ObjectRow { type_name, id, own, text, .. } = &above.object;
    let is_name = |via: &str| !via.is_empty() && !via.starts_with(['<', '[']);
    let variable = |via: &str| via.strip_prefix("captured ").map(str::to_owned);
    // A library's object or a function is best known by the name that holds it.
    let owner = match is_name(&above.via) && (!own || text.is_some()) && above.repeats == 1 {
        true => variable(&above.via).unwrap_or_else(|| above.via.clone()),
        false if is_name(&line.via) => type_name.clone(),
        false => format!("{type_name} {id}"),
    };
    match variable(&line.via) {
        Some(name) => format!("the variable {name}"),
        None if is_name(&line.via) => format!("{owner}.{}", line.via),
        None if line.via.starts_with('[') => format!("{owner}{}", line.via),
        None => {
            let held = line.object.text.as_ref().unwrap_or(&line.object.type_name);
            format!("{} → {held}", format!("{owner} {}", line.via).trim_end())
        }
    }
}
