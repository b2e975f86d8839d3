//! Root ranges. A root record gives only a slot's address; it means what the range means that held the slot then.

use super::symbols::Symbols;
use crate::base::names::{NameId, Names};
use crate::base::steps::Pace;
use crate::heap::{Root, RootIndex, RootIndexBuilder, RootKind, RootRange, RootSpan, Via};
use crate::import::codec::arguments::Arguments;
use crate::import::dotnet::pacing::{NAME_WORK, for_each};
use crate::import::dotnet::process::Process;
use crate::import::dotnet::roots;
use crate::timeline::TimelineBuilder;

const STACK: u8 = 1;
const FINALIZER_QUEUE: u8 = 2;
const STATIC: u8 = 3;
const THREAD_STATIC: u8 = 4;
const CONTEXT_STATIC: u8 = 5;
const GC_HANDLE: u8 = 6;
const THREADING: u8 = 8;
const HANDLE_STACK: u8 = 14;
const EPHEMERON: u8 = 15;
const TOGGLE_REFERENCE: u8 = 16;

/// Slots up to this one are no addresses: they stand for the collector's own tables, registered or not.
const LAST_TABLE_SLOT: u64 = 4;

pub struct Registration<'a> {
    pub start: u64,
    pub size: u64,
    pub source: u8,
    /// A vtable for statics, a thread's id for what belongs to a thread.
    pub key: u64,
    pub name: &'a str,
}

struct Meaning {
    source: u8,
    key: u64,
    name: NameId,
}

/// Slots with equal holders share a root.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Holder {
    /// `doubt` is what the root's label adds, or empty.
    Range {
        index: usize,
        doubt: &'static str,
    },
    FinalizerQueue,
    Ephemerons,
    ToggleReferences,
    Unknown,
}

#[derive(Default)]
pub struct Ranges {
    builder: RootIndexBuilder<Meaning>,
    index: Option<RootIndex<Meaning>>,
    names: Names,
    /// When records went missing.
    losses_ns: Vec<i64>,
}

impl Ranges {
    pub fn register(&mut self, time_ns: i64, Registration { start, size, source, key, name }: Registration) {
        self.builder.register(time_ns, start, size, Meaning { source, key, name: self.names.intern(name) });
    }

    pub fn unregister(&mut self, time_ns: i64, start: u64) {
        self.builder.unregister(time_ns, start);
    }

    pub fn lose_records(&mut self, time_ns: i64) {
        self.losses_ns.push(time_ns);
    }

    /// Builds the index and draws the ranges. Threads and classes must have their names.
    pub async fn finish(&mut self, symbols: &Symbols, process: &Process, timeline: &mut TimelineBuilder, pace: &Pace) {
        self.index = Some(std::mem::take(&mut self.builder).finish(pace).await);
        self.losses_ns.sort_unstable();
        let (track, mut args) = (process.memory.root_ranges, Arguments::default());
        for_each(self.all(), pace, |range| {
            let label = timeline.label(&self.root_of(range, symbols, process).label, "root range");
            args.start().key("name").text(self.names.get(range.data.name));
            args.key("start").address(range.start).key("bytes").unsigned(range.size);
            match range.until_ns {
                Some(until_ns) => timeline.add_slice(track, label, range.from_ns, until_ns, args.finish()),
                None => timeline.add_unfinished_slice(track, label, range.from_ns, args.finish()),
            }
            NAME_WORK
        })
        .await;
    }

    fn all(&self) -> &[RootRange<Meaning>] {
        self.index.as_ref().map_or(&[], RootIndex::ranges)
    }

    pub fn holder(&self, slot: u64, time_ns: i64) -> (Holder, Via) {
        let Some(found) = self.index.as_ref().and_then(|index| index.find(slot, time_ns)) else {
            let holder = match slot {
                1 | 2 => Holder::FinalizerQueue,
                3 => Holder::Ephemerons,
                4 => Holder::ToggleReferences,
                _ => Holder::Unknown,
            };
            return (holder, Via::None);
        };
        let range = &self.all()[found.range];
        let next_loss_ns = self.losses_ns.get(self.losses_ns.partition_point(|&loss_ns| loss_ns < range.from_ns));
        let doubt = match (next_loss_ns.is_some_and(|&loss_ns| loss_ns <= time_ns), found.closed) {
            // The range that took its place may be among the lost records.
            (true, true) => return (Holder::Unknown, Via::None),
            // These ranges last as long as their domain, and a label of their own would part equal chains of two heaps.
            (true, false) if matches!(range.data.source, STATIC | GC_HANDLE) => "",
            (true, false) => " (unless lost records replaced its range)",
            // A thread that is exiting is still scanned.
            (false, true) => " (already unregistered)",
            (false, false) => "",
        };
        // The offset is all that tells the fields of a class apart.
        let has_several_fields = range.data.source == STATIC && range.size > 8;
        let offset = u32::try_from(slot - range.start).ok().filter(|_| has_several_fields);
        (Holder::Range { index: found.range, doubt }, offset.map_or(Via::None, Via::Offset))
    }

    pub fn root(&self, holder: Holder, symbols: &Symbols, process: &Process) -> Root {
        match holder {
            Holder::Range { index, doubt } => {
                let range @ &RootRange { start, size, from_ns, until_ns, .. } = &self.all()[index];
                let root = self.root_of(range, symbols, process);
                let span = RootSpan { start, size, from_ns, until_ns, track: Some(process.memory.root_ranges.0) };
                Root { label: root.label + doubt, span: (start > LAST_TABLE_SLOT).then_some(span), ..root }
            }
            Holder::FinalizerQueue => roots::finalizer_queue(),
            Holder::Ephemerons => roots::weak_table(),
            Holder::ToggleReferences => roots::native_peer(),
            Holder::Unknown => Root::new(RootKind::Unknown, "root in no recorded range"),
        }
    }

    /// The id and name of the thread that a holder belongs to.
    pub fn thread(&self, holder: Holder, process: &Process) -> Option<(u64, String)> {
        let Holder::Range { index, .. } = holder else { return None };
        let RootRange { from_ns, data: Meaning { source, key, .. }, .. } = self.all()[index];
        let is_of_thread = matches!(source, STACK | THREAD_STATIC | THREADING | HANDLE_STACK) && key != 0;
        is_of_thread.then(|| (key, process.threads.name_at(key, from_ns)))
    }

    fn root_of(&self, range: &RootRange<Meaning>, symbols: &Symbols, process: &Process) -> Root {
        let (name, key) = (self.names.get(range.data.name), range.data.key);
        // A thread registers its ranges before it reports its start, but never after its end.
        let thread = || format!("thread {}", process.threads.name_at(key, range.from_ns));
        match range.data.source {
            STACK => Root::new(RootKind::Stack, format!("stack of {}", thread())),
            FINALIZER_QUEUE => roots::finalizer_queue(),
            STATIC => {
                let class =
                    symbols.type_of(key).map_or_else(|| format!("the class with vtable {key:#x}"), |of| of.name);
                Root::new(RootKind::Static, format!("static of {class}"))
            }
            THREAD_STATIC => Root::new(RootKind::ThreadStatic, format!("thread static of {}", thread())),
            CONTEXT_STATIC => Root::new(RootKind::ThreadStatic, "context static"),
            GC_HANDLE => roots::handle(name.contains("Pinned")),
            THREADING | HANDLE_STACK if key != 0 => Root::new(RootKind::Runtime, format!("{name} of {}", thread())),
            EPHEMERON => roots::weak_table(),
            TOGGLE_REFERENCE => roots::native_peer(),
            _ => roots::runtime_table(name),
        }
    }
}
