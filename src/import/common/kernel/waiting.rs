//! Adds the events that waited for the end of the file.

use crate::base::warnings::WarningKind;
use crate::import::Recording;
use crate::timeline::TimelineBuilder;

/// Kept free for each such event while the file is read: about what it takes to be sorted, placed and paired.
pub const WAITING_EVENT_BYTES: u64 = 128;

const EVENTS_PER_STEP: usize = 8192;

/// Calls `add` with each number below `count`, as far as the budget allows.
pub async fn add_waiting(count: usize, out: &mut Recording<'_>, add: &mut dyn FnMut(usize, &mut TimelineBuilder)) {
    for start in (0..count).step_by(EVENTS_PER_STEP) {
        if start > 0 && out.spare_bytes() == 0 {
            let cause = "The memory budget is spent, so events that are placed at the end of the file were left out";
            return out.warnings.count(WarningKind::MemoryLimit, cause, (count - start) as u64, None);
        }
        (start..count.min(start + EVENTS_PER_STEP)).for_each(|index| add(index, out.timeline));
        out.pause(1.0).await;
    }
}
