//! What rayon gains on statistics: `cargo bench --features parallel --bench parallel -- 100000000`.

#[path = "support/timelines.rs"]
mod timelines;

use tideroot::base::steps::run;
use tideroot::base::text::grouped;
use tideroot::timeline::TimeRange;
use tideroot::timeline::analysis::{SliceSet, Totals};
use timelines::{add_calls, build, count_argument, timed};

fn main() {
    let slices = count_argument(20_000_000);
    let (trace, _) = build(|timeline| add_calls(timeline, slices));
    let scope = SliceSet::new(&trace.timeline, TimeRange::ALL, trace.timeline.display_order());

    // Only once: asked again, it would remember most of its answer.
    let (expected, stepped_ms) = timed(|| run(async |pace| scope.totals(pace).await.unwrap()));
    println!("Statistics of {} slices\n  in steps    {stepped_ms:.0} ms", grouped(slices as u64));
    let mut one_thread_ms = None;
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for threads in (1..=cores).filter(|&threads| threads.is_power_of_two() || threads == cores) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread pool");
        let (totals, parallel_ms) = best_of_five(|| pool.install(|| scope.totals_parallel()));
        assert_eq!(totals, expected);
        let gain = *one_thread_ms.get_or_insert(parallel_ms) / parallel_ms;
        println!("  {threads:>2} threads  {parallel_ms:.0} ms, {gain:.2} times as fast as one");
    }
}

fn best_of_five(totals: impl Fn() -> Totals) -> (Totals, f64) {
    (0..5).map(|_| timed(&totals)).min_by(|a, b| a.1.total_cmp(&b.1)).expect("five runs")
}
