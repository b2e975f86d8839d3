//! Heap shots. The collecting thread writes a whole shot: its roots, then its objects, each with its references.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::ranges::{Holder, Ranges};
use super::{Advice, Symbols};
use crate::base::warnings::WarningKind;
use crate::heap::{Address, ObjectId, RootId};
use crate::import::Recording;
use crate::import::dotnet::STEP_NAMES;
use crate::import::dotnet::dump::Dump;
use crate::import::dotnet::handover::Handover;
use crate::import::dotnet::process::{At, Process};
use crate::import::dotnet::threads::ThreadIndex;

const INCOMPLETE: &str =
    "Part of this heap shot is missing: its counts are lower bounds, and some chains are not there";

#[derive(Clone, Copy)]
pub struct HeapObject {
    pub address: u64,
    pub vtable: u64,
    pub bytes: u64,
}

struct Shot {
    dump: Dump,
    /// Slot, object and time.
    roots: Vec<(u64, u64, i64)>,
    latest_address: Option<u64>,
    is_whole: bool,
}

/// How far the shot at the front has got.
#[derive(Default)]
struct Finishing {
    next_root: usize,
    root_ids: HashMap<Holder, RootId>,
    /// A stack is scanned word by word, so it can list an object many times.
    held: HashSet<(RootId, ObjectId)>,
    unnamed_roots: usize,
    stray_roots: u64,
}

#[derive(Default)]
pub struct Shots {
    open: HashMap<ThreadIndex, Shot>,
    closed: VecDeque<Shot>,
    closed_bytes: u64,
    finishing: Option<Finishing>,
    handover: Handover,
    count: usize,
}

impl Shot {
    fn new(time_ns: i64, pointer_bytes: u8, is_whole: bool, out: &mut Recording) -> Self {
        Self { dump: Dump::new(time_ns, pointer_bytes, out), roots: Vec::new(), latest_address: None, is_whole }
    }
}

impl Shots {
    pub(super) fn open(&mut self, at: At, pointer_bytes: u8, out: &mut Recording) {
        self.open.insert(at.thread, Shot::new(at.time_ns, pointer_bytes, true, out));
    }

    pub fn has_any(&self) -> bool {
        self.count > 0 || self.open.values().any(|shot| !shot.dump.is_empty())
    }

    pub(super) fn has_objects(&self, thread: ThreadIndex) -> bool {
        self.open.get(&thread).is_some_and(|shot| !shot.dump.is_empty())
    }

    /// Collections that make no shot report their roots too.
    pub fn add_root(&mut self, at: At, slot: u64, object: u64) {
        let Some(shot) = self.open.get_mut(&at.thread) else { return };
        if shot.is_whole || shot.dump.is_empty() {
            shot.roots.push((slot, object, at.time_ns));
        } else {
            // These are a later collection's, whose addresses mean other objects: the end of this shot was lost.
            self.close(at.thread, false);
        }
    }

    /// Each reference is its distance in bytes from the one before, and its target. An object of no size continues the
    /// one before it.
    pub fn add_object(
        &mut self,
        at: At,
        object: HeapObject,
        references: &[(u64, u64)],
        pointer_bytes: u8,
        out: &mut Recording,
    ) {
        let shot = self.open.entry(at.thread).or_insert_with(|| Shot::new(at.time_ns, pointer_bytes, false, out));
        if object.bytes > 0 {
            shot.dump.add_object(object.address, object.vtable, object.bytes);
            shot.latest_address = Some(object.address);
        } else if shot.latest_address != Some(object.address) {
            shot.is_whole = false;
            return;
        }
        shot.dump.claim_references(references.len() as u64);
        let mut offset = 0u64;
        for &(distance, target) in references {
            offset = offset.wrapping_add(distance);
            shot.dump.add_reference(target, Some(offset.try_into().unwrap_or(u32::MAX)));
        }
    }

    /// Answers the shot's index, if it has any objects.
    pub(super) fn close(&mut self, thread: ThreadIndex, has_end: bool) -> Option<usize> {
        let mut shot = self.open.remove(&thread).filter(|shot| !shot.dump.is_empty())?;
        shot.is_whole &= has_end;
        self.closed.push_back(shot);
        self.count += 1;
        Some(self.count - 1)
    }

