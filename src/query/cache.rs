//! The few most recent results that took long to compute, kept so that a table can be paged.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::base::disclosure::is_withholding;
use crate::base::error::Result;
use crate::base::memory;

/// About two for each panel and track of thought.
const KEPT_RESULTS: usize = 24;

/// What the results before the newest may hold together, if as much is still free.
const KEPT_BYTES: u64 = 128 << 20;

/// A smaller result is not worth dropping for its memory.
const SMALL_BYTES: u64 = 1 << 16;

struct Entry {
    key: Box<dyn Any>,
    result: Rc<dyn Any>,
    bytes: u64,
}

/// Most recently used last.
#[derive(Default)]
pub struct Cache(RefCell<Vec<Entry>>);

impl Cache {
    /// Runs `compute` only if no result of its type is kept under `key`, which must hold all that the result depends on.
    pub async fn get<K: PartialEq + 'static, T: 'static>(
        &self,
        key: K,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        let key = (key, is_withholding());
        let is_wanted = |entry: &Entry| entry.result.is::<T>() && entry.key.downcast_ref() == Some(&key);
        if let Some(Ok(result)) = self.find(&is_wanted).map(Rc::downcast) {
            return Ok(result);
        }
        let (mut compute, mut bytes) = (std::pin::pin!(compute), 0);
        let measured = std::future::poll_fn(|context| {
            let before = memory::held_bytes();
            (compute.as_mut().poll(context), bytes += memory::held_bytes() - before).0
        });
        let result = Rc::new(measured.await?);
        self.keep(Entry { key: Box::new(key), result: result.clone(), bytes: bytes.max(0) as u64 });
        Ok(result)
    }

    /// Whether there was anything to drop.
    pub fn clear(&self) -> bool {
        !self.0.take().is_empty()
    }

    fn find(&self, is_wanted: &dyn Fn(&Entry) -> bool) -> Option<Rc<dyn Any>> {
        let mut entries = self.0.borrow_mut();
        let index = entries.iter().position(is_wanted)?;
        entries[index..].rotate_left(1);
        Some(entries.last()?.result.clone())
    }

    fn keep(&self, newest: Entry) {
        let mut entries = self.0.borrow_mut();
        let mut bytes: u64 = entries.iter().map(|entry| entry.bytes).sum();
        entries.retain(|entry| {
            let is_crowded = bytes > KEPT_BYTES.min(memory::free_bytes());
            let makes_room = is_crowded && entry.bytes.min(newest.bytes) >= SMALL_BYTES;
            bytes -= if makes_room { entry.bytes } else { 0 };
            !makes_room
        });
        if entries.len() == KEPT_RESULTS {
            entries.remove(0);
        }
        entries.push(newest);
    }
}
