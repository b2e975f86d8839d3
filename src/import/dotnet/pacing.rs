//! Pauses in the work that follows the end of a file. Work is counted in objects, references or samples.

use crate::base::steps::Pace;

const STEP_WORK: usize = 1 << 15;

/// The work of an item that needs a name.
pub const NAME_WORK: usize = 32;

/// The work of holding an object by a root.
pub const ROOT_WORK: usize = 4;

/// Calls `next`, which answers how much work it did, until it gives `None`.
pub async fn repeat(pace: &Pace, mut next: impl FnMut() -> Option<usize>) {
    fn step(next: &mut impl FnMut() -> Option<usize>) -> Option<()> {
        let mut work = 0;
        while work < STEP_WORK {
            work += next()?;
        }
        Some(())
    }
    while step(&mut next).is_some() {
        pace.pause(1.0).await;
    }
}

/// `visit` answers how much work it did.
pub async fn for_each<T>(items: impl IntoIterator<Item = T>, pace: &Pace, mut visit: impl FnMut(T) -> usize) {
    let mut items = items.into_iter();
    repeat(pace, || items.next().map(&mut visit)).await;
}
