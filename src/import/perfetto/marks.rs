//! The kernel's events that hold atrace marks: text that programs wrote, and drivers' events of their own.

use super::schema::ftrace_event::*;
use super::schema::{print_ftrace_event, zero_flag};
use crate::import::codec::protobuf::{Field, named};
use crate::import::common::kernel::atrace::Mark;

/// `None` for a kernel event of another kind.
#[inline]
pub fn mark_in(event: Field<'_>) -> Option<Mark<'_>> {
    let numbers = match event.number {
        PRINT => return Some(Mark::of_text(event.get(print_ftrace_event::BUF).bytes)),
        ZERO => named! { pid = 3, name = 2, flag = 1, value = 4, _ = 0, _ = 0 },
        SDE_TRACING_MARK_WRITE => named! { pid = 1, trace_name = 2, trace_type = 3, value = 4, _ = 0, trace_begin = 5 },
        DPU_TRACING_MARK_WRITE => named! { pid = 1, name = 4, type = 5, value = 6, trace_name = 2, trace_begin = 3 },
        G2D_TRACING_MARK_WRITE => named! { pid = 1, name = 4, type = 5, value = 6, _ = 0, _ = 0 },
        MALI_TRACING_MARK_WRITE => named! { pid = 2, name = 1, type = 3, value = 4, _ = 0, _ = 0 },
        TRACING_MARK_WRITE => named! { pid = 1, trace_name = 2, _ = 0, _ = 0, _ = 0, trace_begin = 3 },
        LWIS_TRACING_MARK_WRITE => named! { pid = 3, func_name = 4, type = 2, value = 5, _ = 0, _ = 0 },
        SAMSUNG_TRACING_MARK_WRITE => {
            named! { pid = 1, trace_name = 2, trace_type = 4, value = 5, _ = 0, trace_begin = 3 }
        }
        _ => return None,
    };
    let [pid, name, letter, value, older_name, is_begin] = event.pick(numbers);
    let letter = match (event.number, letter.value) {
        (ZERO, flags) if flags & zero_flag::BEGIN != 0 => b'B',
        (ZERO, flags) if flags & zero_flag::END != 0 => b'E',
        (ZERO, flags) if flags & zero_flag::COUNTER != 0 => b'C',
        (ZERO, _) => 0,
        (_, 0) if is_begin.value != 0 => b'B',
        (_, 0) => b'E',
        (_, letter) => letter as u8,
    };
    Some(Mark { letter, pid: pid.int32(), rest: name.or(older_name).bytes, value: Some(value.value as i64 as f64) })
}

/// Links were made to traces whose tracks were numbered without these drivers' marks. So they wait for the end of the
/// file, where the tracks that they need are late.
pub fn must_wait(event: Field) -> bool {
    matches!(event.number, TRACING_MARK_WRITE | LWIS_TRACING_MARK_WRITE | SAMSUNG_TRACING_MARK_WRITE)
}
