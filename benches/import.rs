//! Times loading, from bytes in memory to a trace that is ready: `cargo bench --bench import -- FILE...`.
//! With no file it takes the largest fixture of each format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use tideroot::base::memory;
use tideroot::base::steps::Progress;
use tideroot::base::text::byte_size;
use tideroot::import::{LoadOptions, Loader};
use tideroot::source::{Memory, ReadAt};
use tideroot::trace::Trace;

const RUNS: usize = 3;

struct Run {
    trace: Trace,
    held_bytes: u64,
    reading: Duration,
    total: Duration,
    longest_step: Duration,
}

fn main() {
    let given: Vec<PathBuf> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(Into::into).collect();
    println!("Best of {RUNS} runs. MB/s counts the bytes of the file as it is, compressed or not.\n");
    println!("| File | Format | Size | Reading ms | Total ms | MB/s | Longest step ms | Held | Bytes per item |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    for path in if given.is_empty() { largest_fixtures() } else { given } {
        let bytes = Memory::new(std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display())));
        let runs = (0..RUNS).map(|_| load(bytes.clone()).unwrap_or_else(|error| panic!("{}: {error}", path.display())));
        report(&path, bytes.size(), runs.min_by_key(|run| run.total).expect("at least one run"));
    }
}

fn load(bytes: Rc<Memory>) -> tideroot::error::Result<Run> {
    let before = memory::held_bytes();
    let mut loader = Loader::new(LoadOptions::default());
    loader.add(String::new(), bytes.clone());
    let (start, mut reading, mut longest_step) = (Instant::now(), Duration::ZERO, Duration::ZERO);
    loop {
        let step_start = Instant::now();
        let progress = loader.step()?;
        longest_step = longest_step.max(step_start.elapsed());
        if !loader.is_indexing() {
            reading = start.elapsed();
        }
        if let Progress::Done(trace) = progress {
            let trace = Rc::into_inner(trace).expect("the loader has let go of it");
            let held_bytes = (memory::held_bytes() - before).max(0) as u64;
            return Ok(Run { trace, held_bytes, reading, total: start.elapsed(), longest_step });
        }
    }
}

fn report(path: &Path, file_bytes: u64, Run { trace, held_bytes, reading, total, longest_step }: Run) {
    let counts = trace.timeline.counts();
    let objects: usize = trace.heaps.all().iter().map(|heap| heap.node_count()).sum();
    let items =
        counts.thread_slices + counts.async_slices + counts.instants + trace.profile.cpu_samples() + objects as u64;
    let [reading_ms, total_ms, step_ms] = [reading, total, longest_step].map(|time| time.as_secs_f64() * 1e3);
    println!(
        "| {} | {} | {} | {reading_ms:.1} | {total_ms:.1} | {:.0} | {step_ms:.1} | {} | {:.1} |",
        path.file_name().unwrap_or_default().display(),
        trace.files[0].format,
        byte_size(file_bytes),
        file_bytes as f64 / 1e3 / total_ms,
        byte_size(held_bytes),
        held_bytes as f64 / items.max(1) as f64,
    );
}

fn largest_fixtures() -> Vec<PathBuf> {
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let mut by_format = BTreeMap::new();
    for path in entries(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")).flat_map(entries) {
        let bytes = Memory::new(std::fs::read(&path).unwrap_or_default());
        if let Ok(run) = load(bytes.clone()) {
            let largest = by_format.entry(run.trace.files[0].format).or_default();
            *largest = (bytes.size(), path).max(std::mem::take(largest));
        }
    }
    by_format.into_values().map(|(_, path)| path).collect()
}
