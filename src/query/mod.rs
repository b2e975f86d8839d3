//! Every question about a [`Trace`] and its answer, as serde types: the only door for the page and the command line.
//!
//! Times are nanoseconds from the trace's start. A question is a type that denies unknown fields and has an
//! `async fn answer`. It is listed in a `commands!` table, which also writes the TypeScript declarations.

#[macro_use]
mod commands;
mod cache;
pub mod canvas;
mod gate;
pub mod heap;
mod job;
pub mod page;
pub mod profile;
mod summary;
pub mod system;
pub mod table;
pub mod tables;
pub mod timeline;
mod values;
pub mod why;

/// What every question is written with.
mod prelude {
    pub use serde::{Deserialize, Serialize};
    pub use tsify::Tsify;

    pub use super::values::*;
    pub use super::{OpenTrace, Query};
    pub use crate::base::error::{Error, Result};
    pub use crate::base::steps::Pace;
}

use std::ops::Deref;
use std::rc::Rc;

use gate::{CheckQuery, Checks};
pub use job::{Job, decode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use summary::{Summary, SummaryQuery};
pub use values::{Column, Ns, Paging, Rows};

use crate::base::error::{Error, Result};
use crate::base::steps::Pace;
use crate::trace::Trace;

/// A trace, with what earlier questions found out about it.
pub struct OpenTrace {
    trace: Rc<Trace>,
    cache: cache::Cache,
}

impl Deref for OpenTrace {
    type Target = Trace;

    fn deref(&self) -> &Trace {
        &self.trace
    }
}

impl Drop for OpenTrace {
    fn drop(&mut self) {
        self.trace.budget.charge(|| self.cache.clear());
    }
}

pub trait Query: DeserializeOwned + 'static {
    type Answer: Serialize;

    /// Long answers pause through `pace`.
    fn answer(self, trace: &OpenTrace, pace: &Pace) -> impl Future<Output = Result<Self::Answer>>;
}

/// How answers leave: as JSON here, as JavaScript values in the browser.
pub trait Encoding: Sized + 'static {
    fn encode(answer: &impl Serialize) -> std::result::Result<Self, String>;
}

impl Encoding for Value {
    fn encode(answer: &impl Serialize) -> std::result::Result<Self, String> {
        serde_json::to_value(answer).map_err(|error| error.to_string())
    }
}

commands! { GeneralCommands:
    "summary": SummaryQuery => Summary,
    "check": CheckQuery => Checks,
}

impl OpenTrace {
    pub fn new(trace: Rc<Trace>) -> Rc<Self> {
        Rc::new(Self { trace, cache: cache::Cache::default() })
    }

    /// Starts to answer `command`.
    pub fn start<E: Encoding>(self: &Rc<Self>, command: &str, options: &Value) -> Result<Job<E>> {
        let tables = [
            asker,
            timeline::asker,
            why::asker,
            system::asker,
            page::asker,
            profile::asker,
            heap::asker,
            tables::asker,
            canvas::asker,
        ];
        let asker = tables.into_iter().find_map(|table| table(command));
        Ok(Job::new(self, asker.ok_or_else(|| Error::usage(format!("there is no command \"{command}\"")))?, options))
    }
}

/// Answers one question in one go. For several, an [`OpenTrace`] saves work.
pub fn ask(trace: &Rc<Trace>, command: &str, options: Value) -> Result<Value> {
    OpenTrace::new(trace.clone()).start(command, &options)?.finish()
}
