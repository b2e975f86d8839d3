//! What the operating system did with threads, and what was logged.

mod interval;
mod logs;
mod states;
mod strips;

use interval::{ThreadStateDetails, ThreadStateQuery};
use logs::{LogRow, LogsQuery};
use states::{StateRow, StatesQuery};
use strips::{StateStrips, StateStripsQuery};

use crate::query::prelude::*;

commands! { SystemCommands:
    "states": StatesQuery => Rows<StateRow>,
    "stateStrips": StateStripsQuery => StateStrips,
    "threadState": ThreadStateQuery => Option<ThreadStateDetails>,
    "logs": LogsQuery => Rows<LogRow>,
}
