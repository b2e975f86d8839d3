//! Which lengths a steady program gives a name: those in its tail, and those of each sort of work that is common.

use crate::base::sort;
use crate::query::why::choice::QUICK_INTERACTION_NS;
use crate::query::why::peers::Peer;
use crate::query::why::spread::{LEAST_REPEATS, Spread};

/// So many evenly spaced lengths stand for more.
const MAX_RANKS: usize = 4096;

/// A tail is followed to the length that one steady recording in so many reaches.
const RARE_RECORDINGS: f64 = 100.0;

/// Each step along a tail leaves a quarter as many longer ones. An exponential tail takes equal steps, and a log-normal
/// one with a deviation of 1 takes each 1.4 times the last. The least is a margin for chance in the measured steps.
const STEP_GROWTH: (f64, f64) = (1.1, 1.4);

/// The quartiles' fence cuts off some of a long tail, which then looks shorter. The second fit sees nearly all of it.
const TAIL_FITS: usize = 2;

/// What one slice in so many does is what the program does.
const COMMON_PART: usize = 8;

/// However common, what takes so many times as long as the rest, and keeps a user waiting, is a stall: a timeout, say.
const STALL_TIMES: i64 = 10;

/// A sort runs through a recording if each third of that has at least one in so many of its slices.
const SPREAD_PART: usize = 12;

/// Slower work that shares a name with quick work from start to end, as the routes of a server do.
#[derive(Clone, Copy)]
pub struct SlowSort {
    /// The quick ones end here.
    pub above_ns: i64,
    pub quick_ns: i64,
    pub slow_ns: i64,
    /// Of all slices: how many are slow, in how many.
    pub share: (usize, usize),
}

#[derive(Clone, Copy)]
pub struct Chance {
    pub spread: Spread,
    pub slow_sort: Option<SlowSort>,
}

impl Chance {
    /// `some` are all of `count` slices or a fair choice of them, and `longest` has every length from some length up.
    pub fn of(some: &[Peer], longest: &mut [i64], count: usize) -> Option<Self> {
        let lengths = &mut ranked(some, longest, count);
        let Spread { mut median_ns, fence_ns } = Spread::of(lengths, count)?;
        let (mut fence_ns, mut slow_sort) = (past_tail(lengths, fence_ns, count), None::<SlowSort>);
        loop {
            let (total, cut) = (lengths.len(), lengths.partition_point(|&ns| ns <= fence_ns));
            let (slow, quick_ns) = (&mut lengths[cut..], slow_sort.map_or(median_ns, |sort| sort.quick_ns));
            let is_common = |spread: &Spread, slow: &[i64]| {
                let is_stall = spread.median_ns > quick_ns.saturating_mul(STALL_TIMES).max(QUICK_INTERACTION_NS);
                slow.len() >= LEAST_REPEATS.max(total / COMMON_PART) && !is_stall && is_mixed(some, fence_ns)
            };
            let Some(spread) = Spread::of(slow, count).filter(|spread| is_common(spread, slow)) else {
                return Some(Self { spread: Spread { median_ns, fence_ns }, slow_sort });
            };
            let (slow_ns, share) = (slow[slow.len() / 2], (slow.len(), total));
            slow_sort.get_or_insert(SlowSort { above_ns: fence_ns, quick_ns, slow_ns, share });
            fence_ns = past_tail(slow, spread.fence_ns, count);
            median_ns = lengths[(total - 1) / 2];
        }
    }
}

/// In rising order. A choice of a few hundred says little of a tail, so it only fills in below the `longest`.
fn ranked(some: &[Peer], longest: &mut [i64], count: usize) -> Vec<i64> {
    let mut chosen = Vec::from_iter(some.iter().map(|peer| peer.duration_ns));
    sort::by_numbers(&mut chosen, |&ns| (ns, 0));
    sort::by_numbers(longest, |&ns| (ns, 0));
    let (ranks, shorter) = (count.min(MAX_RANKS), count.saturating_sub(longest.len()));
    let scaled = |rank: usize, to: usize| (rank as u64 * to as u64 / ranks as u64) as usize;
    let length = |rank: usize| match scaled(rank, count).checked_sub(shorter) {
        Some(index) => longest[index],
        None => chosen[scaled(rank, chosen.len())].min(longest.first().copied().unwrap_or(i64::MAX)),
    };
    (0..ranks).map(length).collect()
}

/// Moves a fence out to where the tail of the lengths within it would end. Those beyond have no say in that, so stalls
/// do not excuse each other.
fn past_tail(sorted: &[i64], mut fence_ns: i64, count: usize) -> i64 {
    for _ in 0..TAIL_FITS {
        let last = sorted.partition_point(|&ns| ns <= fence_ns).saturating_sub(1);
        let [half, eighth, mut end] = [2, 8, 32].map(|part| sorted[last - last / part] as f64);
        let growth = ((end - eighth) / (eighth - half).max(1.0)).clamp(STEP_GROWTH.0, STEP_GROWTH.1);
        let (mut step, mut steps) = ((end - eighth).max(eighth - half), (count as f64 / 32.0 * RARE_RECORDINGS).ln());
        steps /= 4f64.ln();
        while steps > 0.0 {
            step *= growth;
            (end, steps) = (end + step * steps.min(1.0), steps - 1.0);
        }
        fence_ns = fence_ns.max(end as i64);
    }
    fence_ns
}

/// Whether those over a fence come among the others all the time and on all threads. If not, something changed.
fn is_mixed(some: &[Peer], fence_ns: i64) -> bool {
    let mut some = some.to_vec();
    [0, 1].into_iter().all(|by_track| {
        sort::by_numbers(&mut some, |peer| (by_track * i64::from(peer.slice.track.0), peer.start_ns));
        let is_slow = |peer: &Peer| peer.duration_ns > fence_ns;
        let count_slow = |some: &[Peer]| some.iter().filter(|peer| is_slow(peer)).count();
        let (all, slow) = (some.len(), count_slow(&some));
        // Shuffled, they would change twice as often.
        let changes = some.windows(2).filter(|pair| is_slow(&pair[0]) != is_slow(&pair[1])).count();
        changes * all >= slow * (all - slow)
            && some.chunks(all.div_ceil(3)).all(|third| count_slow(third) * SPREAD_PART >= slow)
    })
}
