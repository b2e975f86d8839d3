//! What an importer fills, and how it waits for more of its file.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use crate::base::memory;
use crate::base::steps::Pace;
use crate::base::text::byte_size;
use crate::base::warnings::{READING_STOPPED, WarningKind, Warnings};
use crate::heap::{EarlyTypes, Heap, Heaps};
use crate::profile::ProfileBuilder;
use crate::profile::source_map::SourceMaps;
use crate::source::{Input, ReadAt};
use crate::study::Study;
use crate::timeline::TimelineBuilder;
use crate::trace::{FileInfo, TimeUnit};

/// One part in this many of the budget is left for merging and for answering questions.
const RESERVED_PART: u64 = 8;

/// The bytes that the next step may read. A host that fetches ahead, or downloads, has them ready first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wanted {
    /// In the order of [`Loader::add`](super::Loader::add).
    pub source: usize,
    /// May reach past the end.
    pub bytes: Range<u64>,
    /// Whether earlier bytes may be read again.
    pub revisits: bool,
}

/// What a paused load shows its host.
#[derive(Default)]
pub(super) struct Status {
    pub wanted: RefCell<Option<Wanted>>,
    pub is_indexing: Cell<bool>,
    /// Holds the real timeline while `is_lent`.
    pub timeline: RefCell<TimelineBuilder>,
    pub is_lent: Cell<bool>,
    /// Whether the host shows [`Self::types`].
    pub wants_types: Cell<bool>,
    /// Of the latest file that has a heap, with that file's index.
    pub types: RefCell<Option<(usize, EarlyTypes)>>,
}

impl Status {
    /// Once for each file: some hold hundreds of heaps.
    pub async fn show_types(&self, heap: &Heap, file_name: &str, pace: &Pace) {
        let file = heap.info.file;
        if self.wants_types.get()
            && self.types.borrow().as_ref().is_none_or(|shown| shown.0 < file)
            && let Some(types) = EarlyTypes::count(heap, file_name, pace).await
        {
            self.types.replace(Some((file, types)));
        }
    }

    /// Pauses with the timeline on show, until the host has the `wanted` bytes.
    pub async fn wait(&self, wanted: Option<Wanted>, timeline: &mut TimelineBuilder, pace: &Pace, done: f64) {
        let mut exchange = |wanted, is_lent| {
            std::mem::swap(&mut *self.timeline.borrow_mut(), timeline);
            self.wanted.replace(wanted);
            self.is_lent.set(is_lent);
        };
        exchange(wanted, true);
        pace.pause(done).await;
        exchange(None, false);
    }
}

/// Where the file lies that is being read.
pub(super) struct Origin<'a> {
    pub source: usize,
    pub bytes: &'a Rc<dyn ReadAt>,
    pub revisits: bool,
}

/// Where an importer puts what it reads.
pub struct Recording<'a> {
    /// This file's index in the trace.
    pub file: usize,
    pub info: &'a mut FileInfo,
    pub timeline: &'a mut TimelineBuilder,
    pub profile: &'a mut ProfileBuilder,
    pub source_maps: &'a SourceMaps,
    pub heaps: &'a mut Heaps,
    pub study: &'a mut Study,
    pub warnings: &'a mut Warnings,
    /// What the user says that the file's times count.
    pub time_unit: Option<TimeUnit>,
    /// This file's part of the progress. An importer with several passes replaces it with a part for each.
    pub pace: Pace,
    /// The budget is spent and the input has been cut off here: keep what was read, as for a file that ends early.
    pub out_of_memory: bool,
    pub(super) budget_bytes: u64,
    pub(super) origin: Origin<'a>,
    pub(super) status: &'a Status,
}

impl Recording<'_> {
    /// Pauses, then grows the input's window by a chunk. True until the caller has seen the window
    /// [at its end](Input::at_end).
    pub async fn more(&mut self, input: &mut Input) -> bool {
        if !input.at_end() {
            let Origin { source, bytes, revisits } = self.origin;
            let wanted = input.wanted(bytes).map(|bytes| Wanted { source, bytes, revisits });
            self.status.wait(wanted, self.timeline, &self.pace, input.progress()).await;
            if self.spare_bytes() == 0 && input.offset() > 0 {
                self.stop_at_budget(input);
            }
            input.fill();
        }
        if let Some(failure) = input.take_failure() {
            let cause = format!("{READING_STOPPED}{}", failure.message);
            self.warnings.note(WarningKind::Truncated, &cause, failure.offset);
        }
        !input.show_end()
    }

    /// Pauses without reading, after a few milliseconds of work. The slices so far are drawn meanwhile.
    pub async fn pause(&mut self, done: f64) {
        self.status.wait(None, self.timeline, &self.pace, done).await;
    }

    /// For an importer that knows all types and sizes long before its heap is finished. The others need not call it.
    pub async fn show_types(&self, heap: &Heap, pace: &Pace) {
        self.status.show_types(heap, &self.info.name, pace).await;
    }

    /// What may still be taken before reading stops.
    pub fn spare_bytes(&self) -> u64 {
        memory::free_bytes().saturating_sub(
            self.budget_bytes / RESERVED_PART + self.timeline.bytes_to_finish() + self.profile.bytes_to_finish(),
        )
    }

    /// Ends the input here and says so. [`Self::more`] does this when nothing is spare.
    pub fn stop_at_budget(&mut self, input: &mut Input) {
        self.out_of_memory = true;
        self.info.stopped_at_ns = self.timeline.extent(self.file).map(|_| self.timeline.latest_start_ns);
        let (budget, percent) = (byte_size(self.budget_bytes), input.progress() * 100.0);
        let cause = format!("The memory budget of {budget} is spent, so reading stopped {percent:.0}% into the file");
        self.warnings.note(WarningKind::MemoryLimit, &cause, input.offset());
        input.cut_off();
    }
}
