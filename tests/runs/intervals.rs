//! The interval against a count of all orders, and how often it errs.
//!
//! `TRIALS=1000 cargo test --test runs intervals -- --nocapture` prints the rates that the manual quotes.

use proptest::collection::vec;
use proptest::prelude::*;
use tideroot::timeline::analysis::{Shift, ShiftTest};

use crate::support::seeded;

/// The ways to take `count` of `all` things, as bits.
fn choices(all: usize, count: usize) -> impl Iterator<Item = u32> {
    (0..1u32 << all).filter(move |bits| bits.count_ones() as usize == count)
}

fn chosen(figures: &[i64], bits: u32) -> Vec<i64> {
    (0..figures.len()).filter(|at| bits >> at & 1 == 1).map(|at| figures[at]).collect()
}

fn slow_interval(before: &[i64], after: &[i64]) -> Option<[f64; 2]> {
    let inversions =
        |bits: u32| (0..32).filter(|at| bits >> at & 1 == 1).map(|at| (!bits & ((1 << at) - 1)).count_ones()).sum();
    let mut orders: Vec<u32> = choices(before.len() + after.len(), before.len()).map(inversions).collect();
    orders.sort();
    let extreme = orders[orders.len() / 40].checked_sub(1).filter(|_| before.len().min(after.len()) >= 3)? as usize;
    let mut ratios: Vec<_> =
        before.iter().flat_map(|&b| after.iter().map(move |&a| a as f64 / b as f64 - 1.0)).collect();
    ratios.sort_by(f64::total_cmp);
    Some([ratios[extreme], ratios[ratios.len() - 1 - extreme]])
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_interval_is_that_of_counting_every_order(mut before in vec(1..40i64, 1..8), mut after in vec(1..60i64, 1..8)) {
        let shift = ShiftTest::default().compare(&mut before, &mut after);
        let holding_the_change = |[low, high]: [f64; 2]| [low.min(shift.change()), high.max(shift.change())];
        prop_assert_eq!(shift.interval, slow_interval(&before, &after).map(holding_the_change));
    }
}

/// As `--max-regression NAME=10%` does.
fn fails(shift: Shift) -> bool {
    shift.change() > 0.1 && shift.interval.unwrap()[0] > 0.0
}

struct Random(u64);

impl Random {
    fn uniform(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        ((self.0 >> 11) + 1) as f64 / (1u64 << 53) as f64
    }

    fn normal(&mut self) -> f64 {
        (-2.0 * self.uniform().ln()).sqrt() * (std::f64::consts::TAU * self.uniform()).cos()
    }
}

#[test]
fn on_simulated_runs_the_interval_holds_the_truth_and_false_alarms_are_rare() {
    // The manual's rates need more trials than a quick test can afford.
    let trials = std::env::var("TRIALS").map_or(100, |trials| trials.parse().unwrap());
    type Noise = fn(&mut Random) -> f64;
    let noises: [(&str, Noise); 3] = [
        ("quiet", |random| (0.05 * random.normal()).exp()),
        ("noisy", |random| (0.2 * random.normal()).exp()),
        ("stalls", |random| (0.05 * random.normal()).exp() * if random.uniform() < 0.15 { 2.0 } else { 1.0 }),
    ];
    let (mut random, mut test) = (Random(1), ShiftTest::default());
    for (title, noise) in noises {
        for runs in [4, 5, 10, 20] {
            let [same, slower, doubled] = [1.0, 1.25, 2.0].map(|factor| {
                let (mut failed, mut held) = (0, 0);
                for _ in 0..trials {
                    let [mut before, mut after] = [1e6, 1e6 * factor]
                        .map(|ns| Vec::from_iter((0..runs).map(|_| (ns * noise(&mut random)) as i64)));
                    let shift = test.compare(&mut before, &mut after);
                    let [low, high] = shift.interval.unwrap();
                    failed += usize::from(fails(shift));
                    held += usize::from((low..=high).contains(&(factor - 1.0)));
                }
                assert!(held >= trials * 88 / 100, "{title}, {runs} runs, × {factor}: {held}");
                100.0 * failed as f64 / trials as f64
            });
            println!(
                "{title}, {runs} + {runs}: alarms {same:.1}%; missed +25% {:.0}%, +100% {:.0}%",
                100.0 - slower,
                100.0 - doubled
            );
            assert!(same <= 6.0 && (runs < 10 || doubled > 95.0));
        }
    }
}

#[test]
fn many_runs_set_aside_as_many_pairs_as_the_exact_count_would() {
    // Computed with whole numbers of any size. Past 25 runs on both sides, one fewer errs on the safe side.
    let counted = [
        ([10, 10], 23),
        ([20, 20], 127),
        ([25, 25], 211),
        ([3, 1000], 528),
        ([25, 2000], 19314),
        ([26, 26], 230),
        ([60, 60], 1426),
    ];
    for (runs, exact) in counted {
        let mut before = Vec::from_iter((0..runs[0]).map(|run| 1_000_000_000_000 - run * runs[1]));
        let mut after = Vec::from_iter((0..runs[1]).map(|run| 1_000_000_000_000 + run));
        let low = ShiftTest::default().compare(&mut before, &mut after).interval.unwrap()[0];
        let below = before.iter().flat_map(|&b| after.iter().filter(move |&&a| a as f64 / b as f64 - 1.0 < low));
        let set_aside = below.count();
        assert!(set_aside == exact || runs[0] > 25 && set_aside + 1 == exact, "{runs:?}: {set_aside}");
    }
}

/// The median request, in microseconds, of ten runs of a Python service on a busy machine, and of ten with twice the text.
const SAME_CODE: [i64; 10] = [2375, 2513, 1506, 2309, 1887, 2743, 2671, 2723, 2217, 1704];
const TWICE_THE_WORK: [i64; 10] = [6816, 2683, 2529, 4506, 4385, 4273, 2639, 2980, 5306, 5001];

#[test]
fn on_every_split_of_real_runs_false_alarms_are_rare_and_more_runs_miss_less() {
    let mut test = ShiftTest::default();
    let mut rate = |runs, earlier: &[i64], later: &[i64]| {
        let splits = choices(10, runs).flat_map(|one| choices(10, runs).map(move |other| (one, other)));
        let apart = splits.filter(|(one, other)| earlier != later || one & other == 0);
        let failed: Vec<_> = apart
            .map(|(one, other)| fails(test.compare(&mut chosen(earlier, one), &mut chosen(later, other))))
            .collect();
        100.0 * failed.iter().filter(|&&failed| failed).count() as f64 / failed.len() as f64
    };
    for runs in [4, 5] {
        let alarms = (rate(runs, &SAME_CODE, &SAME_CODE) + rate(runs, &TWICE_THE_WORK, &TWICE_THE_WORK)) / 2.0;
        println!("real, {runs} + {runs}: alarms {alarms:.1}%");
        assert!(alarms <= 2.5);
    }
    let missed = [4, 5, 6, 8, 10].map(|runs| 100.0 - rate(runs, &SAME_CODE, &TWICE_THE_WORK));
    println!("real, 4, 5, 6, 8 and 10 a side: missed {missed:.0?}%");
    assert!(missed.is_sorted_by(|a, b| a >= b) && missed[4] == 0.0);
}
