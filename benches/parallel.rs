//! What rayon gains on statistics: `cargo bench --features parallel --bench parallel -- 100000000`.

#[path = "support/timelines.rs"]
mod timelines;

use tideroot::steps::run;
use tideroot::text::grouped;
use tideroot::timeline::TimeRange;
use tideroot::timeline::analysis::{Scope, Totals};
use timelines::{add_calls, build, count_argument, timed};

fn main() {
    let slices = count_argument(20_000_000);
    let (trace, _) = build(|timeline| add_calls(timeline, slices));
    let scope = Scope::new(&trace.timeline, TimeRange::ALL, &trace.timeline.display_order());

    let (expected, serial_ms) = best_of_five(|| run(async |pace| scope.totals(pace).await));
    println!("Statistics of {} slices\n  in steps    {serial_ms:.0} ms", grouped(slices as u64));
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    for threads in (1..=cores).filter(|&threads| threads.is_power_of_two() || threads == cores) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a thread pool");
        let (totals, parallel_ms) = best_of_five(|| pool.install(|| scope.totals_parallel()));
        assert_eq!(totals, expected);
        println!("  {threads:>2} threads  {parallel_ms:.0} ms, {:.2} times as fast", serial_ms / parallel_ms);
    }
}

fn best_of_five(totals: impl Fn() -> Totals) -> (Totals, f64) {
    (0..5).map(|_| timed(&totals)).min_by(|a, b| a.1.total_cmp(&b.1)).expect("five runs")
}
