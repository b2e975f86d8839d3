//! Heap shots. The collecting thread writes a whole shot: its roots, then its objects, each with its references.

use hashbrown::{HashMap, HashSet};

use super::ranges::{Holder, Ranges};
use super::symbols::{Advice, Symbols};
use crate::base::steps::Pace;
use crate::base::warnings::WarningKind;
use crate::heap::{Address, Thread};
use crate::import::Recording;
use crate::import::dotnet::dump::Dump;
use crate::import::dotnet::pacing::{ROOT_WORK, for_each};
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

#[derive(Default)]
pub struct Shots {
    open: HashMap<ThreadIndex, Shot>,
    closed: Vec<Shot>,
    /// The runtime collects once more as it shuts down, which makes the last shot.
    pub has_shut_down: bool,
}

impl Shots {
    pub(super) fn open(&mut self, at: At, pointer_bytes: u8, out: &mut Recording) {
        self.open.insert(at.thread, Shot::new(at.time_ns, pointer_bytes, true, out));
    }

    pub fn has_any(&self) -> bool {
        !self.closed.is_empty() || self.open.values().any(|shot| !shot.dump.is_empty())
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
        self.closed.push(shot);
        Some(self.closed.len() - 1)
    }

    pub(super) fn close_all(&mut self) {
        let mut threads: Vec<u64> = self.open.keys().map(|thread| thread.0 as u64).collect();
        threads.sort_unstable();
        for thread in threads {
            self.close(ThreadIndex(thread as usize), false);
        }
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

    pub(super) async fn finish(
        self,
        ranges: &Ranges,
        symbols: &Symbols,
        process: &Process,
        advice: &Advice,
        out: &mut Recording<'_>,
    ) {
        let last_ns = self.closed.iter().filter_map(|shot| shot.dump.builder.heap().info.time_ns).max();
        for mut shot in self.closed {
            let info = shot.dump.builder.info();
            info.is_at_exit = self.has_shut_down && info.time_ns == last_ns;
            if shot.dump.name_types(&|vtable| symbols.type_of(vtable)) > 0 {
                let cause = format!("A heap shot lacks the names of some types. To record them: {}", advice.for_roots);
                out.warnings.note(WarningKind::NotRecorded, &cause, None);
            }
            shot.dump.add_edges(&out.pace).await;
            let unnamed_roots = shot.add_roots(ranges, symbols, process, &out.pace).await;
            shot.report(unnamed_roots, advice, out);
            if let Some(time_ns) = shot.dump.builder.info().time_ns.filter(|_| shot.is_whole) {
                out.timeline.add_counter_value(process.memory.live, time_ns, shot.dump.bytes as f64);
            }
            out.heaps.add(shot.dump.builder.finish(&out.pace).await);
        }
    }
}

impl Shot {
    fn new(time_ns: i64, pointer_bytes: u8, is_whole: bool, out: &mut Recording) -> Self {
        Self { dump: Dump::new(time_ns, pointer_bytes, out), roots: Vec::new(), latest_address: None, is_whole }
    }

    /// Answers how many lie in no known range.
    async fn add_roots(&mut self, ranges: &Ranges, symbols: &Symbols, process: &Process, pace: &Pace) -> u64 {
        let (builder, mut root_ids, mut unnamed, mut stray) = (&mut self.dump.builder, HashMap::new(), 0, 0u64);
        // A stack is scanned word by word, so it can list an object many times.
        let (mut held, mut index_by_thread) = (HashSet::new(), HashMap::new());
        for_each(&self.roots, pace, |&(slot, address, time_ns)| {
            // A pinned range reports every word that is not zero.
            let Some(object) = builder.find(Address(address)) else {
                stray += 1;
                return 1;
            };
            let (holder, via) = ranges.holder(slot, time_ns);
            unnamed += u64::from(holder == Holder::Unknown);
            let root = *root_ids.entry(holder).or_insert_with(|| {
                let root = builder.add_root(ranges.root(holder, symbols, process));
                if let Some(thread) = ranges.thread(holder, process) {
                    let threads = &mut builder.info().threads;
                    let index = *index_by_thread.entry(thread).or_insert_with_key(|(_, name)| {
                        threads.push(Thread { name: name.clone(), ..Thread::default() });
                        threads.len() - 1
                    });
                    threads[index].roots.push(root);
                }
                root
            });
            if held.insert((root, object)) {
                builder.hold(root, object, via);
            }
            ROOT_WORK
        })
        .await;
        if stray > 0 {
            builder.info().facts.push(("Roots that hold no object".to_owned(), stray.to_string()));
        }
        unnamed
    }

    fn report(&mut self, unnamed_roots: u64, advice: &Advice, out: &mut Recording) {
        let info = self.dump.builder.info();
        if !self.is_whole {
            info.incomplete = Some(INCOMPLETE.to_owned());
            out.warnings.note(WarningKind::LostEvents, &INCOMPLETE.replace("this", "a"), None);
        } else if self.roots.is_empty() {
            let cause =
                format!("A heap shot has objects but no roots, so no chains. To record them: {}", advice.for_roots);
            out.warnings.note(WarningKind::NotRecorded, &cause, None);
            info.incomplete = Some(cause);
        } else if 10 * unnamed_roots > self.roots.len() as u64 {
            let cause =
                "Many roots of a heap shot have no name, as their ranges were registered before recording began";
            let cause = format!("{cause}. Record from the start of the process: {}", advice.for_roots);
            out.warnings.note(WarningKind::NotRecorded, &cause, None);
        }
    }
}
