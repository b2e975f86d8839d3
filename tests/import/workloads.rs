//! Traces of any size for benchmarks: six threads that take turns to write a burst of nested slices.

use std::io::{Result, Write};

use crate::perfetto::pftrace_writer::*;
use crate::unreal::utrace_writer::Utrace;

/// Sizes are rounded up to a whole number of bursts.
pub const SLICES_PER_BURST: u64 = 128;

const THREADS: u64 = 6;
const NAMES: u64 = 200;
const BURST_NS: u64 = 2_000_000;
const MAX_DEPTH: u64 = 12;

/// Chromium clears each writer's state about twice a second.
const ROUNDS_PER_CLEAR: u64 = 250;

struct Burst {
    round: u64,
    thread: u64,
    /// Times, each with the name that begins or with `None` for an end.
    edges: Vec<(u64, Option<u64>)>,
}

fn bursts(slices: u64) -> impl Iterator<Item = Burst> {
    let mut seed = 1u64;
    (0..slices.div_ceil(SLICES_PER_BURST)).map(move |index| {
        let (round, mut edges) = (index / THREADS, Vec::new());
        let (mut time, mut depth, mut left) = (round * BURST_NS, 0, SLICES_PER_BURST);
        while left + depth > 0 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            time += 1 + (seed >> 52);
            let begins = left > 0 && depth < MAX_DEPTH && (depth == 0 || seed >> 40 & 1 == 0);
            edges.push((time, begins.then_some((seed >> 20) % NAMES)));
            (depth, left) = if begins { (depth + 1, left - 1) } else { (depth - 1, left) };
        }
        Burst { round, thread: index % THREADS, edges }
    })
}

fn name(id: u64) -> String {
    format!("Subsystem{}::Task{id}", id % 17)
}

/// As the Perfetto SDK writes: interned names, time deltas, and an argument on every fourth name.
pub fn track_events(slices: u64, out: &mut dyn Write) -> Result<()> {
    out.write_all(&process(1, 7, "game"))?;
    let names: Field = (0..NAMES).flat_map(|id| entry(2, id as i64 + 1, &name(id))).collect();
    let mut last_times = [0; THREADS as usize];
    for Burst { round, thread: index, edges } in bursts(slices) {
        let (id, last_time) = (2 + index as i64, &mut last_times[index as usize]);
        let mut write = |fields: &[Field]| out.write_all(&msg(1, &[int(3, 9999), int(10, id), fields.concat()]));
        if round % ROUNDS_PER_CLEAR == 0 {
            let clock = |id, is_incremental| msg(1, &[int(1, id), int(2, *last_time as i64), int(3, is_incremental)]);
            let interned = msg(12, &[names.clone(), entry(1, 1, "engine"), entry(3, 1, "count")]);
            let defaults = msg(59, &[int(58, 64), msg(11, &[int(11, id)])]);
            write(&[int(13, 1), defaults, interned, msg(6, &[clock(6, 0), clock(64, 1)])])?;
            write(&[msg(60, &[int(1, id), msg(4, &[int(1, 7), int(2, id), text(5, format!("Worker {index}"))])])])?;
        }
        for (time, name) in edges {
            let event = name.map_or(int(9, END), |name| {
                let argument =
                    if name % 4 == 0 { msg(4, &[int(1, 1), int(4, time as i64 % 1000)]) } else { Vec::new() };
                [int(9, BEGIN), int(3, 1), int(10, name as i64 + 1), argument].concat()
            });
            write(&[int(8, (time - std::mem::replace(last_time, time)) as i64), int(13, 2), text(11, event)])?;
        }
    }
    Ok(())
}

/// As Android writes: atrace marks and compact scheduling, with each thread moving from processor to processor.
pub fn system_trace(slices: u64, out: &mut dyn Write) -> Result<()> {
    for Burst { round, thread, edges } in bursts(slices) {
        let (tid, [start, end]) = (100 + thread as i64, [0, edges.len() - 1].map(|edge| edges[edge].0 as i64));
        let line = |name_id: Option<u64>| name_id.map_or("E|100".to_owned(), |id| format!("B|100|{}", name(id)));
        let marks: Field = edges.iter().flat_map(|&(time, name)| mark(time as i64, tid, &line(name))).collect();
        let switches = [packed(1, &[start, end - start]), packed(2, &[0, 1]), packed(3, &[tid, 0]), packed(6, &[0, 0])];
        let compact = msg(4, &[text(5, format!("Worker {thread}")), switches.concat()]);
        out.write_all(&bundle(((thread + round) % THREADS) as i64, &[marks, compact]))?;
    }
    Ok(())
}

/// A frame to each round.
pub fn utrace(slices: u64, out: &mut dyn Write) -> Result<()> {
    out.write_all(&Utrace::bare(7).bytes())?;
    let (mut file, names) = (Utrace::new(7), (0..NAMES).map(name).collect::<Vec<_>>());
    file.timers(&names.iter().map(String::as_str).collect::<Vec<_>>());
    for Burst { round, thread, edges } in bursts(slices) {
        if thread == 0 {
            file.frame(2, 0, round * BURST_NS, (round + 1) * BURST_NS);
        }
        out.write_all(&file.batch(2 + thread as usize, &edges).drain())?;
    }
    Ok(())
}
