//! What `why` and `findings` answer.

use crate::query::prelude::*;
use crate::study::Fault;
use crate::timeline::SliceRef;

/// Somewhere to go on the timeline.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Place {
    /// Null for a range of a track in which there is no one slice.
    pub slice: Option<SliceRef>,
    pub name: String,
    pub track: String,
    pub track_id: u32,
    pub tid: Option<i64>,
    pub start_ns: Ns,
    pub end_ns: Ns,
    pub duration_ns: Ns,
    pub unfinished: bool,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Why {
    /// All that matters of the rest, to be read first and copied.
    pub sentence: String,
    pub slice: Place,
    /// How many other finished slices or frames are like it.
    pub peers: u64,
    /// Their median length.
    pub typical_ns: Option<Ns>,
    /// The peer of that length.
    pub typical: Option<Place>,
    /// How many peers the typical times in `causes` and `tree` come from: all, unless they are very many.
    pub peers_read: u64,
    /// Largest excess first.
    pub causes: Vec<Cause>,
    /// The slow and the typical call tree as one, each node before its children, and these by their excess.
    pub tree: Vec<Branch>,
    /// Where the work of a frame or an interaction was done.
    pub work: Vec<Place>,
    pub jank: Option<Lateness>,
    /// Of an interaction, in order.
    pub phases: Vec<Phase>,
    pub states: Option<ThreadTimes>,
    /// Longest first.
    pub waits: Vec<Wait>,
    /// The runtime's pauses that overlap it, longest first.
    pub pauses: Vec<Place>,
    /// For how long its thread ran, where the recording says so and has no states.
    pub cpu_ns: Option<Ns>,
    pub gpu: Option<GpuTimes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Slices,
    /// An estimate from CPU samples.
    Samples,
    /// A pause of the runtime.
    Pause,
    /// The thread was in no slice, or a frame's work had not begun or was done.
    Gap,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    pub name: String,
    pub color: Option<u32>,
    /// Where a sampled function is defined.
    pub source: Option<String>,
    pub from: Evidence,
    pub self_ns: Ns,
    pub typical_self_ns: Ns,
    pub excess_ns: Ns,
    /// Of slices; 0 for samples.
    pub count: u64,
    pub typical_count: u64,
    /// The one with the most self time.
    pub place: Option<Place>,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    pub depth: u32,
    pub name: String,
    pub color: Option<u32>,
    pub source: Option<String>,
    pub from: Evidence,
    /// With all below it.
    pub total_ns: Ns,
    pub typical_total_ns: Ns,
    pub count: u64,
    pub typical_count: u64,
    /// Null if only the peers have it.
    pub place: Option<Place>,
}

#[derive(Debug, Serialize, Tsify)]
pub struct Lateness {
    pub fault: Fault,
    pub reason: String,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Phase {
    pub name: &'static str,
    pub duration_ns: Ns,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ThreadTimes {
    pub running_ns: Ns,
    pub runnable_ns: Ns,
    pub sleeping_ns: Ns,
    pub blocked_ns: Ns,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum WaitState {
    Runnable,
    Sleeping,
    Blocked,
}

#[derive(Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Wait {
    pub state: WaitState,
    /// Of its part within the slice.
    pub duration_ns: Ns,
    /// That part, named by the innermost slice around it.
    pub place: Place,
    /// The rest in words: "slept for 5.32 ms in a binder call to system_server, which was in relayoutWindow".
    pub text: String,
    /// What the kernel says that it waited in.
    pub reason: Option<String>,
    pub waker: Option<Party>,
    /// Who served the binder call that it waited for.
    pub server: Option<Party>,
    pub lock: Option<String>,
    /// Who held that lock.
    pub owner: Option<Party>,
    /// Whom the owner, the server or else the waker was waiting for meanwhile, and so on.
    pub chain: Vec<Party>,
}

/// Another thread that has a part in a wait.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Party {
    pub tid: Option<i64>,
    pub thread: String,
    pub process: String,
    /// What it was doing, if that is known.
    pub doing: Option<String>,
    /// Its slice, of which `why` can be asked in turn, or else the time on its track.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct GpuTimes {
    pub busy_ns: Ns,
    pub idle_ns: Ns,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Findings {
    pub total: u64,
    /// Most time lost first.
    pub rows: Vec<Finding>,
    /// With no rows: that nothing stands out, and what was looked at.
    pub sentence: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum FindingKind {
    Frame,
    Interaction,
    Task,
    Outlier,
    Lock,
    Pause,
    /// Particular to a kind of recording.
    Remark,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub kind: FindingKind,
    pub sentence: String,
    /// Of all the times that it happened.
    pub lost_ns: Ns,
    pub count: u64,
    /// The worst of them.
    pub place: Place,
    /// The function, slice, lock or pause to blame.
    pub cause: Option<String>,
    /// The profile's measure whose flame graph tells more.
    pub measure: Option<String>,
}
