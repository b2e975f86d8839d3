//! The few most recent results that took long to compute.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use crate::error::Result;

const KEPT_RESULTS: usize = 12;

/// Most recently used last.
#[derive(Default)]
pub struct Memo(RefCell<Vec<(String, Rc<dyn Any>)>>);

impl Memo {
    /// The result of this type that is kept under `key`.
    pub fn find<T: 'static>(&self, key: &str) -> Option<Rc<T>> {
        let mut results = self.0.borrow_mut();
        let index = results.iter().position(|(known, result)| known == key && result.is::<T>())?;
        results[index..].rotate_left(1);
        results.last()?.1.clone().downcast().ok()
    }

    /// Runs `compute` only if its result is not kept. `key` must hold everything that the result depends on.
    pub async fn get<T: 'static>(&self, key: String, compute: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        if let Some(result) = self.find(&key) {
            return Ok(result);
        }
        let result = Rc::new(compute.await?);
        let mut results = self.0.borrow_mut();
        if results.len() == KEPT_RESULTS {
            results.remove(0);
        }
        results.push((key, result.clone()));
        Ok(result)
    }

    /// [`Self::get`] for results so big that only one of their type is kept.
    pub async fn get_latest<T: 'static>(&self, key: String, compute: impl Future<Output = Result<T>>) -> Result<Rc<T>> {
        self.0.borrow_mut().retain(|(known, result)| *known == key || !result.is::<T>());
        self.get(key, compute).await
    }
}
