//! The scheduler's events in their compact form, and the numbers that both forms share.

use super::context::Context;
use super::schema::compact_sched::*;
use super::schema::{task_state, trace_flag};
use crate::base::varint;
use crate::import::codec::protobuf::{Field, Fields, WireType, take_varint};
use crate::import::common::kernel::events::{Event, Left, Origin};
use crate::import::common::kernel::{Kernel, Place};

const MAX_VARINT_BYTES: usize = 10;

/// A bundle's lists, each of which is in time order.
pub enum List {
    Plain,
    Switches,
    Wakings,
}

/// Whose bundle is being read: places in the lists of kernels and of its processors, and the processor's number.
#[derive(Clone, Copy)]
pub struct Source {
    pub kernel: usize,
    pub cpu: usize,
    pub number: u32,
}

/// [`Field::varints`] for lists of millions, whose numbers' lengths are hard to predict.
struct Numbers<'a> {
    fields: Fields<'a>,
    number: u32,
    packed: &'a [u8],
}

impl Iterator for Numbers<'_> {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        if self.packed.len() >= MAX_VARINT_BYTES {
            Some(varint::take_uneven(&mut self.packed))
        } else {
            self.near_end()
        }
    }
}

impl Numbers<'_> {
    fn near_end(&mut self) -> Option<u64> {
        take_varint(&mut self.packed).or_else(|| {
            self.fields.find_map(|field| {
                self.packed = if field.number == self.number { field.bytes } else { &[] };
                let is_single = field.number == self.number && field.wire != WireType::Bytes;
                if is_single { Some(field.value) } else { take_varint(&mut self.packed) }
            })
        })
    }
}

/// Neither the thread that stops nor the waker is written: each is the one that is on the processor.
#[inline(never)]
pub fn read_compact(lists: Field, clock: u64, source: Source, kernel: &mut Kernel, context: &mut Context) {
    let Context { processes, timeline, clocks, .. } = context;
    // Names are most of the fields and come first, so the search for each list starts after them.
    let (mut names, mut fields, mut from_first_list) = (Vec::new(), lists.fields(), None);
    while let (before, Some(field)) = (fields, fields.next()) {
        if field.number == INTERN_TABLE {
            names.push(field.bytes);
        } else {
            from_first_list.get_or_insert(before);
        }
    }
    let fields = from_first_list.unwrap_or(fields);
    let name = |index: Option<u64>| {
        index.and_then(|index| names.get(usize::try_from(index).ok()?)).map_or(&[][..], |name| *name)
    };
    for (list, numbers) in [
        (List::Switches, [SWITCH_TIMESTAMP, SWITCH_NEXT_PID, SWITCH_NEXT_COMM_INDEX, SWITCH_PREV_STATE]),
        (List::Wakings, [WAKING_TIMESTAMP, WAKING_PID, WAKING_COMM_INDEX, WAKING_COMMON_FLAGS]),
    ] {
        let [deltas, tids, mut name_indexes, mut details] =
            numbers.map(|number| Numbers { fields, number, packed: &[] });
        let is_switch = matches!(list, List::Switches);
        let (stream, mut time) = (kernel.stream((source.number.into(), list as u64)), 0u64);
        for (delta, tid) in deltas.zip(tids) {
            time = time.wrapping_add(delta);
            let place = Place { stream, time_ns: clocks.trace_time(Some(clock), time as i64) };
            let (tid, name, detail) = (tid as u32, name(name_indexes.next()), details.next());
            if !is_switch {
                kernel.hint(tid, name, timeline);
                kernel.add(
                    place,
                    Event::Wake { cpu: source.number, tid, waker: None, origin: origin(detail) },
                    timeline,
                );
            } else if let Some(state) = detail {
                kernel.switch(place, source.cpu, (None, left_in(state)), (tid, name), processes, timeline);
            }
        }
    }
}

pub fn origin(flags: Option<u64>) -> Origin {
    match flags.map(|flags| flags & (trace_flag::HARDIRQ | trace_flag::SOFTIRQ)) {
        None => Origin::Unknown,
        Some(0) => Origin::Thread,
        Some(_) => Origin::Interrupt,
    }
}

/// Reads `prev_state` without the kernel's version: where two versions give one value different meanings, only one of
/// them can be a thread's state at a switch.
#[inline]
pub fn left_in(state: u64) -> Left {
    match state {
        // The bit of preemption since 4.14, from 4.8, and in the two layouts before.
        0 | 0x100 | 0x1000 | 0x800 | 0x400 => Left::Preempted,
        // An idle kernel thread since 4.14, and before.
        0x80 | 0x402 => Left::Sleeping,
        _ if state & task_state::INTERRUPTIBLE != 0 => Left::Sleeping,
        _ if state & task_state::UNINTERRUPTIBLE != 0 => Left::Blocked,
        _ if state & (task_state::DEAD | task_state::ZOMBIE) != 0 => Left::Dead,
        _ => Left::Other,
    }
}
