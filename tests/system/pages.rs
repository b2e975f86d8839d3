//! Paged states against a plain list.

use proptest::prelude::*;
use tideroot::timeline::{StateInterval, StateTotals, States, StatesWriter, ThreadState, TimeRange, TrackId, Waker};

use crate::support::seeded;

/// Each with the gap before it, its length as a power of two and an odd part, and a number that decides the rest.
fn intervals(shapes: &[(u8, u32, i64, u32)]) -> Vec<StateInterval> {
    let mut now_ns = -5000;
    let interval = |&(gap, scale, length, choice): &(u8, u32, i64, u32)| {
        let start_ns = now_ns + i64::from(gap.saturating_sub(230)) * 50;
        now_ns = start_ns + (length << (scale * scale * scale / 64));
        let plain = StateInterval::new(ThreadState::ALL[choice as usize % 4], start_ns, now_ns);
        let waker = Waker::Thread { track: TrackId(choice / 7), may_be_bystander: choice % 5 == 0 };
        match plain.state {
            ThreadState::Running => StateInterval { cpu: Some(choice / 4 % 70), ..plain },
            ThreadState::Runnable => StateInterval { preempted: choice % 3 == 0, ..plain },
            _ => StateInterval {
                waker: [Waker::Unknown, Waker::Interrupt, waker][choice as usize % 3],
                reason: tideroot::base::names::NameId(choice % 11 * 30),
                io_wait: choice % 13 < 4,
                ..plain
            },
        }
    };
    shapes.iter().map(interval).collect()
}

fn paged(intervals: &[StateInterval]) -> States {
    let mut writer = StatesWriter::default();
    intervals.iter().for_each(|interval| writer.add(interval));
    writer.finish()
}

fn totals(intervals: &[StateInterval], range: TimeRange) -> StateTotals {
    let mut totals = StateTotals::default();
    intervals.iter().for_each(|interval| totals[interval.state] += interval.within(range));
    totals
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn ranges_totals_and_views_agree_with_a_scan(
        shapes in prop::collection::vec((any::<u8>(), 0..9u32, 1..40i64, 0..100_000u32), 0..400),
        from in -6000..60_000i64,
        length in 1..90_000i64,
        shift in 0..17u32,
    ) {
        let (all, range) = (intervals(&shapes), TimeRange { from, to: from + length });
        let states = paged(&all);
        let touching: Vec<_> = all.iter().copied().filter(|interval| interval.within(range) > 0).collect();
        prop_assert_eq!(&states.intervals(range).collect::<Vec<_>>(), &touching);
        prop_assert_eq!(states.totals(range), totals(&all, range));
        prop_assert_eq!(states.at(from), touching.first().copied().filter(|first| first.start_ns <= from));

        let blocks = states.view(range, shift);
        prop_assert!(blocks.len() as i64 <= 2 * (length >> shift) + 6);
        prop_assert!(blocks.windows(2).all(|pair| pair[0].end_ns <= pair[1].start_ns));
        for block in &blocks {
            prop_assert_eq!(block.totals, totals(&all, TimeRange { from: block.start_ns, to: block.end_ns }));
            prop_assert!(!block.is_merged || block.end_ns - block.start_ns <= 2 << shift);
        }
        for interval in touching {
            let block = blocks.iter().find(|block| block.start_ns <= interval.start_ns && interval.end_ns <= block.end_ns);
            prop_assert!(block.is_some_and(|block| !block.is_merged || interval.duration_ns() < 1 << shift));
        }
    }
}

#[test]
fn a_state_takes_at_most_twelve_bytes() {
    // Sleeps of a tenth of a second, each with a reason and one of thousands of wakers, are the dearest that are common.
    let sleep = |index: i64| StateInterval {
        waker: Waker::Thread { track: TrackId(index as u32 % 5000), may_be_bystander: true },
        reason: tideroot::base::names::NameId(9000),
        ..StateInterval::new(ThreadState::Blocked, index * 100_000_000, (index + 1) * 100_000_000)
    };
    let (all, before) = ((0..50_000).map(sleep).collect::<Vec<_>>(), tideroot::base::memory::held_bytes());
    let states = paged(&all);
    let bytes = tideroot::base::memory::held_bytes() - before;
    assert!(states.count() == 50_000 && bytes <= 12 * 50_000, "{bytes} bytes");
}
