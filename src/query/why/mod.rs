//! Why a slice was slow, and what stands out in a recording.

pub mod answer;

use answer::{Findings, Why};

use crate::query::prelude::*;
use crate::timeline::SliceRef;

commands! { WhyCommands:
    "why": WhyQuery => Why,
    "findings": FindingsQuery => Findings,
}

/// With neither `slice` nor `name`, it is about the worst frame of the program under study.
#[derive(Debug, Deserialize, Tsify)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WhyQuery {
    pub slice: Option<SliceRef>,
    /// The longest slice of exactly this name.
    pub name: Option<String>,
    /// The slice and its peers are on this thread.
    pub tid: Option<i64>,
    /// In place of a slice, all that the thread on this track did from `fromNs` to `toNs`.
    pub track_id: Option<u32>,
    pub from_ns: Option<Ns>,
    pub to_ns: Option<Ns>,
    pub file: Option<usize>,
    /// Of causes, and of waits.
    pub limit: Option<usize>,
}

#[derive(Debug, Deserialize, Tsify)]
#[serde(deny_unknown_fields)]
pub struct FindingsQuery {
    pub file: Option<usize>,
}

impl Query for WhyQuery {
    type Answer = Why;

    async fn answer(self, _: &OpenTrace, _: &Pace) -> Result<Why> {
        Err(Error::usage("why cannot be asked yet"))
    }
}

impl Query for FindingsQuery {
    type Answer = Findings;

    async fn answer(self, _: &OpenTrace, _: &Pace) -> Result<Findings> {
        Err(Error::usage("findings cannot be asked yet"))
    }
}
