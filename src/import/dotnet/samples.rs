//! CPU samples, kept until their frames and threads can be named.

use hashbrown::HashMap;

use super::STEP_ITEMS;
use super::code::{Code, Stack};
use super::threads::Threads;
use crate::timeline::{TimelineBuilder, TrackKind};

/// Stands in for the interval of a thread with one sample.
const DEFAULT_INTERVAL_NS: i64 = 1_000_000;

/// A runtime's sampler stops every thread, and can be this late on a busy machine.
const SAMPLER_DELAY_NS: i64 = 50_000_000;

/// The gaps from which a thread's interval is estimated.
const MEASURED_GAPS: usize = 1000;

#[derive(Default)]
pub struct Samples {
    /// Each thread id with its samples, in the order of time.
    threads: Vec<(u64, Vec<(i64, Stack)>)>,
    index_by_id: HashMap<u64, usize>,
    pub count: u64,
    /// Only running threads were sampled, so a gap is a wait and no delay.
    pub skips_waiting_threads: bool,
    next_thread: usize,
    next_sample: usize,
}

impl Samples {
    pub fn add(&mut self, thread_id: u64, time_ns: i64, stack: Stack) {
        let index = *self.index_by_id.entry(thread_id).or_insert_with(|| {
            self.threads.push((thread_id, Vec::new()));
            self.threads.len() - 1
        });
        self.threads[index].1.push((time_ns, stack));
        self.count += 1;
    }

    pub fn finish(&mut self, threads: &mut Threads, code: &mut Code, timeline: &mut TimelineBuilder) -> bool {
        let mut work = 0;
        while let Some((id, samples)) = self.threads.get_mut(self.next_thread) {
            let interval_ns = median_gap_ns(samples);
            let delay_ns = if self.skips_waiting_threads { 0 } else { SAMPLER_DELAY_NS };
            let longest_ns = interval_ns.saturating_mul(2).max(delay_ns);
            while let Some(&(time_ns, stack)) = samples.get(self.next_sample) {
                if work >= STEP_ITEMS {
                    return false;
                }
                (self.next_sample, work) = (self.next_sample + 1, work + 1);
                let gap_ns = samples.get(self.next_sample).map(|next| next.0.saturating_sub(time_ns));
                let length_ns = gap_ns.filter(|gap_ns| (0..=longest_ns).contains(gap_ns)).unwrap_or(interval_ns);
                let thread = threads.at(*id, time_ns, timeline);
                let track = threads.side_track(thread, TrackKind::Samples, timeline);
                let stack = code.resolve(stack, timeline, &mut work);
                timeline.add_sample(track, stack, time_ns, time_ns.saturating_add(length_ns));
            }
            *samples = Vec::new();
            (self.next_thread, self.next_sample, work) = (self.next_thread + 1, 0, work + 16);
        }
        true
    }
}

/// No longer than the sampler's delay: samples that are always further apart say nothing of the time between them.
fn median_gap_ns(samples: &[(i64, Stack)]) -> i64 {
    let gaps = samples.windows(2).take(MEASURED_GAPS).map(|pair| pair[1].0.saturating_sub(pair[0].0).max(0) as u64);
    let mut gaps: Vec<u64> = gaps.collect();
    gaps.sort_unstable();
    gaps.get(gaps.len() / 2).map_or(DEFAULT_INTERVAL_NS, |&gap_ns| SAMPLER_DELAY_NS.min(gap_ns as i64))
}
