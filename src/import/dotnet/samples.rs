//! CPU samples, kept until their frames and threads can be named.

use hashbrown::HashMap;

use super::code::{Code, Stack};
use super::pacing::for_each;
use super::threads::Threads;
use crate::base::steps::Pace;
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

    pub async fn finish(
        &mut self,
        threads: &mut Threads,
        code: &mut Code,
        timeline: &mut TimelineBuilder,
        pace: &Pace,
    ) {
        let delay_ns = if self.skips_waiting_threads { 0 } else { SAMPLER_DELAY_NS };
        for (id, samples) in std::mem::take(&mut self.threads) {
            let interval_ns = median_gap_ns(&samples);
            let longest_ns = interval_ns.saturating_mul(2).max(delay_ns);
            for_each(samples.iter().enumerate(), pace, |(index, &(time_ns, stack))| {
                let gap_ns = samples.get(index + 1).map(|next| next.0.saturating_sub(time_ns));
                let length_ns = gap_ns.filter(|gap_ns| (0..=longest_ns).contains(gap_ns)).unwrap_or(interval_ns);
                let (thread, mut work) = (threads.at(id, time_ns, timeline), 1);
                let track = threads.side_track(thread, TrackKind::Samples, timeline);
                let stack = code.resolve(stack, timeline, &mut work);
                timeline.add_sample(track, stack, time_ns, time_ns.saturating_add(length_ns));
                work
            })
            .await;
            pace.pause(1.0).await;
        }
    }
}

/// No longer than the sampler's delay: samples that are always further apart say nothing of the time between them.
fn median_gap_ns(samples: &[(i64, Stack)]) -> i64 {
    let gaps = samples.windows(2).take(MEASURED_GAPS).map(|pair| pair[1].0.saturating_sub(pair[0].0).max(0) as u64);
    let mut gaps: Vec<u64> = gaps.collect();
    gaps.sort_unstable();
    gaps.get(gaps.len() / 2).map_or(DEFAULT_INTERVAL_NS, |&gap_ns| SAMPLER_DELAY_NS.min(gap_ns as i64))
}
