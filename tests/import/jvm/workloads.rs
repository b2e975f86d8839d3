//! A flight recording of any length, for tests and benchmarks.

use std::io::{Result, Write};

use super::jfr_writer::Chunk;
use super::jfr_writer::Item::*;

const THREADS: u64 = 8;
const METHODS: u64 = 500;
const STACKS: u64 = 1000;

/// In each round every thread has a frame with two steps in it, and a sample.
const ROUND_US: u64 = 10_000;
const SLICES_PER_ROUND: u64 = 3 * THREADS;
const ROUNDS_PER_CHUNK: u64 = 2500;

/// With `slices` thread slices, rounded up to whole rounds, and a third as many samples.
pub fn jfr(slices: u64, out: &mut dyn Write) -> Result<()> {
    let rounds = slices.div_ceil(SLICES_PER_ROUND);
    for first in (0..rounds).step_by(ROUNDS_PER_CHUNK as usize) {
        let mut chunk = Chunk::new(2, first * ROUND_US / 1000);
        add_constants(&mut chunk);
        for round in 0..ROUNDS_PER_CHUNK.min(rounds - first) {
            let start = round * ROUND_US;
            for thread in 1..=THREADS {
                let jitter = (round * 7919 + thread * 104_729) % STACKS;
                for (offset, length, label) in
                    [(100, 2000 + jitter, "update"), (4000, 3000, "draw"), (0, 8000, "frame")]
                {
                    chunk.event("app.Frame", &[N(start + offset), N(length), N(thread), S(label)]);
                }
                chunk.event("jdk.ExecutionSample", &[N(start + thread), N(thread), N(1 + jitter)]);
            }
            if round % 50 == 0 {
                chunk.event("jdk.GCPhasePause", &[N(start + 8500), N(1000), S("GC Pause")]);
                chunk.event("jdk.GCHeapSummary", &[N(start + 9500), N((first + round) << 12)]);
            }
        }
        out.write_all(&chunk.bytes())?;
    }
    Ok(())
}

/// Stacks share their outer frames.
fn add_constants(chunk: &mut Chunk) {
    chunk.constant("java.lang.Class", 1, &[S("app/Game")]);
    for thread in 1..=THREADS {
        chunk.constant("java.lang.Thread", thread, &[S(&format!("worker-{thread}")), N(thread)]);
    }
    for method in 0..METHODS {
        chunk.constant("Method", method, &[N(1), S(&format!("method{method}"))]);
    }
    for stack in 1..=STACKS {
        let frames = (0..12).flat_map(|depth| [N(((stack >> (3 * depth)) + 37 * depth) % METHODS), N(depth + 1)]);
        chunk.constant("StackTrace", stack, &[N(12)].into_iter().chain(frames).collect::<Vec<_>>());
    }
}
