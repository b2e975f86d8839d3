//! Every question about a [`Trace`] and its answer, as serde types: the only door for the page and the command line.
//!
//! Times are nanoseconds from the trace's start. A question is a type with an `async fn answer`, listed under its
//! command name in a `commands!` table, which also writes the TypeScript declarations.

#[macro_use]
mod commands;
pub mod canvas;
pub mod heap;
mod memo;
pub mod summary;
pub mod timeline;
mod values;

use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(crate) use memo::Memo;
use values::column_index;
pub use values::{Column, Ns, Paging, Rows};

use crate::base::error::{Error, Result};
use crate::base::steps::{Pace, Steps};
use crate::trace::Trace;

pub trait Query: DeserializeOwned + 'static {
    type Answer: Serialize;

    /// Long answers pause through `pace`.
    fn answer(self, trace: &Trace, pace: &Pace) -> impl Future<Output = Result<Self::Answer>>;
}

/// How questions arrive and answers leave: as JSON here, as JavaScript values in the browser.
pub trait Encoding: Sized + 'static {
    fn decode<T: DeserializeOwned>(self) -> std::result::Result<T, String>;
    fn encode(answer: &impl Serialize) -> std::result::Result<Self, String>;
}

impl Encoding for serde_json::Value {
    fn decode<T: DeserializeOwned>(self) -> std::result::Result<T, String> {
        serde_json::from_value(self).map_err(|error| error.to_string())
    }

    fn encode(answer: &impl Serialize) -> std::result::Result<Self, String> {
        serde_json::to_value(answer).map_err(|error| error.to_string())
    }
}

/// An answer under way. Dropping it cancels it.
pub type Job<W> = Steps<'static, Result<W>>;

commands! { "GeneralCommands":
    "summary" => summary::SummaryQuery: "SummaryQuery" -> "Summary",
}

/// Starts to answer `command`.
pub fn start<W: Encoding>(trace: &Rc<Trace>, command: &str, options: W) -> Result<Job<W>> {
    let starter = starter(command).or_else(|| timeline::starter(command)).or_else(|| heap::starter(command));
    let starter = starter.or_else(|| canvas::starter(command));
    starter.ok_or_else(|| Error::usage(format!("there is no command \"{command}\"")))?(trace.clone(), options)
}

/// Answers `command` in one go.
pub fn ask<W: Encoding>(trace: &Rc<Trace>, command: &str, options: W) -> Result<W> {
    start(trace, command, options)?.finish()
}

type Starter<W> = fn(Rc<Trace>, W) -> Result<Job<W>>;

fn start_query<Q: Query, W: Encoding>(trace: Rc<Trace>, options: W) -> Result<Job<W>> {
    let query: Q = options.decode().map_err(|reason| Error::usage(format!("wrong options: {reason}")))?;
    Ok(Steps::new(|pace| async move { W::encode(&query.answer(&trace, &pace).await?).map_err(Error::usage) }))
}
