//! Objects, roots and allocations as the answers show them.

use super::Subject;
use crate::heap::{ObjectId, Reach, RootId, RootKind, Via};
use crate::profile::{Key, StackId};
use crate::query::prelude::*;
use crate::timeline::TrackId;

const PREVIEW_CHARS: usize = 100;

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct ObjectRow {
    pub id: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub shallow_bytes: u64,
    pub retained_bytes: Option<u64>,
    /// The start of a string, or a few words that tell the object from others of its type.
    pub text: Option<String>,
    /// The number of an array's elements.
    pub length: Option<u64>,
    /// Whether the type is the program's own.
    pub own: bool,
    /// Why it should be dead, such as `destroyed Activity`.
    pub flag: Option<String>,
    pub reach: Option<Reach>,
    /// How its chain holds it.
    pub via: Option<String>,
    /// The number of other objects that it retains.
    pub dominated: Option<usize>,
    pub allocated_ns: Option<Ns>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct ChainRoot {
    pub kind: RootKind,
    pub label: String,
    /// A thread's stack, innermost first.
    pub frames: Vec<String>,
    /// The index of the frame that holds the object.
    pub frame: Option<u32>,
    pub span: Option<RootSpanRow>,
}

/// The address range behind a root, and when it was registered.
#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct RootSpanRow {
    pub start: String,
    pub size: u64,
    pub from_ns: Option<Ns>,
    /// Null if it stays registered.
    pub to_ns: Option<Ns>,
    pub track: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct AllocationRow {
    pub time_ns: Option<Ns>,
    pub track: Option<u32>,
    pub track_name: Option<String>,
    /// Innermost first.
    pub stack: Vec<String>,
    /// Set if this is the allocation of a sample that the object holds, because its own was not recorded: that type.
    pub of: Option<String>,
}

impl Subject<'_> {
    pub fn object_row(self, object: ObjectId) -> ObjectRow {
        let heap = self.heap;
        let link = heap.paths().and_then(|paths| paths.link(object));
        ObjectRow {
            id: heap.id_text(object),
            type_name: heap.type_name(object).to_owned(),
            shallow_bytes: heap.shallow_bytes(object),
            retained_bytes: heap.retained_bytes(object),
            text: heap.text(object, PREVIEW_CHARS),
            length: heap.length(object),
            own: heap.habit(object).own,
            flag: heap.flag(object).map(str::to_owned),
            reach: heap.reach(object).filter(|&reach| reach == Reach::Strong || heap.has_all_chains()),
            via: link.and_then(|link| heap.via_text(heap.link_via(link))),
            dominated: heap.dominators().map(|dominators| dominators.dominated_count(object)),
            allocated_ns: heap.allocation(object).and_then(|allocation| self.time(allocation.time_ns)),
        }
    }

    pub fn root_row(self, root: RootId, via: Via) -> ChainRoot {
        let of = self.heap.root(root);
        let frame = if let Via::Frame(frame) = via { Some(frame) } else { None };
        let frame = frame.filter(|&frame| (frame as usize) < of.frames.len());
        ChainRoot {
            kind: of.kind,
            label: of.label.clone(),
            frames: of.frames.clone(),
            frame,
            span: self.span_row(root),
        }
    }

    pub fn span_row(self, root: RootId) -> Option<RootSpanRow> {
        self.heap.root(root).span.map(|span| RootSpanRow {
            start: format!("{:#x}", span.start),
            size: span.size.min(1 << 52),
            // Ranges that were there before the recording began start with it.
            from_ns: self.time(span.from_ns).map(|time| time.max(Ns(0))),
            to_ns: span.until_ns.and_then(|time_ns| self.time(time_ns)),
            track: span.track,
        })
    }

    pub fn allocation_row(self, object: ObjectId) -> Option<AllocationRow> {
        let made = if self.heap.info.sampled { self.heap.nearest_sample(object)? } else { object };
        let (timeline, allocation) = (&self.trace.timeline, self.heap.allocation(made)?);
        let track = allocation.track.and_then(|track| timeline.track(TrackId(track)));
        let calls = self.trace.profile.calls(StackId(allocation.stack.unwrap_or(0)));
        Some(AllocationRow {
            time_ns: self.time(allocation.time_ns),
            of: (made != object).then(|| self.heap.type_name(made).to_owned()),
            track: allocation.track,
            track_name: track.map(|track| timeline.names.get(track.name).to_owned()),
            stack: calls.map(|call| self.trace.profile.name_of(Key::Function(call.0)).to_owned()).collect(),
        })
    }
}
