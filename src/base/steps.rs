//! Long work written as an `async fn` and run a few milliseconds at a time.
//!
//! There is no executor: [`Pace::pause`] hands control back to whoever calls [`Steps::step`], and dropping the
//! [`Steps`] cancels the work.

use std::cell::Cell;
use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress<T> {
    /// The share that is done, from 0 to 1.
    Working(f64),
    Done(T),
}

/// The work's own handle, through which it pauses and reports.
#[derive(Clone, Debug)]
pub struct Pace {
    done: Rc<Cell<f64>>,
    from: f64,
    to: f64,
}

impl Pace {
    /// Call after every millisecond or so of work, with the share of this part that is done.
    pub async fn pause(&self, done: f64) {
        self.done.set(self.share(done));
        let mut paused = false;
        std::future::poll_fn(|_| if std::mem::replace(&mut paused, true) { Poll::Ready(()) } else { Poll::Pending })
            .await;
    }

    /// The pace of a piece of work that takes this one from the share `from` to the share `to`.
    pub fn part(&self, from: f64, to: f64) -> Self {
        Self { done: self.done.clone(), from: self.share(from), to: self.share(to) }
    }

    fn share(&self, done: f64) -> f64 {
        self.from + (self.to - self.from) * if done.is_nan() { 0.0 } else { done.clamp(0.0, 1.0) }
    }
}

/// Work under way.
pub struct Steps<'a, T> {
    work: Pin<Box<dyn Future<Output = T> + 'a>>,
    done: Rc<Cell<f64>>,
}

impl<'a, T> Steps<'a, T> {
    pub fn new<F: Future<Output = T> + 'a>(work: impl FnOnce(Pace) -> F) -> Self {
        let done = Rc::new(Cell::new(0.0));
        Self { work: Box::pin(work(Pace { done: done.clone(), from: 0.0, to: 1.0 })), done }
    }

    /// Runs to the next pause. Must not be called again once it has answered `Done`.
    pub fn step(&mut self) -> Progress<T> {
        match self.work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => Progress::Done(result),
            Poll::Pending => Progress::Working(self.done.get()),
        }
    }

    pub fn finish(mut self) -> T {
        loop {
            if let Progress::Done(result) = self.step() {
                return result;
            }
        }
    }
}

/// Runs paced work to its end in one go.
pub fn run<T>(work: impl AsyncFnOnce(&Pace) -> T) -> T {
    Steps::new(|pace| async move { work(&pace).await }).finish()
}

/// About a millisecond of work, when each item costs a cache miss.
pub(crate) const CHUNK: usize = 1 << 14;

/// Hands `work` the numbers below `count` a stretch at a time, pausing in between. The hot loop stays outside the future.
pub(crate) async fn in_chunks(count: usize, pace: &Pace, work: &mut dyn FnMut(Range<usize>)) {
    for start in (0..count).step_by(CHUNK) {
        work(start..count.min(start + CHUNK));
        pace.pause(start as f64 / count as f64).await;
    }
}

/// As [`in_chunks`], from the highest numbers down. `work` must reverse each stretch itself.
pub(crate) async fn in_chunks_backward(count: usize, pace: &Pace, work: &mut dyn FnMut(Range<usize>)) {
    in_chunks(count, pace, &mut |range| work(count - range.end..count - range.start)).await;
}