    pub(super) fn close_all(&mut self) {
        let mut threads: Vec<u64> = self.open.keys().map(|thread| thread.0 as u64).collect();
        threads.sort_unstable();
        for thread in threads {
            self.close(ThreadIndex(thread as usize), false);
        }
        self.open = HashMap::new();
    }

    pub(super) fn lose_records(&mut self, thread: Option<ThreadIndex>) {
        match thread {
            Some(thread) => self.open.get_mut(&thread).into_iter().for_each(|shot| shot.is_whole = false),
            None => self.open.values_mut().for_each(|shot| shot.is_whole = false),
        }
    }

    /// For before [`Self::finish`].
    pub(super) fn dump(&mut self, index: usize) -> &mut Dump {
        &mut self.closed[index].dump
    }

    pub(super) fn finish(
        &mut self,
        ranges: &Ranges,
        symbols: &Symbols,
        process: &Process,
        advice: &Advice,
        out: &mut Recording,
    ) -> bool {
        if !self.handover.finish(out) {
            return false;
        }
        let Some(shot) = self.closed.front_mut() else { return true };
        let finishing = self.finishing.get_or_insert_with(|| {
            if shot.dump.name_types(&|vtable| symbols.type_of(vtable)) > 0 {
                let cause = format!("A heap shot lacks the names of some types. To record them: {}", advice.for_roots);
                out.warnings.note(WarningKind::NotRecorded, &cause, None);
            }
            Finishing::default()
        });
        if shot.dump.finish_edges() && finishing.add_roots(shot, ranges, symbols, process) {
            finishing.report(shot, advice, out);
            if let Some(time_ns) = shot.dump.builder.info().time_ns.filter(|_| shot.is_whole) {
                out.timeline.add_counter_value(process.memory.live, time_ns, shot.dump.bytes as f64);
            }
            self.finishing = None;
            self.handover = self.closed.pop_front().map(|shot| Handover::new(shot.dump.builder)).unwrap_or_default();
        }
        false
    }
}

impl Finishing {
    fn add_roots(&mut self, shot: &mut Shot, ranges: &Ranges, symbols: &Symbols, process: &Process) -> bool {
        let builder = &mut shot.dump.builder;
        for &(slot, address, time_ns) in shot.roots.iter().skip(self.next_root).take(8 * STEP_NAMES) {
            self.next_root += 1;
            // A pinned range reports every word that is not zero.
            let Some(object) = builder.find(Address(address)) else {
                self.stray_roots += 1;
                continue;
            };
            let (holder, label) = ranges.holder(slot, time_ns);
            self.unnamed_roots += usize::from(holder == Holder::Unknown);
            let add = || builder.add_root(ranges.root(holder, symbols, process));
            let root = *self.root_ids.entry(holder).or_insert_with(add);
            if self.held.insert((root, object)) {
                builder.hold(root, object, label);
            }
        }
        self.next_root == shot.roots.len()
    }

    fn report(&self, shot: &mut Shot, advice: &Advice, out: &mut Recording) {
        let info = shot.dump.builder.info();
        if self.stray_roots > 0 {
            info.facts.push(("Roots that hold no object".to_owned(), self.stray_roots.to_string()));
        }
        if !shot.is_whole {
            info.incomplete = Some(INCOMPLETE.to_owned());
            out.warnings.note(WarningKind::LostEvents, &INCOMPLETE.replace("this", "a"), None);
        } else if shot.roots.is_empty() {
            let cause =
                format!("A heap shot has objects but no roots, so no chains. To record them: {}", advice.for_roots);
            out.warnings.note(WarningKind::NotRecorded, &cause, None);
            info.incomplete = Some(cause);
        } else if 10 * self.unnamed_roots as u64 > shot.roots.len() as u64 {
            let cause =
                "Many roots of a heap shot have no name, as their ranges were registered before recording began";
            let cause = format!("{cause}. Record from the start of the process: {}", advice.for_roots);
            out.warnings.note(WarningKind::NotRecorded, &cause, None);
        }
    }
}
