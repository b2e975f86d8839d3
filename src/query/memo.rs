//! The few most recent results that took long to compute.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::base::error::Result;

const KEPT_RESULTS: usize = 24;

/// What the results that know their size may hold together. The newest is kept whatever its size.
const KEPT_BYTES: u64 = 96 << 20;

/// A smaller result neither makes room nor needs any.
const SMALL_BYTES: u64 = 1 << 20;

struct Entry {
    key: String,
    result: Rc<dyn Any>,
    bytes: u64,
}

/// Most recently used last.
#[derive(Default)]
pub struct Memo(RefCell<Vec<Entry>>);

impl Memo {
    /// The result of this type that is kept under `key`.
    pub fn find<T: 'static>(&self, key: &str) -> Option<Rc<T>> {
        let mut entries = self.0.borrow_mut();
        let index = entries.iter().position(|entry| entry.key == key && entry.result.is::<T>())?;
        entries[index..].rotate_left(1);
        entries.last()?.result.clone().downcast().ok()
    }

    /// Runs `compute` only if its result is not kept. `key` must hold everything that the result depends on.
    pub async fn get<T: 'static>(&self, key: String, compute: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        self.get_sized(key, |_| 0, compute).await
    }

    /// [`Self::get`] for results that grow with the trace.
    pub async fn get_sized<T: 'static>(
        &self,
        key: String,
        bytes_of: fn(&T) -> u64,
        compute: impl Future<Output = Result<T>>,
    ) -> Result<Rc<T>> {
        if let Some(result) = self.find(&key) {
            return Ok(result);
        }
        let result = Rc::new(compute.await?);
        self.keep(Entry { key, bytes: bytes_of(&result), result: result.clone() });
        Ok(result)
    }

    fn keep(&self, newest: Entry) {
        let mut entries = self.0.borrow_mut();
        let mut bytes: u64 = entries.iter().map(|entry| entry.bytes).sum();
        entries.retain(|entry| {
            let makes_room = entry.bytes.min(newest.bytes) >= SMALL_BYTES && bytes + newest.bytes > KEPT_BYTES;
            bytes -= if makes_room { entry.bytes } else { 0 };
            !makes_room
        });
        if entries.len() == KEPT_RESULTS {
            entries.remove(0);
        }
        entries.push(newest);
    }

    /// [`Self::get`] for results so big that only one of their type is kept.
    pub async fn get_latest<T: 'static>(&self, key: String, compute: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        self.0.borrow_mut().retain(|entry| entry.key == key || !entry.result.is::<T>());
        self.get(key, compute).await
    }
}
