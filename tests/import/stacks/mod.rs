//! pprof, folded stacks and `perf script`.

mod folded;
mod perf_script;
mod pprof;

use std::rc::Rc;

use serde_json::Value;
use tideroot::trace::Trace;

use crate::support::ask;

/// The measure with its sum, then each function with its own and its cumulative weight.
fn top(trace: &Rc<Trace>, options: Value) -> Vec<String> {
    let (top, text) = (ask(trace, "top", options), |value: &Value| value.as_str().unwrap().to_owned());
    let row = |row: &Value| format!("{} {} {}", text(&row["name"]), row["self"], row["cumulative"]);
    let heading = format!("{} {} {}", text(&top["measure"]), top["sum"], text(&top["unit"]));
    [heading].into_iter().chain(top["rows"].as_array().unwrap().iter().map(row)).collect()
}
