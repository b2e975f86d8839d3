//! One question from its options to its answer, within the memory budget.

use std::pin::Pin;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Encoding, OpenTrace, Query};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::memory;
use crate::base::steps::{Pace, Progress, Steps};

type Answering<'a, E> = Pin<Box<dyn Future<Output = Result<E>> + 'a>>;
pub type Asker<E> = for<'a> fn(&'a OpenTrace, &Value, &'a Pace) -> Result<Answering<'a, E>>;

pub fn ask<'a, Q: Query<Answer = A>, A: serde::Serialize, E: Encoding>(
    trace: &'a OpenTrace,
    options: &Value,
    pace: &'a Pace,
) -> Result<Answering<'a, E>> {
    let query: Q = decode(options)?;
    Ok(Box::pin(async move { encode(&query.answer(trace, pace).await?) }))
}

pub fn decode<T: DeserializeOwned>(options: &Value) -> Result<T> {
    let in_users_words = |error: serde_json::Error| error.to_string().replace(" field `", " option `");
    T::deserialize(options).map_err(|error| Error::usage(format!("wrong options: {}", in_users_words(error))))
}

/// An answer belongs to whoever asked.
pub fn encode<E: Encoding>(answer: &impl serde::Serialize) -> Result<E> {
    memory::uncharged(|| E::encode(answer)).map_err(Error::usage)
}

/// An answer under way. Dropping it cancels it.
pub struct Job<E> {
    trace: Rc<OpenTrace>,
    /// `None` once it has ended.
    steps: Option<Steps<'static, Result<E>>>,
    held_bytes: i64,
}

impl<E: Encoding> Job<E> {
    pub(super) fn new(trace: &Rc<OpenTrace>, asker: Asker<E>, options: &Value) -> Self {
        let steps = trace.budget.charge(|| {
            let (trace, options) = (trace.clone(), options.clone());
            Steps::new(|pace| async move {
                match asker(&trace, &options, &pace)?.await {
                    Err(error) if error.kind == ErrorKind::Limit && trace.cache.clear() => {
                        asker(&trace, &options, &pace)?.await
                    }
                    answer => answer,
                }
            })
        });
        Self { trace: trace.clone(), steps: Some(steps), held_bytes: 0 }
    }

    /// Works for a millisecond or so. A question that grows past the budget ends with a refusal.
    pub fn step(&mut self) -> Progress<Result<E>> {
        self.trace.budget.charge(|| {
            let Some(mut steps) = self.steps.take() else {
                return Progress::Done(Err(Error::usage("the job has ended")));
            };
            let before = memory::held_bytes();
            let progress = steps.step();
            self.held_bytes += memory::held_bytes() - before;
            if let Progress::Working(_) = progress {
                let is_over = || self.held_bytes > memory::SMALL_BYTES as i64 && memory::free_bytes() == 0;
                if is_over() && (!self.trace.cache.clear() || is_over()) {
                    return Progress::Done(Err(memory::refusal()));
                }
                self.steps = Some(steps);
            }
            progress
        })
    }

    pub fn finish(mut self) -> Result<E> {
        loop {
            if let Progress::Done(answer) = self.step() {
                return answer;
            }
        }
    }
}

impl<E> Drop for Job<E> {
    fn drop(&mut self) {
        self.trace.budget.charge(|| self.steps = None);
    }
}
