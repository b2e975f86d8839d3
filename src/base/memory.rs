//! The memory budget, kept by counting what the allocator hands out.
//!
//! Work is charged to a [`Budget`] while it runs. An allocation that fails cannot be recovered from, so code asks
//! [`need`] or [`free_bytes`] before it makes a table whose size a file decides.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::rc::Rc;

use super::error::{Error, ErrorKind, Result};

/// The header and rounding of each block.
const BLOCK_OVERHEAD_BYTES: i64 = 8;

/// A question may take this much even when the budget is spent, so that what was read can always be looked at.
pub const SMALL_BYTES: u64 = 8 << 20;

/// Outside any budget. Far enough from overflow for any count to be added.
const UNLIMITED_BYTES: i64 = i64::MAX / 2;

/// Wasm memory grows by at least this much. Each step is a call to the system, and the allocator's own are 64 KiB.
const GROWTH_BYTES: usize = 4 << 20;

thread_local! {
    static HELD_BYTES: Cell<i64> = const { Cell::new(0) };
    static PEAK_BYTES: Cell<i64> = const { Cell::new(0) };
    /// The value of `HELD_BYTES` up to which the memory has been grown.
    static GROWN_BYTES: Cell<i64> = const { Cell::new(0) };
    /// The value of `HELD_BYTES` at which the current budget is spent.
    static CEILING_BYTES: Cell<i64> = const { Cell::new(UNLIMITED_BYTES) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[inline]
fn count(block: *mut u8, bytes: i64) -> *mut u8 {
    if !block.is_null() {
        HELD_BYTES.set(HELD_BYTES.get() + bytes);
        PEAK_BYTES.set(PEAK_BYTES.get().max(HELD_BYTES.get()));
        if cfg!(target_arch = "wasm32") && HELD_BYTES.get() > GROWN_BYTES.get() {
            grow_ahead();
        }
    }
    block
}

/// Takes a block and gives it back, which leaves it with the allocator.
#[cold]
fn grow_ahead() {
    GROWN_BYTES.set(HELD_BYTES.get() + GROWTH_BYTES as i64);
    let layout = Layout::new::<[u8; GROWTH_BYTES]>();
    // SAFETY: the layout is not empty, and the block is freed as it was taken, without being used.
    unsafe {
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    }
}

// SAFETY: every call is passed on unchanged, and counting does not allocate.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(unsafe { System.alloc(layout) }, layout.size() as i64 + BLOCK_OVERHEAD_BYTES)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(unsafe { System.alloc_zeroed(layout) }, layout.size() as i64 + BLOCK_OVERHEAD_BYTES)
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(unsafe { System.realloc(block, layout, size) }, size as i64 - layout.size() as i64)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(block, -(layout.size() as i64) - BLOCK_OVERHEAD_BYTES);
        unsafe { System.dealloc(block, layout) }
    }
}

/// What one trace, its cache and its answers under way may hold together. Clones share the account.
#[derive(Clone, Debug)]
pub struct Budget {
    pub bytes: u64,
    spent_bytes: Rc<Cell<i64>>,
}

impl Default for Budget {
    fn default() -> Self {
        Self::new(super::limits::DEFAULT_MEMORY_BYTES)
    }
}

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self { bytes: bytes.min(UNLIMITED_BYTES as u64), spent_bytes: Rc::default() }
    }

    /// Charges what `work` allocates, and refunds what it frees. Calls on one budget must not nest.
    pub fn charge<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = HELD_BYTES.get();
        let outer = CEILING_BYTES.replace(before + self.bytes as i64 - self.spent_bytes.get());
        let result = work();
        CEILING_BYTES.set(outer);
        self.spent_bytes.set(self.spent_bytes.get() + HELD_BYTES.get() - before);
        result
    }
}

/// What this thread holds. Only differences mean anything.
pub fn held_bytes() -> i64 {
    HELD_BYTES.get()
}

/// What the budget that is being charged has left.
pub fn free_bytes() -> u64 {
    (CEILING_BYTES.get() - HELD_BYTES.get()).max(0) as u64
}

/// Refuses a question that needs more than is left.
pub fn need(bytes: u64) -> Result<()> {
    if bytes <= free_bytes().max(SMALL_BYTES) { Ok(()) } else { Err(refusal()) }
}

pub fn refusal() -> Error {
    Error::new(ErrorKind::Limit, "the answer does not fit into the memory budget: ask for less, or open less at once")
}

/// For work whose result is freed outside any budget.
pub fn uncharged<T>(work: impl FnOnce() -> T) -> T {
    let before = HELD_BYTES.get();
    (work(), HELD_BYTES.set(before)).0
}

/// The result of `work`, and the most bytes that it held at once. Untouched pages count, as they do in wasm.
pub fn peak_bytes<T>(work: impl FnOnce() -> T) -> (T, u64) {
    let (before, outer_peak) = (HELD_BYTES.get(), PEAK_BYTES.replace(HELD_BYTES.get()));
    let result = work();
    let peak = PEAK_BYTES.replace(PEAK_BYTES.get().max(outer_peak));
    (result, (peak - before) as u64)
}
